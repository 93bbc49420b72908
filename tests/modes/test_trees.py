"""SSZ's roots and branches are those of remerkleable, which Ethereum's executable specification used."""

from library import Hash
from subjects import Case, noise

CHUNK = 32
LIMITS = [1, 2, 3, 4, 5, 16, 33, 1000, 2**40, 2**63, 2**64 - 1]


def chunks_of(data):
    return [data[at : at + CHUNK].ljust(CHUNK, b"\0") for at in range(0, len(data), CHUNK)]


def branch(value, general_index):
    """The siblings of a node and of its ancestors, from the bottom up. The root's index is 1."""
    backing = value.get_backing()
    places = [general_index >> level for level in range(general_index.bit_length() - 1)]
    return b"".join(backing.getter(place ^ 1).merkle_root() for place in places)


class Trees(Case):
    def setUp(self):
        composite = self.peer("remerkleable.complex")
        self.List, self.Vector = composite.List, composite.Vector
        self.Bytes32 = self.peer("remerkleable.byte_arrays").Bytes32
        self.uint64 = self.peer("remerkleable.basic").uint64
        self.sha256 = Hash("sha256")

    def check_tree(self, value, chunks, as_list=None, per_chunk=1):
        """Returns our tree."""
        root = value.hash_tree_root()
        self.assertEqual(self.sha256.ssz_roots([chunks], as_list and [as_list]), [root])
        tree = self.sha256.ssz_tree(chunks, as_list)
        self.assertEqual(tree.root(), root)
        for index, chunk in enumerate(chunks):
            path = branch(value, type(value).key_to_static_gindex(index * per_chunk))
            self.assertEqual(tree.path(index), path)
            self.sha256.ssz_verify(root, chunk, index, len(chunks), path, as_list)
        return tree

    def test_vectors_against_remerkleable(self):
        for count in range(1, 35):
            with self.subTest(count=count):
                chunks = chunks_of(noise(count * CHUNK, count))
                self.check_tree(self.Vector[self.Bytes32, count](*chunks), chunks)

    def test_lists_and_updates_against_remerkleable(self):
        for limit in LIMITS:
            for count in [count for count in (0, 1, 2, 3, 5, 16, 33) if count <= limit]:
                with self.subTest(limit=limit, count=count):
                    chunks = chunks_of(noise(count * CHUNK, count))
                    value = self.List[self.Bytes32, limit](*chunks)
                    tree = self.check_tree(value, chunks, (limit, count))
                    for index in range(0, count, 4):
                        value[index] = noise(CHUNK, 100 + index)
                        tree.update(index, noise(CHUNK, 100 + index))
                        self.assertEqual(tree.root(), value.hash_tree_root())

    def test_packed_lists_against_remerkleable(self):
        """Four numbers share a chunk, so the limit counts chunks, and the length counts numbers."""
        for length in (0, 1, 4, 5, 39):
            with self.subTest(length=length):
                value = self.List[self.uint64, 2**40](*range(7, 7 + length))
                self.check_tree(value, chunks_of(value.encode_bytes()), (2**38, length), per_chunk=4)

    def test_many_lists_against_remerkleable(self):
        lists = [(limit, count) for limit in [0, *LIMITS] for count in (0, 1, 3, 8, 1500) if count <= limit]
        forest = [chunks_of(noise(count * CHUNK, seed)) for seed, (_, count) in enumerate(lists)]
        values = [self.List[self.Bytes32, limit](*c) for (limit, _), c in zip(lists, forest, strict=True)]
        self.assert_all(self.sha256.ssz_roots(forest, lists), [value.hash_tree_root() for value in values])
