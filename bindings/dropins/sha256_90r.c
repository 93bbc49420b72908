/* SHA256-90R's functions, on one hash that lives as long as the process. */
#include "sha256_90r.h"

#include <pthread.h>
#include <string.h>
#include <time.h>

#include "require.h"
#include "runtime/privileges.h"

enum { digest_size = SHA256_90R_DIGEST_SIZE, batch_slice = 256, most_options = 5 };

struct sha256_90r_ctx {
  hashjit_stream* stream;
  sha256_90r_backend_t backend;
};

static const struct {
  const char* name;
  const char* variable;              /* its spelling in SHA256_90R_BACKEND */
  const char* options[most_options]; /* tried in order */
} backends[] = {
    [SHA256_90R_BACKEND_AUTO] = {"auto", "auto", {"backend=auto,compile=eager"}},
    [SHA256_90R_BACKEND_SCALAR] = {"scalar", "scalar", {"backend=scalar"}},
    [SHA256_90R_BACKEND_SIMD] =
        {"simd", "simd", {"backend=avx512", "backend=avx2", "backend=avx", "backend=sse", "backend=neon"}},
    [SHA256_90R_BACKEND_SHA_NI] = {"sha-ni", "sha_ni", {"backend=sha-ni", "backend=arm-sha"}},
    [SHA256_90R_BACKEND_GPU] = {"gpu", "gpu", {"backend=opencl"}},
    [SHA256_90R_BACKEND_FPGA] = {"fpga", "fpga", {NULL}},
    [SHA256_90R_BACKEND_JIT] = {"jit", "jit", {"backend=auto,compile=eager"}},
};
enum { backend_count = sizeof backends / sizeof *backends };

/* NULL where the backend can't be served, or is none. */
static hashjit_hash* compile_for(size_t backend) {
  if (backend >= backend_count) return NULL;
  hashjit_hash* hash = NULL;
  const char* const* options = backends[backend].options;
  for (size_t i = 0; i < most_options && options[i] != NULL; ++i) {
    if (hashjit_compile("sha256-90r", options[i], &hash) == HASHJIT_OK) return hash;
  }
  return NULL;
}

static hashjit_hash* compiled;

/* The library times its own calls, and so none may be the one that compiles but the first. */
static void compile(void) {
  const char* name = hashjit_is_privileged() ? NULL : getenv("SHA256_90R_BACKEND");
  if (name == NULL || *name == '\0') {
    if (hashjit_compile("sha256-90r", "compile=eager", &compiled) == HASHJIT_OK) return;
  } else {
    for (size_t i = 0; i < backend_count; ++i) {
      if (strcmp(name, backends[i].variable) == 0) compiled = compile_for(i);
    }
    if (compiled != NULL) return;
  }
  require_ok(hashjit_compile("sha256-90r", "backend=auto,compile=eager", &compiled), "sha256_90r");
}

static const hashjit_hash* sha256_90r(void) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  pthread_once(&once, compile);
  return compiled;
}

int sha256_90r_init_library(void) {
  sha256_90r();
  return 0;
}

SHA256_90R_CTX* sha256_90r_new_backend(sha256_90r_backend_t backend) {
  SHA256_90R_CTX* ctx = malloc(sizeof *ctx);
  if (ctx == NULL) return NULL;
  hashjit_hash* own = backend != SHA256_90R_BACKEND_AUTO ? compile_for(backend) : NULL;
  ctx->backend = own != NULL ? backend : SHA256_90R_BACKEND_AUTO;
  const int status = hashjit_stream_new(own != NULL ? own : sha256_90r(), &ctx->stream);
  hashjit_free(own); /* the stream keeps what it needs */
  if (status == HASHJIT_OK) return ctx;
  free(ctx);
  return NULL;
}

SHA256_90R_CTX* sha256_90r_new(sha256_90r_mode_t mode) {
  (void)mode;
  return sha256_90r_new_backend(SHA256_90R_BACKEND_AUTO);
}

