//! RustCrypto's traits. They have no way to give an error, so here an error panics.

use std::fmt;
use std::marker::PhantomData;

use digest::array::ArraySize;
use digest::common::BlockSizeUser;
use digest::typenum::Unsigned;
use digest::{
    DynDigest, ExtendableOutput, FixedOutput, FixedOutputReset, HashMarker, InvalidBufferSize, Output,
    OutputSizeUser, Reset, Update, XofReader,
};

use crate::error::check;
use crate::message::Message;
use crate::{Hash, Result, Stream};

#[track_caller]
fn or_panic<T>(result: Result<T>) -> T {
    match result {
        Ok(value) => value,
        Err(error) => panic!("hashjit: {error}"),
    }
}

impl Update for Stream {
    #[inline]
    fn update(&mut self, data: &[u8]) {
        or_panic(Stream::update(self, data));
    }
}

impl Reset for Stream {
    fn reset(&mut self) {
        or_panic(Stream::reset(self));
    }
}

impl ExtendableOutput for Stream {
    type Reader = Self;

    fn finalize_xof(self) -> Self {
        self
    }
}

impl XofReader for Stream {
    fn read(&mut self, out: &mut [u8]) {
        or_panic(self.squeeze(out));
    }
}

impl DynDigest for Stream {
    fn update(&mut self, data: &[u8]) {
        Update::update(self, data);
    }

    fn finalize_into(mut self, out: &mut [u8]) -> Result<(), InvalidBufferSize> {
        self.finalize_into_reset(out)
    }

    fn finalize_into_reset(&mut self, out: &mut [u8]) -> Result<(), InvalidBufferSize> {
        if out.len() != self.digest_size() {
            return Err(InvalidBufferSize);
        }
        out.copy_from_slice(&or_panic(self.digest()));
        Reset::reset(self);
        Ok(())
    }

    fn reset(&mut self) {
        Reset::reset(self);
    }

    fn output_size(&self) -> usize {
        self.digest_size()
    }

    fn box_clone(&self) -> Box<dyn DynDigest> {
        Box::new(self.clone())
    }
}

/// Gives a hash function a type, with the sizes that RustCrypto's generic code needs at compile time.
pub trait Function {
    /// The bytes of a digest, such as [`digest::consts::U32`].
    type OutputSize: ArraySize;
    /// The bytes of a block.
    type BlockSize: ArraySize;

    /// The function, compiled once. [`Hasher`] panics unless it has the sizes above.
    fn hash() -> &'static Hash;
}

/// A stream of the function `F`, which serves wherever a [`digest::Digest`] is asked for.
pub struct Hasher<F> {
    hash: &'static Hash,
    message: Message,
    function: PhantomData<fn() -> F>,
}

impl<F: Function> Hasher<F> {
    #[inline]
    fn write_digest(&self, out: &mut Output<Self>) {
        // SAFETY: `default` has checked that `out` has the size of this hash's digests.
        or_panic(check(unsafe { self.message.write_digest(self.hash, out.as_mut_ptr()) }));
    }
}

impl<F: Function> Default for Hasher<F> {
    #[inline]
    fn default() -> Self {
        let hash = F::hash();
        let declared = (F::OutputSize::USIZE, F::BlockSize::USIZE);
        assert_eq!(
            (hash.digest_size(), hash.block_size()),
            declared,
            "{hash:?} has other sizes than its Function"
        );
        Self { hash, message: Message::new(), function: PhantomData }
    }
}

impl<F> Clone for Hasher<F> {
    fn clone(&self) -> Self {
        Self { message: self.message.clone(), ..*self }
    }
}

impl<F> fmt::Debug for Hasher<F> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Hasher").finish_non_exhaustive()
    }
}

impl<F> HashMarker for Hasher<F> {}

impl<F: Function> OutputSizeUser for Hasher<F> {
    type OutputSize = F::OutputSize;
}

impl<F: Function> BlockSizeUser for Hasher<F> {
    type BlockSize = F::BlockSize;
}

impl<F> Update for Hasher<F> {
    #[inline]
    fn update(&mut self, data: &[u8]) {
        or_panic(self.message.update(self.hash, data));
    }
}

impl<F> Reset for Hasher<F> {
    fn reset(&mut self) {
        or_panic(self.message.reset());
    }
}

impl<F: Function> FixedOutput for Hasher<F> {
    #[inline]
    fn finalize_into(self, out: &mut Output<Self>) {
        self.write_digest(out);
    }
}

impl<F: Function> FixedOutputReset for Hasher<F> {
    fn finalize_into_reset(&mut self, out: &mut Output<Self>) {
        self.write_digest(out);
        Reset::reset(self);
    }
}
