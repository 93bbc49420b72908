// Pads messages for the static kernels, and makes entries of the kernels that this CPU can run.
#include <cstring>

#include "bench/rivals.hpp"
#include "bench/static/kernels.hpp"
#include "spec/portable.hpp"

namespace hashjit::bench {
namespace {

constexpr size_t widest = 8;

bool runs(const char* backend) { return std::ranges::count(backends(), backend) != 0; }

#if defined(__x86_64__) || defined(__aarch64__)
bool has_sha_instructions() { return (runs("sha-ni") && runs("avx")) || runs("arm-sha"); }
#endif

std::vector<StaticKernels> kernels_for(const std::string& spec, [[maybe_unused]] Sha sha) {
  if (spec != "sha256" && spec != "sha512") return {};
  const bool wide = spec == "sha512";
  std::vector<StaticKernels> list = {wide ? compact_sha512 : compact_sha256,
                                     wide ? unrolled_sha512 : unrolled_sha256};
#ifdef __x86_64__
  if (runs("avx2") && __builtin_cpu_supports("bmi2")) {
    list.back() = wide ? unrolled_sha512_bmi : unrolled_sha256_bmi;
    if (!wide) list.push_back(avx2_sha256);
  }
#endif
#if defined(__x86_64__) || defined(__aarch64__)
  if (!wide && sha == Sha::allowed && has_sha_instructions())
    list.insert(list.end(), std::begin(hardware_sha256), std::end(hardware_sha256));
#endif
  return list;
}

using State = std::array<uint8_t, spec::max_state_size>;

State iv_of(const std::string& text) {
  State iv{};
  spec::initial_state(spec::parse(text), iv.data());
  return iv;
}

// Hashes `count` messages of one size that lie back to back. The padding is laid out once for all of them.
template <size_t word_size>
void digest_equal(const StaticKernels& kernels, const State& iv, const uint8_t* data, size_t size,
                  size_t count, uint8_t* out) {
  constexpr size_t block = 16 * word_size, state = 8 * word_size;
  const size_t rest = size % block, tail_blocks = rest + 2 * word_size < block ? 1 : 2;
  const uint64_t bits = __builtin_bswap64(8 * size);
  alignas(64) uint8_t tails[widest][2 * block];
  for (size_t lane = 0; lane < kernels.lanes; ++lane) {
    for (size_t at = 0; at < tail_blocks * block; at += 64) std::memset(&tails[lane][at], 0, 64);
    tails[lane][rest] = 0x80;
    std::memcpy(&tails[lane][tail_blocks * block - sizeof bits], &bits, sizeof bits);
  }
  for (; count != 0; count -= kernels.lanes, data += kernels.lanes * size, out += kernels.lanes * state) {
    for (size_t lane = 0; lane < kernels.lanes; ++lane) {
      std::memcpy(out + lane * state, iv.data(), state);
      std::memmove(tails[lane], data + (lane + 1) * size - rest, rest);
    }
    if (size >= block) kernels.blocks(out, data, size, size / block);
    kernels.blocks(out, tails[0], sizeof tails[0], tail_blocks);
  }
}

// The state after one block of the padded password.
void keyed_state(const State& iv, const uint8_t* key, uint8_t pad, uint8_t* state) {
  std::array<uint8_t, 64> block{};
  std::memcpy(block.data(), key, password_size);
  for (uint8_t& byte : block) byte ^= pad;
  std::memcpy(state, iv.data(), 32);
  unrolled_sha256.blocks(state, block.data(), 0, 1);
}

// Ends a message with `size` bytes after its first block.
void finish_keyed(const uint8_t* state, const uint8_t* data, size_t size, uint8_t* out) {
  std::array<uint8_t, 64> block{};
  std::memcpy(block.data(), data, size);
  block[size] = 0x80;
  block[62] = static_cast<uint8_t>((64 + size) / 32);
  block[63] = static_cast<uint8_t>((64 + size) * 8);
  std::memcpy(out, state, 32);
  unrolled_sha256.blocks(out, block.data(), 0, 1);
}

void derive_keys(const StaticKernels& kernels, const State& iv, size_t first, uint64_t iterations,
                 uint8_t* out) {
  uint8_t inner[widest][32], outer[widest][32];
  for (size_t lane = 0; lane < kernels.lanes; ++lane) {
    keyed_state(iv, password(first + lane), 0x36, inner[lane]);
    keyed_state(iv, password(first + lane), 0x5c, outer[lane]);
    std::array<uint8_t, salt_size + 4> numbered{};
    std::memcpy(numbered.data(), salt(first + lane), salt_size);
    numbered.back() = 1;
    finish_keyed(inner[lane], numbered.data(), numbered.size(), out + 32 * lane);
    finish_keyed(outer[lane], out + 32 * lane, 32, out + 32 * lane);
  }
  kernels.pbkdf2(inner[0], outer[0], out, iterations - 1);
}

}  // namespace

void add_static_digests(Row& row, const std::string& spec, size_t size, size_t count, size_t most_lanes,
                        Sha sha) {
  for (const StaticKernels& kernels : kernels_for(spec, sha)) {
    if (kernels.lanes > most_lanes || count % kernels.lanes != 0) continue;
    const auto digest = kernels.word_size == 4 ? digest_equal<4> : digest_equal<8>;
    const State iv = iv_of(spec);
    Job job = [=](uint8_t* out) { digest(kernels, iv, input(), size, count, out); };
    if (most_lanes == 1) {
      const auto one = [=](const uint8_t* data, size_t length, uint8_t* out) {
        digest(kernels, iv, data, length, 1, out);
      };
      job = one_by_one(one, 8 * kernels.word_size, Sizes(count, size));
    } else if (size == 64 && kernels.nodes != nullptr) {
      job = [=](uint8_t* out) { kernels.nodes(input(), count, out); };
    }
    row.entries.push_back({kernels.name, Role::rival, job});
  }
}

void add_static_chains(Row& row, const std::string& spec, size_t count, uint64_t iterations, Sha sha) {
  for (const StaticKernels& kernels : kernels_for(spec, sha)) {
    if (kernels.chain == nullptr || count % kernels.lanes != 0) continue;
    const auto job = [=](uint8_t* out) {
      std::memcpy(out, input(), 32 * count);
      for (size_t i = 0; i < count; i += kernels.lanes) kernels.chain(out + 32 * i, iterations);
    };
    row.entries.push_back({kernels.name, Role::rival, job});
  }
}

void add_static_pbkdf2(Row& row, const std::string& spec, size_t passwords, uint64_t iterations) {
  for (const StaticKernels& kernels : kernels_for(spec, Sha::allowed)) {
    if (kernels.pbkdf2 == nullptr || passwords % kernels.lanes != 0) continue;
    const auto job = [=, iv = iv_of(spec)](uint8_t* out) {
      for (size_t i = 0; i < passwords; i += kernels.lanes)
        derive_keys(kernels, iv, i, iterations, out + 32 * i);
    };
    row.entries.push_back({kernels.name, Role::rival, job});
  }
}

void add_floor(Row& row, const std::string& spec, double blocks, size_t lanes) {
  constexpr uint64_t timed = 1024;
  const spec::Spec parsed = spec::parse(spec);
  if (parsed.family == spec::Family::md5 && lanes == 1) {
    // Its four stages have 5, 4, 4 and 5 dependent instructions a round, or all 4 with vpternlog.
    const uint64_t path = runs("avx512") ? 256 : 288;
    row.entries.push_back(
        {"floor", Role::floor, dependent_additions(timed * path), {}, blocks / timed * parsed.rounds / 64});
  }
#if defined(__x86_64__) || defined(__aarch64__)
  const auto native = native_backends_for(spec);
  const bool fits = std::ranges::count(native, "sha-ni") + std::ranges::count(native, "arm-sha") != 0;
  const bool sha1 = parsed.family == spec::Family::sha1;
  // Vector lanes can beat the SHA-1 instructions, which then are no bound.
  if (!fits || parsed.word_bits != 32 || !has_sha_instructions() || (sha1 && lanes > 1)) return;
  const size_t streams = std::min(lanes, most_bare_streams);
  const BareInstructions bare = (sha1 ? bare_sha1 : bare_sha256)[streams - 1];
  row.entries.push_back({"floor",
                         Role::floor,
                         [bare](uint8_t* /*out*/) { bare(timed); },
                         {},
                         blocks / static_cast<double>(timed * streams) * parsed.rounds / (sha1 ? 80 : 64)});
#endif
}

}  // namespace hashjit::bench
