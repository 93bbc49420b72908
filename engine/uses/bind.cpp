// A program runs once for each combination of its arguments' sizes, and leaves a straight line of operations
// from their bytes to the IV and the frame. A new key only runs that line, and borrows the kernels of the
// others.
#include <algorithm>
#include <cstring>
#include <memory>
#include <span>
#include <string_view>
#include <vector>

#include "engine/uses/hmac.hpp"
#include "engine/uses/status.hpp"
#include "runtime/recent_list.hpp"
#include "spec/load.hpp"
#include "spec/source.hpp"
#include "spec/text.hpp"

namespace hashjit::engine {

struct BoundForm {
  std::vector<spec::ArgumentSize> sizes;
  spec::Start start;
  std::shared_ptr<const Hasher> lender;
};

struct BoundForms {
  mutable runtime::RecentList<BoundForm, 128> by_sizes;
  mutable runtime::RecentList<Hasher, 4> lenders;
};

namespace {

using Arguments = std::span<const hashjit_argument>;

std::shared_ptr<const BoundForm> form_for(const Hasher& plain, Arguments arguments) {
  const BoundForms& forms = plain.bound_forms().get([] { return std::make_shared<BoundForms>(); });
  const auto has_the_sizes = [&](const BoundForm& form) {
    return std::ranges::equal(form.sizes, arguments, [](const auto& known, const hashjit_argument& given) {
      return known.size == given.size && known.name == given.name;
    });
  };
  return forms.by_sizes.find_or_make(has_the_sizes, [&] {
    std::vector<spec::ArgumentSize> sizes;
    for (const hashjit_argument& argument : arguments)
      sizes.push_back({std::string(bounded(argument.name)), argument.size});
    spec::BoundSpec bound = spec::load_bound(plain.spec(), sizes);
    auto lender = forms.lenders.find_or_make(
        [&](const Hasher& other) { return spec::same_function(other.spec(), bound.spec); },
        [&] { return std::make_shared<const Hasher>(bound.spec, Settings{plain.settings().kernels}); });
    return std::make_shared<const BoundForm>(
        BoundForm{std::move(sizes), std::move(bound.start), std::move(lender)});
  });
}

// `values` has room for each node, and then for each byte of the arguments. Only the program decides a
// branch.
void evaluate(const spec::Primitive& line, Arguments arguments, uint64_t* values) {
  uint64_t* const bytes = values + line.nodes.size();
  uint64_t* next = bytes;
  for (const hashjit_argument& argument : arguments)
    next = std::copy_n(as_bytes(argument.data), argument.size, next);
  const uint64_t mask = ~uint64_t{0} >> (64 - line.word_bits);
  next = values;
  for (const auto& [op, round, x, y, value] : line.nodes) {
    *next++ =
        op == spec::WordOp::constant ? value
        : op == spec::WordOp::input
            ? bytes[value]
            : result_of(op, values[x], operand_count(op) == 2 ? values[y] : value, line.word_bits) & mask;
  }
}

void fill_in(Binding& binding, const spec::Start& start, const uint64_t* values, const Kernel& kernel) {
  const spec::Spec& spec = binding.lender->spec();
  const spec::WordId* output = start.primitive.outputs.data();
  binding.iv = binding.lender->iv();  // for its mode words
  for (size_t i = 0; i < spec.own_iv().size(); ++i, ++output) {
    spec.word_bits == 64
        ? spec::store_word(spec.big_endian(), values[*output], &binding.iv[8 * i])
        : spec::store_word(spec.big_endian(), static_cast<uint32_t>(values[*output]), &binding.iv[4 * i]);
  }
  uint8_t* const bytes = binding.bytes.data();
  for (size_t i = 0, end = start.before + start.after; i < end; ++i)
    bytes[i] = static_cast<uint8_t>(values[output[i]]);

  const size_t block_size = spec.block_size(), blocks = start.before / block_size;
  binding.inner.length = blocks * block_size;
  binding.head = {bytes + binding.inner.length, start.before - binding.inner.length};
  binding.tail = {bytes + start.before, start.after};
  if (blocks == 0) return;
  const uint8_t* const last = binding.head.data - block_size;
  const codegen::Lane up_to_last{binding.iv.data(), bytes, nullptr, binding.iv.data()};
  const codegen::Lane with_last{binding.iv.data(), last, nullptr, binding.inner.state.data()};
  if (blocks > 1) kernel(&up_to_last, blocks - 1);
  kernel(&with_last, 1);
  if (spec.mode().closes()) std::copy_n(last, block_size, binding.inner.block.data());
}

std::shared_ptr<const Hasher> with_arguments(const Hasher& plain, Arguments arguments) {
  if (plain.binding()) refuse("the hash", "is bound already: give all its arguments in one call");
  const std::shared_ptr<const BoundForm> form = form_for(plain, arguments);
  const spec::Start& start = form->start;
  size_t size = 0;
  for (const hashjit_argument& argument : arguments) size += argument.size;
  WipedVector<uint64_t> values(start.primitive.nodes.size() + size);
  auto binding = std::make_shared<Binding>(form->lender->spec(), form->lender, start.before + start.after);
  const Kernel& kernel = form->lender->single(true);
  runtime::without_traces([&] {
    evaluate(start.primitive, arguments, values.data());
    fill_in(*binding, start, values.data(), kernel);
  });
  return std::make_shared<const Hasher>(plain, plain.settings(), std::move(binding));
}

std::shared_ptr<const Hasher> with_hmac_key(const std::shared_ptr<const Hasher>& hasher, Piece key) {
  require_key(*hasher, key.size);
  // A tree's later chunks need the IV, and a layout's lanes have only one state. So its padded key is a head.
  const size_t head = hasher->is_tree() ? spec::tree::block_size : 0;
  auto binding =
      std::make_shared<Binding>(hasher->spec(), hasher->binding() ? hasher->binding()->lender : hasher, head);
  Call call(*hasher, {.blocks = blocks_in(*hasher, static_cast<double>(key.size)), .is_secret = true});
  (void)call.single();
  call.run([&] {
    binding->iv = hasher->iv();
    prepare_key(call, key, *binding);
    std::copy_n(binding->inner.block.data(), head, binding->bytes.data());
  });
  binding->inner.length -= head;
  binding->head = {binding->bytes.data(), head};
  return std::make_shared<const Hasher>(*hasher, hasher->settings(), std::move(binding));
}

std::shared_ptr<const Hasher> bound_to(std::shared_ptr<const Hasher> hasher, Arguments arguments) {
  constexpr size_t most = 64;
  if (arguments.size() > most) refuse("arguments", "has more than 64");
  std::array<hashjit_argument, most> own;
  size_t own_count = 0;
  const hashjit_argument* hmac_key = nullptr;
  for (const hashjit_argument& argument : arguments) {
    const std::string_view name = bounded(required(argument.name, "an argument's name"));
    if (!fits_memory(argument.data, argument.size))
      spec::reject("the argument {} is null, or has a size that overflows", spec::quote(name));
    for (const hashjit_argument* earlier = arguments.data(); earlier != &argument; ++earlier) {
      if (name == earlier->name) spec::reject("the argument {} is given twice", spec::quote(name));
    }
    if (name == "hmac_key") {
      hmac_key = &argument;
    } else {
      own[own_count++] = argument;
    }
  }
  if (own_count != 0) hasher = with_arguments(*hasher, {own.data(), own_count});
  if (!hasher->is_plain()) require_arguments(*hasher);
  return hmac_key != nullptr ? with_hmac_key(hasher, {as_bytes(hmac_key->data), hmac_key->size}) : hasher;
}

}  // namespace
}  // namespace hashjit::engine

using namespace hashjit::engine;

int hashjit_bind(const hashjit_hash* hash, const hashjit_argument* arguments, size_t count,
                 hashjit_hash** out) {
  return guarded([&] {
    *required(out, "out") = nullptr;
    require_array(arguments, count, sizeof *arguments, "arguments");
    *out = new hashjit_hash{bound_to(required(hash, "hash")->hasher, {arguments, count})};
  });
}
