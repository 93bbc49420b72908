// The extension module: hashes, their jobs and proofs. hashjit/_native.pyi has the types.
#include <deque>

#include "glue.hpp"

namespace hashjit::python {
namespace {

uint64_t to_count(nb::handle number, const char* what = "iterations") {
  const nb::object integer = nb::steal(PyNumber_Index(number.ptr()));
  if (!integer.is_valid()) throw nb::python_error();
  const uint64_t count = PyLong_AsUnsignedLongLong(integer.ptr());
  if (PyErr_Occurred() == nullptr) return count;
  PyErr_Clear();
  throw Error(HASHJIT_BAD_INPUT, std::string(what) + " must be from 0 to 2^64 - 1");
}

std::vector<uint64_t> to_counts(nb::handle numbers, const char* what) {
  std::vector<uint64_t> counts;
  for (const nb::handle number : numbers) counts.push_back(to_count(number, what));
  return counts;
}

nb::bytes digest(const Hash& hash, nb::handle data) {
  const Buffer message(data);
  return to_bytes(without_gil_if_long(message.size(), [&] { return hash(message); }));
}

nb::list digest_many(const Hash& hash, const nb::iterable& messages) {
  std::deque<Buffer> held;
  std::vector<View> views;
  for (const nb::handle message : messages) views.emplace_back(held.emplace_back(message));
  const size_t size = hash.digest_size();
  Bytes out(views.size() * size);
  without_gil([&] { hash.digest_many(views, out); });
  nb::list digests;
  for (size_t at = 0; at < out.size(); at += size) digests.append(to_bytes({&out[at], size}));
  return digests;
}

nb::bytes digest_fixed(const Hash& hash, nb::handle data, size_t size) {
  if (size == 0) throw Error(HASHJIT_BAD_INPUT, "size must be at least 1");
  const Buffer messages(data);
  return filled(messages.size() / size * hash.digest_size(),
                [&](std::span<uint8_t> out) { hash.digest_fixed(messages, size, out); });
}

// `advance` runs the chains for a slice of their iterations, so that Ctrl-C gets through between slices.
template <class Advance>
nb::bytes chain_in_slices(const Hash& hash, nb::handle values, nb::handle iterations, Advance advance) {
  const Buffer starts(values);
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

  constexpr uint64_t longest_slice = 1 << 22;
  return filled(starts.size(), [&](std::span<uint8_t> out) {
    std::ranges::copy(starts, out.begin());
    for (std::vector<uint64_t> slice(count);;) {
      bool more = false;
      for (size_t i = 0; i < count; ++i) {
        slice[i] = std::min(left[i], longest_slice);
        left[i] -= slice[i];
        more = more || left[i] != 0;
      }
      advance(out, slice);
      if (!more) return;
      const nb::gil_scoped_acquire held;
      if (PyErr_CheckSignals() != 0) throw nb::python_error();
    }
  });
}

nb::bytes chain(const Hash& hash, nb::handle values, nb::handle iterations) {
  return chain_in_slices(
      hash, values, iterations,
      [&](std::span<uint8_t> out, std::span<const uint64_t> slice) { hash.chain(out, slice); });
}

// A Layout doesn't tell the size of its digests.
struct HashLayout {
  Hash hash;
  Layout layout;
};

nb::bytes layout_digest(const HashLayout& self, nb::handle midstates, nb::handle inputs,
                        nb::handle counters) {
  const Buffer states(midstates), data(inputs);
  const std::vector<uint64_t> numbers = to_counts(counters, "counters");
  const size_t input_size = self.layout.input_size();
  const size_t count = input_size != 0 ? data.size() / input_size : numbers.size();
  if (input_size == 0 && count == 0) {
    throw Error(HASHJIT_BAD_INPUT, "a layout without an input needs a counter for each job");
  }
  return filled(count * self.hash.digest_size(),
                [&](std::span<uint8_t> out) { self.layout.digest({states, data, numbers}, out); });
}

nb::bytes layout_chain(const HashLayout& self, nb::handle values, nb::handle iterations, nb::handle midstates,
                       nb::handle inputs, nb::handle counters) {
  const Buffer states(midstates), data(inputs);
  std::vector<uint64_t> numbers = to_counts(counters, "counters");
  return chain_in_slices(self.hash, values, iterations,
                         [&](std::span<uint8_t> out, std::span<const uint64_t> slice) {
                           self.layout.chain({states, data, numbers}, out, slice);
                           for (size_t i = 0; i < numbers.size(); ++i) numbers[i] += slice[i];
                         });
}

nb::bytes merkle_root(const Hash& hash, Tree tree, nb::handle leaves, nb::handle sizes) {
  const Buffer data(leaves);
  const std::vector<uint64_t> counts = to_counts(sizes, "sizes");
  const std::vector<size_t> lengths(counts.begin(), counts.end());
  return to_bytes(without_gil([&] { return hash.merkle_root(tree, data, lengths); }));
}

nb::bytes compress(const Hash& hash, nb::handle state, nb::handle blocks) {
  Digest out{View(Buffer(state))};
  const Buffer data(blocks);
  without_gil_if_long(data.size(), [&] { hash.compress(out, data); });
  return to_bytes(out);
}

nb::bytes hmac(const Hash& hash, nb::handle key, nb::handle data) {
  const Buffer secret(key), message(data);
  return to_bytes(without_gil_if_long(message.size(), [&] { return hash.hmac(secret, message); }));
}

nb::bytes pbkdf2(const Hash& hash, nb::handle password, nb::handle salt, nb::handle iterations, size_t size) {
  const Buffer secret(password), spice(salt);
  const uint64_t count = to_count(iterations);
  return filled(size, [&](std::span<uint8_t> out) { hash.pbkdf2(secret, spice, count, out); });
}

std::string prove(const Hash& hash, nb::handle start, nb::handle iterations, uint64_t segments,
                  uint64_t max_iterations, const Progress& progress) {
  const Buffer value(start);
  const uint64_t count = to_count(iterations);
  return without_gil([&] { return hash.prove(value, count, segments, {max_iterations, watcher(progress)}); });
}

ProofResult verify(const Hash& hash, nb::handle proof, uint64_t max_iterations, const Progress& progress) {
  const Buffer text(nb::isinstance<nb::str>(proof) ? proof.attr("encode")() : nb::borrow(proof));
  const std::string_view view(reinterpret_cast<const char*>(text.data()), text.size());
  return without_gil([&] { return hash.verify(view, {max_iterations, watcher(progress)}); });
}

ProofResult verify_segments(const Hash& hash, nb::handle start, const nb::iterable& segments,
                            uint64_t max_iterations, const Progress& progress) {
  std::vector<ProofSegment> copies;
  for (const nb::handle segment : segments) {
    const size_t fields = nb::len(segment);
    if (fields != 2 && fields != 3) throw nb::type_error("a segment is (iterations, checkpoint[, mixin])");
    copies.push_back({to_count(segment[0]), Digest(View(Buffer(segment[1])))});
    if (fields == 3 && !segment[2].is_none()) copies.back().mixin = Digest(View(Buffer(segment[2])));
  }
  const Buffer value(start);
  return without_gil(
      [&] { return hash.verify_segments(value, copies, {max_iterations, watcher(progress)}); });
}

void bind_layouts(nb::module_& module, nb::class_<Hash>& hash) {
  const nb::bytes empty("");
  nb::class_<HashLayout>(module, "Layout")
      .def_prop_ro("input_size", [](const HashLayout& self) { return self.layout.input_size(); })
      .def_prop_ro("midstate_size", [](const HashLayout& self) { return self.layout.midstate_size(); })
      .def("digest", layout_digest, nb::kw_only(), "midstates"_a = empty, "inputs"_a = empty,
           "counters"_a = nb::tuple())
      .def("chain", layout_chain, "values"_a, "iterations"_a, nb::kw_only(), "midstates"_a = empty,
           "inputs"_a = empty, "counters"_a = nb::tuple());
  hash.def(
      "layout",
      [](const Hash& self, std::string_view text) {
        return HashLayout{self, without_gil([&] { return self.layout(text); })};
      },
      "text"_a);
}

void bind_trees(nb::module_& module, nb::class_<Hash>& hash) {
  nb::enum_<Tree>(module, "Tree")
      .value("BITCOIN", Tree::bitcoin)
      .value("RFC6962", Tree::rfc6962)
      .value("SSZ", Tree::ssz)
      .value("SOLANA", Tree::solana);
  hash.def("merkle_root", merkle_root, "tree"_a, "leaves"_a, "sizes"_a = nb::tuple());
}

void bind_proofs(nb::module_& module, nb::class_<Hash>& hash) {
  nb::class_<ProofResult>(module, "ProofResult")
      .def_ro("spec", &ProofResult::spec)
      .def_prop_ro("start", [](const ProofResult& result) { return to_bytes(result.start); })
      .def_prop_ro("end", [](const ProofResult& result) { return to_bytes(result.end); })
      .def_ro("iterations", &ProofResult::iterations)
      .def_ro("segments", &ProofResult::segments)
      .def_ro("bad_segment", &ProofResult::bad_segment)
      .def_ro("bad_line", &ProofResult::bad_line)
      .def_prop_ro("valid", &ProofResult::valid)
      // Or `if hash.verify(proof)` would accept every proof.
      .def("__bool__", &ProofResult::valid);
  hash.def("prove", prove, "start"_a, "iterations"_a, "segments"_a, nb::kw_only(), "max_iterations"_a = 0,
           "progress"_a = nb::none())
      .def("verify", verify, "proof"_a, nb::kw_only(), "max_iterations"_a = 0, "progress"_a = nb::none())
      .def("verify_segments", verify_segments, "start"_a, "segments"_a, nb::kw_only(), "max_iterations"_a = 0,
           "progress"_a = nb::none());
}

void bind_errors(nb::module_& module) {
  const nb::exception<Error> error(module, "Error", PyExc_ValueError);
  // The later translator is tried first.
  nb::register_exception_translator([](const std::exception_ptr& thrown, void*) {
    try {
      std::rethrow_exception(thrown);
    } catch (const Error& failure) {
      if (failure.status() != HASHJIT_NO_RESOURCES) throw;
      PyErr_SetString(PyExc_MemoryError, failure.what());
    }
  });
}

void bind(nb::module_& module) {
  bind_errors(module);
  nb::class_<Hash> hash(module, "Hash");
  hash.def_prop_ro("spec", &Hash::spec)
      .def_prop_ro("digest_size", &Hash::digest_size)
      .def_prop_ro("block_size", &Hash::block_size)
      .def_prop_ro("state_size", &Hash::state_size)
      .def("__repr__", [](const Hash& self) { return "<hashjit.Hash " + self.spec() + ">"; })
      .def(
          "explain",
          [](const Hash& self, std::string_view shape, bool json) {
            return without_gil([&] { return self.explain(shape, json ? Format::json : Format::text); });
          },
          "shape"_a = "", nb::kw_only(), "json"_a = false)
      .def("__call__", digest, "data"_a)
      .def("digest_many", digest_many, "messages"_a)
      .def("digest_fixed", digest_fixed, "data"_a, "size"_a)
      .def("chain", chain, "values"_a, "iterations"_a)
      .def("compress", compress, "state"_a, "blocks"_a)
      .def("hmac", hmac, "key"_a, "data"_a)
      .def("pbkdf2", pbkdf2, "password"_a, "salt"_a, "iterations"_a, "size"_a);
  bind_streams(module, hash);
  bind_layouts(module, hash);
  bind_trees(module, hash);
  bind_proofs(module, hash);
  bind_lab(module);

  module.def(
      "compile",
      [](std::string_view spec, const std::string& backend, unsigned lanes, unsigned threads, bool tuned,
         unsigned device) {
        return without_gil([&] { return compile(spec, {backend, lanes, threads, tuned, device}); });
      },
      "spec"_a, nb::kw_only(), "backend"_a = "", "lanes"_a = 0, "threads"_a = 1, "tuned"_a = false,
      "device"_a = 0);
  module.def("backends", backends);
  module.def("devices", devices);
  module.def("version", version);
}

}  // namespace
}  // namespace hashjit::python

NB_MODULE(_native, module) { hashjit::python::bind(module); }
