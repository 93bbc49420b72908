// RFC 8018. Each output block of each password is one job.
#include <algorithm>
#include <array>

#include "engine/run/lanes.hpp"
#include "engine/uses/hmac.hpp"
#include "engine/uses/status.hpp"

namespace hashjit::engine {
namespace {

struct Pbkdf2 {
  const void* const* passwords;
  const size_t* password_sizes;
  const void* const* salts;
  const size_t* salt_sizes;
  size_t count;
  uint64_t iterations;
  uint8_t* out;
  size_t out_size;  // for each password
};

class Pbkdf2Jobs {
 public:
  Pbkdf2Jobs(Call& call, const Pbkdf2& request, size_t blocks)
      : call_(call),
        request_(request),
        blocks_(blocks),
        digest_size_(call.hasher().spec().digest_size()),
        state_size_(call.hasher().spec().state_size()),
        slot_size_(2 * (state_size_ + std::max(state_size_, digest_size_))),
        salted_(call.hasher()) {}

  [[nodiscard]] size_t slots() const { return std::min(max_slots, secrets_.size() / slot_size_); }

  uint64_t start(size_t index, Lane& lane, size_t slot) {
    uint8_t* const states = &secrets_[slot * slot_size_];
    lane = {states, nullptr, nullptr, states + 2 * state_size_};
    indices_[slot] = index;
    first_iteration(index, states, lane.output);
    return request_.iterations != 1 ? request_.iterations - 1 : resume(lane, slot);
  }

  static void advance(Lane& /*lane*/, size_t /*slot*/, uint64_t /*count*/) {}

  uint64_t resume(Lane& lane, size_t slot) const {
    const size_t index = indices_[slot], offset = index % blocks_ * digest_size_;
    std::copy_n(lane.output + digest_size_, std::min(digest_size_, request_.out_size - offset),
                request_.out + index / blocks_ * request_.out_size + offset);
    return 0;
  }

 private:
  void first_iteration(size_t index, uint8_t* states, uint8_t* u_and_sum) {
    if (const size_t password = index / blocks_; password != password_) {
      password_ = password;
      prepare_key(call_, {as_bytes(request_.passwords[password]), request_.password_sizes[password]}, key_);
      salted_.restart(call_.hasher(), &key_.inner);
      update(call_, salted_, {as_bytes(request_.salts[password]), request_.salt_sizes[password]});
    }
    std::array<uint8_t, 4> suffix;
    spec::store_word(true, static_cast<uint32_t>(index % blocks_ + 1), suffix.data());
    PartialHash inner(call_.hasher(), salted_);
    update(call_, inner, {suffix.data(), suffix.size()});
    finish_framed(call_, &key_, inner, digest_cut(call_.hasher().spec()), u_and_sum);
    std::copy_n(u_and_sum, digest_size_, u_and_sum + digest_size_);
    copy_states(call_.hasher(), key_, states);
  }

  Call& call_;
  const Pbkdf2& request_;
  size_t blocks_, digest_size_, state_size_, slot_size_;
  size_t password_ = SIZE_MAX;  // whose key and salt the next two hold
  Framing key_;
  PartialHash salted_;
  std::array<size_t, max_slots> indices_;
  // For each slot, the key's two states, then U and the sum. Only small states leave room for every slot.
  alignas(16) std::array<uint8_t, 4 * lane_states_size> secrets_;
};

// One iteration is an HMAC for each block, of the salt and the block's number. False where those aren't
// short.
bool try_one_iteration(const Hasher& hasher, Piece password, Piece salt, std::span<uint8_t> out) {
  const size_t digest_size = hasher.spec().digest_size(), size = salt.size + sizeof(uint32_t);
  if (salt.size >= hasher.mode().block_size() || !is_short_hmac(hasher, password.size, size) ||
      out.size() > short_message_size || overlap(out.data(), out.size(), password.data, password.size) ||
      overlap(out.data(), out.size(), salt.data, salt.size))
    return false;
  std::array<uint8_t, spec::max_block_size + sizeof(uint32_t)> message;
  runtime::copy_short(salt.data, salt.size, message.data());
  const Kernel& kernel = hasher.single(true);
  runtime::without_traces([&] {
    Framing key;
    pad_key(hasher, kernel, password, key);
    alignas(16) DigestBytes mac;
    for (uint32_t number = 1, at = 0; at < out.size(); ++number, at += digest_size) {
      spec::store_word(true, number, &message[salt.size]);
      framed_in_lane(hasher, kernel, key, {message.data(), size}, mac.data());
      runtime::copy_short(mac.data(), std::min(digest_size, out.size() - at), &out[at]);
    }
  });
  return true;
}

void pbkdf2(const Hasher& hasher, const Pbkdf2& request) {
  if (request.iterations == 0) refuse("PBKDF2", "needs at least one iteration");
  const size_t digest_size = hasher.spec().digest_size();
  const size_t blocks = request.out_size / digest_size + (request.out_size % digest_size != 0 ? 1 : 0);
  if (blocks > UINT32_MAX) refuse("PBKDF2", "gives at most 2^32 - 1 digests of output");
  const Results results{request.out, request.count, request.out_size};
  results.require();
  // A single job reads all before it writes, so a key may replace its password.
  const size_t jobs = request.count * blocks;
  const Results in_the_way = jobs > 1 ? results : Results{};
  const double bytes =
      require_messages(request.passwords, request.password_sizes, request.count, "passwords", in_the_way)
          .bytes +
      require_messages(request.salts, request.salt_sizes, request.count, "salts", in_the_way).bytes;
  for (size_t i = 0; i < request.count; ++i) require_key(hasher, request.password_sizes[i]);
  if (jobs == 0) return;

  // With one iteration every job ends before it reaches a lane, so the kernel of its own isn't compiled.
  const Ladder& ladder =
      hasher.ladder(request.iterations > 1 ? Hasher::Use::pbkdf2 : Hasher::Use::keyed_blocks);
  const double hashes = 2 * static_cast<double>(jobs) * static_cast<double>(request.iterations);
  Call call(hasher, {.ladder = &ladder, .jobs = jobs, .blocks = hashes + blocks_in(hasher, bytes)});
  (void)call.single();
  run_in_lanes<Pbkdf2Jobs>(call, [](size_t /*job*/) { return uint64_t{0}; }, call, request, blocks);
}

}  // namespace
}  // namespace hashjit::engine

using namespace hashjit::engine;

int hashjit_pbkdf2(const hashjit_hash* hash, const void* password, size_t password_size, const void* salt,
                   size_t salt_size, uint64_t iterations, uint8_t* out, size_t out_size) {
  return guarded([&] {
    require_bytes(password, password_size, "password");
    require_bytes(salt, salt_size, "salt");
    require_bytes(out, out_size, "out");
    require_key(hasher_of(hash), password_size);
    if (iterations == 1 && try_one_iteration(hasher_of(hash), {as_bytes(password), password_size},
                                             {as_bytes(salt), salt_size}, {out, out_size}))
      return;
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
