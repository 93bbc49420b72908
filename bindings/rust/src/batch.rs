//! The named calls that hash many messages at once.

use crate::error::{Result, check, count_of, require, require_items, require_offsets, share_of};
use crate::handle::Table;
use crate::{Hash, ffi};

impl Hash {
    /// Writes the digest of each message. The messages may have any lengths.
    pub fn digest_many(&self, messages: &[impl AsRef<[u8]>], out: &mut [u8]) -> Result<()> {
        require_items("the output", out, messages.len(), self.digest_size())?;
        let Table { data, sizes, .. } = Table::new(messages);
        // SAFETY: Each message comes with its size, and `out` holds a digest for each.
        check(unsafe {
            ffi::hashjit_digest_many(self.raw(), data.as_ptr(), sizes.as_ptr(), data.len(), out.as_mut_ptr())
        })
    }

    /// `data` is messages of `size` bytes, back to back: one for each digest that `out` holds.
    pub fn digest_fixed(&self, data: &[u8], size: usize, out: &mut [u8]) -> Result<()> {
        let count = count_of("the output", out, self.digest_size())?;
        require_items("the data", data, count, size)?;
        // SAFETY: Both slices hold `count` items.
        check(unsafe {
            ffi::hashjit_digest_fixed(self.raw(), data.as_ptr().cast(), size, count, out.as_mut_ptr())
        })
    }

    /// Message `i` is `data[offsets[i]..offsets[i + 1]]`, as in an Arrow column.
    pub fn digest_packed(&self, data: &[u8], offsets: &[u64], out: &mut [u8]) -> Result<()> {
        let count = offsets.len().saturating_sub(1);
        require_offsets(data, offsets)?;
        require_items("the output", out, count, self.digest_size())?;
        // SAFETY: No offset is beyond the data, and `out` holds a digest for each message.
        check(unsafe {
            ffi::hashjit_digest_packed(
                self.raw(),
                data.as_ptr().cast(),
                offsets.as_ptr(),
                count,
                out.as_mut_ptr(),
            )
        })
    }

    /// As [`xof`](Self::xof). The messages share `out` equally.
    pub fn xof_many(&self, messages: &[impl AsRef<[u8]>], out: &mut [u8]) -> Result<()> {
        let each = share_of("the output", out, messages.len())?;
        let Table { data, sizes, .. } = Table::new(messages);
        // SAFETY: Each message comes with its size, and `out` holds `each` bytes for each.
        check(unsafe {
            ffi::hashjit_xof_many(
                self.raw(),
                data.as_ptr(),
                sizes.as_ptr(),
                data.len(),
                out.as_mut_ptr(),
                each,
            )
        })
    }

    /// Hashes value `i`, which is one digest long, `iterations[i]` times in place.
    pub fn chain(&self, values: &mut [u8], iterations: &[u64]) -> Result<()> {
        require_items("the values", values, iterations.len(), self.digest_size())?;
        // SAFETY: There is a value for each count.
        check(unsafe {
            ffi::hashjit_chain(self.raw(), values.as_mut_ptr(), iterations.as_ptr(), iterations.len())
        })
    }

    /// As [`compress`](Self::compress). The states lie back to back, and share `blocks` equally.
    pub fn compress_many(&self, states: &mut [u8], blocks: &[u8]) -> Result<()> {
        let state_size = self.state_size();
        let count = count_of("the states", states, state_size)?;
        let share = &blocks[..share_of("the blocks", blocks, count)?];
        let each = count_of("each state's blocks", share, self.block_size())?;
        // SAFETY: There are `count` states, and `each` blocks for each.
        check(unsafe {
            ffi::hashjit_compress_many(
                self.raw(),
                states.as_mut_ptr(),
                state_size,
                blocks.as_ptr().cast(),
                each,
                count,
            )
        })
    }

    /// Writes the HMAC of each message, under one key.
    pub fn hmac_many(
        &self,
        key: impl AsRef<[u8]>,
        messages: &[impl AsRef<[u8]>],
        out: &mut [u8],
    ) -> Result<()> {
        require_items("the output", out, messages.len(), self.digest_size())?;
        let key = key.as_ref();
        let Table { data, sizes, .. } = Table::new(messages);
        // SAFETY: Each slice comes with its size, and `out` holds a digest for each message.
        check(unsafe {
            ffi::hashjit_hmac_many(
                self.raw(),
                key.as_ptr().cast(),
                key.len(),
                data.as_ptr(),
                sizes.as_ptr(),
                data.len(),
                out.as_mut_ptr(),
            )
        })
    }

    /// Derives a key from each pair of a password and a salt. The keys share `out` equally.
    pub fn pbkdf2_many(
        &self,
        passwords: &[impl AsRef<[u8]>],
        salts: &[impl AsRef<[u8]>],
        iterations: u64,
        out: &mut [u8],
    ) -> Result<()> {
        let count = passwords.len();
        require(salts.len() == count, "each password needs one salt")?;
        let each = share_of("the output", out, count)?;
        let (passwords, salts) = (Table::new(passwords), Table::new(salts));
        // SAFETY: Both tables have `count` entries, and `out` holds `each` bytes for each.
        check(unsafe {
            ffi::hashjit_pbkdf2_many(
                self.raw(),
                passwords.data.as_ptr(),
                passwords.sizes.as_ptr(),
                salts.data.as_ptr(),
                salts.sizes.as_ptr(),
                count,
                iterations,
                out.as_mut_ptr(),
                each,
            )
        })
    }
}
