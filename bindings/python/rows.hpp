// A column of any format, as chunks that put their rows into a table of messages.
//
// Opening a column checks it, so that a bad row is refused before any digest is written. Reading needs no
// GIL, and a row is hashed where it lies unless it must first be encoded or gathered.
#pragma once

#include "glue.hpp"

namespace hashjit::python {

// The next rows to be hashed. Only those that aren't null are in the table.
class RowTable {
 public:
  explicit RowTable(size_t room) : data_(room), sizes_(room), nulls_(room) {}

  void add(View row) {
    data_[count_] = row.data();
    sizes_[count_++] = row.size();
  }
  void add_null() { nulls_[null_count_++ + count_] = 1; }

  // Room for a row that can't be hashed where it lies. It is null if the rows so far must be hashed first.
  uint8_t* scratch(size_t size) {
    constexpr size_t least_scratch = 1 << 20;
    if (size >= scratch_.size() - scratch_used_) {
      if (scratch_used_ != 0) return nullptr;
      scratch_.resize(std::max(size + 1, least_scratch));
    }
    return &scratch_[scratch_used_];
  }
  void add_scratch(size_t size) {
    add({&scratch_[scratch_used_], size});
    scratch_used_ += size;
  }

  [[nodiscard]] size_t rows() const { return count_ + null_count_; }
  [[nodiscard]] size_t room() const { return data_.size() - rows(); }
  [[nodiscard]] std::span<const void*> data() { return {data_.data(), count_}; }
  [[nodiscard]] std::span<size_t> sizes() { return {sizes_.data(), count_}; }
  [[nodiscard]] View nulls() const { return {nulls_.data(), rows()}; }

  void clear() {
    std::fill_n(nulls_.begin(), rows(), 0);
    count_ = null_count_ = scratch_used_ = 0;
  }

 private:
  std::vector<const void*> data_;
  std::vector<size_t> sizes_;
  Bytes nulls_, scratch_;
  size_t count_ = 0, null_count_ = 0, scratch_used_ = 0;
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
};

struct Dictionary {
  Chunk values;
  size_t uses = 0;  // the rows of all the chunks that share it; once they reach its own, all of it is checked
};

// `flatten` keeps calls out of the loops that run once for each row.
template <class IsNull, class RowAt>
[[gnu::flatten]] void add_rows(size_t first, size_t end, IsNull is_null, RowAt row_at, RowTable& table) {
  for (size_t row = first; row < end; ++row) is_null(row) ? table.add_null() : table.add(row_at(row));
}

// For rows that lie ready in memory. `row_at` gives a View.
template <class IsNull, class RowAt>
Chunk chunk_of(size_t rows, IsNull is_null, RowAt row_at) {
  Chunk chunk;
  chunk.rows = rows;
  chunk.read = [=](size_t first, size_t end, RowTable& table) {
    add_rows(first, end, is_null, row_at, table);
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

  [[nodiscard]] size_t rows() const {
    size_t count = 0;
    for (const Chunk& chunk : chunks) count += chunk.rows;
    return count;
  }

  std::vector<std::shared_ptr<void>> owners;
  std::vector<Chunk> chunks;
  std::vector<View> memory;  // all that the chunks read and that `out` could be a view of
  // Where checking the rows costs as much as reading them, opening leaves it to this. Only `out` needs it.
  std::function<void()> rehearse;
};

// hashjit/_columns.py says which of these reads an object, and what their arguments are.
Column arrow_array_column(nb::handle schema, nb::handle array);
Column arrow_stream_column(nb::handle stream);
Column fixed_width_column(std::string_view kind, nb::handle array, nb::handle mask);
Column string_dtype_column(nb::handle array, nb::handle mask, nb::handle missing);
Column object_column(nb::handle items, nb::handle mask, nb::handle null_markers);

}  // namespace hashjit::python
