// Reads the rows of a NumPy array, or of a list. A row's bytes are those of `array[row]`, and text is UTF-8.
#include <bit>
#include <cmath>

#include "rows.hpp"

// StringDType came with NumPy 2. Only a column of that type makes the extension import NumPy.
#define NPY_TARGET_VERSION NPY_2_0_API_VERSION
#define NPY_NO_DEPRECATED_API NPY_2_0_API_VERSION
#include <numpy/arrayobject.h>

namespace hashjit::python {
namespace {

// `mask` is None, or has a byte for each row.
auto nulls_of(nb::handle mask, size_t rows, Column& column) {
  const uint8_t* nulls = nullptr;
  if (!mask.is_none()) {
    const View bytes = column.memory.emplace_back(column.keep<Buffer>(mask));
    detail::require(bytes.size() == rows, "the mask must have one entry for each row");
    nulls = bytes.data();
  }
  return [nulls](size_t row) { return nulls != nullptr && nulls[row] != 0; };
}

// Rows of `width` bytes, each `step` after the one before. Either step may be negative, or 0.
struct Grid {
  const uint8_t* first;
  size_t rows, width;
  ptrdiff_t row_step, step = 1;

  [[nodiscard]] const uint8_t* row(size_t index) const {
    return first + (static_cast<ptrdiff_t>(index) * row_step);
  }

  [[nodiscard]] View extent() const {
    if (rows == 0 || width == 0) return {};
    const ptrdiff_t down = row(rows - 1) - first, across = static_cast<ptrdiff_t>(width - 1) * step;
    return {first + std::min<ptrdiff_t>(down, 0) + std::min<ptrdiff_t>(across, 0),
            static_cast<size_t>(std::abs(down) + std::abs(across) + 1)};
  }
};

// For rows that are first written to scratch. `write` is given room for `most` bytes, and returns their
// count.
template <class IsNull, class Write>
Chunk rewritten_chunk(size_t rows, IsNull is_null, size_t most, Write write) {
  Chunk chunk;
  chunk.rows = rows;
  chunk.read = [=](size_t first, size_t end, RowTable& table) {
    for (size_t row = first; row < end; ++row) {
      if (is_null(row)) {
        table.add_null();
        continue;
      }
      uint8_t* const room = table.scratch(most);
      if (room == nullptr) return;
      table.add(table.use_scratch(write(row, room)));
    }
  };
  return chunk;
}

// NumPy pads `S` and `U` with zeros, and takes all of them off again when a row is read.
size_t unpadded_size(const uint8_t* row, size_t size) {
  static_assert(std::endian::native == std::endian::little);
  constexpr size_t word = sizeof(uint64_t), narrow_row = 8 * word;
  const auto word_before = [row](size_t end) { return load<uint64_t>(row + end - word); };
  if (size < word) {
    while (size != 0 && row[size - 1] == 0) --size;
    return size;
  }
  while (size > narrow_row && word_before(size) == 0) size -= word;
  size_t end = size;
  if (size <= narrow_row) {
    // Reading all of it costs less than one branch that goes wrong.
    end = word;
    for (size_t at = word + 1 + ((size - 1) % word); at <= size; at += word)
      end = word_before(at) != 0 ? at : end;
  }
  return end - (std::countl_zero(word_before(end)) / 8);
}

[[noreturn, gnu::noinline]] void refuse_text(size_t row) {
  throw Error(HASHJIT_BAD_INPUT, "row " + std::to_string(row) +
                                     " has a surrogate or another code that UTF-8 lacks: encode the column "
                                     "to bytes yourself, with the `errors` that you want");
}

// A row of `U` has four bytes for each character, so its UTF-8 takes no more room.

using Sixteen [[gnu::vector_size(16)]] = uint8_t;

Sixteen even_bytes(Sixteen low, Sixteen high) {
  return __builtin_shufflevector(low, high, 0, 2, 4, 6, 8, 10, 12, 14, 16, 18, 20, 22, 24, 26, 28, 30);
}

// Most rows are ASCII. Narrowing the padding too spares these loops any branch on the row's length.
std::optional<size_t> write_if_ascii(View text, uint8_t* out) {
  constexpr size_t run = sizeof(Sixteen);
  const size_t length = text.size() / 4;
  uint64_t all = 0;
  const auto narrow_run = [&](size_t first) {
    const auto part = [&](size_t i) { return load<Sixteen>(text.data() + (4 * first) + (run * i)); };
    const Sixteen narrow = even_bytes(even_bytes(part(0), part(1)), even_bytes(part(2), part(3)));
    const auto [low, high] = std::bit_cast<std::array<uint64_t, 2>>(part(0) | part(1) | part(2) | part(3));
    all |= low | high;
    std::memcpy(out + first, &narrow, run);
  };
  if (length >= run) {
    narrow_run(length - run);
    for (size_t first = 0; first + run < length; first += run) narrow_run(first);
  } else {
    for (size_t i = 0; i < length; ++i) {
      const auto code = load<uint32_t>(text.data() + (4 * i));
      out[i] = code;
      all |= code;
    }
  }
  if ((all & ~0x0000007f0000007fULL) != 0) return {};
  return unpadded_size(out, length);
}

[[gnu::flatten]] size_t write_utf8(View text, bool big_endian, size_t row, uint8_t* const out) {
  if (const auto size = big_endian ? std::nullopt : write_if_ascii(text, out)) return *size;
  uint8_t* next = out;
  for (size_t at = 0, end = unpadded_size(text.data(), text.size()); at < end; at += 4) {
    const auto stored = load<uint32_t>(text.data() + at);
    const uint32_t code = big_endian ? __builtin_bswap32(stored) : stored;
    if (code < 0x80) {
      *next++ = code;
      continue;
    }
    if (code >= 0xd800 && (code <= 0xdfff || code > 0x10ffff)) refuse_text(row);
    // The first byte starts with a one for each byte in all, and each later byte has six bits.
    unsigned later = code < 0x800 ? 1 : code < 0x10000 ? 2 : 3;
    *next++ = (0xff80U >> later) | (code >> (6 * later));
    while (later-- != 0) *next++ = 0x80 | ((code >> (6 * later)) & 0x3f);
  }
  return next - out;
}

// Reads the opaque rows of a StringDType. No thread can change a row while a reader lives.
class StringReader {
 public:
  explicit StringReader(const PyArray_StringDTypeObject* dtype)
      : allocator_(NpyString_acquire_allocator(dtype)) {}
  StringReader(const StringReader&) = delete;
  StringReader& operator=(const StringReader&) = delete;
  ~StringReader() { NpyString_release_allocator(allocator_); }

