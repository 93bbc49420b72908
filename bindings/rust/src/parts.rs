//! The general batch, whose messages have several parts.

use std::{fmt, ptr};

use crate::error::{Error, Result, check, require, require_items, require_offsets, require_spaced};
use crate::handle::{Table, or_null};
use crate::{Hash, ffi};

/// One piece of each message of a batch. A part only borrows its bytes.
pub struct Part<'a>(Form<'a>);

enum Form<'a> {
    Fixed { data: &'a [u8], size: usize },
    Strided { data: &'a [u8], size: usize, stride: usize },
    Packed { data: &'a [u8], offsets: &'a [u64] },
    Scattered(Table<'a>),
}

const NO_PART: ffi::hashjit_part = ffi::hashjit_part {
    data: ptr::null(),
    size: 0,
    stride: 0,
    offsets: ptr::null(),
    pointers: ptr::null(),
    sizes: ptr::null(),
};

impl<'a> Part<'a> {
    /// The same bytes in every message.
    pub fn constant(bytes: &'a [u8]) -> Self {
        Self::strided(bytes, bytes.len(), 0)
    }

    /// Pieces of one size, back to back.
    pub fn fixed(data: &'a [u8], size: usize) -> Self {
        Self(Form::Fixed { data, size })
    }

    /// Piece `i` is `data[i * stride..][..size]`.
    pub fn strided(data: &'a [u8], size: usize, stride: usize) -> Self {
        Self(Form::Strided { data, size, stride })
    }

    /// Piece `i` is `data[offsets[i]..offsets[i + 1]]`, as in an Arrow column.
    pub fn packed(data: &'a [u8], offsets: &'a [u64]) -> Self {
        Self(Form::Packed { data, offsets })
    }

    /// Piece `i` is `pieces[i]`.
    pub fn scattered(pieces: &'a [impl AsRef<[u8]>]) -> Self {
        Self(Form::Scattered(Table::new(pieces)))
    }

    /// The part as the library reads it, if it has `count` pieces that lie within its data.
    fn checked(&self, count: usize) -> Result<ffi::hashjit_part> {
        match self.0 {
            Form::Fixed { data, size } => {
                require_items("the data", data, count, size)?;
                Ok(ffi::hashjit_part { data: data.as_ptr().cast(), size, stride: size, ..NO_PART })
            }
            Form::Strided { data, size, stride } => {
                require_spaced("the data", data, count, size, stride)?;
                Ok(ffi::hashjit_part { data: data.as_ptr().cast(), size, stride, ..NO_PART })
            }
            Form::Packed { data, offsets } => {
                require(
                    offsets.len().saturating_sub(1) == count,
                    "the offsets must be one more than the messages",
                )?;
                require_offsets(data, offsets)?;
                Ok(ffi::hashjit_part { data: data.as_ptr().cast(), offsets: or_null(offsets), ..NO_PART })
            }
            Form::Scattered(Table { ref data, ref sizes, .. }) => {
                require(data.len() == count, "each message needs one piece")?;
                Ok(ffi::hashjit_part { pointers: data.as_ptr(), sizes: sizes.as_ptr(), ..NO_PART })
            }
        }
    }
}

/// The place for a batch's results. `From` gives the plain form: digests, back to back.
#[derive(Default)]
pub struct Output<'a> {
    /// Holds exactly the results, or with a stride at least them.
    pub data: &'a mut [u8],
    /// The bytes of each result: 0 is the digest's, less cuts it, and more is long output.
    pub size: usize,
    /// From the start of one result to that of the next. 0 is back to back.
    pub stride: usize,
    /// Writes twice as many bytes, as lower-case hex.
    pub hex: bool,
}

impl<'a> From<&'a mut [u8]> for Output<'a> {
    fn from(data: &'a mut [u8]) -> Self {
        Self { data, ..Self::default() }
    }
}

impl Hash {
    /// Hashes `count` messages. Message `i` is piece `i` of each part, in turn.
    pub fn batch<'a>(&self, parts: &[Part], count: usize, out: impl Into<Output<'a>>) -> Result<()> {
        let Output { data, size, stride, hex } = out.into();
        let bytes = if size == 0 { self.digest_size() } else { size };
        let width = if hex { bytes.saturating_mul(2) } else { bytes };
        if stride == 0 {
            require_items("the output", data, count, width)?;
        } else {
            require_spaced("the output", data, count, width, stride)?;
        }
        let checked = parts.iter().enumerate().map(|(index, part)| {
            part.checked(count).map_err(|error| Error::BadInput(format!("part {index}: {error}")))
        });
        let parts = checked.collect::<Result<Vec<_>>>()?;
        let out = ffi::hashjit_output { data: data.as_mut_ptr(), size, stride, hex: hex.into() };
        // SAFETY: Every piece and every result lies within its slice.
        check(unsafe { ffi::hashjit_batch(self.raw(), parts.as_ptr(), parts.len(), count, &out) })
    }
}

// A part or a result may be a key.
impl fmt::Debug for Part<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Part").finish_non_exhaustive()
    }
}

impl fmt::Debug for Output<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Output").finish_non_exhaustive()
    }
}
