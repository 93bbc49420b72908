//! Where a stream keeps its message.
//!
//! A stream in C lies on the heap, which costs as much as a short digest. So a message starts as a midstate
//! and a buffer in the stream's own value, and moves to C only for what those can't do.

use std::ffi::c_int;
use std::hint::black_box;
use std::iter;

use crate::error::{Result, check};
use crate::handle::Handle;
use crate::{Digest, Hash, ffi};

const STATE_ROOM: usize = 64;
const BUFFER_SIZE: usize = 128;

pub(crate) type InC = Handle<ffi::hashjit_stream>;

/// What all the messages of one hash start from.
pub(crate) struct Start {
    /// Empty where `limit` is 0.
    iv: Vec<u8>,
    /// The part of the buffer that is whole blocks.
    buffer_room: usize,
    /// The longest message that a midstate and the buffer can keep.
    limit: u64,
    /// The bytes that must wait in the buffer, where the mode marks its last block.
    least_rest: usize,
}

impl Start {
    /// A hash that may be cancelled needs a stream in C, which can undo half an update. A bound hash needs one
    /// too, since it gives out no state.
    pub fn new(hash: &Handle<ffi::hashjit_hash>, may_be_cancelled: bool) -> Result<Self> {
        // SAFETY: The hash is alive, the call makes a new stream, and the vector comes with its size.
        unsafe {
            let state_size = ffi::hashjit_state_size(hash.get());
            let buffer_room = BUFFER_SIZE - BUFFER_SIZE % ffi::hashjit_block_size(hash.get());
            let mut least_rest = 0;
            let limit = ffi::hashjit_midstate_limit(hash.get(), &mut least_rest);
            if limit == 0 || state_size > STATE_ROOM || buffer_room == 0 || may_be_cancelled {
                return Ok(Self { iv: Vec::new(), buffer_room: BUFFER_SIZE, limit: 0, least_rest: 0 });
            }
            let stream = new_in_c(|out| ffi::hashjit_stream_new(hash.get(), out))?;
            let mut iv = vec![0; state_size];
            check(ffi::hashjit_stream_midstate(stream.get(), iv.as_mut_ptr(), iv.len()))?;
            Ok(Self { iv, buffer_room, limit, least_rest })
        }
    }
}

/// # Safety
/// Where `make` succeeds, it has written a new stream.
pub(crate) unsafe fn new_in_c(make: impl FnOnce(*mut *mut ffi::hashjit_stream) -> c_int) -> Result<InC> {
    // SAFETY: The caller says so.
    unsafe { Handle::new(ffi::hashjit_stream_free, make) }
}

/// Every call on a message takes the same hash.
pub(crate) enum Message {
    Here(Here),
    InC(InC),
}

#[derive(Clone)]
pub(crate) struct Here {
    /// The bytes that `state` stands for. While there are none, the state is the hash's own IV.
    hashed: u64,
    /// The bytes in `buffer`.
    held: usize,
    state: [u8; STATE_ROOM],
    buffer: [u8; BUFFER_SIZE],
}

impl Message {
    #[inline]
    pub fn new() -> Self {
        Self::Here(Here { hashed: 0, held: 0, state: [0; STATE_ROOM], buffer: [0; BUFFER_SIZE] })
    }

    #[inline]
    pub fn update(&mut self, hash: &Hash, data: &[u8]) -> Result<()> {
        if let Self::Here(here) = self {
            let held = here.held + data.len();
            if held <= hash.start().buffer_room {
                copy_in_chunks(&mut here.buffer[here.held..held], data);
                here.held = held;
                return Ok(());
            }
            if here.hashed + held as u64 <= hash.start().limit {
                return here.compress(hash, data);
            }
        }
        let stream = self.move_to_c(hash)?;
        // SAFETY: The slice comes with its size.
        check(unsafe { ffi::hashjit_stream_update(stream, data.as_ptr().cast(), data.len()) })
    }

    #[inline]
    pub fn reset(&mut self) -> Result<()> {
        match self {
            Self::Here(_) => *self = Self::new(),
            // SAFETY: The stream is alive.
            Self::InC(stream) => check(unsafe { ffi::hashjit_stream_reset(stream.get_mut()) })?,
        }
        Ok(())
    }

    #[inline]
    pub fn digest(&self, hash: &Hash) -> Result<Digest> {
        // SAFETY: `out` holds any digest.
        Digest::written_by(hash.digest_size(), |out| unsafe { self.write_digest(hash, out) })
    }