/* The library refuses a null stream, and names the cause. */
static hashjit_stream* stream_of(SHA256_90R_CTX* ctx) { return ctx != NULL ? ctx->stream : NULL; }

void sha256_90r_reset(SHA256_90R_CTX* ctx) { require_ok(hashjit_stream_reset(stream_of(ctx)), __func__); }

void sha256_90r_update(SHA256_90R_CTX* ctx, const uint8_t* data, size_t len) {
  require_ok(hashjit_stream_update(stream_of(ctx), data, len), __func__);
}

void sha256_90r_final(SHA256_90R_CTX* ctx, uint8_t hash[32]) {
  require_ok(hashjit_stream_digest(stream_of(ctx), hash), __func__);
}

void sha256_90r_free(SHA256_90R_CTX* ctx) {
  hashjit_stream_free(stream_of(ctx));
  free(ctx);
}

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

const char* sha256_90r_version(void) { return hashjit_version(); }

const char* sha256_90r_backend_name(const SHA256_90R_CTX* ctx) {
  return ctx != NULL ? backends[ctx->backend].name : "invalid";
}

int sha256_90r_backend_available(sha256_90r_backend_t backend) {
  hashjit_hash* hash = compile_for(backend);
  const int available = hash != NULL;
  hashjit_free(hash);
  return available;
}

static int64_t nanoseconds(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return (now.tv_sec * INT64_C(1000000000)) + now.tv_nsec;
}

double sha256_90r_backend_performance(sha256_90r_backend_t backend) {
  const size_t count = 1024, size = 1024;
  hashjit_hash* own = backend != SHA256_90R_BACKEND_AUTO ? compile_for(backend) : NULL;
  const hashjit_hash* hash = backend != SHA256_90R_BACKEND_AUTO ? own : sha256_90r();
  uint8_t* bytes = calloc(count, size + digest_size);
  double gigabits = 0;
  /* The first run compiles the kernels, and the second one counts. */
  for (int run = 0; run < 2 && hash != NULL && bytes != NULL; ++run) {
    const int64_t start = nanoseconds();
    if (hashjit_digest_fixed(hash, bytes, size, count, bytes + (count * size)) != HASHJIT_OK) break;
    gigabits = (double)(8 * count * size) / (double)(nanoseconds() - start + 1);
  }
  free(bytes);
  hashjit_free(own);
  return gigabits;
}

int sha256_90r_selftest(void) {
  static const uint8_t expected[digest_size] = {
      0x41, 0x09, 0xb0, 0x14, 0x65, 0xa0, 0x49, 0x7e, 0x66, 0x6f, 0x43, 0xa5, 0xcd, 0x87, 0x90, 0x4f,
      0x54, 0xea, 0x34, 0x05, 0x9b, 0xf2, 0x3b, 0xc7, 0x26, 0x0c, 0x7f, 0xc9, 0x0c, 0xcf, 0x32, 0x30};
  uint8_t digest[digest_size];
  const int status = hashjit_digest(sha256_90r(), "abc", 3, digest);
  return status == HASHJIT_OK && memcmp(digest, expected, digest_size) == 0 ? 0 : -1;
}

double sha256_90r_timing_test(sha256_90r_mode_t mode, int iterations) {
  enum { least_iterations = 100, block_size = 64 };
  if (iterations < least_iterations) iterations = least_iterations;
  uint8_t blocks[2][block_size] = {{0}}, digest[digest_size];
  memset(blocks[1], 0xff, block_size);
  sha256_90r_hash_mode(blocks[0], block_size, digest, mode); /* compiles the kernel */
  int64_t totals[2] = {0, 0};
  for (int i = 0; i < iterations; ++i) {
    for (size_t which = 0; which < 2; ++which) {
      const int64_t start = nanoseconds();
      sha256_90r_hash_mode(blocks[which], block_size, digest, mode);
      totals[which] += nanoseconds() - start;
    }
  }
  return (double)llabs(totals[0] - totals[1]) / iterations;
}
