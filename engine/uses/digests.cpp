// The C interface to digests, batches and chains.
#include <algorithm>

#include "engine/run/chains.hpp"
#include "engine/run/output.hpp"
#include "engine/run/parts.hpp"
#include "engine/uses/batch.hpp"
#include "engine/uses/hmac.hpp"
#include "engine/uses/status.hpp"

using namespace hashjit;
using namespace hashjit::engine;

namespace {

// The checks aren't inlined, so that the shortest digests don't pay for their frame.
[[gnu::noinline, gnu::flatten]] int checked_digest(const hashjit_hash* hash, const void* data, size_t size,
                                                   uint8_t* out) {
  return guarded([&] {
    const Hasher& hasher = hasher_of(hash);
    require_bytes(data, size, "data");
    required(out, "out");
    const Cut cut = digest_cut(hasher.spec());
    if (size > short_message_size || !hasher.is_plain() || !fits_a_lane(hasher.mode(), nullptr, size, cut))
      return digest_message(hasher, {as_bytes(data), size}, cut, out);
    digest_in_lane(hasher, hasher.single(), nullptr, as_bytes(data), size, cut, out);
  });
}

// The caller has checked that no argument is null.
[[gnu::always_inline]] inline int digest_one(const hashjit_hash* hash, const void* data, size_t size,
                                             uint8_t* out) {
  if (hash->hasher->short_digests().takes(size)) [[likely]]
    return hash->hasher->short_digests()(as_bytes(data), size, out);
  return checked_digest(hash, data, size, out);
}

// `missing` names an array that is null, since without it the part would pass for another form.
[[gnu::noinline]] int checked_digests(const hashjit_hash* hash, const hashjit_part& part, size_t count,
                                      uint8_t* out, const char* missing = nullptr) {
  return guarded([&] {
    const Hasher& hasher = hasher_of(hash);
    if (missing != nullptr && count != 0) refuse(missing, "is null");
    hash_batch(hasher, plain_batch({&part, 1}, count, digest_cut(hasher.spec()), out));
  });
}

// A batch costs more to set up than a few short messages do to hash. So where they are plainly in order, they
// are a loop of single digests. Only the first of those can fail, so nothing is half written.
[[gnu::always_inline]] inline int digests(const hashjit_hash* hash, const hashjit_part& part, size_t count,
                                          uint8_t* out) {
  // The batch gets a copy, so that the compiler can still fold the part's form into the loops below.
  const auto as_a_batch = [&]() __attribute__((always_inline)) {
    return checked_digests(hash, hashjit_part(part), count, out);
  };
  const float too_few_blocks = hash != nullptr ? hash->hasher->break_even().too_few_blocks(count) : 0;
  if (too_few_blocks <= static_cast<float>(count) || out == nullptr ||
      hash->hasher->settings().device != nullptr ||
      (part.offsets != nullptr && part.offsets[0] > max_message_size))
    return as_a_batch();
  const Hasher& hasher = *hash->hasher;
  const size_t digest_size = hasher.spec().digest_size();
  // One comparison finds any overlap, and a few near misses.
  const auto is_in_the_way = [&](const void* input, size_t size) {
    return input != nullptr &&
           reinterpret_cast<uintptr_t>(input) + size - 1 - reinterpret_cast<uintptr_t>(out) <
               size + count * digest_size - 1;
  };
  size_t longest = 0;
  for (size_t i = 0; i < count; ++i) {
    if (data_of(part, i) == nullptr || is_in_the_way(data_of(part, i), size_of(part, i))) return as_a_batch();
    longest = std::max(longest, size_of(part, i));
  }
  if (is_in_the_way(part.pointers, count * sizeof(void*)) ||
      is_in_the_way(part.sizes, count * sizeof(size_t)) ||
      is_in_the_way(part.offsets, (count + 1) * sizeof(uint64_t)))
    return as_a_batch();
  if (const ShortDigests& short_digests = hasher.short_digests(); short_digests.takes(longest)) [[likely]] {
    for (size_t i = 0; i < count; ++i, out += digest_size)
      short_digests(data_of(part, i), size_of(part, i), out);
    return HASHJIT_OK;
  }
  if (longest > spec::tree::chunk_size ||
      static_cast<float>(count * hasher.mode().padded_blocks(longest)) > too_few_blocks)
    return as_a_batch();
  int status = HASHJIT_OK;
  for (size_t i = 0; i < count && status == HASHJIT_OK; ++i, out += digest_size)
    status = checked_digest(hash, data_of(part, i), size_of(part, i), out);
  return status;
}

[[gnu::noinline, gnu::nonnull(2, 3)]] int digest_table(const hashjit_hash* hash, const void* const* data,
                                                       const size_t* sizes, size_t count, uint8_t* out) {
  return digests(hash, {.pointers = data, .sizes = sizes}, count, out);
}

hashjit_part table_of(const void* const* data, const size_t* sizes, size_t count) {
  return {.pointers = count != 0 ? required(data, "data") : data, .sizes = sizes};
}

bool has_one_form(const hashjit_part& part) {
  const bool has_size = (part.size | part.stride) != 0;
  if (part.pointers == nullptr) return part.sizes == nullptr && (part.offsets == nullptr || !has_size);
  return part.sizes != nullptr && part.data == nullptr && part.offsets == nullptr && !has_size;
}

}  // namespace

