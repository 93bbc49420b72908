// The functions of fast-recursive-sha256, on hashjit. Each hashes one to four consecutive 32-byte values in
// place, `num_iters` times. They have C++ linkage, so a program's own declarations of them work too.
//
// They can't report an error, so a HASHJIT_BACKEND that can't be served means `auto`. Where no digest can be
// computed at all, they print the cause and abort rather than return a wrong one.
#pragma once

#include <cstdint>

void rsha256_fast(uint8_t* hash, uint64_t num_iters);  // one value
void rsha256_fast_x1(uint8_t* hash, uint64_t num_iters);
void rsha256_fast_x2(uint8_t* hash, uint64_t num_iters);
void rsha256_fast_x3(uint8_t* hash, uint64_t num_iters);
void rsha256_fast_x4(uint8_t* hash, uint64_t num_iters);
