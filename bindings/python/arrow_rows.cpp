// Reads the rows of an Arrow column where they lie. An array's `offset` counts rows, and applies to its first
// two buffers: the bitmap of valid rows, and the offsets, views, values or indices.
#include <charconv>
#include <map>

#include "arrow.hpp"
#include "rows.hpp"

namespace hashjit::python {
namespace {

[[noreturn, gnu::noinline]] void refuse_damage(const char* fault) {
  throw Error(HASHJIT_BAD_INPUT, std::string("the Arrow column is damaged: ") + fault);
}

void require_sound(bool holds, const char* fault) {
  if (!holds) refuse_damage(fault);
}

[[noreturn]] void refuse_type(const std::string& cause) { throw nb::type_error(cause.c_str()); }

// Metadata is a count of pairs, and then each key and value after its size.
std::string_view extension_name(const char* metadata) {
  if (metadata == nullptr) return {};
  const char* next = metadata + sizeof(int32_t);
  const auto take = [&] {
    const std::string_view text(next + sizeof(int32_t), load<int32_t>(next));
    next = text.data() + text.size();
    return text;
  };
  for (auto pairs = load<int32_t>(metadata); pairs > 0; --pairs) {
    const std::string_view key = take(), value = take();
    if (key == "ARROW:extension:name") return value;
  }
  return {};
}

struct IntegerType {
  size_t size;
  bool is_signed;
};

// Integers of 128 bits have polars's own formats, or are decimals with no fraction, as DuckDB's are.
std::optional<IntegerType> integer_type(std::string_view format) {
  const size_t place = format.size() == 1 ? std::string_view("cCsSiIlL").find(format) : format.npos;
  if (place != format.npos) return IntegerType{size_t{1} << (place / 2), place % 2 == 0};
  if (format == "_pli128" || format == "_plu128") return IntegerType{16, format == "_pli128"};
  if (!format.starts_with("d:")) return {};
  const std::string_view scale_and_bits = format.substr(format.find(',') + 1);
  if (scale_and_bits == "0" || scale_and_bits == "0,128") return IntegerType{16, true};
  return {};
}

// Only the schema is read, so a column with no chunks is refused too.
void require_bytes_or_text(const ArrowSchema& schema, Integers integers) {
  // What another extension stores may be an encoding of its values, or pointers to them.
  const std::string extension(extension_name(schema.metadata));
  if (!extension.empty() && extension != "arrow.uuid" && extension != "arrow.json")
    refuse_type("the column has the extension type " + extension +
                ": pass its storage, or cast it to binary");
  if (schema.dictionary != nullptr) return require_bytes_or_text(*schema.dictionary, integers);
  const std::string format = schema.format;
  for (const char* known : {"u", "z", "U", "Z", "vu", "vz", "n"}) {
    if (format == known) return;
  }
  if (format.starts_with("w:") || (integers == Integers::as_text && integer_type(format))) return;
  if (format == "+s") refuse_type("this is a table or a column of structs: pass one of its columns");
  if (format == "+r") refuse_type("the column is run-end encoded: decode it first");
  refuse_type("the column holds neither bytes nor text, but Arrow's format '" + format +
              "': cast it to string or binary first" +
              (integer_type(format) ? ", or use digest_columns" : ""));
}

StringKind string_kind(const ArrowSchema& schema) {
  if (schema.dictionary != nullptr) return string_kind(*schema.dictionary);
  const std::string_view format = schema.format;
  if (format == "U" || format == "Z") return StringKind::large;
  return format.starts_with("v") ? StringKind::views : StringKind::plain;
}

// Arrays with equal identities have equal rows, for as long as both live.
using Identity = std::vector<int64_t>;
using Dictionaries = std::map<Identity, std::shared_ptr<Dictionary>>;

Identity identity_of(const ArrowSchema& schema, const ArrowArray& array) {
  const bool nested = schema.dictionary != nullptr && array.dictionary != nullptr;
  Identity identity = nested ? identity_of(*schema.dictionary, *array.dictionary) : Identity();
  identity.insert(identity.end(), {array.offset, array.length, array.null_count != 0 ? 1 : 0});
  // Each export of views makes their last buffer anew.
  const int64_t buffers = array.n_buffers - (schema.format[0] == 'v' ? 1 : 0);
  for (int64_t i = 0; i < buffers; ++i) identity.push_back(reinterpret_cast<intptr_t>(array.buffers[i]));
  return identity;
}

// Opens one array, and notes the memory that it lies in. It needs no GIL.
class ArrayReader {
 public:
  ArrayReader(const ArrowSchema& schema, const ArrowArray& array, std::vector<View>& memory,
              Dictionaries& dictionaries)
      : schema_(schema),
        array_(array),
        memory_(memory),
        dictionaries_(dictionaries),
        rows_(array.length),
        offset_(array.offset) {}

