// The extension module: its errors, hashes and their single jobs. hashjit/_native.pyi has the types.
#include "glue.hpp"

namespace hashjit::python {
namespace {

nb::bytes digest(const CompiledHash& hash, nb::handle data) {
  const Buffer message(data);
  return to_bytes(without_gil_if_long(message.size(), [&] { return hash(message); }));
}

nb::bytes xof(const CompiledHash& hash, nb::handle data, nb::handle length) {
  const size_t size = to_count(length, "size");
  const Buffer message(data);
  return filled(size, [&](std::span<uint8_t> out) { hash.xof(message, out); });
}

nb::bytes compress(const CompiledHash& hash, nb::handle state, nb::handle blocks) {
  const Buffer start(state), data(blocks);
  Bytes out(start.begin(), start.end());
  without_gil_if_long(data.size(), [&] { hash.compress(out, data); });
  return to_bytes(out);
}

nb::bytes hmac(const CompiledHash& hash, nb::handle key, nb::handle data) {
  const Buffer secret(key), message(data);
  return to_bytes(without_gil_if_long(std::max(secret.size(), message.size()),
                                      [&] { return hash.hmac(secret, message); }));
}

nb::bytes pbkdf2(const CompiledHash& hash, nb::handle password, nb::handle salt, nb::handle iterations,
                 nb::handle length) {
  const size_t size = to_count(length, "size");
  const Buffer secret(password), spice(salt);
  const uint64_t count = to_count(iterations);
  return filled(size, [&](std::span<uint8_t> out) { hash.pbkdf2(secret, spice, count, out); });
}

// hashlib spells some of its names in another way than the canonical text.
nb::str hashlib_name(std::string name) {
  if (name == "sha512/224" || name == "sha512/256") name[6] = '_';
  if (name == "sha3-224" || name == "sha3-256" || name == "sha3-384" || name == "sha3-512") name[4] = '_';
  if (name == "shake128" || name == "shake256") name.insert(5, 1, '_');
  return nb::str(name.data(), name.size());
}

void bind_errors(nb::module_& module) {
  const nb::exception<Error> error(module, "Error", PyExc_ValueError);
  // The later translator is tried first.
  nb::register_exception_translator([](const std::exception_ptr& thrown, void*) {
    try {
      std::rethrow_exception(thrown);
    } catch (const Error& failure) {
      // A signal's handler or `progress` has raised, and its exception is still set.
      if (failure.status() == HASHJIT_CANCELLED && PyErr_Occurred() != nullptr) return;
      if (failure.status() != HASHJIT_NO_RESOURCES) throw;
      PyErr_SetString(PyExc_MemoryError, failure.what());
    }
  });
}

// A pickle holds no code: its reader compiles the spec again.
nb::tuple reduce(const CompiledHash& hash) {
  const Options& options = hash.options;
  return nb::make_tuple(nb::module_::import_("hashjit").attr("_unpickle_hash"),
                        nb::make_tuple(hash.text, options.backend, options.lanes, options.threads,
                                       options.tuned, options.device, options.compile));
}

void bind(nb::module_& module) {
  // Whatever a daemon thread holds at exit is never freed, which is no fault.
  nb::set_leak_warnings(false);
  bind_errors(module);
  nb::class_<CompiledHash> hash(module, "Hash");
  hash.def_prop_ro("spec", &Hash::spec)
      .def_prop_ro("digest_size", &Hash::digest_size)
      .def_prop_ro("block_size", &Hash::block_size)
      .def_prop_ro("state_size", &Hash::state_size)
      .def("__repr__", [](const CompiledHash& self) { return "<hashjit.Hash " + self.spec() + ">"; })
      .def(
          "explain",
          [](const CompiledHash& self, std::string_view shape, bool json) {
            return without_gil([&] { return self.explain(shape, json ? Format::json : Format::text); });
          },
          "shape"_a = "", nb::kw_only(), "json"_a = false)
      .def("__call__", digest, "data"_a)
      .def("__reduce__", reduce)
      .def("xof", xof, "data"_a, "size"_a)
      .def("compress", compress, "state"_a, "blocks"_a)
      .def("hmac", hmac, "key"_a, "data"_a)
      .def("pbkdf2", pbkdf2, "password"_a, "salt"_a, "iterations"_a, "size"_a);
  bind_batches(hash);
  bind_columns(module, hash);
  bind_layouts(module, hash);
  bind_trees(module, hash);
  bind_proofs(module, hash);
  bind_lab(module);

  module.def(
      "compile",
      [](std::string_view spec, const std::string& backend, nb::handle lanes, nb::handle threads, bool tuned,
         nb::handle device, const std::string& when) {
        const Options options{
            backend, to_count<unsigned>(lanes, "lanes"),   to_count<unsigned>(threads, "threads"),
            tuned,   to_count<unsigned>(device, "device"), when};
        const Hash compiled = without_gil([&] {
          return compile(spec, options).with_progress([](uint64_t, uint64_t) { return !interrupted(); });
        });
        // A program's canonical text only names it.
        const std::string canonical = compiled.spec();
        return CompiledHash{compiled, options,
                            canonical.starts_with("program:") ? std::string(spec) : canonical,
                            hashlib_name(canonical)};
      },
      "spec"_a, nb::kw_only(), "backend"_a = "", "lanes"_a = 0, "threads"_a = 1, "tuned"_a = false,
      "device"_a = 0, "compile"_a = "");
  bind_streams(module, hash);
  module.def("backends", backends);
  module.def("devices", devices);
  module.def("version", version);
}

}  // namespace
}  // namespace hashjit::python

NB_MODULE(_native, module) { hashjit::python::bind(module); }
