// An outside program that was written for SHA256-90R and fast-recursive-sha256: prints SHA256-90R of "abc",
// then SHA-256 of that.
#include <cstdint>
#include <cstdio>

#include "sha256_90r.h"

void rsha256_fast_x1(uint8_t* hash, uint64_t num_iters);

int main() {
  uint8_t value[32] = {'a', 'b', 'c'};
  sha256_90r_hash(value, 3, value);
  for (const uint8_t byte : value) std::printf("%02x", byte);
  rsha256_fast_x1(value, 1);
  for (const uint8_t byte : value) std::printf("%02x", byte);
}
