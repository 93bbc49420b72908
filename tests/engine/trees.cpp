// Merkle trees against plain recursive definitions, and against Certificate Transparency's test vectors.
#include <bit>
#include <map>

#include "tests/engine/support.hpp"
#include "tests/support/guarded.hpp"

namespace hashjit::test {
namespace {

constexpr std::array<Tree, 4> all_trees = {Tree::bitcoin, Tree::rfc6962, Tree::ssz, Tree::solana};

bool is_tagged(Tree tree) { return tree == Tree::rfc6962 || tree == Tree::solana; }

// A tree as its standard defines it, from the root down.
class PlainTree {
 public:
  // With `longest_leaf`, the leaves have all sizes up to that, where the rule allows it.
  PlainTree(const Subject& s, Tree kind, size_t count, unsigned longest_leaf = 0,
            std::optional<SszList> as_list = {}, uint64_t seed = 0)
      : tree(kind),
        list(as_list),
        s_(s),
        longest_leaf_(is_tagged(kind) ? longest_leaf : 0),
        random_(count + seed) {
    for (size_t i = 0; i < count; ++i) leaves.push_back(new_leaf());
    const uint64_t room = list ? list->limit : count;
    while (height_ < 64 && uint64_t{1} << height_ < room) ++height_;
  }

  const Bytes& replace(size_t index) {
    known_.clear();
    return leaves[index] = new_leaf();
  }

  [[nodiscard]] Bytes bytes() const {
    Bytes all;
    for (const Bytes& leaf : leaves) append(all, leaf);
    return all;
  }

  [[nodiscard]] std::vector<size_t> sizes() const {
    std::vector<size_t> all;
    for (size_t i = 0; longest_leaf_ != 0 && i < leaves.size(); ++i) all.push_back(leaves[i].size());
    return all;
  }

  Bytes root() {
    if (tree == Tree::rfc6962) return leaves.empty() ? s_.expected({}) : tree_hash(0, leaves.size());
    return list ? parent(node(height_, 0), length_chunk()) : node(height_, 0);
  }

  Bytes path(size_t index) {
    if (tree == Tree::rfc6962) return audit_path(index, 0, leaves.size());
    Bytes siblings;
    for (unsigned level = 0; level < height_; ++level, index /= 2) append(siblings, node(level, index ^ 1));
    if (list) append(siblings, length_chunk());
    return siblings;
  }

  const Tree tree;
  const std::optional<SszList> list;
  std::vector<Bytes> leaves;

 private:
  Bytes new_leaf() {
    return random_.bytes(longest_leaf_ != 0 ? random_.between(0, longest_leaf_) : s_.hash.digest_size());
  }

  [[nodiscard]] Bytes leaf_node(size_t index) const {
    return is_tagged(tree) ? s_.expected(joined({Bytes{0}, leaves[index]})) : leaves[index];
  }

  [[nodiscard]] Bytes parent(const Bytes& left, const Bytes& right) const {
    const Bytes digest = s_.expected(joined({is_tagged(tree) ? "\1" : "", left, right}));
    return tree == Tree::bitcoin ? s_.expected(digest) : digest;
  }

  [[nodiscard]] Bytes length_chunk() const {
    Bytes chunk(s_.hash.digest_size());
    for (size_t i = 0; list && i < std::min<size_t>(8, chunk.size()); ++i)
      chunk[i] = static_cast<uint8_t>(list->length >> 8 * i);
    return chunk;
  }

  // MTH and PATH of RFC 6962, section 2.1.
  Bytes tree_hash(size_t first, size_t count) {
    if (count == 1) return leaf_node(first);
    const size_t half = std::bit_floor(count - 1);
    return remembered({first, count}, count >= 16,
                      [&] { return parent(tree_hash(first, half), tree_hash(first + half, count - half)); });
  }

