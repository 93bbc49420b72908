// The irrational numbers that the standards take their constants from.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>

namespace hashjit::spec {

// Enough for a constant in each of 1,024 rounds, and for eight IV words from the 1,024th prime.
inline constexpr size_t prime_count = 1031;

// The first `bits` bits of the fraction of a prime's root. Index 0 is the prime 2.
uint64_t prime_square_root(size_t index, unsigned bits);
uint64_t prime_cube_root(size_t index, unsigned bits);

// The index at which `prime_square_root` gives this word.
std::optional<size_t> find_prime_square_root(uint64_t word, unsigned bits);

}  // namespace hashjit::spec
