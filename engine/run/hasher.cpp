// The slow paths of a hasher: the first use of a shape.
#include "engine/run/hasher.hpp"

#include <utility>

#include "engine/kernels/cache.hpp"
#include "engine/kernels/payback.hpp"
#include "runtime/traces.hpp"
#include "spec/tree.hpp"

namespace hashjit::engine {
namespace {

using codegen::Part;
using codegen::Shape;

Part input_of(size_t size) { return {.kind = Part::Kind::input, .size = size}; }

Hasher::Use keyed_twin(Hasher::Use use) {
  using enum Hasher::Use;
  return use == blocks ? keyed_blocks : use == messages ? keyed_messages : use == root ? keyed_root : use;
}

}  // namespace

Shape hmac_shape(const spec::Spec& spec, size_t size) {
  const Part digest = {.kind = Part::Kind::digest};
  return {Shape::Kind::batch, {{spec.block_size(), {input_of(size)}}, {spec.block_size(), {digest}}}};
}

Shape shape_for(const spec::Spec& spec, Hasher::Use use) {
  constexpr Shape::Kind batch = Shape::Kind::batch;
  const Part pair = input_of(2 * spec.digest_size()), digest = {.kind = Part::Kind::digest};
  switch (use) {
    case Hasher::Use::blocks:
    case Hasher::Use::keyed_blocks:
    case Hasher::Use::finish: break;
    case Hasher::Use::root:
    case Hasher::Use::keyed_root: return {Shape::Kind::outputs};
    case Hasher::Use::messages:
    case Hasher::Use::keyed_messages: return Shape::whole_messages();
    case Hasher::Use::chain: return Shape::chain();
    case Hasher::Use::pbkdf2: return Shape::pbkdf2(spec);
    case Hasher::Use::hmac_outer: return {batch, {{spec.block_size(), {input_of(spec.digest_size())}}}};
    case Hasher::Use::bitcoin_nodes: return {batch, {{.parts = {pair}}, {.parts = {digest}}}};
    case Hasher::Use::tagged_nodes: return {batch, {{.parts = {{.bytes = {0x01}}, pair}}}};
    case Hasher::Use::plain_nodes: return Shape::fixed(pair.size);
  }
  return Shape::blocks();
}

Hasher::Hasher(spec::Spec spec, Settings settings, std::string text, std::shared_ptr<const Binding> binding)
    : short_digests_(spec),
      mode_(spec.mode()),
      tail_writer_(mode_),
      digest_is_state_(is_digest_the_state(spec)),
      is_plain_(!binding && !spec.needs_argument()),
      state_pitch_(engine::state_pitch(spec)),
      binding_(std::move(binding)),
      spec_(std::move(spec)),
      settings_(std::move(settings)),
      text_(std::move(text)) {}

Hasher::Hasher(spec::Spec spec, Settings settings)
    : Hasher(std::move(spec), std::move(settings), "", nullptr) {
  spec::initial_state(spec_, iv_.data());
  text_ = spec::canonical_text(spec_);
}

Hasher::Hasher(const Hasher& other, Settings settings, std::shared_ptr<const Binding> binding)
    : Hasher(binding->lender->spec(), std::move(settings), other.text(), binding) {
  settings_.device = nullptr;  // Nothing wipes a device's memory.
  runtime::without_traces([&] { copy_state(binding->iv, iv_); });
}

Hasher::~Hasher() { spec::wipe(iv_.data(), iv_.size()); }

std::shared_ptr<const Ladder> Hasher::ladder_for(const Shape& shape) const {
  const bool keyed = binding_ || shape.kind == Shape::Kind::pbkdf2 || shape.secret_size() != 0;
  return find_ladder({spec_, shape, settings_.kernels, keyed});
}

std::shared_ptr<const Ladder> Hasher::layout_ladder(const Shape& shape) const {
  if (settings_.device != nullptr && shape.secret_size() != 0)
    throw codegen::Unsupported("a device can't keep a layout's secret: nothing wipes its memory");
  if (settings_.device != nullptr) codegen::require_unrollable(spec_, shape, "a kernel on a device");
  std::shared_ptr<const Ladder> ladder = ladder_for(shape);
  if (!settings_.kernels.may_fall_back())
    (void)ladder->lanes_for(1);  // Planning one lane finds any obstacle.
  return ladder;
}

std::shared_ptr<const Ladder> Hasher::find_use(Use use) const {
  const bool is_layout = use >= Use::chain, keyed = !is_layout && use == keyed_twin(use);
  if (binding_ && is_layout) return ladder_for(binding_->around(shape_for(spec_, use)));
  if (binding_) return {binding_->lender, &binding_->lender->ladder(keyed_twin(use))};
  if (use == Use::finish)
    return find_ladder({*spec_.finish, Shape::blocks(), settings_.kernels.for_finishing_step(), true});
  const spec::Spec& function = keyed_twin(use) == Use::keyed_root ? *spec_.program->root_output : spec_;
  return find_ladder({function, shape_for(spec_, use), settings_.kernels, keyed});
}

[[gnu::noinline]] const Kernel& Hasher::find_finisher() const { return ladder(Use::finish).for_jobs(1); }

const Ladder* Hasher::find_held(const auto& is_wanted) const {
  for (const runtime::Once<Ladder>& place : held_) {
    const Ladder* ladder = place.find();
    if (ladder == nullptr || is_wanted(ladder->key())) return ladder;
  }
  return nullptr;
}

// The ladder takes the first free place, if there is one. No place is ever given up, so reading needs no
// lock.
std::shared_ptr<const Ladder> Hasher::find_and_hold(const KernelKey& key) const {
  std::shared_ptr<const Ladder> ladder = find_ladder(key);
  for (const runtime::Once<Ladder>& place : held_) {
    if (&place.get([&] { return ladder; }) == ladder.get()) break;
  }
  return ladder;
}

std::shared_ptr<const DeviceKernel> Hasher::device_kernel(const Shape& shape) const {
  refuse_inherited_drivers();
  std::shared_ptr<const Ladder> keep;
  const Ladder* ladder =
      find_held([&](const KernelKey& key) { return key.device != 0 && key.shape == shape; });
  if (ladder == nullptr) {
    codegen::require_unrollable(spec_, shape, "a kernel on a device");
    keep = find_and_hold({.spec = spec_, .shape = shape, .device = settings_.device->identity()});
    ladder = keep.get();
  }
  return {keep, &ladder->on_device(*settings_.device)};
}

const Kernel& Hasher::first_single(bool keyed) const {
  const Kernel& kernel = ladder(keyed ? Use::keyed_blocks : Use::blocks).for_jobs(1);
  (void)finisher();
  if (settings_.kernels.lazy && kernel.portable()) return kernel;  // A stand-in isn't kept.
  singles_[keyed].store(&kernel);
  if (!keyed && is_plain_) short_digests_.enable(kernel.direct());
  return kernel;
}

// A running total for each size. Threads and sizes that share a slot may lose counts, which only puts off
// compiling. A lazy hash earns its lanes first, since their plans show where a batch is best done as a loop.
bool Hasher::own_size_pays(size_t size, size_t count, bool keyed) const {
  constexpr unsigned size_bits = 16;
  const uint64_t for_lanes =
      settings_.kernels.lazy && !keyed ? payback_of(spec_, settings_.kernels.machine).lanes : 0;
  const uint64_t needed = for_lanes + messages_to_repay_a_block * mode_.padded_blocks(size);
  if (count >= needed) return true;
  std::atomic<uint64_t>& slot = fixed_totals_[size % fixed_totals_.size()];
  const uint64_t before = slot.load(std::memory_order_relaxed);
  const uint64_t total = (static_cast<uint16_t>(before) == size ? before >> size_bits : 0) + count;
  slot.store(total >= needed ? 0 : total << size_bits | size, std::memory_order_relaxed);
  return total >= needed;
}

const Ladder* Hasher::fixed_ladder(size_t size, size_t count, std::shared_ptr<const Ladder>& keep,
                                   bool hmac) const {
  const auto blocks_of = [&](size_t bytes) {
    return mode_.padded_blocks(bytes) + mode_.squeezes(spec_.digest_size());
  };
  const size_t framed_size = size + (binding_ ? binding_->head.size + binding_->tail.size : 0);
  const bool has_outer = hmac || (binding_ && binding_->has_outer()), keyed = hmac || binding_;
  if (blocks_of(framed_size) + (has_outer ? blocks_of(spec_.digest_size()) : 0) > most_blocks_of_own_size ||
      spec::tree::is_needed(mode_, size, spec_.digest_size()) || !settings_.kernels.provider.generates_code())
    return nullptr;
  const auto shape = [&] {
    return hmac       ? hmac_shape(spec_, size)
           : binding_ ? binding_->around(Shape::fixed(size))
                      : Shape::fixed(size);
  };
  // All keys share the counts and the kernels.
  const Hasher& holder = binding_ ? *binding_->lender : *this;
  const Ladder* const held = holder.find_held([&](const KernelKey& key) {
    return key.shape.input_size() == size && key.wipe == keyed && key.device == 0 &&
           (!binding_ || key.shape == shape());
  });
  if (held != nullptr || !holder.own_size_pays(size, count, keyed)) return held;

  KernelSettings repaid = settings_.kernels;
  repaid.lazy = false;
  keep = holder.find_and_hold({spec_, shape(), std::move(repaid), keyed});
  return keep.get();
}

}  // namespace hashjit::engine