  // A missing row gives none.
  [[nodiscard]] std::optional<View> read(const void* row) const {
    npy_static_string text{};
    const int status = NpyString_load(allocator_, static_cast<const npy_packed_static_string*>(row), &text);
    detail::require(status >= 0, "NumPy can't read one of the array's strings");
    return status == 0 ? std::optional(View(text.buf, text.size)) : std::nullopt;
  }

 private:
  npy_string_allocator* allocator_;
};

// A null gives none. `numerals` keeps the text of integers, and is null where those are refused.
std::optional<View> bytes_of(nb::handle item, size_t row, nb::handle null_markers, nb::list* numerals,
                             Column& column) {
  PyObject* const object = item.ptr();
  if (PyUnicode_Check(object)) {
    Py_ssize_t size = 0;
    if (const char* const text = PyUnicode_AsUTF8AndSize(object, &size)) return View(text, size);
    if (PyErr_ExceptionMatches(PyExc_UnicodeEncodeError) == 0) throw nb::python_error();
    PyErr_Clear();
    refuse_text(row);
  }
  if (PyBytes_Check(object)) return View(PyBytes_AsString(object), PyBytes_Size(object));
  if (item.is_none() || (PyFloat_Check(object) && std::isnan(PyFloat_AsDouble(object)))) return {};
  // Not every buffer, since a NumPy number is one too.
  if (PyByteArray_Check(object) || PyMemoryView_Check(object))
    return column.memory.emplace_back(column.keep<Buffer>(item));
  for (const nb::handle marker : nb::borrow<nb::tuple>(null_markers)) {
    if (item.is(marker)) return {};
  }
  if (numerals != nullptr && PyIndex_Check(object) != 0 && !PyBool_Check(object)) {
    const nb::object text = checked(parking_at_exit([&] { return PyNumber_ToBase(object, 10); }));
    numerals->append(text);
    return bytes_of(text, row, null_markers, nullptr, column);
  }
  throw nb::type_error(("row " + std::to_string(row) + " has the type " + nb::inst_name(item).c_str() +
                        ": convert each row to str or bytes, or to None for a null")
                           .c_str());
}

}  // namespace

Column fixed_width_column(std::string_view kind, nb::handle array, nb::handle mask) {
  Column column;
  const Buffer& buffer = column.keep<Buffer>(array, PyBUF_STRIDED_RO);
  const Py_buffer& layout = buffer.layout();
  Grid grid{buffer.data(), static_cast<size_t>(layout.shape[0]), static_cast<size_t>(layout.itemsize),
            layout.strides[0]};
  if (layout.ndim == 2) {
    grid.width = layout.shape[1];
    grid.step = layout.strides[1];
  }
  column.memory.push_back(grid.extent());
  const auto is_null = nulls_of(mask, grid.rows, column);
  const auto add = [&](Chunk chunk) { column.chunks.push_back(std::move(chunk)); };

  if (kind == "S") {
    add(chunk_of(grid.rows, is_null, [grid](size_t row) {
      return View(grid.row(row), unpadded_size(grid.row(row), grid.width));
    }));
  } else if (kind.ends_with("U")) {
    const auto encode = [grid, big_endian = kind == ">U"](size_t row, uint8_t* out) {
      return write_utf8({grid.row(row), grid.width}, big_endian, row, out);
    };
    add(rewritten_chunk(grid.rows, is_null, grid.width, encode));
    column.rehearse = [=] {
      Bytes spare(grid.width);
      for_rows(grid.rows, grid.width, [&](size_t row) {
        if (!is_null(row)) encode(row, spare.data());
      });
    };
  } else if (kind.ends_with("i") || kind.ends_with("u")) {
    add(with_integer_type(grid.width, kind.ends_with("i"), [&]<class Integer>(Integer) {
      return decimal_chunk(grid.rows, is_null, [grid, big_endian = kind.starts_with(">")](size_t row) {
        auto bytes = load<std::array<uint8_t, sizeof(Integer)>>(grid.row(row));
        if (big_endian) std::ranges::reverse(bytes);
        return std::bit_cast<Integer>(bytes);
      });
    }));
  } else if (grid.step == 1) {
    add(chunk_of(grid.rows, is_null, [grid](size_t row) { return View(grid.row(row), grid.width); }));
  } else {
    add(rewritten_chunk(grid.rows, is_null, grid.width, [grid](size_t row, uint8_t* out) {
      for (size_t i = 0; i < grid.width; ++i) out[i] = grid.row(row)[static_cast<ptrdiff_t>(i) * grid.step];
      return grid.width;
    }));
  }
  return column;
}

Column string_dtype_column(nb::handle array, nb::handle mask, nb::handle missing) {
  if (parking_at_exit(_import_array) != 0) throw nb::python_error();
  Column column;
  auto* const strings = reinterpret_cast<PyArrayObject*>(column.keep<nb::object>(nb::borrow(array)).ptr());
  const auto* const dtype =
      reinterpret_cast<PyArray_StringDTypeObject*>(column.keep<nb::object>(array.attr("dtype")).ptr());
  const Grid grid{static_cast<const uint8_t*>(PyArray_DATA(strings)), nb::len(array),
                  static_cast<size_t>(PyArray_ITEMSIZE(strings)), PyArray_STRIDE(strings, 0)};
  const auto is_null = nulls_of(mask, grid.rows, column);
  std::optional<View> stand_in;
  if (!missing.is_none()) stand_in = column.keep<Buffer>(missing);

  Chunk& chunk = column.chunks.emplace_back();
  chunk.rows = grid.rows;
  // The rows are copied, so that NumPy's lock is free again before a signal's handler may want it.
  chunk.read = [=](size_t first, size_t end, RowTable& table) {
    const StringReader reader(dtype);
    for (size_t row = first; row < end; ++row) {
      std::optional<View> text = reader.read(grid.row(row));
      if (!text) text = stand_in;
      if (!text || is_null(row)) {
        table.add_null();
        continue;
      }
      uint8_t* const room = table.scratch(text->size());
      if (room == nullptr) return;
      std::ranges::copy(*text, room);
      table.add(table.use_scratch(text->size()));
    }
  };
  return column;
}

Column object_column(nb::handle items, nb::handle mask, nb::handle null_markers, Integers integers) {
  Column column;
  const auto& objects = column.keep<nb::list>(nb::borrow<nb::list>(items));
  const auto is_masked = nulls_of(mask, objects.size(), column);
  nb::list* const numerals = integers == Integers::as_text ? &column.keep<nb::list>() : nullptr;
  // Every row that isn't null has an address, even an empty one.
  auto& rows = column.keep<std::vector<View>>(objects.size());
  for (size_t row = 0; row < rows.size(); ++row) {
    if (row % 4096 == 0 && PyErr_CheckSignals() != 0) throw nb::python_error();
    if (is_masked(row)) continue;
    const nb::handle item = PyList_GetItem(objects.ptr(), static_cast<Py_ssize_t>(row));
    if (const auto bytes = bytes_of(item, row, null_markers, numerals, column))
      rows[row] = bytes->empty() ? View("", 0) : *bytes;
  }
  column.chunks.push_back(chunk_of(
      rows.size(), [&rows](size_t row) { return rows[row].data() == nullptr; },
      [&rows](size_t row) { return rows[row]; }));
  return column;
}

}  // namespace hashjit::python
