// One message at a time: by size and backend, by function, and by round count.
#include "bench/rivals.hpp"

namespace hashjit::bench {
namespace {

constexpr size_t long_message = size_t{128} << 10;

Entry ours(std::string name, Role role, const std::string& spec, const std::string& backend,
           const Sizes& sizes) {
  return {std::move(name), role, digests(eager(spec, {.backend = backend}), sizes)};
}

Row long_row(const std::string& spec, Sha sha) {
  const bool hidden = sha == Sha::hidden;
  Row row = stream_row("stream", spec + (hidden ? ", no SHA instructions" : ""), spec, long_message);
  row.entries.push_back(
      ours("hashjit", Role::subject, spec, hidden ? backend_without_sha() : "auto", {long_message}));
  add_peer_digests(row, spec, {long_message}, sha);
  add_static_digests(row, spec, long_message, 1, 1, sha);
  if (hidden) return row;
  row.entries.push_back(ours("portable", Role::aside, spec, "portable", {long_message}));
  add_floor(row, spec, row.units, 1);
  return row;
}

Row portable_row(const std::string& spec) {
  Row row = stream_row("stream", spec + ", portable", spec, long_message);
  row.entries.push_back(ours("hashjit", Role::subject, spec, "portable", {long_message}));
  add_plain_digests(row, spec, {long_message});
  return row;
}

// No library has the function, so their SHA-256 stands in, in proportion to the rounds.
Row pro_rata_row(const std::string& spec, unsigned rounds) {
  Row row = long_row(spec, Sha::allowed), standard = stream_row("", "", "sha256", long_message);
  add_peer_digests(standard, "sha256", {long_message});
  for (const Entry& entry : standard.entries) {
    row.entries.push_back({entry.name + " sha256 x " + std::to_string(rounds) + "/64", Role::rival, entry.job,
                           standard.expected, rounds / 64.0});
  }
  return row;
}

void add_round_counts(Rows& rows) {
  constexpr size_t size = size_t{32} << 10;
  for (const unsigned rounds : {16, 32, 64, 90, 128, 256, 512, 1024}) {
    const std::string spec = "sha256,rounds=" + std::to_string(rounds);
    Row& row = rows.emplace_back(stream_row("rounds", std::to_string(rounds) + " rounds", spec, size));
    row.x = rounds;
    row.entries = {ours("hashjit", Role::subject, spec, "auto", {size}),
                   ours(backend_without_sha(), Role::aside, spec, backend_without_sha(), {size})};
    add_floor(row, spec, row.units, 1);
  }
}

// SHA-512/256 was made to be faster than SHA-256, before CPUs had instructions for the latter.
void add_truncation(Rows& rows) {
  for (const std::string& backend : {std::string("auto"), backend_without_sha()}) {
    const std::string name = backend == "auto" ? "every instruction" : "no SHA instructions";
    Row& row = rows.emplace_back(stream_row("versus", name, "sha512/256", long_message));
    row.unit = "byte";
    row.units = row.bytes;
    row.entries = {ours("sha512/256", Role::subject, "sha512/256", backend, {long_message}),
                   ours("sha256", Role::rival, "sha256", backend, {long_message})};
    row.entries.back().expected = digests(portable("sha256"), {long_message});
  }
}

}  // namespace

void add_stream_rows(Rows& rows, const std::string& spec) {
  const Hash judge = portable(spec);
  for (const size_t size : {8, 64, 256, 1 << 10, 8 << 10, 64 << 10, 1 << 20}) {
    const size_t count = std::clamp<size_t>((size_t{64} << 10) / size, 1, 512);
    const Sizes sizes(count, size);
    Row& row = rows.emplace_back(Row{.group = "size",
                                     .name = spec + ", " + size_text(size),
                                     .unit = "message",
                                     .units = static_cast<double>(count),
                                     .bytes = static_cast<double>(count * size),
                                     .x = static_cast<double>(size),
                                     .output_size = count * judge.digest_size(),
                                     .expected = digests(judge, sizes)});
    row.entries.push_back(ours("hashjit", Role::subject, spec, "auto", sizes));
    for (const std::string& backend : native_backends_for(spec))
      row.entries.push_back(ours(backend, Role::aside, spec, backend, sizes));
    add_peer_digests(row, spec, sizes);
    add_static_digests(row, spec, size, count, 1);
    const bool has_rival = row.entries.back().role == Role::rival;
    row.entries.push_back(ours("portable", has_rival ? Role::aside : Role::rival, spec, "portable", sizes));
  }
}

void add_catalogue_stream_rows(Rows& rows) {
  for (const char* spec :
       {"sha256", "sha512", "sha1", "md5", "ripemd160", "sm3", "sha3-256", "blake2b", "blake2s", "blake3"})
    rows.push_back(long_row(spec, Sha::allowed));
  rows.push_back(long_row("sha256", Sha::hidden));
  for (const char* spec :
       {"sha256", "sha512", "sha1", "md5", "ripemd160", "sm3", "sha3-256", "blake2b", "blake2s"}) {
    if (Row row = portable_row(spec); row.entries.size() > 1) rows.push_back(std::move(row));
  }
  rows.push_back(pro_rata_row("sha256-90r", 90));
  add_truncation(rows);
  add_round_counts(rows);
}

}  // namespace hashjit::bench
