// Hashes each row of a column, with no Python object for any of them.
#include <map>

#include "batches.hpp"
#include "digests.hpp"
#include "records.hpp"
#include "rows.hpp"

namespace hashjit::python {
namespace {

// Writes the digests of chunk after chunk, and marks their nulls. A table is filled across chunks, so that
// short ones fill the lanes too. All of it runs without the GIL.
class ColumnHasher {
 public:
  ColumnHasher(const BatchHasher& hasher, size_t rows, uint8_t* out, uint8_t* nulls)
      : hasher_(hasher),
        size_(hasher.output_size()),
        table_(std::min(rows, BatchHasher::most_messages)),
        out_(out),
        nulls_(nulls) {}

  void run(std::span<const Chunk> chunks) {
    for (const Chunk& chunk : chunks) {
      const bool repeats = chunk.dictionary && chunk.dictionary->values.rows <= chunk.dictionary->uses / 2;
      repeats ? look_up(chunk) : add(chunk);
    }
    flush();
  }

 private:
  void add(const Chunk& chunk) {
    for (size_t row = 0; row < chunk.rows;) {
      const size_t before = table_.rows();
      chunk.read(row, row + std::min(chunk.rows - row, table_.room()), table_);
      row += table_.rows() - before;
      if (row < chunk.rows) flush();
    }
  }

  void flush() {
    hasher_.run(table_.data(), table_.sizes(), out_);
    // The digests lie together at the start. From the last one back, each moves out to its row.
    const View nulls = table_.nulls();
    for (size_t row = nulls.size(), hashed = table_.sizes().size(); row > hashed;) {
      uint8_t* const place = out_ + (--row * size_);
      nulls_[row] = nulls[row];
      nulls[row] != 0 ? std::memset(place, 0, size_) : std::memcpy(place, out_ + (--hashed * size_), size_);
    }
    skip(nulls.size());
    table_.clear();
    hear_signals();  // A table may be too short for the library to ask, however long the column is.
  }

  struct HashedDictionary {
    Bytes digests, nulls;
    size_t uses_left;
  };

  // Each value is hashed once, however many chunks share the dictionary.
  HashedDictionary& hashed(const Dictionary& dictionary) {
    const auto [entry, is_new] = dictionaries_.try_emplace(&dictionary);
    HashedDictionary& result = entry->second;
    if (!is_new) return result;
    const Chunk& values = dictionary.values;
    result = {Bytes(values.rows * size_), Bytes(values.rows), dictionary.uses};
    ColumnHasher(hasher_, values.rows, result.digests.data(), result.nulls.data()).run({&values, 1});
    return result;
  }

  void look_up(const Chunk& chunk) {
    flush();
    HashedDictionary& values = hashed(*chunk.dictionary);
    for_rows(chunk.rows, 0, [&](size_t row) {
      const std::optional<size_t> place = chunk.place_of(row);
      nulls_[row] = place ? values.nulls[*place] : 1;
      uint8_t* const out = out_ + (row * size_);
      place ? std::memcpy(out, &values.digests[*place * size_], size_) : std::memset(out, 0, size_);
    });
    skip(chunk.rows);
    values.uses_left -= chunk.rows;
    if (values.uses_left == 0) dictionaries_.erase(chunk.dictionary.get());
  }

  void skip(size_t rows) {
    out_ += rows * size_;
    nulls_ += rows;
  }

