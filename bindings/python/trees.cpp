// Merkle trees: their roots, and trees that keep their nodes.
#include "glue.hpp"
#include "records.hpp"
#include "turnstile.hpp"

namespace hashjit::python {
namespace {

using List = std::optional<SszList>;

struct SharedTree {
  MerkleTree tree;
  Turnstile turnstile;
};

// A member's number serves as well as the member.
Tree to_tree(nb::handle tree) {
  const nb::object type = enumerations().attr("Tree");
  const nb::object member = nb::isinstance<nb::int_>(tree) ? call(type, tree) : nb::borrow(tree);
  if (!member.type().is(type)) throw nb::type_error("tree must be a hashjit.Tree");
  return static_cast<Tree>(nb::cast<int>(member.attr("_value_")));
}

void make_list(SszList* self, nb::handle limit, nb::handle length) {
  *self = {to_count(limit, "limit"), to_count(length, "length")};
}

nb::bytes merkle_root(const CompiledHash& hash, nb::handle kind, nb::handle leaves, nb::handle sizes,
                      List list) {
  const Tree tree = to_tree(kind);
  const Buffer data(leaves);
  const std::vector<size_t> lengths = to_counts<size_t>(sizes, "sizes");
  return to_bytes(without_gil([&] { return hash.merkle_root(tree, data, lengths, list); }));
}

nb::bytes merkle_roots(const CompiledHash& hash, nb::handle kind, nb::handle leaves, nb::handle counts,
                       nb::handle sizes, const std::vector<SszList>& lists) {
  const Tree tree = to_tree(kind);
  const Buffer data(leaves);
  const std::vector<size_t> leaf_counts = to_counts<size_t>(counts, "counts"),
                            lengths = to_counts<size_t>(sizes, "sizes");
  return filled(leaf_counts.size() * hash.digest_size(), [&](std::span<uint8_t> out) {
    hash.merkle_roots(tree, data, leaf_counts, out, lengths, lists);
  });
}

SharedTree merkle_tree(const CompiledHash& hash, nb::handle kind, nb::handle leaves, nb::handle sizes,
                       List list) {
  const Tree tree = to_tree(kind);
  const Buffer data(leaves);
  const std::vector<size_t> lengths = to_counts<size_t>(sizes, "sizes");
  return {without_gil([&] { return hash.merkle_tree(tree, data, lengths, list); }), {}};
}

bool merkle_verify(const CompiledHash& hash, nb::handle kind, nb::handle root, nb::handle leaf,
                   nb::handle index, nb::handle count, nb::handle path, List list) {
  const Tree tree = to_tree(kind);
  const Buffer top(root), item(leaf), siblings(path);
  const uint64_t place = to_count(index, "index"), leaves = to_count(count, "count");
  return without_gil_if_long(
      item.size(), [&] { return hash.merkle_verify(tree, top, item, place, leaves, siblings, list); });
}

nb::bytes root_of(SharedTree& self) {
  return to_bytes(self.turnstile.locked([&] { return self.tree.root(); }));
}

nb::bytes path_of(SharedTree& self, nb::handle index) {
  const size_t place = to_count(index, "index");
  return to_bytes(self.turnstile.locked([&] { return self.tree.path(place); }));
}

void update_leaf(SharedTree& self, nb::handle index, nb::handle leaf) {
  const size_t place = to_count(index, "index");
  const Buffer item(leaf);
  self.turnstile.change([&] { self.tree.update(place, item); }, item.size());
}

}  // namespace

void bind_trees(nb::module_& module, nb::class_<CompiledHash>& hash) {
  RecordClass<SszList>(module, "SszList")
      .field("limit", &SszList::limit)
      .field("length", &SszList::length)
      .type.def("__init__", make_list, "limit"_a, "length"_a);
  nb::class_<SharedTree>(module, "MerkleTree")
      .def("root", root_of)
      .def("path", path_of, "index"_a)
      .def("update", update_leaf, "index"_a, "leaf"_a);
  const nb::tuple none_given;
  hash.def("merkle_root", merkle_root, "tree"_a, "leaves"_a, "sizes"_a = none_given, nb::kw_only(),
           "list"_a = nb::none())
      .def("merkle_roots", merkle_roots, "tree"_a, "leaves"_a, "counts"_a, "sizes"_a = none_given,
           nb::kw_only(), "lists"_a = none_given)
      .def("merkle_tree", merkle_tree, "tree"_a, "leaves"_a, "sizes"_a = none_given, nb::kw_only(),
           "list"_a = nb::none())
      .def("merkle_verify", merkle_verify, "tree"_a, "root"_a, "leaf"_a, "index"_a, "count"_a, "path"_a,
           nb::kw_only(), "list"_a = nb::none());
}

}  // namespace hashjit::python
