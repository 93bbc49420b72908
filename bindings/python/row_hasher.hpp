// Hashes the rows of columns, a slice at a time. All of it runs without the GIL.
#pragma once

#include "rows.hpp"

namespace hashjit::python {

// How a row's message is made, and the form of its result.
struct Recipe {
  const Hash& hash;
  // Each is a constant, or else the next column.
  std::vector<std::optional<View>> parts{std::nullopt};
  std::optional<View> null{};  // what stands in for a null; without it, the whole row is null
  bool hex = false;
  std::optional<View> hmac_key{};  // only for a lone column, and not in hex
  size_t slice_rows = most_messages;

  [[nodiscard]] size_t result_size() const { return hash.digest_size() * (hex ? 2 : 1); }
};

// What a column's reader throws at a row that it can't read.
struct ColumnError : Error {
  ColumnError(const Error& cause, size_t index) : Error(cause), column(index) {}
  size_t column;
};

// The columns are equally long. `nulls` has a zero for each row, which a null sets to 1. Its result is zeros.
void hash_rows(const Recipe& recipe, std::span<const Column> columns, uint8_t* out, uint8_t* nulls);

}  // namespace hashjit::python
