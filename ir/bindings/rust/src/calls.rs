//! Calling the library: arguments on the way in, results and failures on the way out.

use crate::handle::Handle;
use crate::{sys, Error, Module, Result};
use std::ffi::{c_char, CStr, CString};

/// Calls a C function whose first parameter is the module.
macro_rules! call {
    ($module:expr, $function:ident $(, $argument:expr)*) => {{
        // SAFETY: the module is alive, and no other thread has it. The library checks all handles
        // and numbers. Pointers come from references and slices that outlive the call.
        unsafe { $crate::sys::$function($module.as_raw() $(, $argument)*) }
    }};
}

/// The same for one that gives a string, which this copies.
macro_rules! call_for_string {
    ($($call:tt)*) => {{
        let text = call!($($call)*);
        // SAFETY: the string lasts at least until the next call on its module.
        unsafe { $crate::calls::copy_string(text) }
    }};
}

/// For one that edits and gives no status of its own.
macro_rules! edit {
    ($module:expr, $($call:tt)*) => {{
        let result = call!($module, $($call)*);
        $module.status().map(|()| result)
    }};
}

/// For an edit that always gives a handle.
macro_rules! make {
    ($module:expr, $($call:tt)*) => {
        edit!($module, $($call)*).map(|raw| $crate::handle::Handle::new($module, raw))
    };
}

/// For a question that can fail.
macro_rules! ask {
    ($module:expr, $($call:tt)*) => {{
        let had_failed = $module.has_failed();
        let answer = call!($module, $($call)*);
        $module.check_answer(had_failed).map(|()| answer)
    }};
}

/// For one that gives a status.
macro_rules! job {
    ($module:expr, $($call:tt)*) => {{
        let first = $module.diagnostic_count();
        $module.check_status(call!($module, $($call)*), first)
    }};
}

/// For a job whose last two parameters get its output, which this copies.
macro_rules! output {
    ($($call:tt)*) => {{
        let (mut start, mut count) = (std::ptr::null(), 0);
        let result = job!($($call)*, &mut start, &mut count);
        // SAFETY: the output lasts until the module is next written.
        result.map(|()| unsafe { $crate::calls::view(start, count) }.to_vec())
    }};
}

/// The same for text.
macro_rules! output_text {
    ($($call:tt)*) => {
        output!($($call)*).map(|text| $crate::calls::text_of(&text))
    };
}

pub(crate) fn c_string(text: &str) -> Result<CString> {
    CString::new(text).map_err(|_| Error::misuse("a string cannot hold a NUL"))
}

/// A string that may be null.
pub(crate) struct OptionalString(Option<CString>);

impl OptionalString {
    pub(crate) fn new(text: Option<&str>) -> Result<Self> {
        text.map(c_string).transpose().map(Self)
    }

    pub(crate) fn as_ptr(&self) -> *const c_char {
        self.0.as_deref().map_or(std::ptr::null(), CStr::as_ptr)
    }
}

/// # Safety
/// `text` is null, or ends in a NUL.
pub(crate) unsafe fn copy_string(text: *const c_char) -> Option<String> {
    // SAFETY: as the caller promises.
    (!text.is_null()).then(|| unsafe { CStr::from_ptr(text) }.to_string_lossy().into_owned())
}

/// # Safety
/// Unless `count` is 0, `start` points to so many items, which last while the slice is used.
pub(crate) unsafe fn view<'a, T>(start: *const T, count: usize) -> &'a [T] {
    match count {
        0 => &[],
        // SAFETY: as the caller promises.
        _ => unsafe { std::slice::from_raw_parts(start, count) },
    }
}

/// SPIR-V's strings need not be valid UTF-8. Stray bytes become U+FFFD.
pub(crate) fn text_of(text: &[c_char]) -> String {
    // SAFETY: a `c_char` is a byte.
    String::from_utf8_lossy(unsafe { view(text.as_ptr().cast(), text.len()) }).into_owned()
}

impl Module {
    pub(crate) fn has_failed(&self) -> bool {
        call!(self, spvt_module_status) != sys::SPVT_OK
    }

    /// After an error of a pass, questions still answer.
    pub(crate) fn check_answer(&self, had_failed: bool) -> Result<()> {
        if had_failed && call!(self, spvt_module_is_readable) {
            return Ok(());
        }
        self.status()
    }

    /// The library cannot tell another module's handle from its own with the same id.
    pub(crate) fn own<'h, H: Handle<'h>>(&self, handle: H) -> Result<H::Raw> {
        if !std::ptr::eq(handle.module(), self) {
            return Err(Error::misuse("this handle belongs to another module"));
        }
        Ok(handle.raw())
    }

    pub(crate) fn own_or_none<'h, H: Handle<'h>>(&self, handle: Option<H>) -> Result<H::Raw> {
        handle.map_or(Ok(H::Raw::default()), |handle| self.own(handle))
    }

    pub(crate) fn own_all<'h, H: Handle<'h>>(&self, handles: &[H]) -> Result<Vec<H::Raw>> {
        handles.iter().map(|&handle| self.own(handle)).collect()
    }

    pub(crate) fn some<'m, H: Handle<'m>>(&'m self, raw: H::Raw) -> Option<H> {
        (raw != H::Raw::default()).then(|| H::new(self, raw))
    }
}
