use hashjit::{Error, SszList, Tree};

use crate::{assert_refused, messages, sha2_of, sha256};

const LEAVES: [[u8; 32]; 3] = [[1; 32], [2; 32], [3; 32]];
const LIST: SszList = SszList { limit: 4, length: 3 };

/// Each rule, and the root of `LEAVES` by it.
fn roots() -> [(Tree, Option<SszList>, [u8; 32]); 5] {
    let [a, b, c] = &LEAVES;
    let twice = |left: &[u8], right: &[u8]| sha2_of(&[&sha2_of(&[left, right])]);
    let leaf = |leaf: &[u8]| sha2_of(&[&[0], leaf]);
    let node = |left: [u8; 32], right: [u8; 32]| sha2_of(&[&[1], &left, &right]);
    let vector = sha2_of(&[&sha2_of(&[a, b]), &sha2_of(&[c, &[0; 32]])]);
    [
        (Tree::Bitcoin, None, twice(&twice(a, b), &twice(c, c))),
        (Tree::Rfc6962, None, node(node(leaf(a), leaf(b)), leaf(c))),
        (Tree::Solana, None, node(node(leaf(a), leaf(b)), node(leaf(c), leaf(c)))),
        (Tree::Ssz, None, vector),
        (Tree::Ssz, Some(LIST), sha2_of(&[&vector, &[3], &[0; 31]])),
    ]
}

#[test]
fn each_rule_gives_roots_paths_and_updates() {
    let hash = sha256();
    for (rule, list, root) in roots() {
        assert_eq!(hash.merkle_root(rule, LEAVES, list).unwrap(), root);
        let mut tree = hash.merkle_tree(rule, [LEAVES[0], [9; 32], LEAVES[2]], list).unwrap();
        tree.update(1, LEAVES[1]).unwrap();
        assert_eq!(tree.root().unwrap(), root);
        for (index, leaf) in LEAVES.iter().enumerate() {
            let path = tree.path(index).unwrap();
            let verify = |leaf| hash.merkle_verify(rule, &root, leaf, index as u64, 3, &path, list);
            verify(leaf).unwrap();
            assert!(matches!(verify(&[9; 32]), Err(Error::CheckFailed(_))));
        }
    }
}

#[test]
fn many_roots_are_each_trees_root() {
    let (hash, leaves) = (sha256(), messages(30));
    let trees: Vec<_> = (0..30).map(|count| &leaves[..count]).collect();
    let mut out = [[0; 32]; 30];
    hash.merkle_roots(Tree::Rfc6962, trees.iter().copied(), &[], out.as_flattened_mut()).unwrap();
    assert_eq!(out[..2], [sha2_of(&[]), sha2_of(&[&[0]])]);
    for (leaves, root) in trees.into_iter().zip(out) {
        assert_eq!(hash.merkle_root(Tree::Rfc6962, leaves, None).unwrap(), root);
    }
}

#[test]
fn wrong_sizes_and_places_are_refused() {
    let (hash, mut out) = (sha256(), [0; 64]);
    assert_refused!(hash.merkle_root(Tree::Bitcoin, ["short"], None), BadInput, "digest");
    assert_refused!(hash.merkle_tree(Tree::Ssz, ["short"], None), BadInput, "digest");
    assert_refused!(hash.merkle_roots(Tree::Ssz, [LEAVES; 3], &[], &mut out), BadInput, "the output");
    assert_refused!(hash.merkle_roots(Tree::Ssz, [LEAVES; 2], &[LIST], &mut out), BadInput, "one list");
    assert_refused!(
        hash.merkle_verify(Tree::Ssz, &[0; 31], LEAVES[0], 0, 1, &[], None),
        BadInput,
        "the root"
    );
    assert!(hash.merkle_verify(Tree::Ssz, &[0; 32], "short", 0, 1, &[], None).is_err());
    assert!(hash.merkle_verify(Tree::Ssz, &[0; 32], LEAVES[0], 0, 1 << 40, &[0; 32], None).is_err());

    let mut tree = hash.merkle_tree(Tree::Ssz, LEAVES, None).unwrap();
    assert_refused!(tree.path(3), BadInput, "3");
    assert_refused!(tree.update(3, LEAVES[0]), BadInput, "3");
    assert_refused!(tree.update(0, "short"), BadInput, "digest");
}
