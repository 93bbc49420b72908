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

nb::bytes compress_many(const CompiledHash& hash, nb::handle states, nb::handle blocks) {
  const Buffer starts(states), data(blocks);
  return filled(starts.size(), [&](std::span<uint8_t> out) {
    std::ranges::copy(starts, out.begin());
    hash.compress_many(out, data);
  });
}

CompiledHash bind_arguments(const CompiledHash& hash, const nb::kwargs& given) {
  Holder holder;
  std::vector<Argument> arguments;
  std::string names = hash.bound;
  for (const auto& item : given) {
    const auto name = nb::cast<std::string_view>(item.first);
    detail::require(name.find('\0') == name.npos, "an argument's name has a zero byte");
    naming(name, [&] { arguments.push_back({nb::cast<const char*>(item.first), holder.hold(item.second)}); });
    names.append(names.empty() ? "" : ", ").append(name);
  }
  const nb::str name = given.contains("hmac_key") ? nb::str(nb::str("hmac-") + hash.name) : hash.name;
  return {bound_to(hash, arguments), hash.options, hash.text, name, names};
}

std::string describe(const CompiledHash& hash) {
  return "<hashjit.Hash " + hash.spec() + (hash.bound.empty() ? "" : " bound to " + hash.bound) + ">";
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
  if (!hash.bound.empty())
    throw nb::type_error("a bound hash can't be pickled: pickle the unbound one, and call bind on its copy");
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
      .def("__repr__", describe)
      .def(
          "explain",
          [](const CompiledHash& self, std::string_view shape, bool json) {
            return without_gil([&] { return self.explain(shape, json ? Format::json : Format::text); });
          },
          "shape"_a = "", nb::kw_only(), "json"_a = false)
      .def("__call__", digest, "data"_a)
      .def("__reduce__", reduce)
      // A hash never changes, so it serves as its own copy, arguments and all.
      .def("__copy__", [](nb::handle self) { return self; })
      .def("__deepcopy__", [](nb::handle self, nb::handle /*memo*/) { return self; })
      .def("bind", bind_arguments)
      .def("xof", xof, "data"_a, "size"_a)
      .def("compress", compress, "state"_a, "blocks"_a)
      .def("compress_many", compress_many, "states"_a, "blocks"_a)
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
