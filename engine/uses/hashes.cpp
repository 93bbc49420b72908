// The C interface to hashes and keys.
#include <algorithm>
#include <cstring>
#include <string>

#include "engine/kernels/cache.hpp"
#include "engine/kernels/providers/opencl_provider.hpp"
#include "engine/run/chains.hpp"
#include "engine/run/output.hpp"
#include "engine/run/ragged_batch.hpp"
#include "engine/run/uniform_batch.hpp"
#include "engine/uses/hmac.hpp"
#include "engine/uses/hmac_many.hpp"
#include "engine/uses/pbkdf2.hpp"
#include "engine/uses/status.hpp"

using namespace hashjit;
using namespace hashjit::engine;

namespace {

[[gnu::always_inline]] inline void compress(const Hasher& hasher, uint8_t* state, const void* blocks,
                                            size_t count) {
  require_array(blocks, count, hasher.mode().block_size(), "blocks");
  Results{state, 1, hasher.spec().state_size(), "state"}.require_apart(
      blocks, count * hasher.mode().block_size(), "blocks");
  const codegen::Lane lane{required(state, "state"), as_bytes(blocks), nullptr, state};
  if (count != 0) hasher.single()(&lane, count);
}

// Apart, so that a short digest doesn't pay for this frame.
[[gnu::noinline, gnu::flatten]] int checked_digest(const hashjit_hash* hash, const void* data, size_t size,
                                                   uint8_t* out) {
  return guarded([&] {
    const Hasher& hasher = hasher_of(hash);
    require_bytes(data, size, "data");
    digest_any(hasher, hasher.single(), as_bytes(data), size, required(out, "out"));
  });
}

[[gnu::noinline]] int checked_digest_many(const hashjit_hash* hash, const void* const* data,
                                          const size_t* sizes, size_t count, uint8_t* out) {
  return guarded([&] { digest_many(hasher_of(hash), data, sizes, count, out); });
}

[[gnu::noinline]] int checked_digest_fixed(const hashjit_hash* hash, const void* data, size_t size,
                                           size_t count, uint8_t* out) {
  return guarded([&] { digest_fixed(hasher_of(hash), as_bytes(data), size, count, out); });
}

// The arguments aren't null.
[[gnu::always_inline]] inline int digest_one(const hashjit_hash* hash, const void* data, size_t size,
                                             uint8_t* out) {
  if (hash->hasher->short_digests().takes(size)) [[likely]]
    return hash->hasher->short_digests()(as_bytes(data), size, out);
  return checked_digest(hash, data, size, out);
}

// A loop of single digests, for messages of at most `longest` bytes. Only the first can fail, so nothing is
// half written.
[[gnu::always_inline]] inline int digest_each(const hashjit_hash* hash, const Messages& messages,
                                              size_t longest, size_t count, uint8_t* out) {
  const ShortDigests& short_digests = hash->hasher->short_digests();
  const size_t digest_size = hash->hasher->spec().digest_size();
  int status = HASHJIT_OK;
  if (short_digests.takes(longest)) [[likely]] {
    for (size_t i = 0; i < count; ++i, out += digest_size)
      short_digests(messages.data_of(i), messages.size_of(i), out);
    return status;
  }
  for (size_t i = 0; i < count && status == HASHJIT_OK; ++i, out += digest_size)
    status = checked_digest(hash, messages.data_of(i), messages.size_of(i), out);
  return status;
}

// These two are for counts that are too few for lanes where the messages are short.
[[gnu::noinline, gnu::nonnull]] int digest_few(const hashjit_hash* hash, const void* const* data,
                                               const size_t* sizes, size_t count, uint8_t* out) {
  const Results results{out, count, hash->hasher->spec().digest_size()};
  size_t longest = 0;
  for (size_t i = 0; i < count; ++i)
    longest =
        std::max(longest, data[i] != nullptr && !results.lie_on(data[i], sizes[i]) ? sizes[i] : SIZE_MAX);
  if (hash->hasher->tail_writer().body_blocks(longest) != 0 || results.lie_on(data, count * sizeof *data) ||
      results.lie_on(sizes, count * sizeof *sizes))
    return checked_digest_many(hash, data, sizes, count, out);
  return digest_each(hash, {data, sizes}, longest, count, out);
}

[[gnu::noinline]] int digest_few_fixed(const hashjit_hash* hash, const uint8_t* data, size_t size,
                                       size_t count, uint8_t* out) {
  const Hasher& hasher = *hash->hasher;
  if (hasher.tail_writer().body_blocks(size) != 0 || hasher.settings().device != nullptr ||
      overlap(data, count * size, out, count * hasher.spec().digest_size())) {
    return checked_digest_fixed(hash, data, size, count, out);
  }
  return digest_each(hash, {.first = data, .size = size}, size, count, out);
}

}  // namespace

const char* hashjit_version() { return HASHJIT_VERSION; }

int hashjit_backends(hashjit_write write, void* context) {
  return guarded([&] {
    std::string names;
    for (const Backend backend : running_backends())
      names.append(names.empty() ? "" : ",").append(to_string(backend));
    deliver(names, write, context);
  });
}

int hashjit_devices(hashjit_write write, void* context) {
  return guarded([&] {
    required(write, "write");
    for (const Device* device : opencl_devices()) deliver(device->name() + "\n", write, context);
  });
}

