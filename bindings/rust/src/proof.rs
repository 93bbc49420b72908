//! Proofs of sequential work. `docs/proofs.md` has their format.

use std::ffi::{c_int, c_void};
use std::io::{Cursor, Read, Seek, Write};
use std::{fmt, mem, ptr};

use crate::callback::{self, Callback, text_of, write_to};
use crate::error::{Error, Result, check, require_items};
use crate::{Digest, Hash, ffi};

/// What proving and verifying may be told. `Default` leaves everything off.
#[derive(Default)]
pub struct ProofOptions<'a> {
    /// A proof of more iterations in all is refused. 0 means 10^13.
    pub max_iterations: u64,
    /// Takes the iterations done and their total, which is 0 until it is known. Returns `false` to cancel.
    pub progress: Option<&'a mut dyn FnMut(u64, u64) -> bool>,
    /// Verify text that has no `end` as far as its last whole line.
    pub partial: bool,
    /// Where `progress` cancels proving, first write a checkpoint.
    pub keep_work: bool,
    /// Prove with no header, since the start is the last value of a proof.
    pub resume: bool,
    /// Unless 0, proving ends after so long, and its iterations may be 0.
    pub seconds: f64,
    /// Unless 0, proving also ends any segment that has taken so long.
    pub segment_seconds: f64,
}

/// One line of a proof.
#[derive(Clone, Copy, Debug)]
pub struct ProofSegment<'a> {
    /// How often the value before is hashed.
    pub iterations: u64,
    /// What that must give.
    pub checkpoint: &'a [u8],
    /// A digest that the last iteration hashes after the value.
    pub mixin: Option<&'a [u8]>,
}

/// What a proof shows: only that its end follows from its start. Compare the start and the iterations with
/// what you expect.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct ProofResult {
    /// The hash's spec, as [`Hash::spec`] gives it.
    pub spec: String,
    /// The value before the first segment.
    pub start: Digest,
    /// The last good checkpoint.
    pub end: Digest,
    /// The iterations from `start` to `end`.
    pub iterations: u64,
    /// The segments from `start` to `end`.
    pub segments: u64,
    /// In [`Error::WrongProof`], the first bad segment, counted from 1. Otherwise 0.
    pub bad_segment: u64,
    /// That segment's line in the text, or 0.
    pub bad_line: u64,
    /// Whether the proof is good and reaches its `end` line.
    pub finished: bool,
    /// The bytes of good text before `end`, or before a last line that was cut short.
    pub resume_at: u64,
}

/// What a proof says of itself, unverified. It is no [`ProofResult`], so that it can't pass for one.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct ProofClaim {
    /// The value before the first segment.
    pub start: Digest,
    /// The last checkpoint.
    pub end: Digest,
    /// The iterations from `start` to `end`.
    pub iterations: u64,
    /// The segments from `start` to `end`.
    pub segments: u64,
    /// Whether the proof has its `end` line.
    pub finished: bool,
    /// The bytes of text before `end`, or before a last line that was cut short.
    pub resume_at: u64,
}

impl ProofOptions<'_> {
    /// Gives `call` the options in C's form, which hold only until it returns.
    fn lend<T>(self, call: impl FnOnce(&ffi::hashjit_proof_options) -> Result<T>) -> Result<T> {
        let options = ffi::hashjit_proof_options {
            size: size_of::<ffi::hashjit_proof_options>(),
            max_iterations: self.max_iterations,
            progress: None,
            context: ptr::null_mut(),
            flags: u64::from(self.partial) * ffi::HASHJIT_PROOF_PARTIAL
                + u64::from(self.keep_work) * ffi::HASHJIT_PROOF_KEEP_WORK
                + u64::from(self.resume) * ffi::HASHJIT_PROOF_RESUME,
            seconds: self.seconds,
            segment_seconds: self.segment_seconds,
        };
        let Some(progress) = self.progress else { return call(&options) };
        Callback::<callback::Progress>::with(progress, |context| {
            call(&ffi::hashjit_proof_options { progress: Some(callback::progress), context, ..options })
        })
    }
}

impl Hash {
    /// A proof of `iterations` in all from `start`. The last segment takes the remainder.
    pub fn prove(
        &self,
        start: &[u8],
        iterations: u64,
        segments: u64,
        options: ProofOptions,
    ) -> Result<String> {
        text_of(|text| self.prove_to(text, start, iterations, segments, options))
    }

    /// As [`prove`](Self::prove), written a line at a time. The writer is flushed at the end, also of a
    /// cancelled proof.
    pub fn prove_to(
        &self,
        mut writer: impl Write,
        start: &[u8],
        iterations: u64,
        segments: u64,
        options: ProofOptions,
    ) -> Result<()> {
        require_items("the start", start, 1, self.digest_size())?;
        let proved = options.lend(|options| {
            // SAFETY: The start is a digest, and each callback comes with its context.
            write_to(&mut writer, |write, context| unsafe {
                ffi::hashjit_prove(self.raw(), start.as_ptr(), iterations, segments, options, write, context)
            })
        });
        // A `BufWriter` that is only dropped keeps its failure to itself.
        if matches!(proved, Ok(()) | Err(Error::Cancelled)) {
            writer.flush()?;
        }
        proved
    }

