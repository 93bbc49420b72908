// A column of any format, as chunks that put their rows into a table of messages.
//
// Rows are checked as they are read, while they are in the cache. Reading needs no GIL, and a row is hashed
// where it lies unless it must first be encoded or gathered.
#pragma once

#include "arrow.hpp"
#include "batches.hpp"
#include "decimal.hpp"
#include "glue.hpp"

namespace hashjit::python {

// The next rows of one column. A null is flagged, and has the bytes that stand in for it.
class RowTable {
 public:
  RowTable(size_t room, View stand_in) : data_(room), sizes_(room), nulls_(room), stand_in_(stand_in) {}

  void add(View row) {
    data_[count_] = row.data();
    sizes_[count_++] = row.size();
  }
  void add_null() {
    has_nulls_ = true;
    nulls_[count_] = 1;
    add(stand_in_);
  }
  // `flatten` keeps calls out of the loops that run once for each row.
  template <class IsNull, class RowAt>
  [[gnu::flatten]] void add_rows(size_t first, size_t end, IsNull is_null, RowAt row_at) {
    const void** const data = data_.data();
    size_t* const sizes = sizes_.data();
    size_t place = count_;
    for (size_t row = first; row < end; ++row, ++place) {
      View bytes;
      if (is_null(row)) {
        has_nulls_ = true;
        nulls_[place] = 1;
        bytes = stand_in_;
      } else {
        bytes = row_at(row);
      }
      __builtin_prefetch(bytes.data());
      data[place] = bytes.data();
      sizes[place] = bytes.size();
    }
    count_ = place;
  }

  // Room for rows that can't be hashed where they lie. It is null if the rows so far must be hashed first.
  uint8_t* scratch(size_t size) {
    constexpr size_t least_scratch = 1 << 20;
    if (size >= scratch_size_ - scratch_used_) {
      if (scratch_used_ != 0) return nullptr;
      scratch_ = allocate(std::max(size + 1, least_scratch));
      scratch_size_ = std::max(size + 1, least_scratch);
    }
    return scratch_.get() + scratch_used_;
  }
  View use_scratch(size_t size) {
    return {scratch_.get() + std::exchange(scratch_used_, scratch_used_ + size), size};
  }

  [[nodiscard]] size_t rows() const { return count_; }
  [[nodiscard]] View nulls() const { return {nulls_.data(), has_nulls_ ? count_ : 0}; }
  [[nodiscard]] const void* const* data() const { return data_.data(); }
  [[nodiscard]] const size_t* sizes() const { return sizes_.data(); }
  [[nodiscard]] Part part(size_t rows) const { return part_of({data(), rows}, sizes()); }

  // Closes up the rows whose flags are 0, and returns their count.
  size_t drop(View flags) {
    size_t kept = 0;
    for (size_t row = 0; row < flags.size(); ++row) {
      data_[kept] = data_[row];
      sizes_[kept] = sizes_[row];
      kept += 1 - flags[row];
    }
    return kept;
  }

  void clear() {
    std::fill_n(nulls_.begin(), nulls().size(), 0);
    has_nulls_ = false;
    count_ = scratch_used_ = 0;
  }

