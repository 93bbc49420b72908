//! The caller's readers, writers and closures as C callbacks.
//!
//! Neither a panic nor an `io::Error` can pass through C. So a callback keeps its failure and cancels the
//! call, and the failure goes on its way once the library has returned.

use std::any::Any;
use std::cell::Cell;
use std::ffi::{c_char, c_int, c_void};
use std::io::{self, ErrorKind, Read, Seek, Write};
use std::panic::{self, AssertUnwindSafe};
use std::{slice, thread};

use crate::error::{Result, check};
use crate::ffi;

const GO_ON: c_int = 0;
const CANCEL: c_int = 1;

/// A callback's context: what it calls, and how that has fared.
pub(crate) struct Callback<T> {
    target: T,
    outcome: thread::Result<io::Result<()>>,
}

impl<T> Callback<T> {
    /// Gives `call` the context for this file's callbacks. Their failure takes the place of its result.
    pub fn with<R>(target: T, call: impl FnOnce(*mut c_void) -> Result<R>) -> Result<R> {
        let mut callback = Self { target, outcome: Ok(Ok(())) };
        let result = call((&raw mut callback).cast());
        callback.outcome.unwrap_or_else(|payload| panic::resume_unwind(payload))?;
        result
    }

    /// # Safety
    /// Here and in the callbacks below, `context` is from a running `Callback::<T>::with` on this thread.
    unsafe fn run(context: *mut c_void, body: impl FnOnce(&mut T) -> io::Result<()>) -> c_int {
        // SAFETY: The library runs one callback at a time, so nothing else borrows the context.
        let callback = unsafe { &mut *context.cast::<Self>() };
        if let Ok(Ok(())) = callback.outcome {
            callback.outcome = panic::catch_unwind(AssertUnwindSafe(|| body(&mut callback.target)));
        }
        if let Ok(Ok(())) = callback.outcome { GO_ON } else { CANCEL }
    }
}

unsafe extern "C" fn write<W: Write>(context: *mut c_void, text: *const c_char, size: usize) -> c_int {
    // SAFETY: The library gives `size` bytes, whose pointer may be null where there are none.
    unsafe {
        let text = if size == 0 { &[] } else { slice::from_raw_parts(text.cast(), size) };
        Callback::<W>::run(context, |writer| writer.write_all(text))
    }
}

pub(crate) unsafe extern "C" fn read<R: Read>(
    context: *mut c_void,
    buffer: *mut c_char,
    size: *mut usize,
) -> c_int {
    // SAFETY: The library gives room for `*size` bytes, and refuses a reader that claims more. They are
    // zeroed, since a reader may look at them.
    unsafe {
        buffer.write_bytes(0, *size);
        let buffer = slice::from_raw_parts_mut(buffer.cast(), *size);
        Callback::<R>::run(context, |reader| {
            loop {
                match reader.read(buffer) {
                    Err(error) if error.kind() == ErrorKind::Interrupted => {}
                    result => return result.map(|count| *size = count),
                }
            }
        })
    }
}

pub(crate) unsafe extern "C" fn rewind<R: Seek>(context: *mut c_void) -> c_int {
    // SAFETY: See `run`.
    unsafe { Callback::<R>::run(context, R::rewind) }
}

pub(crate) type Progress<'a> = &'a mut dyn FnMut(u64, u64) -> bool;

pub(crate) unsafe extern "C" fn progress(context: *mut c_void, done: u64, total: u64) -> c_int {
    let mut goes_on = false;
    // SAFETY: See `run`. After a panic `goes_on` is still false.
    unsafe {
        Callback::<Progress>::run(context, |progress| {
            goes_on = progress(done, total);
            Ok(())
        });
    }
    if goes_on { GO_ON } else { CANCEL }
}

thread_local! {
    /// The panic of a hash's own closure. Threads share that closure, so its context can't keep one call's.
    static PANIC: Cell<Option<Box<dyn Any + Send>>> = const { Cell::new(None) };
}

/// # Safety
/// `context` points to an `F`.
pub(crate) unsafe extern "C" fn shared_progress<F: Fn(u64, u64) -> bool>(
    context: *mut c_void,
    done: u64,
    total: u64,
) -> c_int {
    // SAFETY: The caller says so.
    let progress = unsafe { &*context.cast::<F>() };
    let goes_on = panic::catch_unwind(AssertUnwindSafe(|| progress(done, total))).unwrap_or_else(|payload| {
        PANIC.set(Some(payload));
        false
    });
    if goes_on { GO_ON } else { CANCEL }
}

/// Goes on with any panic that `shared_progress` has caught on this thread.
pub(crate) fn resume_panic() {
    if let Some(payload) = PANIC.take() {
        panic::resume_unwind(payload);
    }
}

/// # Safety
/// `context` is from `Box::<T>::into_raw`, and isn't used again.
pub(crate) unsafe extern "C" fn release<T>(context: *mut c_void) {
    // SAFETY: The caller says so.
    drop(unsafe { Box::from_raw(context.cast::<T>()) });
}

/// Gives `call` a write callback and its context, which lead to `writer`.
pub(crate) fn write_to<W: Write>(
    writer: W,
    call: impl FnOnce(ffi::hashjit_write, *mut c_void) -> c_int,
) -> Result<()> {
    Callback::with(writer, |context| check(call(Some(write::<W>), context)))
}

/// The text that `call` writes.
pub(crate) fn text_of(call: impl FnOnce(&mut Vec<u8>) -> Result<()>) -> Result<String> {
    let mut text = Vec::new();
    call(&mut text)?;
    Ok(String::from_utf8_lossy(&text).into_owned())
}
