//! A message that arrives in pieces.

use std::ffi::c_int;
use std::{fmt, io};

use crate::error::{Result, check, share_of};
use crate::handle::Table;
use crate::message::{Message, new_in_c};
use crate::{Digest, Hash, ffi};

/// A message that arrives in pieces. A clone goes on by itself.
#[derive(Clone)]
pub struct Stream {
    hash: Hash,
    message: Message,
}

impl Hash {
    /// An empty stream.
    #[inline]
    pub fn stream(&self) -> Result<Stream> {
        Ok(Stream { hash: self.clone(), message: Message::new() })
    }

    /// A stream whose digest is the HMAC under `key`. It gives out neither a saved state nor a midstate.
    pub fn hmac_stream(&self, key: impl AsRef<[u8]>) -> Result<Stream> {
        let key = key.as_ref();
        // SAFETY: The slice comes with its size.
        unsafe {
            self.stream_from(|out| {
                ffi::hashjit_stream_new_hmac(self.raw(), key.as_ptr().cast(), key.len(), out)
            })
        }
    }

    /// Goes on from what [`Stream::export_state`] gave, on any machine.
    pub fn import_state(&self, saved: &[u8]) -> Result<Stream> {
        // SAFETY: The slice comes with its size.
        unsafe {
            self.stream_from(|out| {
                ffi::hashjit_stream_import(self.raw(), saved.as_ptr().cast(), saved.len(), out)
            })
        }
    }

    /// # Safety
    /// Where `make` succeeds, it has written a new stream of this hash.
    unsafe fn stream_from(
        &self,
        make: impl FnOnce(*mut *mut ffi::hashjit_stream) -> c_int,
    ) -> Result<Stream> {
        // SAFETY: The caller says so.
        let stream = unsafe { new_in_c(make) }?;
        Ok(Stream { hash: self.clone(), message: Message::InC(stream) })
    }
}

impl Stream {
    /// Adds bytes to the message.
    #[inline]
    pub fn update(&mut self, data: impl AsRef<[u8]>) -> Result<&mut Self> {
        self.message.update(&self.hash, data.as_ref())?;
        Ok(self)
    }

    /// Advances streams of one hash function together, each by its own piece. They share lanes as a batch does.
    pub fn update_many<'a>(pieces: impl IntoIterator<Item = (&'a mut Self, impl AsRef<[u8]>)>) -> Result<()> {
        let in_c =
            pieces.into_iter().map(|(stream, piece)| Ok((stream.message.move_to_c(&stream.hash)?, piece)));
        let (streams, pieces): (Vec<_>, Vec<_>) = in_c.collect::<Result<_>>()?;
        let Table { data, sizes, .. } = Table::new(&pieces);
        // SAFETY: The streams stay borrowed mutably, so they are distinct, and each has a piece with its size.
        check(unsafe {
            ffi::hashjit_stream_update_many(streams.as_ptr(), data.as_ptr(), sizes.as_ptr(), streams.len())
        })
    }

    /// Forgets the message, and keeps any key.
    #[inline]
    pub fn reset(&mut self) -> Result<()> {
        self.message.reset()
    }

    /// The digest of the message so far. The stream stays open.
    #[inline]
    pub fn digest(&self) -> Result<Digest> {
        self.message.digest(&self.hash)
    }

    /// Fills `out` with the next bytes of what [`Hash::xof`] gives. The stream then takes no more input
    /// until it is reset.
    pub fn squeeze(&mut self, out: &mut [u8]) -> Result<()> {
        let stream = self.message.move_to_c(&self.hash)?;
        // SAFETY: The slice comes with its size.
        check(unsafe { ffi::hashjit_stream_squeeze(stream, out.as_mut_ptr(), out.len()) })
    }

    /// Squeezes streams of one hash function together, so that they share lanes. They share `out` equally.
    pub fn squeeze_many<'a>(streams: impl IntoIterator<Item = &'a mut Self>, out: &mut [u8]) -> Result<()> {
        let in_c = streams.into_iter().map(|stream| stream.message.move_to_c(&stream.hash));
        let streams = in_c.collect::<Result<Vec<_>>>()?;
        let each = share_of("the output", out, streams.len())?;
        let first = out.as_mut_ptr();
        let outs: Vec<_> = (0..streams.len()).map(|i| first.wrapping_add(i * each)).collect();
        // SAFETY: The streams stay borrowed mutably, so they are distinct, and each has `each` bytes of `out`.
        check(unsafe {
            ffi::hashjit_stream_squeeze_many(streams.as_ptr(), outs.as_ptr(), each, streams.len())
        })
    }

    /// The state after whole blocks, for a layout's `midstate` or for [`Hash::compress`].
    pub fn midstate(&self) -> Result<Vec<u8>> {
        self.message.read_in_c(&self.hash, |stream| {
            let mut state = vec![0; self.hash.state_size()];
            // SAFETY: The vector comes with its size.
            check(unsafe { ffi::hashjit_stream_midstate(stream, state.as_mut_ptr(), state.len()) })?;
            Ok(state)
        })
    }

    /// Bytes for [`Hash::import_state`]. They hold the message's last partial block in clear.
    pub fn export_state(&self) -> Result<Vec<u8>> {
        self.message.read_in_c(&self.hash, |stream| {
            // SAFETY: The stream is alive.
            let mut size = unsafe { ffi::hashjit_stream_saved_size(stream) };
            let mut saved = vec![0; size];
            // SAFETY: `size` is the vector's.
            check(unsafe { ffi::hashjit_stream_export(stream, saved.as_mut_ptr(), &mut size) })?;
            saved.truncate(size);
            Ok(saved)
        })
    }

    pub(crate) fn digest_size(&self) -> usize {
        self.hash.digest_size()
    }
}

impl io::Write for Stream {
    #[inline]
    fn write(&mut self, data: &[u8]) -> io::Result<usize> {
        self.update(data).map_err(io::Error::other)?;
        Ok(data.len())
    }

    #[inline]
    fn write_all(&mut self, data: &[u8]) -> io::Result<()> {
        self.write(data).map(drop)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

impl fmt::Debug for Stream {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Stream").finish_non_exhaustive()
    }
}