  Bytes audit_path(size_t index, size_t first, size_t count) {
    if (count == 1) return {};
    const size_t half = std::bit_floor(count - 1);
    if (index < half) return joined({audit_path(index, first, half), tree_hash(first + half, count - half)});
    return joined({audit_path(index - half, first + half, count - half), tree_hash(first, half)});
  }

  // The other three rules fill a perfect tree: SSZ with zero chunks, and the rest with a left neighbour's
  // copy.
  Bytes node(unsigned level, uint64_t place) {
    const bool is_padding = (place == 0 ? 0 : place << level) >= leaves.size();
    if (is_padding) return tree == Tree::ssz ? zero_subtree(level) : node(level, place - 1);
    if (level == 0) return leaf_node(place);
    return remembered({level, place}, level >= 4,
                      [&] { return parent(node(level - 1, 2 * place), node(level - 1, 2 * place + 1)); });
  }

  Bytes zero_subtree(unsigned level) {
    if (level == 0) return Bytes(s_.hash.digest_size());
    return remembered({level, UINT64_MAX}, true,
                      [&] { return parent(zero_subtree(level - 1), zero_subtree(level - 1)); });
  }

  // A small subtree is hashed again sooner than it is looked up.
  Bytes remembered(std::pair<uint64_t, uint64_t> subtree, bool is_large, const std::function<Bytes()>& hash) {
    if (!is_large) return hash();
    Bytes& known = known_[subtree];
    if (known.empty()) known = hash();
    return known;
  }

  const Subject& s_;
  unsigned longest_leaf_, height_ = 0;
  Random random_;
  std::map<std::pair<uint64_t, uint64_t>, Bytes> known_;
};

// Checks the root, and then the path and the update of every `step`th leaf from the last.
void check_tree(const Subject& s, PlainTree plain, size_t step = 1) {
  const size_t count = plain.leaves.size();
  INFO("tree ", static_cast<int>(plain.tree), " of ", count, ", limit ", plain.list ? plain.list->limit : 0);
  const Guarded leaves(plain.bytes());
  const Bytes root = plain.root();
  CHECK(copy_of(s.hash.merkle_root(plain.tree, leaves.bytes(), plain.sizes(), plain.list)) == root);
  MerkleTree kept = s.hash.merkle_tree(plain.tree, leaves.bytes(), plain.sizes(), plain.list);
  CHECK(copy_of(kept.root()) == root);
  for (size_t index = count - 1; index < count; index -= step) {
    INFO("leaf ", index);
    CHECK(kept.path(index) == plain.path(index));
    CHECK(s.hash.merkle_verify(plain.tree, root, plain.leaves[index], index, count, plain.path(index),
                               plain.list));
  }
  for (size_t index = count - 1; index < count; index -= step) {
    kept.update(index, plain.replace(index));
    if (count <= 20) CHECK(copy_of(kept.root()) == plain.root());
  }
  CHECK(copy_of(kept.root()) == plain.root());
  for (size_t index = 0; index < count; index += step) CHECK(kept.path(index) == plain.path(index));
}

void check_trees(const Subject& s, size_t count, unsigned longest_leaf = 150, size_t step = 1) {
  for (const Tree tree : all_trees) check_tree(s, {s, tree, count, count % 4 != 0 ? longest_leaf : 0}, step);
}

void check_forest(const Subject& s, Tree tree, const std::vector<size_t>& counts, unsigned longest_leaf,
                  bool as_lists = false) {
  INFO("a forest of ", counts.size(), " of tree ", static_cast<int>(tree));
  Random random(counts.size());
  Bytes leaves, expected;
  std::vector<size_t> sizes;
  std::vector<SszList> lists;
  for (const size_t count : counts) {
    const uint64_t spare = random.one_in(4) ? random.next() >> random.between(1, 63) : random.between(0, 3);
    if (as_lists) lists.push_back({count + spare, count * random.between(1, 4)});
    PlainTree plain(s, tree, count, longest_leaf, as_lists ? std::optional(lists.back()) : std::nullopt,
                    random.next());
    append(leaves, plain.bytes());
    append(expected, plain.root());
    for (const size_t size : plain.sizes()) sizes.push_back(size);
  }
  const Guarded out(expected.size());
  s.hash.merkle_roots(tree, Guarded(leaves).bytes(), counts, out.bytes(), sizes, lists);
  CHECK(copy_of(out.bytes()) == expected);
}

// What the C call says of a claim: nothing if it holds, and else the status and the cause.
struct PathClaim {
  Tree tree;
  Bytes root, leaf;
  uint64_t index, count;
  Bytes path;
  std::optional<SszList> list;