int hashjit_compile(const char* spec, const char* options, hashjit_hash** out) {
  return guarded([&] {
    *required(out, "out") = nullptr;
    spec::Spec parsed = find_spec(required(spec, "spec"));
    const std::string_view option_text = bounded(options != nullptr ? options : "");
    if (option_text.size() > spec::max_text_size) refuse("the options' text", "is longer than 64 KiB");
    Settings settings = settle(parsed, option_text);
    *out = new hashjit_hash{std::make_shared<const Hasher>(std::move(parsed), std::move(settings))};
  });
}

void hashjit_free(hashjit_hash* hash) { delete hash; }

const char* hashjit_spec(const hashjit_hash* hash) { return hash ? hash->hasher->text().c_str() : ""; }
size_t hashjit_digest_size(const hashjit_hash* hash) { return hash ? hash->hasher->spec().digest_size() : 0; }
size_t hashjit_block_size(const hashjit_hash* hash) { return hash ? hash->hasher->spec().block_size() : 0; }
size_t hashjit_state_size(const hashjit_hash* hash) { return hash ? hash->hasher->spec().state_size() : 0; }

int hashjit_digest(const hashjit_hash* hash, const void* data, size_t size, uint8_t* out) {
  if (hash != nullptr && data != nullptr && out != nullptr) [[likely]]
    return digest_one(hash, data, size, out);
  return checked_digest(hash, data, size, out);
}

int hashjit_digest_many(const hashjit_hash* hash, const void* const* data, const size_t* sizes, size_t count,
                        uint8_t* out) {
  if (hash == nullptr || data == nullptr || sizes == nullptr || out == nullptr ||
      !hash->hasher->break_even().too_few(count)) {
    return checked_digest_many(hash, data, sizes, count, out);
  }
  if (count == 1 && data[0] != nullptr && fits_memory(data[0], sizes[0]))
    return digest_one(hash, data[0], sizes[0], out);
  return digest_few(hash, data, sizes, count, out);
}

int hashjit_digest_fixed(const hashjit_hash* hash, const void* data, size_t size, size_t count,
                         uint8_t* out) {
  if (hash != nullptr && data != nullptr && out != nullptr && hash->hasher->break_even().too_few(count)) {
    return digest_few_fixed(hash, as_bytes(data), size, count, out);
  }
  return checked_digest_fixed(hash, data, size, count, out);
}

int hashjit_digest_packed(const hashjit_hash* hash, const void* data, const uint64_t* offsets, size_t count,
                          uint8_t* out) {
  return guarded([&] { digest_packed(hasher_of(hash), as_bytes(data), offsets, count, out); });
}

int hashjit_xof(const hashjit_hash* hash, const void* data, size_t size, uint8_t* out, size_t out_size) {
  return guarded([&] {
    const Hasher& hasher = hasher_of(hash);
    require_long_output(hasher);
    require_bytes(data, size, "data");
    require_bytes(out, out_size, "out");
    if (out_size != 0) cut_output(hasher, as_bytes(data), size, {out_size}, out, Spread::lanes_and_threads);
  });
}

int hashjit_xof_many(const hashjit_hash* hash, const void* const* data, const size_t* sizes, size_t count,
                     uint8_t* out, size_t out_size) {
  return guarded([&] { xof_many(hasher_of(hash), data, sizes, count, out, out_size); });
}

int hashjit_chain(const hashjit_hash* hash, uint8_t* values, const uint64_t* iterations, size_t count) {
  return guarded([&] {
    const Hasher& hasher = hasher_of(hash);
    run_chains(hasher, hasher.ladder(Hasher::Use::chain), {values, iterations, count});
  });
}

int hashjit_compress(const hashjit_hash* hash, uint8_t* state, size_t state_size, const void* blocks,
                     size_t count) {
  return guarded([&] {
    require_state_size(hasher_of(hash), state_size);
    compress(hasher_of(hash), state, blocks, count);
  });
}

int hashjit_equal(const void* a, const void* b, size_t size) {
  const runtime::FixedTiming fixed_timing;
  volatile unsigned difference = 0;  // The compiler may not stop at the first difference.
  for (size_t i = 0; i < size; ++i) difference = difference | (as_bytes(a)[i] ^ as_bytes(b)[i]);
  return static_cast<int>((difference - 1) >> 8 & 1);
}

int hashjit_hmac(const hashjit_hash* hash, const void* key, size_t key_size, const void* data, size_t size,
                 uint8_t* out) {
  return guarded([&] { hmac(hasher_of(hash), as_bytes(key), key_size, as_bytes(data), size, out); });
}

int hashjit_hmac_many(const hashjit_hash* hash, const void* key, size_t key_size, const void* const* data,
                      const size_t* sizes, size_t count, uint8_t* out) {
  return guarded([&] { hmac_many(hasher_of(hash), as_bytes(key), key_size, data, sizes, count, out); });
}

int hashjit_pbkdf2(const hashjit_hash* hash, const void* password, size_t password_size, const void* salt,
                   size_t salt_size, uint64_t iterations, uint8_t* out, size_t out_size) {
  return guarded([&] {
    require_bytes(password, password_size, "password");
    require_bytes(salt, salt_size, "salt");
    pbkdf2(hasher_of(hash), {&password, &password_size, &salt, &salt_size, 1, iterations, out, out_size});
  });
}

int hashjit_pbkdf2_many(const hashjit_hash* hash, const void* const* passwords, const size_t* password_sizes,
                        const void* const* salts, const size_t* salt_sizes, size_t count, uint64_t iterations,
                        uint8_t* out, size_t out_size) {
  return guarded([&] {
    pbkdf2(hasher_of(hash), {passwords, password_sizes, salts, salt_sizes, count, iterations, out, out_size});
  });
}
