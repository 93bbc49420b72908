// Finds key material on the stack and in the registers of a thread that has just used a key.
#pragma once

#include <cstring>
#include <functional>
#include <hashjit/hashjit.hpp>
#include <set>

#include "tests/support/bytes.hpp"

namespace hashjit::test {

// The key, the padded keys and the states after them.
inline std::vector<Bytes> secrets_of(const spec::Spec& spec, const Bytes& key) {
  std::vector<Bytes> secrets = {key};
  if (key.size() > spec.block_size()) secrets.push_back(portable_digest(spec, key));
  const Bytes used = secrets.back();
  for (const uint8_t pad : {0x36, 0x5c}) {
    Bytes block(spec.block_size(), pad), state(spec.state_size());
    for (size_t i = 0; i < used.size(); ++i) block[i] ^= used[i];
    spec::initial_state(spec, state.data());
    spec::compress(spec, state.data(), block.data(), 1);
    block.resize(used.size());
    state.resize(state.size() - spec.mode().mode_bytes());
    secrets.insert(secrets.end(), {block, state});
  }
  return secrets;
}

// Any four aligned bytes of a secret, in either order, since kernels swap and transpose words.
inline bool holds_any(View memory, const std::vector<Bytes>& secrets) {
  const auto word_at = [](const uint8_t* bytes) {
    uint32_t word = 0;
    std::memcpy(&word, bytes, sizeof word);
    return word;
  };
  std::set<uint32_t> words;
  for (const Bytes& secret : secrets) {
    for (size_t at = 0; at + 4 <= secret.size(); at += 4) {
      words.insert({word_at(&secret[at]), __builtin_bswap32(word_at(&secret[at]))});
    }
  }
  const uint8_t* const last = memory.data() + memory.size() - 4;
  for (const uint8_t* at = memory.data(); at <= last; ++at) {
    if (*at != 0 && words.contains(word_at(at))) return true;
  }
  return false;
}

// Runs `work` on a new thread, and looks at what that leaves. Each system has its own way to.
bool first_run_leaves_traces(std::function<void()> work, const std::vector<Bytes>& secrets);

inline bool leaves_traces(const std::function<void()>& work, const std::vector<Bytes>& secrets) {
  work();  // compiles the kernels
  return first_run_leaves_traces(work, secrets);
}

}  // namespace hashjit::test
