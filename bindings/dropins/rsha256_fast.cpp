// fast-recursive-sha256's functions, as chains.
#include "rsha256_fast.hpp"

#include <array>

#include "require.h"

namespace {

const hashjit_hash* compile_sha256() {
  hashjit_hash* hash = nullptr;
  if (hashjit_compile("sha256", "compile=eager", &hash) != HASHJIT_OK) {
    require_ok(hashjit_compile("sha256", "backend=auto,compile=eager", &hash), "rsha256_fast");
  }
  return hash;
}

void chain(uint8_t* values, uint64_t iterations, size_t count) {
  static const hashjit_hash* const sha256 = compile_sha256();
  const std::array each = {iterations, iterations, iterations, iterations};
  require_ok(hashjit_chain(sha256, values, each.data(), count), "rsha256_fast");
}

}  // namespace

void rsha256_fast(uint8_t* hash, uint64_t num_iters) { chain(hash, num_iters, 1); }
void rsha256_fast_x1(uint8_t* hash, uint64_t num_iters) { chain(hash, num_iters, 1); }
void rsha256_fast_x2(uint8_t* hash, uint64_t num_iters) { chain(hash, num_iters, 2); }
void rsha256_fast_x3(uint8_t* hash, uint64_t num_iters) { chain(hash, num_iters, 3); }
void rsha256_fast_x4(uint8_t* hash, uint64_t num_iters) { chain(hash, num_iters, 4); }
