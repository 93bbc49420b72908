//! A message that arrives in pieces.

use std::ffi::c_int;
use std::{fmt, io};

use crate::error::{Result, check};
use crate::handle::{Handle, Table};
use crate::{Digest, Hash, ffi};

/// A message that arrives in pieces. A clone goes on by itself.
pub struct Stream {
    handle: Handle<ffi::hashjit_stream>,
    digest_size: usize,
    state_size: usize,
}

impl Hash {
    /// An empty stream.
    pub fn stream(&self) -> Result<Stream> {
        // SAFETY: The hash is alive.
        unsafe { self.stream_from(|out| ffi::hashjit_stream_new(self.raw(), out)) }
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
        let handle = unsafe { Handle::new(ffi::hashjit_stream_free, make) }?;
        Ok(Stream { handle, digest_size: self.digest_size(), state_size: self.state_size() })
    }
}

impl Stream {
    /// Adds bytes to the message.
    #[inline]
    pub fn update(&mut self, data: impl AsRef<[u8]>) -> Result<&mut Self> {
        let data = data.as_ref();
        // SAFETY: The slice comes with its size.
        check(unsafe {
            ffi::hashjit_stream_update(self.handle.get_mut(), data.as_ptr().cast(), data.len())
        })?;
        Ok(self)
    }

    /// Advances streams of one hash function together, each by its own piece. They share lanes as a batch does.
    pub fn update_many<'a>(pieces: impl IntoIterator<Item = (&'a mut Self, impl AsRef<[u8]>)>) -> Result<()> {
        let (streams, pieces): (Vec<_>, Vec<_>) =
            pieces.into_iter().map(|(stream, piece)| (stream.handle.get_mut(), piece)).unzip();
        let Table { data, sizes, .. } = Table::new(&pieces);
        // SAFETY: The streams stay borrowed mutably, so they are distinct, and each has a piece with its size.
        check(unsafe {
            ffi::hashjit_stream_update_many(streams.as_ptr(), data.as_ptr(), sizes.as_ptr(), streams.len())
        })
    }

    /// Forgets the message, and keeps any key.
    pub fn reset(&mut self) -> Result<()> {
        // SAFETY: The stream is alive.
        check(unsafe { ffi::hashjit_stream_reset(self.handle.get_mut()) })
    }

    /// The digest of the message so far. The stream stays open.
    #[inline]
    pub fn digest(&self) -> Result<Digest> {
        // SAFETY: `out` holds any digest.
        Digest::written_by(self.digest_size, |out| unsafe {
            ffi::hashjit_stream_digest(self.handle.get(), out)
        })
    }

    /// Fills `out` with the next bytes of what [`Hash::xof`] gives. The stream then takes no more input
    /// until it is reset.
    pub fn squeeze(&mut self, out: &mut [u8]) -> Result<()> {
        // SAFETY: The slice comes with its size.
        check(unsafe { ffi::hashjit_stream_squeeze(self.handle.get_mut(), out.as_mut_ptr(), out.len()) })
    }

    /// The state after whole blocks, for a layout's `midstate` or for [`Hash::compress`].
    pub fn midstate(&self) -> Result<Vec<u8>> {
        let mut state = vec![0; self.state_size];
        // SAFETY: The vector comes with its size.
        check(unsafe { ffi::hashjit_stream_midstate(self.handle.get(), state.as_mut_ptr(), state.len()) })?;
        Ok(state)
    }

    /// Bytes for [`Hash::import_state`]. They hold the message's last partial block in clear.
    pub fn export_state(&self) -> Result<Vec<u8>> {
        // SAFETY: The stream is alive.
        let mut size = unsafe { ffi::hashjit_stream_saved_size(self.handle.get()) };
        let mut saved = vec![0; size];
        // SAFETY: `size` is the vector's.
        check(unsafe { ffi::hashjit_stream_export(self.handle.get(), saved.as_mut_ptr(), &mut size) })?;
        saved.truncate(size);
        Ok(saved)
    }

    pub(crate) fn digest_size(&self) -> usize {
        self.digest_size
    }
}

impl Clone for Stream {
    fn clone(&self) -> Self {
        // SAFETY: The call makes a new stream.
        let copy = unsafe {
            Handle::new(ffi::hashjit_stream_free, |out| ffi::hashjit_stream_copy(self.handle.get(), out))
        };
        Self { handle: copy.expect("a copy needs only memory"), ..*self }
    }
}

impl io::Write for Stream {
    #[inline]
    fn write(&mut self, data: &[u8]) -> io::Result<usize> {
        self.update(data).map_err(io::Error::other)?;
        Ok(data.len())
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
