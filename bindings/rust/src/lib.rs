//! hashjit compiles a hash function, named in a line of text, to machine code that computes many hashes at
//! once. [`compile`] gives a [`struct@Hash`], and the rest are its methods. `docs/rust.md` is the manual.
//!
//! Batches write their outputs back to back. A buffer of the wrong size is [`Error::BadInput`].

mod batch;
mod callback;
mod error;
mod ffi;
mod handle;
mod hash;
mod layout;
mod message;
mod parts;
mod proof;
mod rust_crypto;
mod stream;
mod tree;
mod value;

pub use digest;
pub use error::{Error, Result};
pub use hash::{Format, Hash, backends, compile, compile_with, version};
pub use layout::{Jobs, Layout, Search};
pub use parts::{Output, Part};
pub use proof::{ProofClaim, ProofOptions, ProofResult, ProofSegment};
pub use rust_crypto::{Function, Hasher};
pub use stream::Stream;
pub use tree::{MerkleTree, SszList, Tree};
pub use value::Digest;

#[cfg(doctest)]
#[doc = include_str!("../../../docs/rust.md")]
struct Manual;
