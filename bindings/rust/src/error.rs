//! Errors, and the checks that keep the C library within a caller's buffers.

use std::ffi::{CStr, CString, c_char, c_int};
use std::{error, fmt, io};

use crate::{ProofResult, callback, ffi};

/// What every call that can fail gives.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a call failed. Each text names the cause.
#[derive(Debug)]
#[non_exhaustive]
pub enum Error {
    /// A segment doesn't reach its checkpoint. The result names it, and covers the segments before it.
    WrongProof(Box<ProofResult>),
    /// A Merkle path is wrong.
    CheckFailed(String),
    /// A bad spec, option, layout, proof or saved state, or a buffer of the wrong size.
    BadInput(String),
    /// The backend can't serve this machine or spec, its kernel is wrong, or the call can't serve this hash.
    Unsupported(String),
    /// The library is out of memory or threads.
    NoResources(String),
    /// The `progress` callback returned `false`.
    Cancelled,
    /// The caller's reader or writer failed.
    Io(io::Error),
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::WrongProof(result) => {
                write!(f, "segment {} doesn't reach its checkpoint", result.bad_segment)
            }
            Self::CheckFailed(cause)
            | Self::BadInput(cause)
            | Self::Unsupported(cause)
            | Self::NoResources(cause) => f.write_str(cause),
            Self::Cancelled => f.write_str("the progress callback cancelled the call"),
            Self::Io(error) => error.fmt(f),
        }
    }
}

impl error::Error for Error {}

impl From<io::Error> for Error {
    fn from(error: io::Error) -> Self {
        Self::Io(error)
    }
}

/// Turns the status of this thread's latest call into a result.
#[inline]
pub(crate) fn check(status: c_int) -> Result<()> {
    if status == ffi::HASHJIT_OK { Ok(()) } else { Err(last_error(status)) }
}

#[cold]
fn last_error(status: c_int) -> Error {
    // SAFETY: The text lasts until this thread's next failure.
    let cause = unsafe { copy_text(ffi::hashjit_last_error()) };
    match status {
        ffi::HASHJIT_CHECK_FAILED => Error::CheckFailed(cause),
        ffi::HASHJIT_BAD_INPUT => Error::BadInput(cause),
        ffi::HASHJIT_NO_RESOURCES => Error::NoResources(cause),
        ffi::HASHJIT_CANCELLED => {
            callback::resume_panic();
            Error::Cancelled
        }
        _ => Error::Unsupported(cause),
    }
}

/// # Safety
/// `text` is a C string.
pub(crate) unsafe fn copy_text(text: *const c_char) -> String {
    // SAFETY: The caller says so.
    unsafe { CStr::from_ptr(text) }.to_string_lossy().into_owned()
}

pub(crate) fn c_string(what: &str, text: &str) -> Result<CString> {
    CString::new(text).map_err(|_| Error::BadInput(format!("{what} holds a zero byte")))
}

pub(crate) fn require(condition: bool, cause: &str) -> Result<()> {
    if condition { Ok(()) } else { Err(Error::BadInput(cause.into())) }
}

/// Requires `bytes` to be exactly `count` items of `size` bytes.
#[inline]
pub(crate) fn require_items(what: &str, bytes: &[u8], count: usize, size: usize) -> Result<()> {
    if count.checked_mul(size) == Some(bytes.len()) {
        return Ok(());
    }
    let needed = if count == 1 { size.to_string() } else { format!("{count} times {size}") };
    Err(Error::BadInput(format!("{what} must have {needed} bytes, not {}", bytes.len())))
}

/// Requires `bytes` to hold `count` items of `size` bytes, which start `stride` bytes apart.
pub(crate) fn require_spaced(
    what: &str,
    bytes: &[u8],
    count: usize,
    size: usize,
    stride: usize,
) -> Result<()> {
    if count == 0 || (count - 1).saturating_mul(stride).saturating_add(size) <= bytes.len() {
        return Ok(());
    }
    let needed = format!("{count} times {size} bytes, {stride} apart");
    Err(Error::BadInput(format!("{what} must hold {needed}, and has {}", bytes.len())))
}

/// Checks only the last offset, since the library refuses falling ones before it reads.
pub(crate) fn require_offsets(data: &[u8], offsets: &[u64]) -> Result<()> {
    require(offsets.last().is_none_or(|&end| end <= data.len() as u64), "the last offset is beyond the data")
}

/// The size of each of the `count` equal parts that `bytes` must have.
pub(crate) fn share_of(what: &str, bytes: &[u8], count: usize) -> Result<usize> {
    let size = bytes.len().checked_div(count).unwrap_or(0);
    require_items(what, bytes, count, size)?;
    Ok(size)
}

/// How many items of `size` bytes there are in `bytes`, which must have none left over.
pub(crate) fn count_of(what: &str, bytes: &[u8], size: usize) -> Result<usize> {
    if bytes.len() % size == 0 {
        return Ok(bytes.len() / size);
    }
    Err(Error::BadInput(format!("{what} must have a multiple of {size} bytes, not {}", bytes.len())))
}
