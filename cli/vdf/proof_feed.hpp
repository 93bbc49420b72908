// Gives the verifier a proof's text from a file, from a file that is still growing, or from a pipe.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>

#include "cli/descriptor.hpp"
#include "cli/vdf/growing_proof.hpp"
#include "engine/uses/proofs/verifier.hpp"

namespace hashjit::cli {

class ProofFeed {
 public:
  // The path `-` is standard input.
  explicit ProofFeed(const std::string& path);

  [[nodiscard]] std::string name() const { return file_.name(); }

  // The source refers to this feed. A pipe is always followed.
  engine::ProofSource source(bool follow, bool partial);

  // Throws std::invalid_argument if a followed file no longer holds the text that it gave.
  void require_unchanged() const;

 private:
  size_t read(std::span<char> buffer);
  size_t read_until_stopped(std::span<char> buffer);
  bool pipe_is_idle();

  Descriptor file_;
  std::optional<GrowingProof> growing_;
  uint64_t bytes_read_ = 0, most_bytes_ = UINT64_MAX;
  double seconds_waited_ = 0;  // since the pipe was last found idle
};

}  // namespace hashjit::cli