    /// Verifies a proof's text. A wrong proof is [`Error::WrongProof`], and a malformed one [`Error::BadInput`].
    pub fn verify(&self, text: impl AsRef<[u8]>, options: ProofOptions) -> Result<ProofResult> {
        self.verify_seekable(Cursor::new(text.as_ref()), options)
    }

    /// As [`verify`](Self::verify), in bounded memory and in one pass, as a pipe needs.
    pub fn verify_from<R: Read>(&self, reader: R, options: ProofOptions) -> Result<ProofResult> {
        // SAFETY: Each callback comes with its context.
        self.read_proof(reader, options, |context, options, result| unsafe {
            ffi::hashjit_verify_from(self.raw(), Some(callback::read::<R>), None, context, options, result)
        })
    }

    /// As [`verify_from`](Self::verify_from), but reads twice from the reader's very start. So a malformed or
    /// too long proof is refused before any hashing.
    pub fn verify_seekable<R: Read + Seek>(
        &self,
        mut reader: R,
        options: ProofOptions,
    ) -> Result<ProofResult> {
        reader.rewind()?;
        // SAFETY: Each callback comes with its context.
        self.read_proof(reader, options, |context, options, result| unsafe {
            ffi::hashjit_verify_from(
                self.raw(),
                Some(callback::read::<R>),
                Some(callback::rewind::<R>),
                context,
                options,
                result,
            )
        })
    }

    /// Checks the form and spec of a finished or partial proof. It hashes nothing.
    pub fn scan_proof<R: Read>(&self, reader: R) -> Result<ProofClaim> {
        // SAFETY: The callback comes with its context.
        let scanned = self.read_proof(reader, ProofOptions::default(), |context, _, result| unsafe {
            ffi::hashjit_scan_proof(self.raw(), Some(callback::read::<R>), context, result)
        });
        let ProofResult { start, end, iterations, segments, finished, resume_at, .. } = scanned?;
        Ok(ProofClaim { start, end, iterations, segments, finished, resume_at })
    }

    /// Verifies a proof that is kept in another format. It needs at least one segment.
    pub fn verify_segments<'a>(
        &self,
        start: &[u8],
        segments: impl IntoIterator<Item = ProofSegment<'a>>,
        options: ProofOptions,
    ) -> Result<ProofResult> {
        let require_digest = |what, bytes| require_items(what, bytes, 1, self.digest_size());
        require_digest("the start", start)?;
        let (mut iterations, mut checkpoints, mut mixins) = (Vec::new(), Vec::new(), Vec::new());
        for segment in segments {
            require_digest("a checkpoint", segment.checkpoint)?;
            segment.mixin.map_or(Ok(()), |mixin| require_digest("a mixin", mixin))?;
            iterations.push(segment.iterations);
            checkpoints.extend_from_slice(segment.checkpoint);
            mixins.push(segment.mixin.map_or(ptr::null(), <[u8]>::as_ptr));
        }
        options.lend(|options| {
            // SAFETY: Each array has an entry for each segment, and each value is a digest.
            self.proof_result(|result| unsafe {
                ffi::hashjit_verify_segments(
                    self.raw(),
                    start.as_ptr(),
                    iterations.as_ptr(),
                    checkpoints.as_ptr(),
                    mixins.as_ptr(),
                    iterations.len(),
                    options,
                    result,
                )
            })
        })
    }

    /// Gives `call` the context of the reader's callbacks, the options, and room for the result.
    fn read_proof<R>(
        &self,
        reader: R,
        options: ProofOptions,
        call: impl FnOnce(*mut c_void, &ffi::hashjit_proof_options, &mut ffi::hashjit_proof_result) -> c_int,
    ) -> Result<ProofResult> {
        options.lend(|options| {
            Callback::with(reader, |context| self.proof_result(|result| call(context, options, result)))
        })
    }

    fn proof_result(
        &self,
        call: impl FnOnce(&mut ffi::hashjit_proof_result) -> c_int,
    ) -> Result<ProofResult> {
        // SAFETY: The fields are integers and a pointer, which may all be zero.
        let mut raw: ffi::hashjit_proof_result = unsafe { mem::zeroed() };
        raw.size = size_of_val(&raw);
        let status = call(&mut raw);
        let result = ProofResult {
            spec: self.spec(),
            start: Digest { bytes: raw.start, size: self.digest_size() },
            end: Digest { bytes: raw.end, size: self.digest_size() },
            iterations: raw.iterations,
            segments: raw.segments,
            bad_segment: raw.bad_segment,
            bad_line: raw.bad_line,
            finished: raw.finished != 0,
            resume_at: raw.resume_at,
        };
        if result.bad_segment != 0 {
            return Err(Error::WrongProof(Box::new(result)));
        }
        check(status).map(|()| result)
    }
}

impl fmt::Debug for ProofOptions<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("ProofOptions").finish_non_exhaustive()
    }
}
