//! The pointers that cross to the C library: its objects, and tables of the caller's slices.

use std::ffi::{c_int, c_void};
use std::marker::PhantomData;
use std::ptr;

use crate::error::{Result, check};

/// Owns an object of the C library. Only `&mut` gives a pointer through which the object may change.
pub(crate) struct Handle<T> {
    object: *mut T,
    free: unsafe extern "C" fn(*mut T),
}

// SAFETY: No object of the library belongs to a thread.
unsafe impl<T> Send for Handle<T> {}
// SAFETY: Any number of threads may make the calls that take a `const` object, while none changes it.
unsafe impl<T> Sync for Handle<T> {}

impl<T> Handle<T> {
    /// # Safety
    /// Where `make` succeeds, it has written a new object that `free` frees.
    pub unsafe fn new(
        free: unsafe extern "C" fn(*mut T),
        make: impl FnOnce(*mut *mut T) -> c_int,
    ) -> Result<Self> {
        let mut object = ptr::null_mut();
        check(make(&raw mut object))?;
        Ok(Self { object, free })
    }

    pub fn get(&self) -> *const T {
        self.object
    }

    pub fn get_mut(&mut self) -> *mut T {
        self.object
    }
}

impl<T> Drop for Handle<T> {
    fn drop(&mut self) {
        // SAFETY: The object is ours alone, and objects may be freed in any order.
        unsafe { (self.free)(self.object) }
    }
}

/// Borrowed messages, as the equally long arrays of pointers and sizes that the library reads.
pub(crate) struct Table<'a> {
    pub data: Vec<*const c_void>,
    pub sizes: Vec<usize>,
    messages: PhantomData<&'a [u8]>,
}

impl<'a> Table<'a> {
    pub fn new(messages: &'a [impl AsRef<[u8]>]) -> Self {
        // `as_ref` is called once for each message, since a second call might give another slice.
        let (data, sizes) =
            messages.iter().map(AsRef::as_ref).map(|bytes| (bytes.as_ptr().cast(), bytes.len())).unzip();
        Self { data, sizes, messages: PhantomData }
    }
}

/// For an optional array, which the library reads unless it is null. An empty slice's own pointer isn't.
pub(crate) fn or_null<T>(items: &[T]) -> *const T {
    if items.is_empty() { ptr::null() } else { items.as_ptr() }
}
