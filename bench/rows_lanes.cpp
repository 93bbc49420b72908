// Many hashes at once: chains, batches, PBKDF2, and proofs on several threads.
#include <numeric>
#include <random>
#include <thread>

#include "bench/rivals.hpp"

namespace hashjit::bench {
namespace {

constexpr size_t plenty = 48;  // jobs; they fill 3, 4, 8 or 16 lanes, or 32 and then 16

Hash ours(const std::string& spec, Sha sha) {
  return eager(spec, {.backend = sha == Sha::hidden ? backend_without_sha() : "auto"});
}

std::string title(const std::string& spec, const std::string& work, Sha sha = Sha::allowed) {
  return spec + ", " + work + (sha == Sha::hidden ? ", no SHA instructions" : "");
}

Row chain_row(std::string group, std::string name, const std::string& spec, const Counts& iterations) {
  const Hash judge = portable(spec);
  return {.group = std::move(group),
          .name = std::move(name),
          .unit = "hash",
          .units = std::accumulate(iterations.begin(), iterations.end(), 0.0),
          .output_size = iterations.size() * judge.digest_size(),
          .expected = chains(judge, iterations)};
}

void add_chains(Rows& rows, const std::string& spec, size_t count, Sha sha = Sha::allowed) {
  const Counts iterations(count, std::max<size_t>(4096 / count, 256));
  const std::string name = title(spec, std::to_string(count) + (count == 1 ? " chain" : " chains"), sha);
  Row& row = rows.emplace_back(chain_row(sha == Sha::hidden ? "chain" : "lanes", name, spec, iterations));
  row.x = static_cast<double>(count);
  row.entries.push_back({"hashjit", Role::subject, chains(ours(spec, sha), iterations)});
  add_static_chains(row, spec, count, iterations[0], sha);
  if (sha == Sha::allowed) add_floor(row, spec, row.units, count);
}

Row batch_row(const std::string& spec, const std::string& work, const Sizes& sizes, Sha sha) {
  const Hash judge = portable(spec);
  return {.group = "batch",
          .name = title(spec, work, sha),
          .unit = "message",
          .units = static_cast<double>(sizes.size()),
          .bytes = std::accumulate(sizes.begin(), sizes.end(), 0.0),
          .output_size = sizes.size() * judge.digest_size(),
          .expected = digests(judge, sizes)};
}

void add_equal_batch(Rows& rows, const std::string& spec, size_t size, Sha sha = Sha::allowed) {
  const Sizes sizes(size < 1024 ? 20 * plenty : 4 * plenty, size);
  const Hash hash = ours(spec, sha);
  Row& row = rows.emplace_back(batch_row(spec, size_text(size) + " each", sizes, sha));
  // A kernel for one size is compiled once enough messages have come. It is that kernel that we compare.
  const Job job = digest_fixed(hash, size, sizes.size());
  const auto warmed = [=, done = std::make_shared<size_t>()](uint8_t* out) {
    for (; size < 1024 && *done < (1 << 16); *done += sizes.size()) job(out);
    job(out);
  };
  row.entries.push_back({"hashjit", Role::subject, warmed});
  add_peer_batches(row, spec, sizes, sha);
  add_static_digests(row, spec, size, sizes.size(), plenty, sha);
  const size_t blocks = (size + hash.block_size() / 8) / hash.block_size() + 1;
  if (sha == Sha::allowed) add_floor(row, spec, row.units * static_cast<double>(blocks), plenty);
}

void add_ragged_batch(Rows& rows, const std::string& spec) {
  Sizes sizes(4 * plenty);
  for (std::mt19937 random; size_t& size : sizes) size = 1 + random() % 2048;
  Row& row = rows.emplace_back(batch_row(spec, "1 B to 2 KiB", sizes, Sha::allowed));
  row.entries.push_back({"hashjit", Role::subject, digest_many(ours(spec, Sha::allowed), sizes)});
  add_peer_batches(row, spec, sizes);
}

void add_pbkdf2(Rows& rows, const std::string& spec, size_t passwords) {
  const uint64_t iterations = passwords == 1 ? 2000 : 500;
  const Hash judge = portable(spec);
  const std::string work = std::to_string(passwords) + (passwords == 1 ? " password" : " passwords");
  Row& row = rows.emplace_back(Row{.group = "pbkdf2",
                                   .name = title(spec, work),
                                   .unit = "iteration",
                                   .units = static_cast<double>(passwords * iterations),
                                   .output_size = passwords * judge.digest_size(),
                                   .expected = pbkdf2(judge, passwords, iterations)});
  row.entries.push_back({"hashjit", Role::subject, pbkdf2(ours(spec, Sha::allowed), passwords, iterations)});
  add_peer_pbkdf2(row, spec, passwords, iterations);
  add_static_pbkdf2(row, spec, passwords, iterations);
  add_floor(row, spec, 2 * row.units, passwords);
}

// For a spec that no library knows, the choice is between hashjit and plain code.
void ensure_a_rival(Row& row) {
  if (std::ranges::count(row.entries, Role::rival, &Entry::role) == 0)
    row.entries.push_back({"portable", Role::rival, row.expected});
}

Hash on_threads(const std::string& spec, unsigned threads) {
  return eager(spec, {.backend = "auto", .threads = threads});
}

// A plain thread for each share of the work, and nothing to divide or to read.
Entry bare_threads(const std::string& spec, unsigned threads, uint64_t hashes) {
  const Hash hash = on_threads(spec, 1);
  const auto share = [job = chains(hash, Counts(plenty, hashes / plenty / threads)),
                      size = plenty * hash.digest_size()] { job(Bytes(size).data()); };
  const auto job = [=](uint8_t* /*out*/) {
    std::vector<std::jthread> others;
    for (unsigned i = 1; i < threads; ++i) others.emplace_back(share);
    share();
  };
  return {"plain threads", Role::context, job};
}

void add_threads(Rows& rows, const std::string& spec) {
  const unsigned cores = std::max(std::thread::hardware_concurrency(), 2U);
  for (unsigned threads = 2;; threads = std::min(2 * threads, cores)) {
    const Counts iterations(plenty * threads, 8000);
    const std::string name = title(spec, "chains on " + std::to_string(threads) + " threads");
    Row& row = rows.emplace_back(chain_row("threads", name, spec, iterations));
    row.entries = {{"hashjit", Role::subject, chains(on_threads(spec, threads), iterations)},
                   {"one thread", Role::rival, chains(on_threads(spec, 1), iterations)},
                   bare_threads(spec, threads, iterations.size() * iterations[0])};
    if (threads == cores) break;
  }
}

// The end of the proof is the result, and a proof that is refused has none.
void add_proof(Rows& rows, const std::string& spec) {
  constexpr uint64_t segments = 3000, iterations = segments * 800;
  const Hash prover = on_threads(spec, 1);
  const Digest start = prover("start");
  const auto proof = std::make_shared<std::string>();
  const auto verify = [=](const Hash& hash) {
    return [=](uint8_t* out) {
      if (proof->empty()) *proof = prover.prove(start, iterations, segments);
      const ProofResult result = hash.verify(*proof);
      if (result.valid()) std::ranges::copy(result.end, out);
    };
  };
  rows.push_back({.group = "threads",
                  .name = title(spec, "3,000 segments verified on 2 threads"),
                  .unit = "hash",
                  .units = iterations,
                  .output_size = start.size(),
                  .expected = verify(portable(spec)),
                  .entries = {{"hashjit", Role::subject, verify(on_threads(spec, 2))},
                              {"one thread", Role::rival, verify(prover)},
                              bare_threads(spec, 2, iterations)}});
}

}  // namespace

void add_lane_rows(Rows& rows, const std::string& spec) {
  const size_t first = rows.size();
  // One chain more than a full set of lanes is where a cliff would show.
  for (const size_t count : {1, 2, 3, 4, 5, 8, 16, 17, 32, 33, 48}) add_chains(rows, spec, count);
  add_equal_batch(rows, spec, 64);
  add_equal_batch(rows, spec, 1024);
  add_ragged_batch(rows, spec);
  add_pbkdf2(rows, spec, 1);
  add_pbkdf2(rows, spec, 24);
  add_pbkdf2(rows, spec, 32);
  for (Row& row : std::span(rows).subspan(first)) ensure_a_rival(row);
  add_threads(rows, spec);
  add_proof(rows, spec);
}

void add_catalogue_lane_rows(Rows& rows) {
  add_chains(rows, "sha256", plenty, Sha::hidden);
  add_equal_batch(rows, "sha256", 64, Sha::hidden);
  add_equal_batch(rows, "sha256", 1024, Sha::hidden);
  for (const char* spec : {"sha512", "sha1", "md5", "ripemd160", "sm3", "sha3-256", "blake2b", "blake2s"})
    add_equal_batch(rows, spec, 1024);
  for (const char* spec : {"shake256", "blake3"}) add_equal_batch(rows, spec, 64);
  for (const char* spec : {"sha512", "sha1"}) add_pbkdf2(rows, spec, 1);
}

}  // namespace hashjit::bench
