// The tools for experiments with round counts.
#include <hashjit/lab.hpp>

#include "glue.hpp"
#include "records.hpp"

namespace hashjit::python {
namespace {

// The C++ calls have no way to cancel, so these two use the C ones with this callback.
int on_round(void* context, const hashjit_round* round) {
  return round->round == 0 && interrupted() ? 1 : detail::LabCallbacks::on_round(context, round);
}

std::vector<Round> trace_of(const CompiledHash& hash, nb::handle state, nb::handle blocks) {
  const Buffer start(state), data(blocks);
  const size_t count = detail::whole_blocks(hash, start, data);
  detail::LabCallbacks callbacks;
  callbacks.finish(without_gil([&] {
    return hashjit_trace(hash.handle(), start.data(), start.size(), data.data(), count, on_round,
                         callbacks.context());
  }));
  return std::move(callbacks.rounds);
}

Comparison comparison_of(const CompiledHash& hash, nb::handle state, nb::handle blocks, nb::handle state2,
                         nb::handle blocks2) {
  const Buffer start(state), data(blocks), start2(state2), data2(blocks2);
  const size_t count = detail::whole_blocks(hash, start, data);
  detail::require(detail::whole_blocks(hash, start2, data2) == count,
                  "both messages need equally many blocks");
  detail::LabCallbacks callbacks;
  hashjit_pair pair = HASHJIT_PAIR_DIFFERENT;
  callbacks.finish(without_gil([&] {
    return hashjit_compare(hash.handle(), start.data(), data.data(), start2.data(), data2.data(),
                           start.size(), count, on_round, callbacks.context(), &pair);
  }));
  return {static_cast<Pair>(pair), std::move(callbacks.rounds)};
}

// A sweep takes empty bytes to mean none, so only `None` may give those.
Bytes optional_bytes(nb::handle object, const char* refusal) {
  if (object.is_none()) return {};
  const Buffer given(object);
  detail::require(given.size() != 0, refusal);
  return {given.begin(), given.end()};
}

Avalanche avalanche_of(std::string_view spec, nb::handle first_rounds, nb::handle last_rounds,
                       nb::handle samples, nb::handle seed, bool svg, bool flips, const Progress& progress,
                       const std::string& backend, nb::handle lanes, nb::handle threads,
                       nb::handle first_input_bit, nb::handle input_bits, nb::handle difference,
                       const std::optional<nb::callable>& on_diffusion, nb::handle state, bool random_states,
                       nb::handle state_difference, nb::handle expected, nb::handle mask) {
  const auto report = [&](const Diffusion& count) {
    if (on_diffusion) with_gil([&] { call(*on_diffusion, nb::cast(Diffusion(count))); });
  };
  const Sweep sweep{to_count<unsigned>(first_rounds, "first_rounds"),
                    to_count<unsigned>(last_rounds, "last_rounds"),
                    to_count(samples, "samples"),
                    to_count(seed, "seed"),
                    svg,
                    flips,
                    watcher(progress),
                    to_count<unsigned>(first_input_bit, "first_input_bit"),
                    to_count<unsigned>(input_bits, "input_bits"),
                    optional_bytes(difference, "the difference must be one block"),
                    report,
                    optional_bytes(state, "`state` must be one state"),
                    random_states,
                    optional_bytes(state_difference, "`state_difference` must be one state"),
                    optional_bytes(expected, "`expected` must be one digest or one state"),
                    optional_bytes(mask, "`mask` must be as long as `expected`")};
  const Options options{backend, to_count<unsigned>(lanes, "lanes"), to_count<unsigned>(threads, "threads")};
  return without_gil([&] { return avalanche(spec, sweep, options); });
}

nb::object flips_of(const Diffusion& diffusion) {
  if (diffusion.flips.empty()) return nb::none();
  const nb::bytes cells = to_bytes({diffusion.flips.data(), std::span(diffusion.flips).size_bytes()});
  return nb::module_::import_("builtins")
      .attr("memoryview")(cells)
      .attr("cast")("I", nb::make_tuple(diffusion.input_bits, diffusion.output_bits));
}

}  // namespace

void bind_lab(nb::module_& module) {
  RecordClass<Round>(module, "Round")
      .field("block", &Round::block)
      .field("round", &Round::round)
      .field("schedule", &Round::schedule)
      .field("variables", &Round::variables);
  RecordClass<Comparison>(module, "Comparison")
      .field("pair", &Comparison::pair)
      .field("differences", &Comparison::differences);
  RecordClass<Diffusion>(module, "Diffusion")
      .field("rounds", &Diffusion::rounds)
      .field("looks_random", &Diffusion::looks_random,
             [](const Diffusion& self) { return self.looks_random != 0; })
      .field("samples", &Diffusion::samples)
      .field("input_bits", &Diffusion::input_bits)
      .field("output_bits", &Diffusion::output_bits)
      .field("mean", &Diffusion::mean)
      .field("mean_limit", &Diffusion::mean_limit)
      .field("worst_bias", &Diffusion::worst_bias)
      .field("worst_input_bit", &Diffusion::worst_input_bit)
      .field("worst_output_bit", &Diffusion::worst_output_bit)
      .field("chance_bias", &Diffusion::chance_bias)
      .field("bias_limit", &Diffusion::bias_limit)
      .field("speed", &Diffusion::speed)
      .field("matches", &Diffusion::matches)
      .field("flips", &Diffusion::flips, flips_of);
  RecordClass<Avalanche>(module, "Avalanche")
      .field("counts", &Avalanche::counts)
      .field("svg", &Avalanche::svg)
      .type.def_prop_ro("last_biased", &Avalanche::last_biased)
      .def_prop_ro("first_random", &Avalanche::first_random);

  module.def(
      "initial_state", [](const CompiledHash& hash) { return to_bytes(hash.stream().midstate()); }, "hash"_a);
  module.def("trace", trace_of, "hash"_a, "state"_a, "blocks"_a);
  module.def("compare", comparison_of, "hash"_a, "state"_a, "blocks"_a, "state2"_a, "blocks2"_a);
  module.def("avalanche", avalanche_of, "spec"_a, nb::kw_only(), "first_rounds"_a = 1, "last_rounds"_a = 0,
             "samples"_a = 0, "seed"_a = 0, "svg"_a = false, "flips"_a = false, "progress"_a = nb::none(),
             "backend"_a = "", "lanes"_a = 0, "threads"_a = 1, "first_input_bit"_a = 0, "input_bits"_a = 0,
             "difference"_a = nb::none(), "on_diffusion"_a = nb::none(), "state"_a = nb::none(),
             "random_states"_a = false, "state_difference"_a = nb::none(), "expected"_a = nb::none(),
             "mask"_a = nb::none());
}

}  // namespace hashjit::python