  Chunk chunk() {
    require_sound(array_.length >= 0 && array_.offset >= 0, "its length or its offset is negative");
    const std::string_view format = schema_.format;
    if (rows_ == 0 || format == "n") return null_chunk(rows_);
    require_sound(array_.n_buffers >= 2, "it lacks a buffer");
    if (array_.null_count != 0 && array_.buffers[0] != nullptr)
      is_null_ = {buffer(0, 0, (offset_ + rows_ + 7) / 8), offset_};
    if (schema_.dictionary != nullptr) return dictionary_chunk(format);
    if (format == "u" || format == "z") return offsets_chunk<int32_t>();
    if (format == "U" || format == "Z") return offsets_chunk<int64_t>();
    if (const auto type = integer_type(format)) return integer_chunk(*type);
    return format.starts_with("v") ? views_chunk() : fixed_chunk(format.substr(2));
  }

 private:
  struct IsNull {
    const uint8_t* valid = nullptr;
    size_t offset = 0;
    bool operator()(size_t row) const {
      return valid != nullptr && (valid[(offset + row) / 8] >> ((offset + row) % 8) & 1) == 0;
    }
  };

  // The bytes of a buffer from `skipped` on.
  const uint8_t* buffer(int64_t index, size_t skipped, size_t size) {
    require_sound(index < array_.n_buffers && (array_.buffers[index] != nullptr || size == 0),
                  "it lacks a buffer");
    if (size == 0) return nullptr;
    return memory_.emplace_back(static_cast<const uint8_t*>(array_.buffers[index]) + skipped, size).data();
  }

  template <class Offset>
  Chunk offsets_chunk() {
    const uint8_t* const offsets = buffer(1, offset_ * sizeof(Offset), (rows_ + 1) * sizeof(Offset));
    const auto start_of = [offsets](size_t row) { return load<Offset>(offsets + (row * sizeof(Offset))); };
    const Offset start = start_of(0), last = start_of(rows_);
    require_sound(start >= 0, "an offset is negative");
    require_sound(start <= last, "its offsets fall");
    const uint8_t* const data = buffer(2, start, last - start);
    Chunk chunk = chunk_of(rows_, is_null_, [=](size_t row) {
      return View(data + (start_of(row) - start), start_of(row + 1) - start_of(row));
    });
    chunk.check = [=](size_t first, size_t end) {
      require_sound(start <= start_of(first) && start_of(end) <= last, "its offsets fall");
      for_rows(end - first, 0, [=](size_t i) {
        require_sound(start_of(first + i) <= start_of(first + i + 1), "its offsets fall");
      });
    };
    return chunk;
  }

  Chunk fixed_chunk(std::string_view digits) {
    size_t size = 0;
    require_sound(std::from_chars(digits.begin(), digits.end(), size).ec == std::errc(),
                  "its width is no number");
    const uint8_t* const data = buffer(1, offset_ * size, rows_ * size);
    return chunk_of(rows_, is_null_, [=](size_t row) { return View(data + (row * size), size); });
  }

  Chunk integer_chunk(IntegerType type) {
    const uint8_t* const data = buffer(1, offset_ * type.size, rows_ * type.size);
    return with_integer_type(type.size, type.is_signed, [&]<class Integer>(Integer) {
      return decimal_chunk(rows_, is_null_,
                           [data](size_t row) { return load<Integer>(data + (row * sizeof(Integer))); });
    });
  }

  // Short and long rows are often mixed, so masks choose between them, and no branch.
  Chunk views_chunk() {
    const uint8_t* const views = buffer(1, offset_ * sizeof(RowView), rows_ * sizeof(RowView));
    require_sound(array_.n_buffers >= 3, "it lacks a buffer");
    const size_t buffers = array_.n_buffers - 3;
    const uint8_t* const sizes = buffer(array_.n_buffers - 1, 0, buffers * sizeof(int64_t));
    std::vector<View> data(buffers + 1);  // The last is empty, and stands for any that doesn't exist.
    for (size_t i = 0; i < buffers; ++i) {
      const auto size = load<size_t>(sizes + (i * sizeof(int64_t)));
      data[i] = {buffer(2 + static_cast<int64_t>(i), 0, size), size};
    }
    const auto owner = std::make_shared<const std::vector<View>>(std::move(data));
    Chunk chunk = chunk_of(rows_, is_null_, [views, data = owner->data()](size_t row) {
      const uint8_t* const place = views + (row * sizeof(RowView));
      const auto view = load<RowView>(place);
      const uintptr_t is_long = -static_cast<uintptr_t>(view.size > RowView::most_inline);
      const uintptr_t apart = reinterpret_cast<uintptr_t>(data[view.buffer & is_long].data()) + view.start;
      const uintptr_t inside = reinterpret_cast<uintptr_t>(place) + sizeof view.size;
      return View(reinterpret_cast<const void*>((apart & is_long) | (inside & ~is_long)), view.size);
    });
    chunk.storage = owner;
    chunk.check = [views, data = owner->data(), buffers, is_null = is_null_](size_t first, size_t end) {
      for_rows(end - first, 0, [=](size_t i) {
        const auto view = load<RowView>(views + ((first + i) * sizeof(RowView)));
        const size_t is_long = -static_cast<size_t>(view.size > RowView::most_inline);
        const size_t room = data[std::min<size_t>(view.buffer, buffers)].size();
        require_sound(((size_t{view.start} + view.size) & is_long) <= room || is_null(first + i),
                      "a view points outside its buffers");
      });
    };
    return chunk;
  }

