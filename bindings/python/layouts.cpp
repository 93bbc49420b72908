// Chains and layouts: jobs of one shape, which advance side by side.
#include "glue.hpp"
#include "slices.hpp"

namespace hashjit::python {
namespace {

// `advance(first, values, iterations)` takes some of the chains, from number `first` on, a part of their way.
template <class Advance>
nb::bytes chain_in_slices(const CompiledHash& hash, const Buffer& starts, nb::handle iterations,
                          uint64_t blocks_each, Advance advance) {
  const size_t count = starts.size() / hash.digest_size();
  if (starts.size() % hash.digest_size() != 0) {
    throw Error(HASHJIT_BAD_INPUT, "each value must have " + std::to_string(hash.digest_size()) + " bytes");
  }
  std::vector<uint64_t> left;
  if (nb::isinstance<nb::iterable>(iterations)) {
    left = to_counts(iterations, "iterations");
  } else {
    left.assign(count, to_count(iterations));
  }
  if (left.size() != count) throw Error(HASHJIT_BAD_INPUT, "each value needs one iteration count");

  const size_t size = hash.digest_size();
  return filled(starts.size(), [&](std::span<uint8_t> out) {
    std::ranges::copy(starts, out.begin());
    in_turns(left, blocks_each, [&](size_t first, std::span<const uint64_t> steps) {
      advance(first, out.subspan(first * size, steps.size() * size), steps);
    });
  });
}

nb::bytes chain(const CompiledHash& hash, nb::handle values, nb::handle iterations) {
  return chain_in_slices(
      hash, Buffer(values), iterations, 1,
      [&](size_t, std::span<uint8_t> out, std::span<const uint64_t> steps) { hash.chain(out, steps); });
}

// A Layout doesn't tell the size of its digests, nor its text.
struct HashLayout {
  CompiledHash hash;
  std::string text;
  Layout layout;
  std::optional<size_t> secret_size;  // once it holds one

  // Roughly, for the size of a first slice: each message ends a block, and the text holds the constants.
  [[nodiscard]] uint64_t blocks_a_job() const {
    return blocks_in(layout.input_size() + secret_size.value_or(0) + (text.size() / 2)) +
           std::ranges::count(text, '/');
  }
};

// The arguments of all of a call's jobs, from which each slice takes its part.
class LayoutJobs {
 public:
  LayoutJobs(const Layout& layout, nb::handle midstates, nb::handle inputs, nb::handle counters)
      : input_size_(layout.input_size()),
        counters_(to_counts(counters, "counters")),
        midstates_(midstates),
        inputs_(inputs) {}

  [[nodiscard]] size_t count() const {
    detail::require(input_size_ != 0 || !counters_.empty(),
                    "a layout without an input needs a counter for each job");
    return input_size_ != 0 ? inputs_.size() / input_size_ : counters_.size();
  }

  void require_count(size_t count) const {
    detail::require(detail::is_product(inputs_.size(), count, input_size_), "each job needs one input");
    detail::require(counters_.empty() || counters_.size() == count, "each job needs one counter");
  }

  [[nodiscard]] Jobs part(size_t first, size_t count) const {
    return {midstates_, View(inputs_).subspan(first * input_size_, count * input_size_),
            counters_.empty() ? std::span<const uint64_t>() : std::span(counters_).subspan(first, count)};
  }

  void advance_counters(size_t first, std::span<const uint64_t> steps) {
    for (size_t i = 0; !counters_.empty() && i < steps.size(); ++i) counters_[first + i] += steps[i];
  }

 private:
  size_t input_size_;
  std::vector<uint64_t> counters_;
  Buffer midstates_, inputs_;
};

nb::bytes layout_digest(const HashLayout& self, nb::handle midstates, nb::handle inputs,
                        nb::handle counters) {
  const LayoutJobs jobs(self.layout, midstates, inputs, counters);
  const size_t size = self.hash.digest_size();
  jobs.require_count(jobs.count());
  return filled(jobs.count() * size, [&](std::span<uint8_t> out) {
    in_slices(jobs.count(), self.blocks_a_job(), [&](size_t first, size_t count) {
      self.layout.digest(jobs.part(first, count), out.subspan(first * size, count * size));
    });
  });
}

nb::bytes layout_chain(const HashLayout& self, nb::handle values, nb::handle iterations, nb::handle midstates,
                       nb::handle inputs, nb::handle counters) {
  LayoutJobs jobs(self.layout, midstates, inputs, counters);
  const Buffer starts(values);
  return chain_in_slices(self.hash, starts, iterations, self.blocks_a_job(),
                         [&](size_t first, std::span<uint8_t> out, std::span<const uint64_t> steps) {
                           jobs.require_count(starts.size() / self.hash.digest_size());
                           self.layout.chain(jobs.part(first, steps.size()), out, steps);
                           jobs.advance_counters(first, steps);
                         });
}

HashLayout with_secret(const HashLayout& self, nb::handle secret) {
  const Buffer bytes(secret);
  return {self.hash, self.text, self.layout.with_secret(bytes), bytes.size()};
}

nb::tuple reduce_layout(const HashLayout& self) {
  if (self.secret_size) {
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
           "inputs"_a = empty, "counters"_a = nb::tuple());
  hash.def("chain", chain, "values"_a, "iterations"_a);
  hash.def(
      "layout",
      [](const CompiledHash& self, std::string_view text) {
        return HashLayout{self, std::string(text), without_gil([&] { return self.layout(text); }), {}};
      },
      "text"_a);
}

}  // namespace hashjit::python
