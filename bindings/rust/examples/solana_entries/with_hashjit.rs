//! Solana's Proof of History with hashjit. All the entries share lanes, and so do their Merkle trees.

use hashjit::{Hash, ProofOptions, ProofSegment, Result, Tree};

use super::with_sha2::Entry;

pub fn verify(sha256: &Hash, start: &[u8; 32], entries: &[Entry]) -> Result<()> {
    if entries.is_empty() {
        return Ok(()); // As in agave. hashjit refuses a proof without segments.
    }
    let trees = entries.iter().map(|entry| &entry.signatures).filter(|leaves| !leaves.is_empty());
    let mut roots = vec![0; 32 * trees.clone().count()];
    sha256.merkle_roots(Tree::Solana, trees, &[], &mut roots)?;

    let mut roots = roots.chunks(32);
    let segments = entries.iter().map(|entry| {
        let mixin = if entry.signatures.is_empty() { None } else { roots.next() };
        // As in agave, an entry with transactions takes one hash even where `num_hashes` is 0.
        ProofSegment {
            iterations: entry.num_hashes.max(mixin.is_some().into()),
            checkpoint: &entry.hash,
            mixin,
        }
    });
    sha256.verify_segments(start, segments, ProofOptions::default())?;
    Ok(())
}
