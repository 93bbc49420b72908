// Pads messages for the static kernels, and makes entries of the kernels that this CPU can run.
#include <cstring>

#include "bench/rivals.hpp"
#include "bench/static/kernels.hpp"
#include "spec/portable.hpp"

namespace hashjit::bench {
namespace {

constexpr size_t widest = 32;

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
  if (!wide && runs("avx512")) list.insert(list.end(), std::begin(avx512_sha256), std::end(avx512_sha256));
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

// One call of a kernel, for the jobs from `first` on. It has spare lanes where they are too few.
struct StaticCall {
  StaticKernels kernels;
  size_t first, jobs;
};

// `lead` takes all the jobs that fill it. The rest go to the widest kernels that they fill, or else to
// `lead`.
std::vector<StaticCall> share_out(size_t count, const StaticKernels& lead,
                                  const std::vector<StaticKernels>& all) {
  std::vector<StaticCall> calls;
  for (size_t first = 0; first < count; first += calls.back().jobs) {
    const size_t left = count - first;
    const StaticKernels* next = &lead;
    if (first != 0 && left < lead.lanes) {
      for (const StaticKernels& other : all) {
        if (other.lanes <= left && (next == &lead || other.lanes > next->lanes)) next = &other;
      }
    }
    calls.push_back({*next, first, std::min(left, next->lanes)});
  }
  return calls;
}

// Adds an entry for each of the kernels that the jobs suit. `run` makes one call, and leaves 32 bytes a lane.
void add_shared_out(Row& row, const std::vector<StaticKernels>& all, size_t count, const auto& run) {
  for (const StaticKernels& lead : all) {
    if (2 * count <= lead.lanes) continue;
    const auto job = [run, calls = share_out(count, lead, all)](uint8_t* out) {
      for (const StaticCall& call : calls) {
        alignas(64) uint8_t values[32 * widest];
        run(call, values);
        std::memcpy(out + 32 * call.first, values, 32 * call.jobs);
      }
    };
    row.entries.push_back({lead.name, Role::rival, job});
  }
}

// Each lane's state after one block of its padded password.
void keyed_states(const StaticCall& call, const State& iv, uint8_t pad, uint8_t* states) {
  alignas(64) uint8_t blocks[widest][64];
  for (size_t lane = 0; lane < call.kernels.lanes; ++lane) {
    std::memset(blocks[lane], pad, 64);
    const uint8_t* key = password(call.first + lane);
    for (size_t i = 0; i < password_size; ++i) blocks[lane][i] ^= key[i];
    std::memcpy(states + 32 * lane, iv.data(), 32);
  }
  call.kernels.blocks(states, blocks[0], 64, 1);
}

// Ends each lane's message with `size` bytes after its first block. They lie 32 bytes apart in `values`,
// where the digests replace them.
void finish_keyed(const StaticKernels& kernels, const uint8_t* states, size_t size, uint8_t* values) {
  alignas(64) uint8_t blocks[widest][64];
  for (size_t lane = 0; lane < kernels.lanes; ++lane) {
    std::memset(blocks[lane], 0, 64);
    std::memcpy(blocks[lane], values + 32 * lane, size);
    blocks[lane][size] = 0x80;
    blocks[lane][62] = static_cast<uint8_t>((64 + size) / 32);
    blocks[lane][63] = static_cast<uint8_t>((64 + size) * 8);
  }
  std::memcpy(values, states, 32 * kernels.lanes);
  kernels.blocks(values, blocks[0], 64, 1);
}

void derive_keys(const StaticCall& call, const State& iv, uint64_t iterations, uint8_t* values) {
  constexpr std::array<uint8_t, 4> block_number = {0, 0, 0, 1};
  alignas(64) uint8_t inner[32 * widest], outer[32 * widest];
  keyed_states(call, iv, 0x36, inner);
  keyed_states(call, iv, 0x5c, outer);
  for (size_t lane = 0; lane < call.kernels.lanes; ++lane) {
    std::memcpy(values + 32 * lane, salt(call.first + lane), salt_size);
    std::ranges::copy(block_number, values + 32 * lane + salt_size);
  }
  finish_keyed(call.kernels, inner, salt_size + block_number.size(), values);
  finish_keyed(call.kernels, outer, 32, values);
  call.kernels.pbkdf2(inner, outer, values, iterations - 1);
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
  std::vector<StaticKernels> all = kernels_for(spec, sha);
  std::erase_if(all, [](const StaticKernels& kernels) { return kernels.chain == nullptr; });
  add_shared_out(row, all, count, [=](const StaticCall& call, uint8_t* values) {
    std::memcpy(values, input() + 32 * call.first, 32 * call.kernels.lanes);
    call.kernels.chain(values, iterations);
  });
}

void add_static_pbkdf2(Row& row, const std::string& spec, size_t passwords, uint64_t iterations) {
  std::vector<StaticKernels> all = kernels_for(spec, Sha::allowed);
  std::erase_if(all, [](const StaticKernels& kernels) { return kernels.pbkdf2 == nullptr; });
  add_shared_out(row, all, passwords, [=, iv = iv_of(spec)](const StaticCall& call, uint8_t* values) {
    derive_keys(call, iv, iterations, values);
  });
}

void add_floor(Row& row, const std::string& spec, double blocks, size_t lanes) {
  constexpr uint64_t timed = 1024;
  const spec::Spec parsed = spec::parse(spec);
  if (parsed.family == spec::Family::md5 && lanes == 1) {
    // MD5's four stages have 5, 4, 4 and 5 dependent instructions a round, or all 4 with vpternlog.
    const uint64_t path = runs("avx512") ? 256 : 288;
    row.entries.push_back(
        {"floor", Role::floor, dependent_additions(timed * path), {}, blocks / timed * parsed.rounds / 64});
  }
#if defined(__x86_64__) || defined(__aarch64__)
  const auto native = native_backends_for(spec);
  const bool fits = std::ranges::count(native, "sha-ni") + std::ranges::count(native, "arm-sha") != 0;
  const bool sha1 = parsed.family == spec::Family::sha1;
  // The instructions are no bound where vector lanes can beat them: SHA-1's anywhere, and SHA-256's with more
  // lanes of AVX-512 than 256 bits hold.
  const bool vectors_may_win = sha1 ? lanes > 1 : lanes > 8 && runs("avx512");
  if (!fits || parsed.word_bits != 32 || !has_sha_instructions() || vectors_may_win) return;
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
