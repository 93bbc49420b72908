//! A compiled hash function, and its calls for one message.

use std::sync::Arc;
use std::{fmt, iter, ptr};

use crate::callback::{release, shared_progress, text_of, write_to};
use crate::error::{Result, c_string, check, copy_text, count_of, require_items};
use crate::handle::Handle;
use crate::message::Start;
use crate::{Digest, ffi};

/// Checks a spec, such as `"sha256"` or `"sha256,rounds=72"`. Each kernel is generated once the work so
/// far repays it, so keep the hash and reuse it.
pub fn compile(spec: &str) -> Result<Hash> {
    compile_with(spec, "")
}

/// As [`compile`], with options such as `"backend=avx2,threads=0"`.
pub fn compile_with(spec: &str, options: &str) -> Result<Hash> {
    let (spec, options) = (c_string("the spec", spec)?, c_string("the options' text", options)?);
    // SAFETY: Both texts are C strings.
    let handle = unsafe {
        Handle::new(ffi::hashjit_free, |out| ffi::hashjit_compile(spec.as_ptr(), options.as_ptr(), out))
    }?;
    Hash::adopt(handle, false)
}

/// The library's version.
pub fn version() -> String {
    // SAFETY: The text is a constant.
    unsafe { copy_text(ffi::hashjit_version()) }
}

/// The backends that run on this machine.
pub fn backends() -> Result<Vec<String>> {
    // SAFETY: The callback comes with its context.
    let names =
        text_of(|text| write_to(text, |write, context| unsafe { ffi::hashjit_backends(write, context) }))?;
    Ok(names.split(',').map(String::from).collect())
}

/// The form of what [`Hash::explain`] gives.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u32)]
pub enum Format {
    /// For people.
    Text = ffi::HASHJIT_TEXT,
    /// For programs.
    Json = ffi::HASHJIT_JSON,
}

/// A compiled hash function. Clones share its kernels, and any number of threads may use it.
#[derive(Clone)]
pub struct Hash(Arc<Shared>);

struct Shared {
    handle: Handle<ffi::hashjit_hash>,
    digest_size: usize,
    block_size: usize,
    may_be_cancelled: bool,
    start: Start,
}

impl Hash {
    fn adopt(handle: Handle<ffi::hashjit_hash>, may_be_cancelled: bool) -> Result<Self> {
        // SAFETY: The hash is alive.
        let (digest_size, block_size) =
            unsafe { (ffi::hashjit_digest_size(handle.get()), ffi::hashjit_block_size(handle.get())) };
        let start = Start::new(&handle, may_be_cancelled)?;
        Ok(Self(Arc::new(Shared { handle, digest_size, block_size, may_be_cancelled, start })))
    }

    #[inline]
    pub(crate) fn raw(&self) -> *const ffi::hashjit_hash {
        self.0.handle.get()
    }

    #[inline]
    pub(crate) fn start(&self) -> &Start {
        &self.0.start
    }

    /// A hash with the same kernels whose long calls, and those of its streams, layouts and trees, ask
    /// `progress` now and then, on the calling thread. The closure takes the work done and its total, and
    /// returns `false` to end the call with [`Error::Cancelled`](crate::Error::Cancelled).
    pub fn with_progress<F>(&self, progress: F) -> Result<Self>
    where
        F: Fn(u64, u64) -> bool + Send + Sync + 'static,
    {
        let context = Box::into_raw(Box::new(progress)).cast();
        // SAFETY: The call makes a new hash. The library owns the box, and releases it after its last use.
        let handle = unsafe {
            Handle::new(ffi::hashjit_free, |out| {
                ffi::hashjit_with_progress(
                    self.raw(),
                    Some(shared_progress::<F>),
                    context,
                    Some(release::<F>),
                    out,
                )
            })
        }?;
        Self::adopt(handle, true)
    }

