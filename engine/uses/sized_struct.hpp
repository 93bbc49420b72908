// Reads a struct of the C interface that opens with its own `size`, so that a later release may add fields.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <string>

#include "codegen/compile.hpp"
#include "engine/errors.hpp"

namespace hashjit::engine {

// Null gives zeros. A struct from a later release is longer, and its further fields are zero unless the
// caller wants what we lack. One from the first release has `first_size` bytes, and what it lacks is zero.
template <class Struct>
Struct read_sized(const Struct* given, const std::string& name, size_t first_size = sizeof(Struct)) {
  if (given == nullptr) return {};
  if (given->size == first_size) {
    Struct widened{};
    std::memcpy(&widened, given, first_size);
    return widened;
  }
  constexpr size_t longest = 1024;
  if (given->size < sizeof *given || given->size > longest)
    refuse((name + "->size").c_str(), "must be the struct's sizeof");
  const auto* bytes = reinterpret_cast<const uint8_t*>(given);
  if (std::any_of(bytes + sizeof *given, bytes + given->size, [](uint8_t byte) { return byte != 0; }))
    throw codegen::Unsupported("a field that this release doesn't have is set in the " + name);
  return *given;
}

}  // namespace hashjit::engine
