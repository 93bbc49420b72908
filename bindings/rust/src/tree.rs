//! Merkle trees. `docs/trees.md` has their rules.

use std::fmt;

use crate::error::{Result, check, require, require_items};
use crate::handle::{Handle, or_null};
use crate::{Digest, Hash, ffi};

/// The rule by which a tree hashes its leaves and nodes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
#[repr(u32)]
pub enum Tree {
    /// Leaves are transaction ids, one digest long.
    Bitcoin = ffi::HASHJIT_TREE_BITCOIN,
    /// Leaves are entries of any size.
    Rfc6962 = ffi::HASHJIT_TREE_RFC6962,
    /// Leaves are chunks, one digest long.
    Ssz = ffi::HASHJIT_TREE_SSZ,
    /// Leaves are items of any size.
    Solana = ffi::HASHJIT_TREE_SOLANA,
}

/// Makes an SSZ tree a list.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct SszList {
    /// In chunks. The tree is as high as so many need.
    pub limit: u64,
    /// In the list's own elements. It is mixed into the root.
    pub length: u64,
}

/// A Merkle tree that keeps its nodes.
pub struct MerkleTree {
    handle: Handle<ffi::hashjit_merkle_tree>,
    digest_size: usize,
}

/// Leaves copied back to back, as the library takes them.
#[derive(Default)]
struct Leaves {
    bytes: Vec<u8>,
    sizes: Vec<usize>,
}

impl Leaves {
    /// Adds a tree's leaves, and counts them.
    fn add(&mut self, leaves: impl IntoIterator<Item: AsRef<[u8]>>) -> usize {
        let before = self.sizes.len();
        self.sizes.extend(leaves.into_iter().map(|leaf| {
            let leaf = leaf.as_ref();
            self.bytes.extend_from_slice(leaf);
            leaf.len()
        }));
        self.sizes.len() - before
    }
}

fn c_lists(lists: &[SszList]) -> Vec<ffi::hashjit_ssz_list> {
    lists.iter().map(|&SszList { limit, length }| ffi::hashjit_ssz_list { limit, length }).collect()
}

impl Hash {
    /// The root of one tree.
    pub fn merkle_root(
        &self,
        tree: Tree,
        leaves: impl IntoIterator<Item: AsRef<[u8]>>,
        list: Option<SszList>,
    ) -> Result<Digest> {
        let mut root = Digest { bytes: [0; ffi::HASHJIT_MAX_DIGEST_SIZE], size: self.digest_size() };
        self.merkle_roots(tree, [leaves], list.as_slice(), &mut root.bytes[..root.size])?;
        Ok(root)
    }

    /// Writes the root of each of many trees, which share lanes. `lists` is empty, or has one for each tree.
    pub fn merkle_roots(
        &self,
        tree: Tree,
        trees: impl IntoIterator<Item: IntoIterator<Item: AsRef<[u8]>>>,
        lists: &[SszList],
        out: &mut [u8],
    ) -> Result<()> {
        let mut all = Leaves::default();
        let counts: Vec<usize> = trees.into_iter().map(|leaves| all.add(leaves)).collect();
        require(lists.is_empty() || lists.len() == counts.len(), "each tree needs one list")?;
        require_items("the output", out, counts.len(), self.digest_size())?;
        let lists = c_lists(lists);
        // SAFETY: The counts add up to the sizes, and those to the bytes. The rest was checked.
        check(unsafe {
            ffi::hashjit_merkle_roots(
                self.raw(),
                tree as _,
                all.bytes.as_ptr().cast(),
                or_null(&all.sizes),
                counts.as_ptr(),
                or_null(&lists),
                counts.len(),
                out.as_mut_ptr(),
            )
        })
    }

    /// A tree that keeps its nodes, for paths and updates.
    pub fn merkle_tree(
        &self,
        tree: Tree,
        leaves: impl IntoIterator<Item: AsRef<[u8]>>,
        list: Option<SszList>,
    ) -> Result<MerkleTree> {
        let mut all = Leaves::default();
        let count = all.add(leaves);
        let list = c_lists(list.as_slice());
        // SAFETY: The `count` sizes add up to the bytes, and the call makes a new tree.
        let handle = unsafe {
            Handle::new(ffi::hashjit_merkle_tree_free, |out| {
                ffi::hashjit_merkle_tree_new(
                    self.raw(),
                    tree as _,
                    all.bytes.as_ptr().cast(),
                    or_null(&all.sizes),
                    count,
                    or_null(&list),
                    out,
                )
            })
        }?;
        Ok(MerkleTree { handle, digest_size: self.digest_size() })
    }

    /// Gives [`CheckFailed`](crate::Error::CheckFailed) unless `path` shows that `leaf` is number `index`,
    /// from 0, of `count` under `root`.
    #[expect(clippy::too_many_arguments, reason = "they are the same in every language")]
    pub fn merkle_verify(
        &self,
        tree: Tree,
        root: &[u8],
        leaf: impl AsRef<[u8]>,
        index: u64,
        count: u64,
        path: &[u8],
        list: Option<SszList>,
    ) -> Result<()> {
        require_items("the root", root, 1, self.digest_size())?;
        let (leaf, list) = (leaf.as_ref(), c_lists(list.as_slice()));
        // SAFETY: The root is a digest, and the other slices come with their sizes.
        check(unsafe {
            ffi::hashjit_merkle_verify(
                self.raw(),
                tree as _,
                root.as_ptr(),
                leaf.as_ptr().cast(),
                leaf.len(),
                index,
                count,
                path.as_ptr(),
                path.len(),
                or_null(&list),
            )
        })
    }
}

impl MerkleTree {
    /// The root, after any updates.
    pub fn root(&self) -> Result<Digest> {
        // SAFETY: `out` holds any digest.
        Digest::written_by(self.digest_size, |out| unsafe {
            ffi::hashjit_merkle_tree_root(self.handle.get(), out)
        })
    }

    /// A leaf's inclusion proof, for [`Hash::merkle_verify`]: the siblings on its way up, back to back.
    pub fn path(&self, index: usize) -> Result<Vec<u8>> {
        let mut room = [0; ffi::HASHJIT_MAX_PATH_DIGESTS * ffi::HASHJIT_MAX_DIGEST_SIZE];
        let mut size = room.len();
        // SAFETY: `size` is the array's.
        check(unsafe {
            ffi::hashjit_merkle_tree_path(self.handle.get(), index, room.as_mut_ptr(), &mut size)
        })?;
        Ok(room[..size].to_vec())
    }

    /// Replaces a leaf, and hashes only the nodes above it.
    pub fn update(&mut self, index: usize, leaf: impl AsRef<[u8]>) -> Result<()> {
        let leaf = leaf.as_ref();
        // SAFETY: The slice comes with its size.
        check(unsafe {
            ffi::hashjit_merkle_tree_update(self.handle.get_mut(), index, leaf.as_ptr().cast(), leaf.len())
        })
    }
}

impl fmt::Debug for MerkleTree {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("MerkleTree").finish_non_exhaustive()
    }
}