    /// An ordinary hash that holds these bytes, as in `bind(&[("key", key)])`. It wipes them when its last
    /// clone goes, with all that was made from it. `docs/keys.md` has each hash's arguments.
    pub fn bind(&self, arguments: &[(&str, &[u8])]) -> Result<Self> {
        let names = arguments.iter().map(|(name, _)| c_string("an argument's name", name));
        let names = names.collect::<Result<Vec<_>>>()?;
        let plain: Vec<_> = iter::zip(&names, arguments)
            .map(|(name, (_, bytes))| ffi::hashjit_argument {
                name: name.as_ptr(),
                data: bytes.as_ptr().cast(),
                size: bytes.len(),
            })
            .collect();
        // SAFETY: Each name is a C string, each slice comes with its size, and the call makes a new hash.
        let handle = unsafe {
            Handle::new(ffi::hashjit_free, |out| {
                ffi::hashjit_bind(self.raw(), plain.as_ptr(), plain.len(), out)
            })
        }?;
        Self::adopt(handle, self.0.may_be_cancelled)
    }

    /// The spec's canonical text.
    pub fn spec(&self) -> String {
        // SAFETY: The text lasts as long as the hash.
        unsafe { copy_text(ffi::hashjit_spec(self.raw())) }
    }

    /// The bytes of a digest.
    #[inline]
    pub fn digest_size(&self) -> usize {
        self.0.digest_size
    }

    /// The bytes of a block.
    #[inline]
    pub fn block_size(&self) -> usize {
        self.0.block_size
    }

    /// The bytes of a state.
    pub fn state_size(&self) -> usize {
        // SAFETY: The hash is alive.
        unsafe { ffi::hashjit_state_size(self.raw()) }
    }

    /// Compiles the kernels of a shape, such as `"chain"`, or of the usual shapes, and describes each.
    pub fn explain(&self, shape: Option<&str>, format: Format) -> Result<String> {
        let shape = shape.map(|shape| c_string("the shape", shape)).transpose()?;
        let shape = shape.as_ref().map_or(ptr::null(), |shape| shape.as_ptr());
        text_of(|text| {
            // SAFETY: The shape is null or a C string, and the callback comes with its context.
            write_to(text, |write, context| unsafe {
                ffi::hashjit_explain(self.raw(), shape, format as _, write, context)
            })
        })
    }

    /// The digest of one message.
    #[inline]
    pub fn digest(&self, data: impl AsRef<[u8]>) -> Result<Digest> {
        let data = data.as_ref();
        // SAFETY: The slice comes with its size, and `out` holds any digest.
        Digest::written_by(self.digest_size(), |out| unsafe {
            ffi::hashjit_digest(self.raw(), data.as_ptr().cast(), data.len(), out)
        })
    }

    /// Fills `out` with the output of a sponge or of BLAKE3.
    pub fn xof(&self, data: impl AsRef<[u8]>, out: &mut [u8]) -> Result<()> {
        let data = data.as_ref();
        // SAFETY: Each slice comes with its size.
        check(unsafe {
            ffi::hashjit_xof(self.raw(), data.as_ptr().cast(), data.len(), out.as_mut_ptr(), out.len())
        })
    }

    /// Compresses whole blocks onto a state, with no padding.
    pub fn compress(&self, state: &mut [u8], blocks: &[u8]) -> Result<()> {
        require_items("the state", state, 1, self.state_size())?;
        let count = count_of("the blocks", blocks, self.block_size())?;
        // SAFETY: Both sizes were checked.
        check(unsafe {
            ffi::hashjit_compress(self.raw(), state.as_mut_ptr(), state.len(), blocks.as_ptr().cast(), count)
        })
    }

    /// The HMAC of one message.
    pub fn hmac(&self, key: impl AsRef<[u8]>, data: impl AsRef<[u8]>) -> Result<Digest> {
        let (key, data) = (key.as_ref(), data.as_ref());
        // SAFETY: Each slice comes with its size, and `out` holds any digest.
        Digest::written_by(self.digest_size(), |out| unsafe {
            ffi::hashjit_hmac(
                self.raw(),
                key.as_ptr().cast(),
                key.len(),
                data.as_ptr().cast(),
                data.len(),
                out,
            )
        })
    }

    /// Fills `out` with a key that PBKDF2 derives.
    pub fn pbkdf2(
        &self,
        password: impl AsRef<[u8]>,
        salt: impl AsRef<[u8]>,
        iterations: u64,
        out: &mut [u8],
    ) -> Result<()> {
        self.pbkdf2_many(&[password], &[salt], iterations, out)
    }
}

impl fmt::Debug for Hash {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Hash").field(&self.spec()).finish()
    }
}
