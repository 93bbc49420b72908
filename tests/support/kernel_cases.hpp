// Seeded kernels to compile, and data to run them on.
#pragma once

#include <algorithm>
#include <array>
#include <string>
#include <vector>

#include "codegen/compile.hpp"
#include "engine/kernels/providers/portable.hpp"
#include "tests/support/bytes.hpp"
#include "tests/support/guarded.hpp"
#include "tests/support/random_spec.hpp"

namespace hashjit::test {

struct KernelCase {
  spec::Spec spec;
  codegen::Shape shape;
  codegen::Plan plan;
  codegen::Target target;
  std::string source;  // a program's text, for messages

  [[nodiscard]] bool compiles() const { return codegen::obstacle(spec, shape, plan, target).empty(); }
  [[nodiscard]] codegen::Code compile(codegen::Extras extras = {}) const {
    return codegen::compile(spec, shape, plan, target, extras);
  }
  [[nodiscard]] std::string text() const {
    return (source.empty() ? spec::canonical_text(spec) : source) + " " + to_string(shape) + " " +
           to_string(plan);
  }
};

inline std::string random_layout(Random& random, const spec::Spec& spec) {
  std::string text = "layout:";
  const unsigned messages = random.one_in(3) ? 2 : 1;
  for (unsigned message = 0; message < messages; ++message) {
    if (random.one_in(3))
      text += "midstate=" + std::to_string(spec.block_size() * random.between(1, 3)) + ",";
    std::vector<std::string> items = {"input=" +
                                      std::to_string(random.between(1, random.one_in(2) ? 9 : 50))};
    if (message > 0 || random.one_in(2)) items.emplace_back("digest");
    if (random.one_in(2)) items.push_back("const=" + to_hex(random.bytes(random.between(1, 9))));
    if (random.one_in(4)) items.push_back("secret=" + std::to_string(random.between(1, 20)));
    if (message == 0 && random.one_in(2)) {
      items.push_back("counter=" + std::to_string(random.between(1, 8)) + (random.one_in(2) ? "le" : "be"));
    }
    while (!items.empty()) {
      const auto item = items.begin() + random.between(0, items.size() - 1);
      text += *item + ",";
      items.erase(item);
    }
    text.back() = '/';
  }
  text.pop_back();
  return text;
}

inline codegen::Shape random_shape(Random& random, const spec::Spec& spec) {
  switch (random.between(0, 5)) {
    case 0: return codegen::Shape::blocks();
    case 1: return codegen::Shape::fixed(random.between(0, 2 * spec.block_size()));
    case 2: return codegen::Shape::chain();
    case 3: return codegen::Shape::pbkdf2(spec);
    default: return codegen::parse_shape(spec, random_layout(random, spec));
  }
}

// A search, or now and then a batch, whose counter is often decimal. Workload has no buffers for these.
inline codegen::Shape random_search(Random& random, const spec::Spec& spec) {
  using codegen::Shape;
  Shape shape;
  while (shape.kind != Shape::Kind::batch || !shape.has_counter())
    shape = codegen::parse_shape(spec, random_layout(random, spec));
  for (codegen::Part& part : shape.messages[0].parts) {
    if (part.kind == codegen::Part::Kind::counter && !random.one_in(3))
      part = {codegen::Part::Kind::decimal, random.between(1, 20)};
  }
  if (random.one_in(5)) return shape;
  shape.kind = Shape::Kind::search;
  shape.compared_from = random.between(0, spec.digest_size() - 1);
  shape.compared_size = random.between(1, spec.digest_size() - shape.compared_from);
  return shape;
}

// It may not fit the spec or a target.
inline codegen::Plan random_plan(Random& random, const spec::Spec& spec) {
  using enum codegen::Units;
  codegen::Plan plan;
  switch (random.between(0, 6)) {
    case 0: break;
    case 1: plan.units = stitched; break;
    case 2:
    case 3: plan.width = (16 << random.between(0, 2)) / spec.word_size(); break;
    case 4: plan.units = random.one_in(2) ? vector_stitched : vector_words; break;
    default: plan.units = random.one_in(5) ? hardware_packed : hardware;
  }
  plan.copies = random.between(
      1, plan.rounds_unit() == codegen::Unit::hardware || random.one_in(8) ? codegen::max_copies : 2);
  plan.stagger = random.one_in(4);
  plan.balance = !random.one_in(4);
  plan.split = random.one_in(3);
  plan.unfold = random.one_in(4);
  plan.lag = random.between(0, 5);
  plan.lead = random.between(0, 16);
  plan.window = random.one_in(3) ? 0 : random.between(1, 40);
  plan.slack = random.between(0, 6);
  plan.registers = random.one_in(3) ? random.between(4, 8) : 0;
  return plan;
}

inline constexpr codegen::Target relay_target = {
    codegen::Arch::x86_64,
    {codegen::Feature::bmi, codegen::Feature::sse, codegen::Feature::avx, codegen::Feature::avx2,
     codegen::Feature::avx512, codegen::Feature::sha_ni}};

inline codegen::Plan random_relay_plan(Random& random, const codegen::Shape& shape) {
  return {.units = codegen::Units::relay,
          .width = random.between(5, 8),
          .copies = codegen::relay_copies(shape),
          .balance = !random.one_in(4),
          .lead = random.between(0, 16),
          .registers = random.one_in(3) ? random.between(4, 8) : 0};
}

// Few random specs and plans fit a relay, so these are drawn apart.
inline KernelCase random_relay(Random& random, unsigned max_rounds = 90) {
  while (true) {
    KernelCase found{.spec = spec::parse(random_spec(random, {.max_rounds = max_rounds})),
                     .target = relay_target};
    found.shape = random_shape(random, found.spec);
    found.plan = random_relay_plan(random, found.shape);
    if (found.compiles()) return found;
  }
}

// A case that compiles for the target.
inline KernelCase random_case(Random& random, const codegen::Target& target,
                              const SpecChoices& choices = {.max_rounds = 90}) {
  while (true) {
    KernelCase found{.spec = spec::parse(random_spec(random, choices)), .target = target};
    found.shape = random_shape(random, found.spec);
    found.plan = random_plan(random, found.spec);
    if (found.compiles()) return found;
  }
}

inline KernelCase random_search_case(Random& random, const codegen::Target& target) {
  const bool is_relay =
      (target.features & relay_target.features) == relay_target.features && random.one_in(4);
  while (true) {
    KernelCase found = is_relay ? random_relay(random, 48) : random_case(random, target);
    found.shape = random_search(random, found.spec);
    // With more copies, or a relay of more rounds, what is kept for the loop may not fit the stack.
    found.plan.copies = is_relay ? codegen::relay_copies(found.shape) : std::min(found.plan.copies, 3U);
    if (found.compiles()) return found;
  }
}

// The buffers of one call, different in every lane. Each ends, or starts, at a guard page.
class Workload {
 public:
  Workload(const KernelCase& kernel, uint64_t count, uint64_t seed) {
    using Kind = codegen::Shape::Kind;
    const spec::Spec& spec = kernel.spec;
    const codegen::Shape& shape = kernel.shape;
    const size_t lanes = kernel.plan.lanes();
    const bool blocks = shape.kind == Kind::blocks;
    const size_t items = shape.kind == Kind::batch ? count : 1;
    const size_t state = blocks ? spec.state_size() : shape.midstates_size(spec) + shape.secret_size();
    const size_t input = blocks ? spec.block_size() * count : shape.input_size();
    const size_t output =
        blocks ? spec.state_size() : spec.digest_size() * (shape.kind == Kind::pbkdf2 ? 2 : 1);

    Random random(seed);
    const auto edge = random.one_in(2) ? Guarded::Edge::back : Guarded::Edge::front;
    for (const size_t size : {state, input * items, sizeof(uint64_t) * items, output * items}) {
      buffers_.emplace_back(random.bytes(size * lanes), edge);
    }
    auto* counters = reinterpret_cast<uint64_t*>(buffers_[2].data());
    for (size_t lane = 0; lane < lanes; ++lane) {
      counters[lane] |= ~uint64_t{0} >> 8 * random.between(0, 7);  // about to carry
      lanes_.push_back({buffers_[0].data() + lane * state, buffers_[1].data() + lane * input, counters + lane,
                        buffers_[3].data() + lane * output});
    }
  }

  [[nodiscard]] const std::vector<codegen::Lane>& lanes() const { return lanes_; }
  // The states, inputs, counters and outputs of all lanes.
  [[nodiscard]] const std::vector<Guarded>& buffers() const { return buffers_; }
  [[nodiscard]] std::string outputs() const { return to_hex(buffers_[3].bytes()); }

 private:
  std::vector<Guarded> buffers_;
  std::vector<codegen::Lane> lanes_;
};

inline std::string portable_outputs(const KernelCase& kernel, uint64_t count, uint64_t seed) {
  const Workload work(kernel, count, seed);
  engine::run_portably(kernel.spec, kernel.shape, work.lanes().data(), work.lanes().size(), count);
  return work.outputs();
}

}  // namespace hashjit::test
