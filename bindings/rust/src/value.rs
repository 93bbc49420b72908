//! A digest as a value.

use std::ffi::c_int;
use std::fmt;
use std::ops::Deref;

use crate::error::{Result, check};
use crate::ffi::{self, HASHJIT_MAX_DIGEST_SIZE};

/// Up to 64 bytes, held without allocating. It dereferences to them, and prints them in hex.
///
/// `digest == bytes` takes the same time wherever the two differ, so it can check an HMAC. A string counts
/// as its bytes, so compare hex with `digest.to_string()`.
#[derive(Clone, Copy)]
pub struct Digest {
    pub(crate) bytes: [u8; HASHJIT_MAX_DIGEST_SIZE],
    pub(crate) size: usize,
}

impl Digest {
    /// Gives `call` room for any digest.
    #[inline]
    pub(crate) fn written_by(size: usize, call: impl FnOnce(*mut u8) -> c_int) -> Result<Self> {
        let mut digest = Self { bytes: [0; HASHJIT_MAX_DIGEST_SIZE], size };
        check(call(digest.bytes.as_mut_ptr()))?;
        Ok(digest)
    }
}

impl Deref for Digest {
    type Target = [u8];

    #[inline]
    fn deref(&self) -> &[u8] {
        &self.bytes[..self.size]
    }
}

impl AsRef<[u8]> for Digest {
    #[inline]
    fn as_ref(&self) -> &[u8] {
        self
    }
}

impl<T: AsRef<[u8]> + ?Sized> PartialEq<T> for Digest {
    fn eq(&self, other: &T) -> bool {
        let other = other.as_ref();
        other.len() == self.size
            // SAFETY: Both slices have that size.
            && unsafe { ffi::hashjit_equal(self.as_ptr().cast(), other.as_ptr().cast(), self.size) } != 0
    }
}

impl Eq for Digest {}

impl std::hash::Hash for Digest {
    fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
        self[..].hash(state);
    }
}

impl fmt::Display for Digest {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut text = [[0; 2]; HASHJIT_MAX_DIGEST_SIZE];
        for (digits, byte) in text.iter_mut().zip(self.iter()) {
            *digits = [hex_digit(byte >> 4), hex_digit(byte & 15)];
        }
        f.write_str(std::str::from_utf8(text[..self.size].as_flattened()).map_err(|_| fmt::Error)?)
    }
}

/// A digest may be a key, and `{:02x}` branches on each digit. `black_box` keeps the mask from becoming a branch.
fn hex_digit(nibble: u8) -> u8 {
    let letter_mask = std::hint::black_box((9 - nibble as i8) >> 7) as u8;
    b'0' + nibble + (letter_mask & (b'a' - b'0' - 10))
}

impl fmt::Debug for Digest {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}
