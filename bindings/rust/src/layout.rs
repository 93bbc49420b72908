//! Kernels for one shape of message.

use std::fmt;
use std::sync::Arc;

use crate::error::{Result, c_string, check, count_of, require, require_items};
use crate::handle::{Handle, or_null};
use crate::{Hash, ffi};

/// Kernels for one shape of message. Clones share them, and any number of threads may use them.
#[derive(Clone)]
pub struct Layout {
    handle: Arc<Handle<ffi::hashjit_layout>>,
    digest_size: usize,
}

/// What a layout's jobs read. What the layout doesn't use stays empty.
#[derive(Clone, Copy, Default)]
pub struct Jobs<'a> {
    /// The midstates that all the jobs share, back to back.
    pub midstates: &'a [u8],
    /// Each job's input, back to back.
    pub inputs: &'a [u8],
    /// Each job's counter.
    pub counters: &'a [u64],
}

/// A search for a digest that equals the target in the bits of the mask. By default it starts from 0, and
/// tries every counter but `u64::MAX`.
#[derive(Clone, Copy)]
pub struct Search<'a> {
    /// One digest long.
    pub mask: &'a [u8],
    /// One digest long.
    pub target: &'a [u8],
    /// The midstates, back to back.
    pub midstates: &'a [u8],
    /// The input that all the counters share.
    pub input: &'a [u8],
    /// The first counter to try.
    pub first: u64,
    /// How many counters to try.
    pub count: u64,
}

impl Default for Search<'_> {
    fn default() -> Self {
        Self { mask: &[], target: &[], midstates: &[], input: &[], first: 0, count: u64::MAX }
    }
}

impl Hash {
    /// Compiles a layout such as `"input=22,counter=1,digest"`. `docs/library.md` has the grammar.
    pub fn layout(&self, text: &str) -> Result<Layout> {
        let text = c_string("the layout", text)?;
        // SAFETY: The text is a C string, and the call makes a new layout.
        let handle = unsafe {
            Handle::new(ffi::hashjit_layout_free, |out| {
                ffi::hashjit_layout_compile(self.raw(), text.as_ptr(), out)
            })
        }?;
        Ok(Layout { handle: Arc::new(handle), digest_size: self.digest_size() })
    }
}

impl Layout {
    /// The bytes of one job's input.
    pub fn input_size(&self) -> usize {
        // SAFETY: The layout is alive.
        unsafe { ffi::hashjit_layout_input_size(self.handle.get()) }
    }

    /// The bytes of one call's midstates.
    pub fn midstate_size(&self) -> usize {
        // SAFETY: The layout is alive.
        unsafe { ffi::hashjit_layout_midstate_size(self.handle.get()) }
    }

    /// A copy that holds the bytes of the layout's `secret` items, and wipes them when its last clone goes.
    pub fn with_secret(&self, secret: impl AsRef<[u8]>) -> Result<Self> {
        let secret = secret.as_ref();
        // SAFETY: The slice comes with its size, and the call makes a new layout.
        let handle = unsafe {
            Handle::new(ffi::hashjit_layout_free, |out| {
                ffi::hashjit_layout_with_secret(self.handle.get(), secret.as_ptr().cast(), secret.len(), out)
            })
        }?;
        Ok(Self { handle: Arc::new(handle), ..*self })
    }

    /// Runs one job for each digest that `out` holds.
    pub fn digest(&self, jobs: Jobs, out: &mut [u8]) -> Result<()> {
        let count = count_of("the output", out, self.digest_size)?;
        self.require_jobs(jobs, count)?;
        // SAFETY: Every size was checked, and the library refuses null counters where it needs them.
        check(unsafe {
            ffi::hashjit_layout_digest(
                self.handle.get(),
                or_null(jobs.midstates),
                jobs.inputs.as_ptr().cast(),
                or_null(jobs.counters),
                count,
                out.as_mut_ptr(),
            )
        })
    }

    /// As [`Hash::chain`]. A job's counter goes up by one after each iteration.
    pub fn chain(&self, jobs: Jobs, values: &mut [u8], iterations: &[u64]) -> Result<()> {
        require_items("the values", values, iterations.len(), self.digest_size)?;
        self.require_jobs(jobs, iterations.len())?;
        // SAFETY: As in `digest`.
        check(unsafe {
            ffi::hashjit_layout_chain(
                self.handle.get(),
                or_null(jobs.midstates),
                jobs.inputs.as_ptr().cast(),
                or_null(jobs.counters),
                values.as_mut_ptr(),
                iterations.as_ptr(),
                iterations.len(),
            )
        })
    }

    /// The lowest counter whose digest is as wanted, if there is one. [`Hash::with_progress`] can cancel it.
    pub fn search(&self, wanted: Search) -> Result<Option<u64>> {
        require_items("the mask", wanted.mask, 1, self.digest_size)?;
        require_items("the target", wanted.target, 1, self.digest_size)?;
        self.require_jobs(Jobs { midstates: wanted.midstates, inputs: wanted.input, counters: &[] }, 1)?;
        let (mut counter, mut found) = (0, 0);
        // SAFETY: Every size was checked.
        check(unsafe {
            ffi::hashjit_layout_search(
                self.handle.get(),
                or_null(wanted.midstates),
                wanted.input.as_ptr().cast(),
                wanted.first,
                wanted.count,
                wanted.mask.as_ptr(),
                wanted.target.as_ptr(),
                &mut counter,
                &mut found,
            )
        })?;
        Ok((found != 0).then_some(counter))
    }

    fn require_jobs(&self, jobs: Jobs, count: usize) -> Result<()> {
        require_items("the midstates", jobs.midstates, 1, self.midstate_size())?;
        require_items("the inputs", jobs.inputs, count, self.input_size())?;
        require(jobs.counters.is_empty() || jobs.counters.len() == count, "each job needs one counter")
    }
}

impl fmt::Debug for Layout {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Layout").finish_non_exhaustive()
    }
}

// A midstate or an input may stand for a key.
impl fmt::Debug for Jobs<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Jobs").finish_non_exhaustive()
    }
}

impl fmt::Debug for Search<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Search")
            .field("first", &self.first)
            .field("count", &self.count)
            .finish_non_exhaustive()
    }
}