int hashjit_batch(const hashjit_hash* hash, const hashjit_part* parts, size_t part_count, size_t count,
                  const hashjit_output* out) {
  if (part_count == 1 && parts != nullptr && out != nullptr && (out->size | out->stride | out->hex) == 0) {
    const hashjit_part part = *parts;
    if (has_one_form(part) && part.stride == part.size && (part.data != nullptr || part.pointers != nullptr))
      return digests(hash, part, count, out->data);
  }
  return guarded([&] {
    const Hasher& hasher = hasher_of(hash);
    require_array(parts, part_count, sizeof *parts, "parts");
    for (size_t i = 0; i < part_count && count != 0; ++i) {
      if (has_one_form(parts[i])) continue;
      refuse(("parts[" + std::to_string(i) + "]").c_str(),
             "must have just one form: data with a size and a stride, data with offsets, or pointers with "
             "sizes");
    }
    Batch batch{{parts, part_count}, count, *required(out, "out"), digest_cut(hasher.spec())};
    if (out->hex != 0 && out->hex != 1) refuse("out->hex", "must be 0 or 1");
    if (out->size > max_message_size) refuse("out", "has a size that overflows");
    if (out->size > batch.cut.size) {
      require_long_output(hasher);
      batch.cut = {out->size};
    }
    if (out->size == 0) batch.out.size = batch.cut.size;
    const size_t width = batch.out.size << out->hex;
    if (out->stride == 0) batch.out.stride = width;
    if (batch.out.stride < width) refuse("out->stride", "is less than the bytes of a result");
    hash_batch(hasher, batch);
  });
}

int hashjit_digest(const hashjit_hash* hash, const void* data, size_t size, uint8_t* out) {
  if (hash != nullptr && data != nullptr && out != nullptr) [[likely]]
    return digest_one(hash, data, size, out);
  return checked_digest(hash, data, size, out);
}

int hashjit_digest_many(const hashjit_hash* hash, const void* const* data, const size_t* sizes, size_t count,
                        uint8_t* out) {
  if (data == nullptr || sizes == nullptr)
    return checked_digests(hash, {}, count, out, data == nullptr ? "data" : "the array of sizes");
  if (count == 1 && hash != nullptr && out != nullptr && data[0] != nullptr && fits_memory(data[0], sizes[0]))
    return digest_one(hash, data[0], sizes[0], out);
  return digest_table(hash, data, sizes, count, out);
}

int hashjit_digest_fixed(const hashjit_hash* hash, const void* data, size_t size, size_t count,
                         uint8_t* out) {
  if (data == nullptr) return checked_digests(hash, {.size = size, .stride = size}, count, out);
  return digests(hash, {.data = data, .size = size, .stride = size}, count, out);
}

int hashjit_digest_packed(const hashjit_hash* hash, const void* data, const uint64_t* offsets, size_t count,
                          uint8_t* out) {
  if (offsets == nullptr) return checked_digests(hash, {}, count, out, "offsets");
  if (data == nullptr) return checked_digests(hash, {.offsets = offsets}, count, out);
  return digests(hash, {.data = data, .offsets = offsets}, count, out);
}

int hashjit_xof(const hashjit_hash* hash, const void* data, size_t size, uint8_t* out, size_t out_size) {
  return guarded([&] {
    const Hasher& hasher = hasher_of(hash);
    require_long_output(hasher);
    require_bytes(data, size, "data");
    require_bytes(out, out_size, "out");
    if (out_size != 0) digest_message(hasher, {as_bytes(data), size}, {out_size}, out);
  });
}

int hashjit_xof_many(const hashjit_hash* hash, const void* const* data, const size_t* sizes, size_t count,
                     uint8_t* out, size_t out_size) {
  return guarded([&] {
    require_long_output(hasher_of(hash));
    const hashjit_part part = table_of(data, sizes, count);
    if (out_size != 0) hash_batch(hasher_of(hash), plain_batch({&part, 1}, count, {out_size}, out));
  });
}

int hashjit_hmac_many(const hashjit_hash* hash, const void* key, size_t key_size, const void* const* data,
                      const size_t* sizes, size_t count, uint8_t* out) {
  return guarded([&] {
    const Hasher& hasher = hasher_of(hash);
    require_bytes(key, key_size, "key");
    require_key(hasher, key_size);
    const Piece secret{as_bytes(key), key_size};
    const hashjit_part part = table_of(data, sizes, count);
    Batch batch = plain_batch({&part, 1}, count, digest_cut(hasher.spec()), out);
    batch.key = &secret;
    hash_batch(hasher, batch);
  });
}

int hashjit_chain(const hashjit_hash* hash, uint8_t* values, const uint64_t* iterations, size_t count) {
  return guarded([&] {
    const Hasher& hasher = hasher_of(hash);
    const WipedVector<uint8_t> shared = shared_bytes(hasher, Hasher::Use::chain);
    run_chains(hasher, hasher.ladder(Hasher::Use::chain), {values, iterations, count, {shared.data()}});
  });
}
