//! Any hash with a digest of 32 bytes as a Plonky3 hasher, in place of `Keccak256Hash` or `Blake3`. It goes
//! into `SerializingHasher` and `CompressionFunctionFromHasher` as those do.

use p3_symmetric::CryptographicHasher;

/// Plonky3's trait has no room for errors, so a hash with another size of digest panics.
#[derive(Clone, Debug)]
pub struct Hasher(pub hashjit::Hash);

impl CryptographicHasher<u8, [u8; 32]> for Hasher {
    /// Plonky3 gives `hash_many` its rows in multiples of this, which keeps the lanes full.
    const LANES: usize = 64;

    fn hash_iter<I: IntoIterator<Item = u8>>(&self, input: I) -> [u8; 32] {
        self.hash_slice(&Vec::from_iter(input))
    }

    fn hash_slice(&self, input: &[u8]) -> [u8; 32] {
        self.0.digest(input).unwrap()[..].try_into().expect("the digest has 32 bytes")
    }

    fn hash_many(&self, input: &[u8], out: &mut [[u8; 32]]) {
        if let Some(size) = input.len().checked_div(out.len()) {
            self.0.digest_fixed(input, size, out.as_flattened_mut()).unwrap();
        }
    }
}

#[cfg(test)]
mod tests {
    use p3_symmetric::{CompressionFunctionFromHasher, PseudoCompressionFunction};

    use super::*;

    /// What a tree asks of its hasher: rows together and alone, and then nodes.
    fn digests(hasher: impl CryptographicHasher<u8, [u8; 32]>, row_size: usize) -> Vec<[u8; 32]> {
        let rows: Vec<u8> = (0..70 * row_size).map(|i| (i * i / 7) as u8).collect();
        let (mut leaves, mut nodes) = (vec![[0; 32]; 70], vec![[0; 32]; 35]);
        hasher.hash_many(&rows, &mut leaves);
        hasher.hash_many(&rows, &mut []);
        let alone = vec![hasher.hash_slice(&rows), hasher.hash_iter(rows)];
        CompressionFunctionFromHasher::<_, 2, 32>::new(hasher)
            .compress_many(leaves.as_chunks().0, &mut nodes);
        [leaves, nodes, alone].concat()
    }

    #[test]
    fn digests_are_those_of_plonky3s_own_hashers() {
        let ours = |spec| Hasher(hashjit::compile(spec).unwrap());
        for row_size in [0, 4, 256, 2400] {
            assert_eq!(digests(ours("keccak256"), row_size), digests(p3_keccak::Keccak256Hash, row_size));
            assert_eq!(digests(ours("blake3"), row_size), digests(p3_blake3::Blake3, row_size));
        }
    }
}
