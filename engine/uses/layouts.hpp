// A batch of a layout's jobs.
#pragma once

#include "engine/run/framing.hpp"
#include "engine/run/hasher.hpp"
#include "engine/run/uniform_batch.hpp"

namespace hashjit::engine {

// Checks the jobs, and hashes them with the ladder's kernels.
void digest_layout(const Hasher& hasher, const Ladder& ladder, JobInputs jobs, size_t count, uint8_t* out);

}  // namespace hashjit::engine

struct hashjit_layout {
  std::shared_ptr<const hashjit::engine::Hasher> hasher;
  hashjit::codegen::Shape shape;  // as the user wrote it; the ladder's has any framing
  std::shared_ptr<const hashjit::engine::Ladder> ladder;
  hashjit::engine::WipedVector<uint8_t> secret;  // for a bound hash, all that the lanes share
};