  const BatchHasher& hasher_;
  size_t size_;
  RowTable table_;
  uint8_t *out_, *nulls_;
  std::map<const Dictionary*, HashedDictionary> dictionaries_;
};

nb::handle helpers() {
  static nb::handle kept;
  return import_once("hashjit._columns", kept);
}

Column open_column(nb::handle object) {
  const nb::object parts = call_method(helpers(), "describe", object);
  const auto kind = nb::cast<std::string>(parts[0]);
  if (kind == "arrow array") return arrow_array_column(parts[1], parts[2]);
  if (kind == "arrow stream") return arrow_stream_column(parts[1]);
  if (kind == "objects") return object_column(parts[1], parts[2], parts[3]);
  if (kind == "StringDType") return string_dtype_column(parts[1], parts[2], parts[3]);
  return fixed_width_column(kind, parts[1], parts[2]);
}

// Other libraries' `key` is the hash's own, where it has one.
nb::handle hmac_key_of(const CompiledHash& hash, nb::handle key, nb::handle hmac_key) {
  if (key.is_none()) return hmac_key;
  if (!hmac_key.is_none()) throw nb::type_error("pass either `key` or `hmac_key`");
  const std::string spec = hash.spec();
  if (!spec.starts_with("blake")) return key;
  const std::string name = spec.substr(0, spec.find(',')), package = name == "blake3" ? name : "hashlib";
  throw Error(HASHJIT_BAD_INPUT, "`key` is ambiguous, since " + name +
                                     " has a keyed mode of its own: pass hmac_key=... for an HMAC, or call " +
                                     package + "." + name + "(row, key=...) for that mode");
}

Digests digest_column(const CompiledHash& hash, nb::handle object, nb::handle key, nb::handle hmac_key,
                      nb::handle out) {
  key = hmac_key_of(hash, key, hmac_key);
  std::optional<Buffer> secret;
  if (!key.is_none()) secret.emplace(key);
  const Column column = open_column(object);
  const size_t rows = column.rows();

  std::unique_ptr<Buffer> room;
  if (!out.is_none()) {
    room = std::make_unique<Buffer>(
        call_method(helpers(), "checked_out", out, nb::int_(rows), nb::int_(hash.digest_size())),
        PyBUF_WRITABLE);
    for (const View read : column.memory)
      detail::require(!detail::overlap(read, *room), "`out` overlaps the column: give it memory of its own");
    detail::require(!secret || !detail::overlap(*secret, *room),
                    "`out` overlaps the key: give it memory of its own");
    if (column.rehearse) without_gil(column.rehearse);
  }
  Digests digests(rows, hash.digest_size(), std::move(room));
  without_gil([&] {
    const BatchHasher hasher(hash, secret ? std::optional<View>(*secret) : std::nullopt);
    ColumnHasher(hasher, rows, digests.bytes(), digests.null_flags()).run(column.chunks);
  });
  return digests;
}

nb::bytes digest_packed(const CompiledHash& hash, nb::handle data, nb::handle offsets) {
  const Buffer bytes(data);
  const std::vector<uint64_t> starts = to_counts(offsets, "offsets");
  detail::require(std::ranges::is_sorted(starts), "the offsets fall");
  detail::require(starts.empty() || starts.back() <= bytes.size(), "the last offset is beyond the data");
  const Chunk chunk = chunk_of(
      starts.empty() ? 0 : starts.size() - 1, [](size_t) { return false; },
      [&](size_t row) { return View(bytes.data() + starts[row], starts[row + 1] - starts[row]); });
  return filled(chunk.rows * hash.digest_size(), [&](std::span<uint8_t> out) {
    const BatchHasher hasher(hash);
    Bytes nulls(chunk.rows);
    ColumnHasher(hasher, chunk.rows, out.data(), nulls.data()).run({&chunk, 1});
  });
}

// Without this, NumPy would make an array of `S`, which drops a digest's last bytes where they are zeros.
nb::object to_numpy(nb::handle self, nb::handle dtype, nb::handle copy) {
  return call_method(helpers(), "to_numpy", self, dtype, copy);
}

}  // namespace

void bind_columns(nb::module_& module, nb::class_<CompiledHash>& hash) {
  nb::class_<Digests>(module, "Digests")
      .def("__len__", &Digests::rows)
      .def("__getitem__", &Digests::at, "row"_a)
      .def("__iter__", [](nb::handle self) { return nb::steal(PySeqIter_New(self.ptr())); })
      .def_prop_ro("data", &Digests::data)
      .def_prop_ro("nulls", &Digests::nulls)
      .def_prop_ro("null_count", &Digests::null_count)
      .def("__reduce__",
           [](nb::pointer_and_handle<Digests> self) { return reduce_to_state(self.h, self.p->state()); })
      .def("__setstate__",
           [](Digests& self, const nb::tuple& state) {
             new (&self) Digests(to_count(state[0], "a digest's size"), Buffer(state[1]), Buffer(state[2]));
           })
      .def("__array__", to_numpy, "dtype"_a = nb::none(), "copy"_a = nb::none())
      .def(
          "__arrow_c_array__",
          [](const Digests& self, nb::handle /*requested_schema*/) { return self.to_arrow(); },
          "requested_schema"_a = nb::none());
  hash.def("digest_column", digest_column, "column"_a, nb::kw_only(), "key"_a = nb::none(),
           "hmac_key"_a = nb::none(), "out"_a = nb::none())
      .def("digest_packed", digest_packed, "data"_a, "offsets"_a);
}

}  // namespace hashjit::python