    /// # Safety
    /// `out` has room for the hash's digest.
    #[inline]
    pub unsafe fn write_digest(&self, hash: &Hash, out: *mut u8) -> c_int {
        // SAFETY: The state has the IV's size once any bytes are hashed, and the buffer has `held` bytes.
        unsafe {
            match self {
                Self::Here(Here { hashed: 0, held, buffer, .. }) => {
                    ffi::hashjit_digest(hash.raw(), buffer.as_ptr().cast(), *held, out)
                }
                Self::Here(Here { hashed, held, state, buffer }) => ffi::hashjit_resume_digest(
                    hash.raw(),
                    state.as_ptr(),
                    hash.start().iv.len(),
                    *hashed,
                    buffer.as_ptr().cast(),
                    *held,
                    out,
                ),
                Self::InC(stream) => ffi::hashjit_stream_digest(stream.get(), out),
            }
        }
    }

    /// The message stays in C from then on.
    #[inline]
    pub fn move_to_c(&mut self, hash: &Hash) -> Result<*mut ffi::hashjit_stream> {
        if let Self::Here(here) = self {
            *self = Self::InC(here.copy_to_c(hash)?);
        }
        let Self::InC(stream) = self else { unreachable!() };
        Ok(stream.get_mut())
    }

    /// Lends `read` the message as a stream in C.
    pub fn read_in_c<T>(
        &self,
        hash: &Hash,
        read: impl FnOnce(*const ffi::hashjit_stream) -> Result<T>,
    ) -> Result<T> {
        match self {
            Self::Here(here) => read(here.copy_to_c(hash)?.get()),
            Self::InC(stream) => read(stream.get()),
        }
    }
}

impl Clone for Message {
    #[inline]
    fn clone(&self) -> Self {
        match self {
            Self::Here(here) => Self::Here(here.clone()),
            Self::InC(stream) => {
                // SAFETY: The call makes a new stream.
                let copy = unsafe { new_in_c(|out| ffi::hashjit_stream_copy(stream.get(), out)) };
                Self::InC(copy.expect("a copy needs only memory"))
            }
        }
    }
}

impl Here {
    /// Hashes the whole blocks of the buffer and the data, and keeps the rest. A failure leaves the message
    /// as it was.
    fn compress(&mut self, hash: &Hash, data: &[u8]) -> Result<()> {
        let (iv, block_size) = (&hash.start().iv, hash.block_size());
        let buffered = self.held.div_ceil(block_size);
        let (filling, data) = data.split_at(buffered * block_size - self.held);
        self.buffer[self.held..][..filling.len()].copy_from_slice(filling);
        let direct = (data.len() - hash.start().least_rest) / block_size;
        let mut state = self.state;
        if self.hashed == 0 {
            state[..iv.len()].copy_from_slice(iv);
        }
        for (blocks, count) in [(self.buffer.as_ptr(), buffered), (data.as_ptr(), direct)] {
            if count != 0 {
                // SAFETY: The state has room for the IV, and each slice has its count of blocks.
                check(unsafe {
                    ffi::hashjit_compress(hash.raw(), state.as_mut_ptr(), iv.len(), blocks.cast(), count)
                })?;
            }
        }
        let rest = &data[direct * block_size..];
        self.buffer[..rest.len()].copy_from_slice(rest);
        self.held = rest.len();
        self.hashed += ((buffered + direct) * block_size) as u64;
        self.state = state;
        wipe(&mut state);
        Ok(())
    }

    #[cold]
    fn copy_to_c(&self, hash: &Hash) -> Result<InC> {
        let (state, rest) = (&self.state[..hash.start().iv.len()], &self.buffer[..self.held]);
        // SAFETY: Each slice comes with its size, and the calls make a new stream.
        unsafe {
            if self.hashed == 0 {
                let mut stream = new_in_c(|out| ffi::hashjit_stream_new(hash.raw(), out))?;
                check(ffi::hashjit_stream_update(stream.get_mut(), rest.as_ptr().cast(), rest.len()))?;
                return Ok(stream);
            }
            new_in_c(|out| {
                ffi::hashjit_resume_stream(
                    hash.raw(),
                    state.as_ptr(),
                    state.len(),
                    self.hashed,
                    rest.as_ptr().cast(),
                    rest.len(),
                    out,
                )
            })
        }
    }
}

impl Drop for Here {
    #[inline]
    fn drop(&mut self) {
        wipe(&mut self.state);
        wipe(&mut self.buffer);
    }
}

/// The library soon loads these bytes 16 at a time, and a load that spans stores must wait for them. The stores
/// of `memcpy` overlap, so `black_box` keeps the loop from becoming that.
#[inline]
fn copy_in_chunks(to: &mut [u8], from: &[u8]) {
    let (mut to, mut from) = (to.chunks_exact_mut(16), from.chunks_exact(16));
    for (to, from) in iter::zip(&mut to, &mut from) {
        to.copy_from_slice(from);
        black_box(());
    }
    if !from.remainder().is_empty() {
        to.into_remainder().copy_from_slice(from.remainder());
    }
}

/// `black_box` keeps the compiler from dropping the stores.
#[inline]
fn wipe<const SIZE: usize>(bytes: &mut [u8; SIZE]) {
    *bytes = [0; SIZE];
    black_box(bytes);
}
