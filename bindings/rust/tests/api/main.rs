//! Tests the crate as its users see it. The right answers come from RustCrypto, `blake3` and from published vectors.

mod cancelling;
mod hashes;
mod keys;
mod layouts;
mod parts;
mod proofs;
mod streams;
mod trees;

use hashjit::Hash;
use sha2::{Digest, Sha256};

fn sha256() -> Hash {
    hashjit::compile("sha256").unwrap()
}

/// The `sha2` crate's digest of the parts, joined.
fn sha2_of(parts: &[&[u8]]) -> [u8; 32] {
    Sha256::digest(parts.concat()).into()
}

/// Messages of many lengths. The first is empty.
fn messages(count: usize) -> Vec<Vec<u8>> {
    (0..count).map(|i| (0..i * 37 % 300).map(|at| (at * 7 + i) as u8).collect()).collect()
}

/// Asserts that a call gives this kind of error, and names this cause.
macro_rules! assert_refused {
    ($call:expr, $kind:ident, $cause:expr) => {
        match $call {
            Err(hashjit::Error::$kind(cause)) => assert!(cause.contains($cause), "{cause}"),
            other => panic!("{other:?}"),
        }
    };
}
use assert_refused;
