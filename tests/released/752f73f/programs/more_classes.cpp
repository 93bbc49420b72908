// Uses what this release adds to the C++ headers.
#include <hashjit/hashjit.hpp>
#include <hashjit/lab.hpp>
#include <iostream>
#include <rsha256_fast.hpp>
#include <sstream>

namespace {

using namespace hashjit;

void show(const auto&... values) { ((std::cout << values << ' '), ...) << ".\n"; }

const std::string data = "The quick brown fox jumps over the lazy dog, and then it rests.!";
const std::array<View, 2> pieces = {View("abc"), View(data)};

void batches(const Hash& hash) {
  Bytes out(64);
  hash.digest_packed(data, std::array<uint64_t, 3>{0, 3, 9}, out);
  show("digest_packed", to_hex(out));
  hash.hmac_many("key", pieces, out);
  show("hmac_many", to_hex(out));
  hash.layout("secret=4,input=32").with_secret("seed").digest({.inputs = data}, out);
  show("secret", to_hex(out));
  rsha256_fast(out.data(), 3);
  show("rsha256_fast", to_hex(out));
}

void long_output(const Hash& shake) {
  Bytes out(140);
  shake.xof(data, out);
  show("xof", to_hex(out));
  shake.xof_many(pieces, out);
  show("xof_many", to_hex(out));
  show("midstate", to_hex(shake.stream().update(Bytes(shake.block_size(), 1)).midstate_bytes()));
  shake.stream().update(data).squeeze(out);
  show("squeeze", to_hex(out));
}

void trees(const Hash& hash) {
  const SszList list = {.limit = 8, .length = 7};
  MerkleTree tree = hash.merkle_tree(Tree::ssz, data, {}, list);
  show(tree.root().hex(), hash.merkle_root(Tree::ssz, data, {}, list).hex());
  tree.update(1, hash("abc"));
  show(to_hex(tree.path(1)),
       hash.merkle_verify(Tree::ssz, tree.root(), hash("abc"), 1, 2, tree.path(1), list));
  Bytes roots(64);
  hash.merkle_roots(Tree::rfc6962, data, std::array<size_t, 2>{1, 2}, roots,
                    std::array<size_t, 3>{4, 10, 50});
  show("roots", to_hex(roots));
  hash.merkle_roots(Tree::ssz, data, std::array<size_t, 2>{1, 1}, roots, {}, std::array{list, list});
  show("lists", to_hex(roots));
}

void long_proofs(const Hash& hash) {
  std::string text = hash.prove(hash("start"), 100, 2);
  std::istringstream stored(text);
  const ProofClaim claim = hash.scan_proof([&](std::span<char> room) {
    return static_cast<size_t>(stored.read(room.data(), static_cast<std::streamsize>(room.size())).gcount());
  });
  show(claim.start.hex(), claim.end.hex(), claim.iterations, claim.segments, claim.finished, claim.resume_at);
  text.resize(claim.resume_at);
  const ProofResult partial = hash.verify(text, {.partial = true});
  show(partial.valid(), partial.finished, partial.resume_at);
  show(hash.prove(claim.end, 50, 1,
                  {.keep_work = true, .resume = true, .seconds = 1e6, .segment_seconds = 1e6}));
}

void sweeps() {
  const auto on_diffusion = [](const Diffusion& count) { show(count.rounds, count.input_bits); };
  const Sweep bits = {
      .last_rounds = 2, .samples = 64, .first_input_bit = 8, .input_bits = 3, .on_diffusion = on_diffusion};
  show(avalanche("md5", bits).last_biased().value());
  show(avalanche("md5", {.last_rounds = 1, .samples = 64, .difference = Bytes(64, 1)}).counts[0].input_bits);
}

}  // namespace

int main() {
  const Hash sha256 = compile("sha256", {.compile = "lazy"});
  batches(sha256);
  long_output(compile("shake128"));
  trees(sha256);
  long_proofs(sha256);
  sweeps();
}
