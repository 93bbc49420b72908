// Times whole calls, with their copies to and from the device. Each result is text, with its unit.
#pragma once

#include <hashjit/hashjit.hpp>
#include <string>
#include <vector>

namespace hashjit::gpu {

// The work grows until one call takes about `seconds`.
std::string time_chains(const Hash& hash, const Hash& cpu, double seconds);
std::string time_search(const Hash& hash, double seconds);
std::string time_batch(const Hash& hash, size_t message_size, double seconds);

// A block of MMX is one chain of 3,000 segments, each of 250,000 iterations.
class MmxBlock {
 public:
  // Proves as much of a block as the CPU can in so many seconds.
  MmxBlock(const Hash& cpu, double most_seconds);
  [[nodiscard]] std::string time_verifying(const Hash& hash, double most_seconds) const;

 private:
  Digest start_;
  std::vector<ProofSegment> segments_;
};

}  // namespace hashjit::gpu
