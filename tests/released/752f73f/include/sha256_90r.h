/* The interface of SHA256-90R, on hashjit. It computes `sha256-90r`: 90 rounds, with K[64..89] = K[0..25].
 *
 * SHA256_90R_BACKEND is read at the first call:
 *   scalar                 general registers
 *   simd                   the widest vector backend here
 *   sha_ni                 the SHA instructions of x86-64 or Arm
 *   gpu                    OpenCL
 *   pipelined, fpga, jit   `auto`
 * These functions can't report an error, so any other value, and one that can't be served, means `auto`.
 * Where no digest can be computed at all, they print the cause and abort rather than return a wrong one. */
#ifndef HASHJIT_SHA256_90R_H
#define HASHJIT_SHA256_90R_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#define SHA256_90R_DIGEST_SIZE 32
#define SHA256_90R_BLOCK_SIZE 32 /* the original's name for a digest's bytes, though a block has 64 */
#define SHA256_90R_STATE_SIZE 8  /* in words */

/* All three run the same constant-time code. */
typedef enum { SHA256_90R_MODE_SECURE, SHA256_90R_MODE_ACCEL, SHA256_90R_MODE_FAST } sha256_90r_mode_t;

/* AUTO follows the environment, and the others mean what their names do above. */
typedef enum {
  SHA256_90R_BACKEND_AUTO,
  SHA256_90R_BACKEND_SCALAR,
  SHA256_90R_BACKEND_SIMD,
  SHA256_90R_BACKEND_SHA_NI,
  SHA256_90R_BACKEND_GPU,
  SHA256_90R_BACKEND_FPGA,
  SHA256_90R_BACKEND_JIT
} sha256_90r_backend_t;

typedef struct sha256_90r_ctx SHA256_90R_CTX;

/* Does now what the first call would, and returns 0. No program has to call it. */
int sha256_90r_init_library(void);

/* NULL where memory has run out. */
SHA256_90R_CTX* sha256_90r_new(sha256_90r_mode_t mode);
/* A backend that can't be served means AUTO. */
SHA256_90R_CTX* sha256_90r_new_backend(sha256_90r_backend_t backend);
void sha256_90r_reset(SHA256_90R_CTX* ctx);
void sha256_90r_update(SHA256_90R_CTX* ctx, const uint8_t* data, size_t len);
void sha256_90r_final(SHA256_90R_CTX* ctx, uint8_t hash[32]);
void sha256_90r_free(SHA256_90R_CTX* ctx);

void sha256_90r_hash(const uint8_t* data, size_t len, uint8_t hash[32]);
void sha256_90r_hash_mode(const uint8_t* data, size_t len, uint8_t hash[32], sha256_90r_mode_t mode);
void sha256_90r_batch(const uint8_t** messages, const size_t* lengths, uint8_t** hashes, size_t count,
                      sha256_90r_mode_t mode);

/* hashjit's version. */
const char* sha256_90r_version(void);
/* "auto", "scalar", "simd", "sha-ni", "gpu" or "jit", as the context was served; or "invalid" for NULL. */
const char* sha256_90r_backend_name(const SHA256_90R_CTX* ctx);
int sha256_90r_backend_available(sha256_90r_backend_t backend);
/* Times a batch of 1 MiB, and returns gigabits a second; or 0 where the backend can't be served. */
double sha256_90r_backend_performance(sha256_90r_backend_t backend);
/* 0 if "abc" has its known digest, and else -1. */
int sha256_90r_selftest(void);
/* Hashes a block of zeros and a block of ones, each `iterations` times and at least 100, and returns the
 * nanoseconds between their mean times. It is a rough look, which proves nothing about constant time. */
double sha256_90r_timing_test(sha256_90r_mode_t mode, int iterations);

#ifdef __cplusplus
}
#endif
#endif
