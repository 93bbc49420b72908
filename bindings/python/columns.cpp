// Hashes each row of one column or of several, with no Python object for any row.
#include "digests.hpp"
#include "records.hpp"
#include "row_hasher.hpp"

namespace hashjit::python {
namespace {

nb::handle helpers() {
  static nb::handle kept;
  return import_once("hashjit._columns", kept);
}

Column open_column(nb::handle object, Integers integers) {
  const nb::object parts =
      call_method(helpers(), "describe", object, nb::bool_(integers == Integers::as_text));
  const auto kind = nb::cast<std::string>(parts[0]);
  if (kind == "arrow array") return arrow_array_column(parts[1], parts[2], integers);
  if (kind == "arrow stream") return arrow_stream_column(parts[1], integers);
  if (kind == "objects") return object_column(parts[1], parts[2], parts[3], integers);
  if (kind == "StringDType") return string_dtype_column(parts[1], parts[2], parts[3]);
  return fixed_width_column(kind, parts[1], parts[2]);
}

// A program names each argument that it takes when it refuses another.
bool program_takes_a_key(const CompiledHash& hash) try {
  (void)hash.bind({{"?", ""}});
  return false;
} catch (const Error& refusal) {
  const std::string_view cause = refusal.what();
  return cause.find(" key,") != cause.npos || cause.ends_with("'key'");
}

// Other libraries' `key` is the hash's own, where it has one.
nb::handle hmac_key_of(const CompiledHash& hash, nb::handle key, nb::handle hmac_key) {
  if (key.is_none()) return hmac_key;
  if (!hmac_key.is_none()) throw nb::type_error("pass either `key` or `hmac_key`");
  const std::string spec = hash.spec();
  if (spec.starts_with("program:") && program_takes_a_key(hash))
    throw Error(
        HASHJIT_BAD_INPUT,
        "`key` is ambiguous, since the program takes one: pass hmac_key=..., or use hash.bind(key=...)");
  if (!spec.starts_with("blake")) return key;
  const std::string name = spec.substr(0, spec.find(',')), package = name == "blake3" ? name : "hashlib";
  throw Error(HASHJIT_BAD_INPUT, "`key` is ambiguous, since " + name +
                                     " has a keyed mode of its own: pass hmac_key=... for an HMAC, or " +
                                     "use hash.bind(key=...) for what " + package + "." + name +
                                     "(row, key=...) gives");
}

// On one thread, a slice's tables and joined messages stay in the core's own cache. Several threads, or a
// device, need more work in each call.
size_t slice_rows(const CompiledHash& hash, size_t parts) {
  constexpr size_t cached_rows = 4096;
  return parts > 1 && hash.options.threads == 1 ? cached_rows : most_messages;
}

Digests digests_of(const Recipe& recipe, std::span<const Column> columns, std::unique_ptr<Buffer> out = {}) {
  StringKind strings = StringKind::plain;
  for (const Column& column : columns) strings = std::max(strings, column.strings);
  Digests digests(columns[0].rows(), recipe.result_size(), recipe.hex ? std::optional(strings) : std::nullopt,
                  std::move(out));
  without_gil([&] { hash_rows(recipe, columns, digests.bytes(), digests.null_flags()); });
  return digests;
}

Digests digest_column(const CompiledHash& hash, nb::handle object, nb::handle key, nb::handle hmac_key,
                      nb::handle out, bool hex) {
  key = hmac_key_of(hash, key, hmac_key);
  std::optional<Buffer> secret;
  if (!key.is_none()) secret.emplace(key);
  // Only a bound hash gives HMACs in hex, and binding would slow a short call down.
  const Hash hasher =
      secret && hex ? bound_to(hash, {{"hmac_key", *secret}}) : static_cast<const Hash&>(hash);
  Recipe recipe{.hash = hasher, .hex = hex, .slice_rows = slice_rows(hash, 1)};
  if (secret && !hex) recipe.hmac_key = *secret;
  const Column column = open_column(object, Integers::refused);
  if (out.is_none()) return digests_of(recipe, {&column, 1});

  auto room = std::make_unique<Buffer>(call_method(helpers(), "checked_out", out, nb::int_(column.rows()),
                                                   nb::int_(recipe.result_size()), nb::bool_(hex)),
                                       PyBUF_WRITABLE);
  for (const View read : column.memory)
    detail::require(!detail::overlap(read, *room), "`out` overlaps the column: give it memory of its own");
  detail::require(!secret || !detail::overlap(*secret, *room),
                  "`out` overlaps the key: give it memory of its own");
  without_gil([&] { column.check(); });
  return digests_of(recipe, {&column, 1}, std::move(room));
}

Digests digest_columns(const CompiledHash& hash, nb::handle given, nb::handle separator, nb::handle null,
                       bool hex) {
  const nb::object plan = call_method(helpers(), "plan_rows", given, separator, null);
  const nb::object parts = plan[0], stand_in = plan[1];
  Recipe recipe{.hash = hash, .parts = {}, .hex = hex, .slice_rows = slice_rows(hash, nb::len(parts))};
  if (!stand_in.is_none()) recipe.null = view_of(stand_in);
  std::vector<Column> columns;
  std::vector<std::string> labels;
  for (const nb::handle part : nb::borrow<nb::list>(parts)) {
    if (nb::isinstance<nb::bytes>(part)) {
      recipe.parts.emplace_back(view_of(part));
      continue;
    }
    recipe.parts.emplace_back();
    labels.push_back(nb::cast<std::string>(part[0]));
    naming(labels.back(), [&] { columns.push_back(open_column(part[1], Integers::as_text)); });
    if (columns.back().rows() != columns[0].rows()) {
      throw Error(HASHJIT_BAD_INPUT, labels.back() + " has " + std::to_string(columns.back().rows()) +
                                         " rows, and " + labels[0] + " has " +
                                         std::to_string(columns[0].rows()));
    }
  }
  try {
    return digests_of(recipe, columns);
  } catch (const ColumnError& error) {
    throw Error(error.status(), labels[error.column] + ": " + error.what());
  }
}

// Without this, NumPy would make an array of `S`, which drops a digest's last bytes where they are zeros.
nb::object to_numpy(nb::handle self, nb::handle dtype, nb::handle copy) {
  return call_method(helpers(), "to_numpy", self, dtype, copy);
}

}  // namespace

void bind_columns(nb::module_& module, nb::class_<CompiledHash>& hash) {
  nb::class_<Digests>(module, "Digests", nb::is_generic())
      .def("__len__", &Digests::rows)
      .def("__getitem__", &Digests::at, "row"_a)
      .def("__iter__", [](nb::handle self) { return nb::steal(PySeqIter_New(self.ptr())); })
      .def_prop_ro("data", &Digests::data)
      .def_prop_ro("hex", &Digests::is_hex)
      .def_prop_ro("nulls", &Digests::nulls)
      .def_prop_ro("null_count", &Digests::null_count)
      .def("__reduce__",
           [](nb::pointer_and_handle<Digests> self) { return reduce_to_state(self.h, self.p->state()); })
      .def("__setstate__", [](Digests& self, const nb::tuple& state) { new (&self) Digests(state); })
      .def("__array__", to_numpy, "dtype"_a = nb::none(), "copy"_a = nb::none())
      .def(
          "__arrow_c_array__",
          [](const Digests& self, nb::handle /*requested_schema*/) { return self.to_arrow(); },
          "requested_schema"_a = nb::none());
  hash.def("digest_column", digest_column, "column"_a, nb::kw_only(), "key"_a = nb::none(),
           "hmac_key"_a = nb::none(), "out"_a = nb::none(), "hex"_a = false)
      .def("digest_columns", digest_columns, "columns"_a, "separator"_a = nb::bytes(""),
           "null"_a = nb::none(), "hex"_a = false);
}

}  // namespace hashjit::python
