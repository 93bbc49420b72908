// Published answers to whole jobs, from the folder HASHJIT_VECTORS.
#include <fstream>
#include <map>
#include <nlohmann/json.hpp>
#include <sstream>

#include "tests/engine/support.hpp"
#include "tests/support/system.hpp"

namespace hashjit::test {
namespace {

using nlohmann::json;

// Empty only after a named skip.
json jobs(const char* key) {
  const auto path = vector_path("jobs.json");
  return path ? json::parse(std::ifstream(*path)).at(key) : json();
}

Bytes bytes(const json& hex) { return spec::from_hex(hex.get<std::string>()); }
Bytes reversed(const Bytes& value) { return {value.rbegin(), value.rend()}; }

void check_pbkdf2(bool long_ones) {
  for (const json& known : jobs("pbkdf2")) {
    const uint64_t iterations = known.at("iterations");
    if ((iterations > 5000) != long_ones) continue;
    const auto check = [&](const Subject& s) {
      Bytes key(bytes(known.at("expected")).size());
      s.hash.pbkdf2(bytes(known.at("password_hex")), bytes(known.at("salt_hex")), iterations, key);
      CHECK(key == bytes(known.at("expected")));
    };
    iterations > 1'000'000 ? check(subject(known.at("hash"), "pbkdf2"))
                           : on_every_backend({known.at("hash")}, "pbkdf2", check);
  }
}

void check_recursive(uint64_t iterations) {
  const auto path = vector_path("recursive-sha256.txt");
  if (!path) return;
  std::map<uint64_t, Bytes> values;  // of the four chains, by iterations
  std::ifstream file(*path);
  for (std::string line, hex; std::getline(file, line);) {
    uint64_t lane = 0, count = 0;
    if (std::istringstream(line) >> lane >> count >> hex) append(values[count], spec::from_hex(hex));
  }
  REQUIRE(values.at(iterations).size() == 4 * 32);
  on_every_backend({"sha256"}, "chain", [&](const Subject& s) {
    Bytes chains = values.at(0);
    s.hash.chain(chains, std::vector<uint64_t>(4, iterations));
    CHECK(chains == values.at(iterations));
  });
}

}  // namespace

TEST_CASE("a Bitcoin block") {
  const json bitcoin = jobs("bitcoin");
  if (bitcoin.empty()) return;
  const json& block = bitcoin.at("blocks").at(0);
  std::vector<Bytes> transactions;
  Bytes expected_ids;
  for (const json& raw : block.at("raw_txs")) transactions.push_back(bytes(raw));
  for (const json& id : block.at("computed_txids")) append(expected_ids, reversed(bytes(id)));
  on_every_backend({"sha256"}, "layout:input=64/digest", [&](const Subject& s) {
    Bytes ids(32 * transactions.size()), block_hash(32);
    s.hash.digest_many(std::vector<View>(transactions.begin(), transactions.end()), ids);
    s.hash.digest_fixed(ids, 32, ids);
    CHECK(ids == expected_ids);
    CHECK(copy_of(s.hash.merkle_root(Tree::bitcoin, ids)) ==
          reversed(bytes(block.at("expected_merkle_root"))));
    s.hash.layout("input=80/digest").digest({.inputs = bytes(block.at("header"))}, block_hash);
    CHECK(block_hash == reversed(bytes(block.at("computed_block_hash"))));
  });
}

TEST_CASE("RFC 6962's roots and SSZ's zero hashes") {
  const json rfc = jobs("rfc6962"), ssz = jobs("ssz_zero_hashes");
  if (rfc.empty()) return;
  on_every_backend({"sha256"}, "fixed:64", [&](const Subject& s) {
    Bytes leaves;
    std::vector<size_t> sizes;
    for (const json& root : rfc.at("expected_roots_size_0_to_8")) {
      CHECK(copy_of(s.hash.merkle_root(Tree::rfc6962, leaves, sizes)) == bytes(root));
      if (sizes.size() == 8) break;
      const Bytes leaf = bytes(rfc.at("leaves").at(sizes.size()));
      append(leaves, leaf);
      sizes.push_back(leaf.size());
    }
    for (size_t chunks = 1; const json& root : ssz.at("expected_depth_1_to_9")) {
      CHECK(copy_of(s.hash.merkle_root(Tree::ssz, Bytes(32 * (chunks + 1)))) == bytes(root));
      chunks *= 2;
    }
  });
}

TEST_CASE("RFC 8554's chains") {
  for (const json& known : jobs("lms_rfc8554")) {
    Bytes prefixes, starts, ends;
    std::vector<uint64_t> counters, iterations;
    for (const json& chain : known.at("computed_chains")) {
      append(prefixes, bytes(chain.at("prefix")));
      append(starts, bytes(chain.at("start")));
      append(ends, bytes(chain.at("computed_end")));
      counters.push_back(chain.at("j_from"));
      iterations.push_back(chain.at("j_until").get<uint64_t>() - counters.back());
    }
    on_every_backend({"sha256"}, "layout:input=22,counter=1,digest", [&](const Subject& s) {
      Bytes values = starts;
      s.hash.layout("input=22,counter=1,digest")
          .chain({.inputs = prefixes, .counters = counters}, values, iterations);
      CHECK(values == ends);
    });
  }
}

TEST_CASE("Solana's entries") {
  const json solana = jobs("solana_entries");
  if (solana.empty()) return;
  on_every_backend({"sha256"}, "chain", [&](const Subject& s) {
    std::vector<ProofSegment> segments;
    for (const json& entry : solana.at("entries")) {
      ProofSegment& segment =
          segments.emplace_back(ProofSegment{entry.at("num_hashes"), Digest(bytes(entry.at("hash")))});
      Bytes signatures;
      for (const json& signature : entry.at("signatures")) append(signatures, bytes(signature));
      if (signatures.empty()) continue;
      segment.mixin =
          s.hash.merkle_root(Tree::solana, signatures, std::vector<size_t>(signatures.size() / 64, 64));
    }
    CHECK(s.hash.verify_segments(segments[0].checkpoint, std::span(segments).subspan(1)).valid());
  });
}

TEST_CASE("published PBKDF2 keys") { check_pbkdf2(false); }
TEST_CASE("recursive SHA-256") { check_recursive(1); }

TEST_SUITE("slow" * doctest::skip()) {
  TEST_CASE("published PBKDF2 keys of many iterations") { check_pbkdf2(true); }
  TEST_CASE("recursive SHA-256, ten million times") { check_recursive(10'000'000); }

  TEST_CASE("lengths around 2^29 and 2^32 bytes") {
    const json lengths = jobs("computed_long_zero_messages");
    if (lengths.empty()) return;
    const size_t longest = lengths.back().at("bytes");
    const GuardedPages pages(longest);
    const uint8_t* const zeros = pages.bytes.data();
    for (const char* spec : {"sha256", "sha512"}) {
      const Hash hash = subject(spec, "blocks").hash;
      Stream stream = hash.stream();
      size_t fed = 0;
      for (const json& known : lengths) {
        const size_t size = known.at("bytes");
        stream = hash.import_state(stream.update({zeros, size - fed}).export_state());
        fed = size;
        CHECK(copy_of(stream.digest()) == bytes(known.at(spec)));
      }
    }
    // One call, past 2^32 bytes.
    const Hash sha256 = compile("sha256");
    const Bytes expected = bytes(lengths.back().at("sha256"));
    CHECK(copy_of(sha256({zeros, longest})) == expected);
    Bytes out(64);
    sha256.digest_many({{View(zeros, longest), "abc"}}, out);
    CHECK(out == joined({expected, sha256("abc")}));
  }
}

}  // namespace hashjit::test
