/* SHA256-90R's functions, on one hash that lives as long as the process. */
#include "sha256_90r.h"

#include <pthread.h>
#include <string.h>

#include "require.h"

enum { digest_size = 32, batch_slice = 256 };

/* A name's rows are tried in order. */
static const struct {
  const char* name;
  const char* options;
} backends[] = {
    {"scalar", "backend=scalar"}, {"simd", "backend=avx512"},    {"simd", "backend=avx2"},
    {"simd", "backend=avx"},      {"simd", "backend=sse"},       {"simd", "backend=neon"},
    {"sha_ni", "backend=sha-ni"}, {"sha_ni", "backend=arm-sha"}, {"gpu", "backend=opencl"},
};

static hashjit_hash* compiled;

static int compile_with(const char* options) { return hashjit_compile("sha256-90r", options, &compiled); }

static void compile(void) {
  const char* name = getenv("SHA256_90R_BACKEND");
  if (name == NULL || *name == '\0') {
    if (compile_with(NULL) == HASHJIT_OK) return;
  } else {
    for (size_t i = 0; i < sizeof backends / sizeof *backends; ++i) {
      if (strcmp(name, backends[i].name) == 0 && compile_with(backends[i].options) == HASHJIT_OK) return;
    }
  }
  require_ok(compile_with("backend=auto"), "sha256_90r");
}

static const hashjit_hash* sha256_90r(void) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  pthread_once(&once, compile);
  return compiled;
}

SHA256_90R_CTX* sha256_90r_new(sha256_90r_mode_t mode) {
  (void)mode;
  hashjit_stream* stream = NULL;
  return hashjit_stream_new(sha256_90r(), &stream) == HASHJIT_OK ? stream : NULL;
}

void sha256_90r_reset(SHA256_90R_CTX* ctx) { require_ok(hashjit_stream_reset(ctx), __func__); }

void sha256_90r_update(SHA256_90R_CTX* ctx, const uint8_t* data, size_t len) {
  require_ok(hashjit_stream_update(ctx, data, len), __func__);
}

void sha256_90r_final(SHA256_90R_CTX* ctx, uint8_t hash[32]) {
  require_ok(hashjit_stream_digest(ctx, hash), __func__);
}

void sha256_90r_free(SHA256_90R_CTX* ctx) { hashjit_stream_free(ctx); }

/* By way of a copy, since callers hash a buffer into itself. */
void sha256_90r_hash(const uint8_t* data, size_t len, uint8_t hash[32]) {
  uint8_t digest[digest_size];
  require_ok(hashjit_digest(sha256_90r(), data, len, digest), __func__);
  memcpy(hash, digest, digest_size);
}

void sha256_90r_hash_mode(const uint8_t* data, size_t len, uint8_t hash[32], sha256_90r_mode_t mode) {
  (void)mode;
  sha256_90r_hash(data, len, hash);
}

void sha256_90r_batch(const uint8_t** messages, const size_t* lengths, uint8_t** hashes, size_t count,
                      sha256_90r_mode_t mode) {
  (void)mode;
  const void* data[batch_slice];
  uint8_t digests[batch_slice * digest_size];
  for (size_t at = 0; at < count; at += batch_slice) {
    const size_t slice = count - at < batch_slice ? count - at : batch_slice;
    for (size_t i = 0; i < slice; ++i) data[i] = messages[at + i];
    require_ok(hashjit_digest_many(sha256_90r(), data, lengths + at, slice, digests), __func__);
    for (size_t i = 0; i < slice; ++i) memcpy(hashes[at + i], digests + i * digest_size, digest_size);
  }
}
