// Reads a proof's file while provers add to it. A file that is changed in any other way is refused with
// std::invalid_argument.
#pragma once

#include <cstddef>
#include <cstdint>
#include <hashjit/hashjit.hpp>
#include <optional>
#include <span>
#include <string>

#include "cli/descriptor.hpp"

namespace hashjit::cli {

class GrowingProof {
 public:
  explicit GrowingProof(Descriptor& file);

  // As in engine::ProofSource.
  size_t read(std::span<char> buffer);
  bool wait();

  // Reads again all the text that was given, so that a verdict is about the file as it is now.
  void require_unchanged() const;

 private:
  void require_same_ending() const;

  Descriptor& file_;
  uint64_t begin_, offset_;  // of the text that was given
  std::string last_bytes_;   // of that text
  Hash fingerprint_ = hashjit::compile("blake3");
  Stream given_ = fingerprint_.stream();
  bool at_end_ = false;                 // `end` is the next line
  std::optional<uint64_t> final_size_;  // of the text, once its `end` is there to stay
};

}  // namespace hashjit::cli