  PathClaim(PlainTree& plain, size_t at)
      : tree(plain.tree),
        root(plain.root()),
        leaf(plain.leaves[at]),
        index(at),
        count(plain.leaves.size()),
        path(plain.path(at)),
        list(plain.list) {}

  [[nodiscard]] std::string fault(const Hash& hash) const {
    const int status = hashjit_merkle_verify(
        hash.handle(), static_cast<hashjit_tree>(tree), Guarded(root).data(), Guarded(leaf).data(),
        leaf.size(), index, count, Guarded(path).data(), path.size(), list ? &*list : nullptr);
    return status == HASHJIT_OK ? "" : failure(status);
  }

  template <class Change>
  [[nodiscard]] std::string fault_after(const Hash& hash, const Change& change) const {
    PathClaim changed = *this;
    change(changed);
    return changed.fault(hash);
  }
};

void check_tampering(const Hash& hash, const PathClaim& claim) {
  INFO("tree ", static_cast<int>(claim.tree), ", leaf ", claim.index, " of ", claim.count);
  const auto fails = [&](const auto& change) { return claim.fault_after(hash, change).starts_with("1: "); };
  CHECK(claim.fault(hash) == "");
  CHECK(fails([](PathClaim& c) { c.root.back() ^= 1; }));
  CHECK(fails([](PathClaim& c) { c.leaf.back() ^= 1; }));
  CHECK(fails([](PathClaim& c) { c.path.push_back(0); }));
  CHECK(fails([](PathClaim& c) { append(c.path, c.root); }));
  for (size_t at = 0; at < claim.path.size(); at += 32) {
    CHECK(fails([&](PathClaim& c) { c.path[at + 31] ^= 1; }));
    CHECK(fails([&](PathClaim& c) { c.path.resize(at); }));
  }
  for (size_t other = 0; other <= claim.count; ++other)
    CHECK(fails([&](PathClaim& c) { c.index = other; }) == (other != claim.index));
}

}  // namespace

TEST_CASE("Merkle trees on every backend") {
  on_every_backend({"sha256"}, "layout:const=01,input=64", [](const Subject& s) {
    for (const size_t count : {7, 36}) check_trees(s, count, 150, 17);
    for (const Tree tree : all_trees) check_forest(s, tree, {8, 8, 1, 33, 2, 7, 7, 12, 8}, 100);
  });
}

TEST_CASE("every path and update of small Merkle trees") {
  const Subject s = subject("md5", "blocks");
  for (size_t count = 1; count <= 70; ++count) check_trees(s, count);
}

TEST_CASE("Merkle trees of several subtrees") {
  for (const size_t count : {1023, 1024, 1025, 2049})
    check_trees(subject("sha1,digest_bits=61", "blocks"), count, 150, 256);
  check_trees(subject("sha512", "blocks"), 5, 400000, 4);  // leaves too long to be staged
  const Subject threaded = subject("md5", "blocks", {.threads = 2});
  check_trees(threaded, 9001, 150, 1000);
  check_tree(threaded, {threaded, Tree::ssz, 9001, 0, SszList{UINT64_MAX, 9001}}, 1000);
  check_tree(threaded, {threaded, Tree::solana, 40000}, 9999);  // enough to repay a kernel for their size
}

TEST_CASE("a tree whose subtrees outgrow a buffer" * doctest::test_suite("slow") * doctest::skip()) {
  const Subject s = subject("md5,digest_bits=64", "blocks", {.threads = 2});
  for (const Tree tree : all_trees) check_forest(s, tree, {(1 << 20) + 1025}, 9);
}

TEST_CASE("SSZ lists") {
  const Subject s = subject("sha256", "blocks");
  constexpr uint64_t half = uint64_t{1} << 63;
  for (const uint64_t limit :
       std::array<uint64_t, 11>{0, 1, 2, 3, 8, 9, 1025, 1ULL << 40, half, half + 1, UINT64_MAX}) {
    for (size_t count = 0; count <= std::min<uint64_t>(limit, 9); ++count)
      check_tree(s, {s, Tree::ssz, count, 0, SszList{limit, count * (limit % 256 + 1)}});
  }
  CHECK(s.hash.merkle_root(Tree::ssz, {}, {}, SszList{0, 0}) == s.hash(Bytes(64)));
  CHECK(s.hash.merkle_tree(Tree::ssz, Bytes(32), {}, SszList{UINT64_MAX, 1}).path(0).size() ==
        32 * HASHJIT_MAX_PATH_DIGESTS);

  const Subject narrow = subject("sha256,digest_bits=16", "blocks");
  check_tree(narrow, {narrow, Tree::ssz, 20, 0, SszList{100, 320}});
  CHECK(failure([&] { (void)narrow.hash.merkle_root(Tree::ssz, {}, {}, SszList{100, 65536}); }) ==
        "2: the list's length, 65536, doesn't fit a 2-byte chunk");
  CHECK(failure([&] { (void)s.hash.merkle_root(Tree::ssz, Bytes(96), {}, SszList{2, 3}); }) ==
        "2: the list has more chunks (3) than its limit (2)");
  CHECK(failure([&] { (void)s.hash.merkle_tree(Tree::ssz, Bytes(32), {}, SszList{0, 1}); }) ==
        "2: the list has more chunks (1) than its limit (0)");
  for (const Tree tree : {Tree::bitcoin, Tree::rfc6962, Tree::solana}) {
    CHECK(failure([&] { (void)s.hash.merkle_root(tree, Bytes(32), {}, SszList{1, 1}); }) ==
          "2: only an SSZ tree can be a list");
  }
}

TEST_CASE("the roots of many Merkle trees") {
  const Subject s = subject("md5", "blocks", {.threads = 2});
  Random random(1);
  for (const Tree tree : all_trees) {
    const unsigned least = tree == Tree::rfc6962 || tree == Tree::ssz ? 0 : 1;
    std::vector<size_t> ragged(700);
    for (size_t& count : ragged) count = random.between(least, 20);
    ragged.insert(ragged.begin() + 300, {1025, 1024, 3000, least, 2048});
    check_forest(s, tree, ragged, 70);
    if (tree == Tree::ssz) check_forest(s, tree, ragged, 0, true);
    for (const size_t count : {least, 1U, 8U, 11U}) check_forest(s, tree, std::vector<size_t>(600, count), 0);
    check_forest(s, tree, {}, 0);
    if (tree == Tree::ssz) check_forest(s, tree, std::vector<size_t>(600, 5), 0, true);
  }
  check_forest(s, Tree::rfc6962, std::vector<size_t>(9, 2), 300000);  // groups that end by their bytes
}

TEST_CASE("the roots of more large trees than one buffer can finish") {
  const Hash hash = compile("md5,digest_bits=32", {.threads = 2});
  const std::vector<size_t> counts(2100, 1025);
  const Bytes leaves = Random(2).bytes(counts.size() * 1025 * 4);
  Bytes roots(counts.size() * 4), expected;
  hash.merkle_roots(Tree::ssz, leaves, counts, roots);
  for (size_t i = 0; i < counts.size(); ++i)
    append(expected, hash.merkle_root(Tree::ssz, item(leaves, i, 1025 * 4)));
  CHECK(roots == expected);
}

TEST_CASE("Certificate Transparency's test vectors") {
  const Hash hash = compile("sha256");
  const Bytes entries = from_hex(
      "00102021303140414243"
      "5051525354555657606162636465666768696a6b6c6d6e6f");
  const std::array<size_t, 8> sizes = {0, 1, 1, 2, 2, 4, 8, 16};
  const std::array roots = {"6e340b9cffb37a989ca544e6bb780a2c78901d3fb33738768511a30617afa01d",
                            "fac54203e7cc696cf0dfcb42c92a1d9dbaf70ad9e621f4bd8d98662f00e3c125",
                            "aeb6bcfe274b70a14fb067a5e5578264db0fa9b51af5e0ba159158f329e06e77",
                            "d37ee418976dd95753c1c73862b9398fa2a2cf9b4ff0fdfe8b30cd95209614b7",
                            "4e3bbb1f7b478dcfe71fb631631519a3bca12c9aefca1612bfce4c13a86264d4",
                            "76e67dadbcdf1e10e1b74ddc608abd2f98dfb16fbce75277b5232a127f2087ef",
                            "ddb89be403809e325750d3d263cd78929c2942b7942a34b77e122c9594a74c8c",
                            "5dc9da79a70659a9ad559cb701ded9a2ab9d823aad2f4960cfe370eff4604328"};
  for (size_t count = 1, bytes = 0; count <= sizes.size(); ++count) {
    bytes += sizes[count - 1];
    CHECK(copy_of(hash.merkle_root(Tree::rfc6962, {entries.data(), bytes}, {sizes.data(), count})) ==
          from_hex(roots[count - 1]));
  }
  const MerkleTree tree = hash.merkle_tree(Tree::rfc6962, entries, sizes);
  const Bytes first = from_hex(
      "96a296d224f285c67bee93c30f8a309157f0daa35dc5b87e410b78630a09cfc7"
      "5f083f0a1a33ca076a95279832580db3e0ef4584bdff1f54c8a360f50de3031e"
      "6b47aaf29ee3c2af9af889bc1fb9254dabd31177f16232dd6aab035ca39bf6e4");
  const Bytes sixth = from_hex(
      "bc1a0643b12e4d2d7c77918f44e0f4f79a838b6cf9ec5b5c283e1f4d88599e6b"
      "ca854ea128ed050b41b35ffc1b87b8eb2bde461e9e3b5596ece6b9d5975a0ae0"
      "d37ee418976dd95753c1c73862b9398fa2a2cf9b4ff0fdfe8b30cd95209614b7");
  CHECK(tree.path(0) == first);
  CHECK(tree.path(5) == sixth);
  CHECK(hash.merkle_verify(Tree::rfc6962, from_hex(roots[7]), {}, 0, 8, first));
  CHECK(hash.merkle_verify(Tree::rfc6962, from_hex(roots[7]), from_hex("40414243"), 5, 8, sixth));
}

TEST_CASE("a changed claim about a Merkle tree fails") {
  const Subject s = subject("sha256", "blocks");
  for (const size_t count : {1, 2, 5, 6, 11}) {
    std::vector<PlainTree> trees = {{s, Tree::ssz, count, 0, SszList{40, count}}};
    for (const Tree tree : all_trees) trees.emplace_back(s, tree, count);
    for (PlainTree& plain : trees)
      for (size_t index = 0; index < count; ++index) check_tampering(s.hash, {plain, index});
  }
}

TEST_CASE("a failed path names its cause") {
  const Subject s = subject("sha256", "blocks");
  PlainTree solana(s, Tree::solana, 6), list(s, Tree::ssz, 6, 0, SszList{8, 6});
  const PathClaim item(solana, 4), chunk(list, 4);
  CHECK(item.fault_after(s.hash, [](PathClaim& c) { c.root[0] ^= 1; }) ==
        "1: the path leads to another root");
  CHECK(item.fault_after(s.hash, [](PathClaim& c) { c.path.pop_back(); }) ==
        "1: the path has 95 bytes, and this leaf's has 96");
  CHECK(item.fault_after(s.hash, [](PathClaim& c) { c.count = 0; }) ==
        "1: the index, 4, isn't below the count of leaves, 0");
  CHECK(item.fault_after(s.hash, [](PathClaim& c) { c.count = UINT64_MAX; }) ==
        "1: the path has 96 bytes, and this leaf's has 2048");
  // These three paths do lead to the root, but in another tree than the one that is claimed.
  CHECK(item.fault_after(s.hash, [](PathClaim& c) { c.count = 5; }) ==
        "1: digest 0 of the path isn't a copy of the node that it is paired with");
  CHECK(chunk.fault_after(s.hash, [](PathClaim& c) { c.count = 5; }) ==
        "1: digest 0 of the path isn't a subtree of zero chunks");
  CHECK(chunk.fault_after(s.hash, [](PathClaim& c) { c.list = SszList{8, 7}; }) ==
        "1: digest 3 of the path isn't the list's length");
  // A verifier who doesn't know the count of chunks may give the limit.
  CHECK(chunk.fault_after(s.hash, [](PathClaim& c) { c.count = 8; }) == "");
  CHECK(chunk.fault_after(s.hash, [](PathClaim& c) { c.count = 7; }) ==
        "2: a list of length 6 has from 1 to 6 chunks, and this has 7");
  CHECK(chunk.fault_after(s.hash, [](PathClaim& c) { c.count = 9; }) ==
        "2: the list has more chunks (9) than its limit (8)");
  CHECK(chunk.fault_after(s.hash, [](PathClaim& c) { c.leaf.pop_back(); }) ==
        "2: the leaf has 31 bytes, and this tree's leaves are one digest long");
}

TEST_CASE("a list's length rules out chunks that it can't have") {
  const Subject s = subject("sha256", "blocks");
  PlainTree two(s, Tree::ssz, 2, 0, SszList{1024, 2});
  PathClaim padding(two, 0);
  padding.leaf = Bytes(32), padding.index = 1000, padding.count = 1024, padding.path = two.path(1000);
  CHECK(padding.fault(s.hash) == "1: the index, 1000, isn't below the count of leaves, 2");

  const auto root = [&](size_t chunks, uint64_t length) {
    (void)s.hash.merkle_root(Tree::ssz, Bytes(32 * chunks), {}, SszList{1024, length});
  };
  root(1, 256), root(2, 257), root(2, 2);
  CHECK(failure([&] { root(1, 1000000); }) ==
        "2: a list of length 1000000 has from 3907 to 1000000 chunks, and this has 1");
  for (const auto& refused : {std::pair(1, 257), std::pair(3, 2), std::pair(0, 1), std::pair(1, 0)})
    CHECK(failure([&] { root(refused.first, refused.second); }).starts_with("2: a list of length"));
}

TEST_CASE("a node's copy doesn't pass for a leaf") {
  const Subject s = subject("sha256", "blocks");
  for (const Tree tree : {Tree::bitcoin, Tree::solana}) {
    // The copy is of a leaf, and then of a node above two.
    for (const size_t count : {3, 6}) {
      PlainTree plain(s, tree, count);
      PathClaim copy(plain, count - 1);
      copy.count = std::bit_ceil(count), copy.index = copy.count - 1;
      CHECK(copy.fault(s.hash).ends_with("is paired with, as in a tree with fewer leaves"));
    }
  }
  // The copy needn't be the last leaf of the tree that is claimed.
  PlainTree five(s, Tree::solana, 5);
  PathClaim sixth(five, 4);
  sixth.index = 5, sixth.count = 8;
  CHECK(sixth.fault(s.hash).ends_with("as in a tree with fewer leaves"));
  // Solana allows equal items.
  PlainTree equal(s, Tree::solana, 4);
  std::ranges::fill(equal.leaves, Bytes(32));
  CHECK(copy_of(s.hash.merkle_root(Tree::solana, equal.bytes())) == equal.root());
  CHECK(PathClaim(equal, 1).fault(s.hash) == "");
}

TEST_CASE("Bitcoin's trees refuse equal siblings, on any level") {
  const Subject s = subject("md5", "blocks", {.threads = 2});
  const auto is_refused = [](const std::function<void()>& call, unsigned level) {
    return failure(call).starts_with("2: two siblings on level " + std::to_string(level) + " are both ");
  };
  for (const unsigned level : {0, 1, 5, 10, 11}) {
    const size_t width = size_t{1} << level, count = 4 * width;
    PlainTree plain(s, Tree::bitcoin, count);
    std::copy_n(&plain.leaves[2 * width], width - 1, &plain.leaves[3 * width]);
    MerkleTree kept = s.hash.merkle_tree(Tree::bitcoin, plain.bytes());
    const Digest before = kept.root();
    const Bytes good = plain.bytes();
    plain.leaves.back() = plain.leaves[3 * width - 1];
    CHECK(is_refused([&] { kept.update(count - 1, plain.leaves.back()); }, level));
    CHECK(kept.root() == before);
    CHECK(is_refused([&] { (void)s.hash.merkle_root(Tree::bitcoin, plain.bytes()); }, level));
    CHECK(is_refused([&] { (void)s.hash.merkle_tree(Tree::bitcoin, plain.bytes()); }, level));
    CHECK(PathClaim(plain, 2 * width).fault(s.hash).starts_with("1: digest " + std::to_string(level)));
    Bytes roots(2 * 16);
    const Bytes forest = joined({View(good).first(16), plain.bytes()});
    CHECK(is_refused([&] { s.hash.merkle_roots(Tree::bitcoin, forest, {{1, count}}, roots); }, level));
    CHECK(roots == Bytes(2 * 16));
  }
}

TEST_CASE("trees without leaves, and with wrong ones") {
  const Hash hash = compile("sha256");
  CHECK(hash.merkle_root(Tree::rfc6962, {}) == hash(""));
  CHECK(hash.merkle_tree(Tree::rfc6962, {}).root() == hash(""));
  CHECK(hash.merkle_root(Tree::ssz, {}) == Digest(Bytes(32)));
  CHECK(hash.merkle_tree(Tree::ssz, {}).root() == Digest(Bytes(32)));
  CHECK(failure([&] { (void)hash.merkle_root(Tree::bitcoin, {}); }) ==
        "2: this tree has no root without leaves");
  CHECK(failure([&] { (void)hash.merkle_tree(Tree::solana, {}); }) ==
        "2: this tree has no root without leaves");
  CHECK(failure([&] { (void)hash.merkle_root(Tree::ssz, Bytes(33)); }) ==
        "2: bytes are left over after the last leaf");
  CHECK(failure([&] { (void)hash.merkle_root(Tree::bitcoin, Bytes(63), {{32, 31}}); }) ==
        "2: leaf 1 has 31 bytes, and this tree's leaves are one digest long");
}

TEST_CASE("a refused forest writes no root") {
  const Hash hash = compile("sha256");
  Bytes leaves = Random(3).bytes(3 * 32), out(64, 0xa5);
  const auto roots = [&](hashjit_tree tree, std::array<size_t, 2> counts, const SszList* lists, uint8_t* to) {
    return failure(
        hashjit_merkle_roots(hash.handle(), tree, leaves.data(), nullptr, counts.data(), lists, 2, to));
  };
  const std::array<SszList, 2> lists = {{{1, 1}, {1, 2}}};
  CHECK(roots(HASHJIT_TREE_SOLANA, {3, 0}, nullptr, out.data()) ==
        "2: tree 1: this tree has no root without leaves");
  CHECK(roots(HASHJIT_TREE_SSZ, {1, 2}, lists.data(), out.data()) ==
        "2: tree 1: the list has more chunks (2) than its limit (1)");
  CHECK(roots(HASHJIT_TREE_SSZ, {1, SIZE_MAX}, nullptr, out.data()) == "2: counts has a sum that overflows");
  CHECK(roots(HASHJIT_TREE_SSZ, {1, SIZE_MAX / 4}, nullptr, out.data()) ==
        "2: leaves has a size that overflows");
  CHECK(roots(HASHJIT_TREE_SSZ, {1, 2}, nullptr, nullptr) == "2: out is null");
  CHECK(roots(HASHJIT_TREE_SSZ, {1, 2}, nullptr, leaves.data()) == "2: out overlaps the leaves");
  CHECK(failure(hashjit_merkle_roots(hash.handle(), HASHJIT_TREE_SSZ, leaves.data(), nullptr, nullptr,
                                     nullptr, 2, out.data())) == "2: counts is null");
  CHECK(out == Bytes(64, 0xa5));

  // A lone root may replace its leaves.
  const Digest root = hash.merkle_root(Tree::ssz, leaves);
  CHECK(hashjit_merkle_root(hash.handle(), HASHJIT_TREE_SSZ, leaves.data(), nullptr, 3, leaves.data()) ==
        HASHJIT_OK);
  CHECK(Digest(item(leaves, 0, 32)) == root);
}

TEST_CASE("a kept tree outlives its hash and its leaves, and refuses what doesn't fit") {
  const Subject s = subject("sha256", "blocks");
  PlainTree plain(s, Tree::bitcoin, 5);
  hashjit_merkle_tree* tree = nullptr;
  REQUIRE(hashjit_merkle_tree_new(compile("sha256").handle(), HASHJIT_TREE_BITCOIN,
                                  Guarded(plain.bytes()).data(), nullptr, 5, nullptr, &tree) == HASHJIT_OK);
  const std::unique_ptr<hashjit_merkle_tree, void (*)(hashjit_merkle_tree*)> owner(tree,
                                                                                   hashjit_merkle_tree_free);
  const Guarded path(96), root(32);
  size_t room = 95;
  CHECK(failure(hashjit_merkle_tree_path(tree, 4, path.data(), &room)) ==
        "2: the path has 96 bytes, and out has room for 95");
  CHECK(room++ == 95);
  CHECK(failure(hashjit_merkle_tree_path(tree, 5, path.data(), &room)) ==
        "2: the index, 5, isn't below the count of leaves, 5");
  CHECK(copy_of(path.bytes()) == Bytes(96));
  CHECK(failure(hashjit_merkle_tree_path(tree, 4, nullptr, &room)) == "2: out is null");
  CHECK(failure(hashjit_merkle_tree_path(tree, 4, path.data(), nullptr)) == "2: size is null");
  CHECK(failure(hashjit_merkle_tree_root(nullptr, root.data())) == "2: merkle is null");
  CHECK(failure(hashjit_merkle_tree_update(tree, 5, root.data(), 32)) ==
        "2: the index, 5, isn't below the count of leaves, 5");
  CHECK(failure(hashjit_merkle_tree_update(tree, 4, root.data(), 31)) ==
        "2: the leaf has 31 bytes, and this tree's leaves are one digest long");
  CHECK(failure(hashjit_merkle_tree_update(tree, 4, nullptr, 32)) == "2: leaf is null");

  CHECK(hashjit_merkle_tree_update(tree, 0, plain.replace(0).data(), 32) == HASHJIT_OK);
  CHECK(hashjit_merkle_tree_path(tree, 4, path.data(), &room) == HASHJIT_OK);
  CHECK(copy_of(path.bytes()) == plain.path(4));
  CHECK(hashjit_merkle_tree_root(tree, root.data()) == HASHJIT_OK);
  CHECK(copy_of(root.bytes()) == plain.root());
}

}  // namespace hashjit::test
