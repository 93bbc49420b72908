// Chains and layouts: jobs of one shape, which advance side by side.
#include "glue.hpp"

namespace hashjit::python {
namespace {

// `advance(values, iterations)` works in place, on a copy of the starts.
template <class Advance>
nb::bytes chained(const CompiledHash& hash, nb::handle values, nb::handle iterations, Advance advance) {
  const Buffer starts(values);
  const size_t count = starts.size() / hash.digest_size();
  if (starts.size() % hash.digest_size() != 0) {
    throw Error(HASHJIT_BAD_INPUT, "each value must have " + std::to_string(hash.digest_size()) + " bytes");
  }
  std::vector<uint64_t> steps;
  if (nb::isinstance<nb::iterable>(iterations)) {
    steps = to_counts(iterations, "iterations");
  } else {
    steps.assign(count, to_count(iterations));
  }
  if (steps.size() != count) throw Error(HASHJIT_BAD_INPUT, "each value needs one iteration count");

  return filled(starts.size(), [&](std::span<uint8_t> out) {
    std::ranges::copy(starts, out.begin());
    advance(out, steps);
  });
}

nb::bytes chain(const CompiledHash& hash, nb::handle values, nb::handle iterations) {
  return chained(hash, values, iterations, [&](auto out, const auto& steps) { hash.chain(out, steps); });
}

// A Layout doesn't tell the size of its digests, nor its text.
struct HashLayout {
  CompiledHash hash;
  std::string text;
  Layout layout;
  bool holds_secret = false;
};

nb::bytes layout_digest(const HashLayout& self, nb::handle midstates, nb::handle inputs,
                        nb::handle counters) {
  const std::vector<uint64_t> numbers = to_counts(counters, "counters");
  const Buffer states(midstates), data(inputs);
  const size_t input_size = self.layout.input_size();
  detail::require(input_size != 0 || !numbers.empty(),
                  "a layout without an input needs a counter for each job");
  const size_t count = input_size != 0 ? data.size() / input_size : numbers.size();
  return filled(count * self.hash.digest_size(),
                [&](std::span<uint8_t> out) { self.layout.digest({states, data, numbers}, out); });
}

nb::bytes layout_chain(const HashLayout& self, nb::handle values, nb::handle iterations, nb::handle midstates,
                       nb::handle inputs, nb::handle counters) {
  const std::vector<uint64_t> numbers = to_counts(counters, "counters");
  const Buffer states(midstates), data(inputs);
  return chained(self.hash, values, iterations, [&](auto out, const auto& steps) {
    self.layout.chain({states, data, numbers}, out, steps);
  });
}

std::optional<uint64_t> search(const HashLayout& self, nb::handle mask, nb::handle target,
                               nb::handle midstates, nb::handle input, nb::handle first, nb::handle count) {
  const Buffer bits(mask), wanted(target), states(midstates), data(input);
  Search job{bits, wanted, states, data, to_count(first, "first")};
  if (!count.is_none()) job.count = to_count(count, "count");
  return without_gil([&] { return self.layout.search(job); });
}

HashLayout with_secret(const HashLayout& self, nb::handle secret) {
  return {self.hash, self.text, self.layout.with_secret(Buffer(secret)), true};
}

nb::tuple reduce_layout(const HashLayout& self) {
  if (self.holds_secret) {
    throw nb::type_error(
        "a layout that holds a secret can't be pickled: pickle the one without, and call with_secret on its "
        "copy");
  }
  return nb::make_tuple(nb::module_::import_("operator").attr("methodcaller")("layout", self.text),
                        nb::make_tuple(CompiledHash(self.hash)));
}

}  // namespace

void bind_layouts(nb::module_& module, nb::class_<CompiledHash>& hash) {
  const nb::bytes empty("");
  nb::class_<HashLayout>(module, "Layout")
      .def_prop_ro("input_size", [](const HashLayout& self) { return self.layout.input_size(); })
      .def_prop_ro("midstate_size", [](const HashLayout& self) { return self.layout.midstate_size(); })
      .def("__repr__", [](const HashLayout& self) { return "<hashjit.Layout of " + self.hash.spec() + ">"; })
      .def("__reduce__", reduce_layout)
      .def("with_secret", with_secret, "secret"_a)
      .def("digest", layout_digest, nb::kw_only(), "midstates"_a = empty, "inputs"_a = empty,
           "counters"_a = nb::tuple())
      .def("chain", layout_chain, "values"_a, "iterations"_a, nb::kw_only(), "midstates"_a = empty,
           "inputs"_a = empty, "counters"_a = nb::tuple())
      .def("search", search, "mask"_a, "target"_a, nb::kw_only(), "midstates"_a = empty, "input"_a = empty,
           "first"_a = 0, "count"_a = nb::none());
  hash.def("chain", chain, "values"_a, "iterations"_a);
  hash.def(
      "layout",
      [](const CompiledHash& self, std::string_view text) {
        return HashLayout{self, std::string(text), without_gil([&] { return self.layout(text); })};
      },
      "text"_a);
}

}  // namespace hashjit::python