  Chunk dictionary_chunk(std::string_view format) {
    if (format == "c") return dictionary_chunk<int8_t>();
    if (format == "C") return dictionary_chunk<uint8_t>();
    if (format == "s") return dictionary_chunk<int16_t>();
    if (format == "S") return dictionary_chunk<uint16_t>();
    if (format == "i") return dictionary_chunk<int32_t>();
    if (format == "I") return dictionary_chunk<uint32_t>();
    require_sound(format == "l" || format == "L", "its indices are no integers");
    return dictionary_chunk<uint64_t>();
  }

  // Checking a whole dictionary waits until enough rows have used it, since each short chunk may have a long
  // one.
  std::shared_ptr<const Dictionary> use_dictionary() {
    require_sound(array_.dictionary != nullptr, "it lacks its dictionary");
    const ArrowSchema& type = *schema_.dictionary;
    std::shared_ptr<Dictionary>& dictionary = dictionaries_[identity_of(type, *array_.dictionary)];
    if (!dictionary) {
      dictionary = std::make_shared<Dictionary>();
      dictionary->values = ArrayReader(type, *array_.dictionary, memory_, dictionaries_).chunk();
    }
    dictionary->uses += rows_;
    Chunk& values = dictionary->values;
    if (values.check && dictionary->uses >= values.rows) std::exchange(values.check, nullptr)(0, values.rows);
    return dictionary;
  }

  template <class Index>
  Chunk dictionary_chunk() {
    const std::shared_ptr<const Dictionary> dictionary = use_dictionary();
    const Chunk* const values = &dictionary->values;
    const uint8_t* const indices = buffer(1, offset_ * sizeof(Index), rows_ * sizeof(Index));
    // A negative index becomes one beyond any dictionary.
    const auto place_of = [indices, is_null = is_null_](size_t row) -> std::optional<size_t> {
      if (is_null(row)) return {};
      return static_cast<size_t>(load<Index>(indices + (row * sizeof(Index))));
    };
    for_rows(rows_, 0, [&](size_t row) {
      const std::optional<size_t> place = place_of(row);
      require_sound(!place || *place < values->rows, "an index is beyond its dictionary");
      if (place && values->check) values->check(*place, *place + 1);
    });
    const auto read = [=](size_t first, size_t end, RowTable& table) {
      for (size_t row = first; row < end; ++row) {
        const std::optional<size_t> place = place_of(row);
        const size_t before = table.rows();
        place ? values->read(*place, *place + 1, table) : table.add_null();
        if (table.rows() == before) return;
      }
    };
    return {rows_, read, dictionary, place_of, nullptr, nullptr};
  }

  const ArrowSchema& schema_;
  const ArrowArray& array_;
  std::vector<View>& memory_;
  Dictionaries& dictionaries_;
  size_t rows_, offset_;
  IsNull is_null_;
};

// The capsule goes on owning it.
template <class Structure>
Structure& contents(nb::handle capsule, Column& column) {
  auto* const structure =
      static_cast<Structure*>(PyCapsule_GetPointer(capsule.ptr(), Structure::capsule_name));
  if (structure == nullptr) throw nb::python_error();
  require_sound(structure->release != nullptr, "its capsule has been used before");
  column.keep<nb::object>(nb::borrow(capsule));
  return *structure;
}

}  // namespace

Column arrow_array_column(nb::handle schema, nb::handle array, Integers integers) {
  Column column;
  const auto& type = contents<ArrowSchema>(schema, column);
  const auto& values = contents<ArrowArray>(array, column);
  require_bytes_or_text(type, integers);
  column.strings = string_kind(type);
  Dictionaries dictionaries;
  without_gil(
      [&] { column.chunks.push_back(ArrayReader(type, values, column.memory, dictionaries).chunk()); });
  return column;
}

Column arrow_stream_column(nb::handle stream, Integers integers) {
  Column column;
  auto& source = contents<ArrowArrayStream>(stream, column);
  // The stream's maker may wait for threads of its own, and those for the GIL.
  const auto fetch = [&](auto get, auto& into) {
    if (parking_at_exit([&] { return get(&source, &into); }) == 0) return;
    const char* const cause = source.get_last_error(&source);
    throw Error(HASHJIT_BAD_INPUT,
                std::string("the Arrow stream failed: ") + (cause ? cause : "it gave no cause"));
  };
  without_gil([&] {
    ArrowSchema& type = column.keep<Owned<ArrowSchema>>().value;
    fetch(source.get_schema, type);
    require_bytes_or_text(type, integers);
    column.strings = string_kind(type);
    Dictionaries dictionaries;
    for (;; hear_signals()) {
      ArrowArray& values = column.keep<Owned<ArrowArray>>().value;
      fetch(source.get_next, values);
      if (values.release == nullptr) return;
      column.chunks.push_back(ArrayReader(type, values, column.memory, dictionaries).chunk());
    }
  });
  return column;
}

}  // namespace hashjit::python
