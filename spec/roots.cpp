// Exact integer roots, found one bit at a time and remembered.
#include "spec/roots.hpp"

#include <algorithm>
#include <array>
#include <atomic>
#include <cmath>

namespace hashjit::spec {
namespace {

__extension__ using Fixed = unsigned __int128;  // 64 bits each side of the point

constexpr auto primes = [] {
  std::array<unsigned, prime_count> found{2};
  for (unsigned n = 3, count = 1; count < prime_count; n += 2) {
    const unsigned* divisor = found.data();
    while (*divisor * *divisor < n && n % *divisor != 0) ++divisor;
    if (n % *divisor != 0) found[count++] = n;
  }
  return found;
}();

uint64_t integer_part_of_power(Fixed x, unsigned degree) {
  const auto fraction = static_cast<uint64_t>(x);
  const auto whole = static_cast<uint64_t>(x >> 64);
  std::array<uint64_t, 4> power{fraction, whole};  // low limb first; each factor moves the point one up
  for (unsigned factors = 1; factors < degree; ++factors) {
    Fixed carry = 0;
    for (uint64_t& limb : power) {
      const Fixed low = Fixed{limb} * fraction + static_cast<uint64_t>(carry);
      carry = (carry >> 64) + (low >> 64) + Fixed{limb} * whole;
      limb = static_cast<uint64_t>(low);
    }
  }
  return power[degree];
}

// The first 64 bits of the fraction of an irrational square or cube root, exactly, for an n below 2^16.
uint64_t root_fraction(unsigned n, unsigned degree) {
  // Floating point gives the root to far better than 2^-44, which leaves 22 bits to search.
  constexpr int known_bits = 44;
  const auto estimate = static_cast<uint64_t>(std::ldexp(std::pow(n, 1.0 / degree), known_bits));
  Fixed root = Fixed{estimate - 1} << (64 - known_bits);
  for (Fixed step = Fixed{2} << (64 - known_bits); step != 0; step >>= 1) {
    if (integer_part_of_power(root + step, degree) < n) root += step;
  }
  return static_cast<uint64_t>(root);
}

// Zero stands for "not yet known". Racing threads store equal values, and there is no lock for a forked
// child to inherit.
using Memo = std::array<std::atomic<uint64_t>, prime_count>;
constinit Memo square_roots{};
constinit Memo cube_roots{};

uint64_t prime_root(Memo& memo, size_t index, unsigned degree, unsigned bits) {
  uint64_t fraction = memo.at(index).load(std::memory_order_relaxed);
  if (fraction == 0) {
    fraction = root_fraction(primes[index], degree);
    memo[index].store(fraction, std::memory_order_relaxed);
  }
  return fraction >> (64 - bits);
}

}  // namespace

uint64_t prime_square_root(size_t index, unsigned bits) { return prime_root(square_roots, index, 2, bits); }
uint64_t prime_cube_root(size_t index, unsigned bits) { return prime_root(cube_roots, index, 3, bits); }

std::optional<size_t> find_prime_square_root(uint64_t word, unsigned bits) {
  const double fraction = static_cast<double>(word << (64 - bits)) * 0x1p-64;
  for (unsigned whole = 1; whole * whole < primes.back(); ++whole) {
    const double square = (whole + fraction) * (whole + fraction);
    const auto nearest = static_cast<unsigned>(square + 0x1p-20);
    if (square - nearest > 0x1p-20) continue;
    const auto index = static_cast<size_t>(std::ranges::lower_bound(primes, nearest) - primes.begin());
    if (index < prime_count && prime_square_root(index, bits) == word) return index;
  }
  return std::nullopt;
}

}  // namespace hashjit::spec
