// A batch of a layout's jobs.
#pragma once

#include <algorithm>
#include <array>

#include "engine/run/framing.hpp"
#include "engine/run/hasher.hpp"
#include "engine/run/uniform_batch.hpp"
#include "runtime/traces.hpp"

namespace hashjit::engine {

// Room on the stack for midstates and a secret.
struct WipedBytes {
  std::array<uint8_t, codegen::max_shared_bytes> bytes;
  size_t size = 0;

  WipedBytes() = default;
  WipedBytes(const WipedBytes&) = delete;
  WipedBytes& operator=(const WipedBytes&) = delete;
  ~WipedBytes() {
    if (size != 0) spec::wipe(bytes.data(), size);
  }

  void append(const uint8_t* more, size_t count) {
    runtime::without_traces([&] { std::copy_n(more, count, bytes.data() + size); });
    size += count;
  }
};

// Checks the jobs, and hashes them with the ladder's kernels.
void digest_layout(const Hasher& hasher, const Ladder& ladder, JobInputs jobs, size_t count, uint8_t* out);

}  // namespace hashjit::engine

struct hashjit_layout {
  std::shared_ptr<const hashjit::engine::Hasher> hasher;
  hashjit::codegen::Shape shape;  // as the user wrote it; the ladder's has any framing
  std::shared_ptr<const hashjit::engine::Ladder> ladder;
  hashjit::engine::WipedVector<uint8_t> secret;  // for a bound hash, all that the lanes share
  std::array<hashjit::runtime::Once<hashjit::engine::Ladder>, hashjit::codegen::Counter::max_digits>
      by_digits{};

  // What a call's kernels read behind `state`: the midstates, and then the secret. `room` may come to hold
  // them.
  const uint8_t* shared_bytes(const uint8_t* midstates, hashjit::engine::WipedBytes& room) const;
};
