// What hashjit is timed against: other libraries, the static kernels, and the bare instructions. Each
// function adds an entry for every rival that computes `spec`, a canonical text, and that runs here.
#pragma once

#include <string>
#include <vector>

#include "bench/jobs.hpp"

namespace hashjit::bench {

// Whether a rival may use the SHA instructions.
enum class Sha : uint8_t { allowed, hidden };

// The names and versions of the libraries that were found at build time.
std::vector<std::string> peer_versions();

void add_peer_digests(Row& row, const std::string& spec, const Sizes& sizes, Sha sha = Sha::allowed);
// OpenSSL, which takes each header and then its body.
void add_peer_headed_digests(Row& row, const std::string& spec, const std::vector<std::string>& headers,
                             const Sizes& sizes);
// libgcrypt with every CPU feature hidden, which leaves its plain C.
void add_plain_digests(Row& row, const std::string& spec, const Sizes& sizes);
void add_peer_batches(Row& row, const std::string& spec, const Sizes& sizes, Sha sha = Sha::allowed);
void add_peer_pbkdf2(Row& row, const std::string& spec, size_t passwords, uint64_t iterations);

// A kernel takes part where its lanes divide `count`, and number `most_lanes` at most.
void add_static_digests(Row& row, const std::string& spec, size_t size, size_t count, size_t most_lanes,
                        Sha sha = Sha::allowed);
// A kernel takes part where the jobs fill more than half of its lanes. Narrower ones finish what it leaves.
void add_static_chains(Row& row, const std::string& spec, size_t count, uint64_t iterations,
                       Sha sha = Sha::allowed);
void add_static_pbkdf2(Row& row, const std::string& spec, size_t passwords, uint64_t iterations);

// The least time for so many compressions, with `lanes` of them in flight, where we know a bound.
void add_floor(Row& row, const std::string& spec, double blocks, size_t lanes);

}  // namespace hashjit::bench
