// SHA-2 compiled ahead of time, as a careful programmer would write it: what generated code has to beat.
// Files built for one instruction set include this, so it declares plain data and no inline function.
#pragma once

#include <cstddef>
#include <cstdint>

namespace hashjit::bench {

// Each function works on `lanes` hashes at once, and may be null. States and digests are big-endian bytes,
// back to back.
struct StaticKernels {
  const char* name;
  size_t lanes;
  size_t word_size;
  // Lane i reads `count` blocks from `data + i * stride`.
  void (*blocks)(uint8_t* states, const uint8_t* data, size_t stride, size_t count);
  void (*chain)(uint8_t* values, uint64_t iterations) = nullptr;
  // Hashes `count` messages of 64 bytes, a multiple of the lanes.
  void (*nodes)(const uint8_t* data, size_t count, uint8_t* out) = nullptr;
  // `values` holds the first U, and then the xor of it and `iterations` more.
  void (*pbkdf2)(const uint8_t* inner, const uint8_t* outer, uint8_t* values, uint64_t iterations) = nullptr;
};

extern const StaticKernels unrolled_sha256, compact_sha256, unrolled_sha512, compact_sha512;
extern const StaticKernels unrolled_sha256_bmi, unrolled_sha512_bmi, avx2_sha256;  // on x86-64
extern const StaticKernels avx512_sha256[2];                                       // on x86-64, by copies
extern const StaticKernels hardware_sha256[4];                                     // by copies

// The SHA instructions of so many blocks in each copy, with nothing around them.
using BareInstructions = void (*)(uint64_t blocks);
inline constexpr size_t most_bare_streams = 6;
extern const BareInstructions bare_sha256[most_bare_streams], bare_sha1[most_bare_streams];

}  // namespace hashjit::bench