 private:
  std::vector<const void*> data_;
  std::vector<size_t> sizes_;
  Bytes nulls_;
  View stand_in_;
  std::shared_ptr<uint8_t> scratch_;
  size_t count_ = 0, scratch_size_ = 0, scratch_used_ = 0;
  bool has_nulls_ = false;
};

struct Dictionary;

struct Chunk {
  size_t rows = 0;
  // Adds the rows from `first` up to `end`. It stops early where the table has no more scratch.
  std::function<void(size_t first, size_t end, RowTable& table)> read;
  // Where a chunk's rows repeat those of a dictionary: that, and a row's place in it, or none for a null.
  std::shared_ptr<const Dictionary> dictionary;
  std::function<std::optional<size_t>(size_t row)> place_of;
  // Where set, it must pass the rows from `first` up to `end` before they are read.
  std::function<void(size_t first, size_t end)> check;
  std::shared_ptr<const void> storage;  // any table of its own that those read
};

struct Dictionary {
  Chunk values;
  size_t uses = 0;  // the rows of all the chunks that share it; once they reach its own, all of it is checked
};

// For rows that lie ready in memory. `row_at` gives a View.
template <class IsNull, class RowAt>
Chunk chunk_of(size_t rows, IsNull is_null, RowAt row_at) {
  Chunk chunk;
  chunk.rows = rows;
  chunk.read = [=](size_t first, size_t end, RowTable& table) {
    table.add_rows(first, end, is_null, row_at);
  };
  return chunk;
}

inline Chunk null_chunk(size_t rows) {
  return chunk_of(rows, [](size_t) { return true; }, [](size_t) { return View(); });
}

inline size_t count_rows(std::span<const Chunk> chunks) {
  size_t count = 0;
  for (const Chunk& chunk : chunks) count += chunk.rows;
  return count;
}

// For rows that are hashed as decimal text. `number_at` gives an integer of any type.
template <class IsNull, class NumberAt>
Chunk decimal_chunk(size_t rows, IsNull is_null, NumberAt number_at) {
  Chunk chunk;
  chunk.rows = rows;
  chunk.read = [=](size_t first, size_t end, RowTable& table) {
    constexpr size_t pitch = decimal_room<decltype(number_at(0))>;
    uint8_t* const room = table.scratch((end - first) * pitch);
    if (room == nullptr) return;
    table.use_scratch((end - first) * pitch);
    table.add_rows(first, end, is_null, [=](size_t row) {
      return write_decimal(number_at(row), room + ((row - first + 1) * pitch));
    });
  };
  return chunk;
}

// Calls `visit` on each row, and hears signals meanwhile.
template <class Visit>
[[gnu::flatten]] void for_rows(size_t rows, size_t row_size, Visit visit) {
  constexpr size_t bytes_between_signals = 1 << 24, least_row_size = 64;
  const size_t step = 1 + (bytes_between_signals / std::max(row_size, least_row_size));
  for (size_t first = 0; first < rows; first += step) {
    if (first != 0) hear_signals();
    for (size_t row = first, end = std::min(rows, first + step); row < end; ++row) visit(row);
  }
}

struct Column {
  // An object that lives as long as the column, and is destroyed with the GIL.
  template <class Owner, class... Arguments>
  Owner& keep(Arguments&&... arguments) {
    const auto owner = std::make_shared<Owner>(std::forward<Arguments>(arguments)...);
    owners.push_back(owner);
    return *owner;
  }

  [[nodiscard]] size_t rows() const { return count_rows(chunks); }

  // Finds any bad row now, so that nothing is written to the caller's `out`.
  void check() const {
    for (const Chunk& chunk : chunks) {
      if (chunk.check) chunk.check(0, chunk.rows);
    }
    if (rehearse) rehearse();
  }

  std::vector<std::shared_ptr<void>> owners;
  std::vector<Chunk> chunks;
  std::vector<View> memory;  // all that the chunks read and that `out` could be a view of
  // Where reading the rows is itself their check, this reads them all.
  std::function<void()> rehearse;
  StringKind strings = StringKind::plain;  // for a result in hex
};

// A lone column's integers could as well mean their bytes, so only a row of several takes them.
enum class Integers : uint8_t { refused, as_text };

// hashjit/_columns.py says which of these reads an object, and what their arguments are.
Column arrow_array_column(nb::handle schema, nb::handle array, Integers integers);
Column arrow_stream_column(nb::handle stream, Integers integers);
Column fixed_width_column(std::string_view kind, nb::handle array, nb::handle mask);
Column string_dtype_column(nb::handle array, nb::handle mask, nb::handle missing);
Column object_column(nb::handle items, nb::handle mask, nb::handle null_markers, Integers integers);

}  // namespace hashjit::python
