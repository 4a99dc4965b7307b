//! Closures that the library calls. C can carry neither an error nor a panic, so each is kept, and
//! goes on once the library has returned.

use crate::{Error, Result};
use std::any::Any;
use std::ffi::c_void;
use std::panic::{catch_unwind, resume_unwind, AssertUnwindSafe};

enum Stop {
    Error(Error),
    Panic(Box<dyn Any + Send>),
}

/// Takes one argument `A`, and gives a status or verdict.
pub(crate) struct Callback<'f, A> {
    work: Box<dyn FnMut(A) -> Result<u32> + 'f>,
    stop: Option<Stop>,
}

impl<'f, A> Callback<'f, A> {
    /// `call` gets the context to hand to the library, which must forget it before `call` returns.
    pub(crate) fn during<T>(
        work: impl FnMut(A) -> Result<u32> + 'f,
        call: impl FnOnce(*mut c_void) -> Result<T>,
    ) -> Result<T> {
        let mut callback = Self { work: Box::new(work), stop: None };
        let result = call(std::ptr::from_mut(&mut callback).cast());
        match callback.stop {
            None => result,
            Some(Stop::Error(error)) => Err(error),
            Some(Stop::Panic(payload)) => resume_unwind(payload),
        }
    }

    /// Gives `None` from the first error or panic on.
    ///
    /// # Safety
    /// `context` is from [`Callback::during`] with the same `A`, and is not entered already.
    pub(crate) unsafe fn enter(context: *mut c_void, argument: A) -> Option<u32> {
        // SAFETY: as the caller promises.
        let callback = unsafe { &mut *context.cast::<Self>() };
        if callback.stop.is_none() {
            // A panic is resumed before the caller can look at what the closure has left.
            match catch_unwind(AssertUnwindSafe(|| (callback.work)(argument))) {
                Ok(Ok(answer)) => return Some(answer),
                Ok(Err(error)) => callback.stop = Some(Stop::Error(error)),
                Err(payload) => callback.stop = Some(Stop::Panic(payload)),
            }
        }
        None
    }
}
