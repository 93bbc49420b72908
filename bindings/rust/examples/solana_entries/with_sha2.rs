//! Solana's Proof of History on the `sha2` crate, by the rules of agave, Solana's validator.

use sha2::{Digest, Sha256};

/// A tick has no signatures. Any other entry's last hash mixes in their Merkle root.
pub struct Entry {
    pub num_hashes: u64,
    pub hash: [u8; 32],
    pub signatures: Vec<[u8; 64]>,
}

pub fn verify(start: &[u8; 32], entries: &[Entry]) -> bool {
    let starts = [start].into_iter().chain(entries.iter().map(|entry| &entry.hash));
    starts
        .zip(entries)
        .all(|(start, entry)| next_hash(*start, entry.num_hashes, &entry.signatures) == entry.hash)
}

pub fn next_hash(mut value: [u8; 32], num_hashes: u64, signatures: &[[u8; 64]]) -> [u8; 32] {
    let plain_hashes = if signatures.is_empty() { num_hashes } else { num_hashes.saturating_sub(1) };
    for _ in 0..plain_hashes {
        value = Sha256::digest(value).into();
    }
    if signatures.is_empty() { value } else { hash(&[&value, &merkle_root(signatures)]) }
}

fn merkle_root(signatures: &[[u8; 64]]) -> [u8; 32] {
    let mut level: Vec<_> = signatures.iter().map(|signature| hash(&[&[0], signature])).collect();
    while level.len() > 1 {
        level = level.chunks(2).map(|pair| hash(&[&[1], &pair[0], &pair[pair.len() - 1]])).collect();
    }
    level[0]
}

fn hash(parts: &[&[u8]]) -> [u8; 32] {
    parts.iter().fold(Sha256::new(), Sha256::chain_update).finalize().into()
}

/// Makes 64 ticks. Before each, `records` entries of 1 to 8 signatures cut its hashes into unequal runs.
pub fn synthetic_slot(mut hash: [u8; 32], hashes_per_tick: u64, records: u64) -> Vec<Entry> {
    let mut entries = Vec::new();
    for _ in 0..64 {
        let mut left = hashes_per_tick;
        for records_left in (0..=records).rev() {
            // The last hash serves as a random number.
            let (num_hashes, count) = match records_left {
                0 => (left, 0),
                _ => (1 + 2 * left / (records_left + 1) * u64::from(hash[0]) / 300, 1 + hash[1] % 8),
            };
            let signatures: Vec<_> = (0..count).map(|i| [hash[2] ^ i; 64]).collect();
            hash = next_hash(hash, num_hashes, &signatures);
            left -= num_hashes;
            entries.push(Entry { num_hashes, hash, signatures });
        }
    }
    entries
}
