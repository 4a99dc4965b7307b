//! Running a module with no driver, and comparing two by what they do.

use crate::calls::{c_string, text_of, view, OptionalString};
use crate::{sys, Diagnostic, Error, Module, Result, Verdict};
use std::ffi::{c_char, c_void};
use std::marker::PhantomData;
use std::ptr::{null, NonNull};

/// What a buffer may hold. Numbers and arrays of them do.
///
/// # Safety
/// The type has no padding, and any bytes are a valid value of it.
pub unsafe trait Plain: Copy {}

macro_rules! plain {
    ($($number:ty)*) => {$(
        // SAFETY: any bytes are a number.
        unsafe impl Plain for $number {}
    )*};
}

plain!(u8 u16 u32 u64 i8 i16 i32 i64 f32 f64);

// SAFETY: an array adds no padding.
unsafe impl<T: Plain, const N: usize> Plain for [T; N] {}

/// The settings of one run, from [`Module::runner`]. It holds the buffers until the run ends:
///
/// ```compile_fail,E0505
/// let (module, mut numbers) = (spvt::Module::new().unwrap(), vec![0u32]);
/// let runner = module.runner().unwrap().bind(0, 0, &mut numbers).unwrap();
/// drop(numbers);
/// runner.dispatch(None).unwrap();
/// ```
#[must_use]
pub struct Runner<'a> {
    module: &'a Module,
    raw: NonNull<sys::spvt_runner>,
    buffers: PhantomData<&'a mut [u8]>,
}

/// What [`Runner::compare`] has found.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Comparison {
    /// Whether the two differ.
    pub verdict: Verdict,
    /// What `spvt diff --run` prints.
    pub text: String,
    /// They say why a verdict is unknown.
    pub warnings: Vec<Diagnostic>,
}

impl Module {
    /// Prepares to interpret the module. A run does not change it, not even one that fails.
    pub fn runner(&self) -> Result<Runner<'_>> {
        self.status()?;
        let raw = NonNull::new(call!(self, spvt_runner_create)).ok_or_else(Error::no_memory)?;
        Ok(Runner { module: self, raw, buffers: PhantomData })
    }
}

impl Drop for Runner<'_> {
    fn drop(&mut self) {
        call!(self, spvt_runner_destroy);
    }
}

impl<'a> Runner<'a> {
    // The macros for a module's calls need these three.

    fn as_raw(&self) -> *mut sys::spvt_runner {
        self.raw.as_ptr()
    }

    fn diagnostic_count(&self) -> usize {
        self.module.diagnostic_count()
    }

    fn check_status(&self, status: sys::spvt_status, first: usize) -> Result<()> {
        self.module.check_status(status, first)
    }

    /// How many workgroups run: one unless set.
    pub fn groups(self, [x, y, z]: [u32; 3]) -> Result<Self> {
        job!(self, spvt_runner_set_groups, x, y, z).map(|()| self)
    }

    /// The size of a workgroup, for a kernel that leaves it open.
    pub fn local_size(self, [x, y, z]: [u32; 3]) -> Result<Self> {
        job!(self, spvt_runner_set_local_size, x, y, z).map(|()| self)
    }

    /// A power of two up to 128: 32 unless set.
    pub fn subgroup_size(self, size: u32) -> Result<Self> {
        job!(self, spvt_runner_set_subgroup_size, size).map(|()| self)
    }

    /// After so many steps, those of all invocations together, the run fails.
    pub fn step_limit(self, steps: u64) -> Result<Self> {
        job!(self, spvt_runner_set_step_limit, steps).map(|()| self)
    }

    /// Gives the module a buffer, which is written only if the run succeeds. A kernel's pointer
    /// parameter N is set 0, binding N.
    pub fn bind<T: Plain>(self, set: u32, binding: u32, buffer: &'a mut [T]) -> Result<Self> {
        self.bind_element(set, binding, 0, buffer)
    }

    /// The same for one of an array of buffers.
    pub fn bind_element<T: Plain>(
        self,
        set: u32,
        binding: u32,
        element: u32,
        buffer: &'a mut [T],
    ) -> Result<Self> {
        let (size, start) = (size_of_val(buffer), buffer.as_mut_ptr().cast());
        job!(self, spvt_runner_bind, set, binding, element, start, size).map(|()| self)
    }

    /// The same for one that the module reaches through a physical pointer.
    pub fn bind_address<T: Plain>(self, address: u64, buffer: &'a mut [T]) -> Result<Self> {
        let (size, start) = (size_of_val(buffer), buffer.as_mut_ptr().cast());
        job!(self, spvt_runner_bind_address, address, start, size).map(|()| self)
    }

    /// Gives the module its push constants.
    pub fn push_constants<T: Plain>(self, constants: &'a [T]) -> Result<Self> {
        let (size, start) = (size_of_val(constants), constants.as_ptr().cast());
        job!(self, spvt_runner_push_constants, start, size).map(|()| self)
    }

    /// The value of the next parameter that has no buffer: a number, or scalars as in "1, 2.5".
    pub fn argument(self, value: impl ToString) -> Result<Self> {
        let text = c_string(&value.to_string())?;
        job!(self, spvt_runner_add_argument, text.as_ptr()).map(|()| self)
    }

    /// What the module's printf writes is appended to `text`.
    pub fn output(self, text: &'a mut String) -> Result<Self> {
        let context = std::ptr::from_mut(text).cast();
        job!(self, spvt_runner_set_output, Some(append), context).map(|()| self)
    }

    /// A line for each value that is computed is appended to `text`.
    pub fn trace(self, text: &'a mut String) -> Result<Self> {
        let context = std::ptr::from_mut(text).cast();
        job!(self, spvt_runner_set_trace, Some(append), context).map(|()| self)
    }

    /// Which seeds [`Runner::compare`] tries. With a count of 0, that depends on the code they reach.
    pub fn seeds(self, first: u64, count: u32) -> Result<Self> {
        job!(self, spvt_runner_set_seeds, first, count).map(|()| self)
    }

    /// By how much, or by what share, [`Runner::compare`] lets floats differ.
    pub fn tolerance(self, tolerance: f64) -> Result<Self> {
        job!(self, spvt_runner_set_tolerance, tolerance).map(|()| self)
    }

    /// Runs a compute or kernel entry point, which needs no name if it is the only one.
    pub fn dispatch(self, entry_point: Option<&str>) -> Result<()> {
        job!(self, spvt_runner_dispatch, OptionalString::new(entry_point)?.as_ptr())
    }

    /// Runs one function, and gives its result as `spvt run --call` prints it.
    pub fn call(self, function: &str) -> Result<String> {
        output_text!(self, spvt_runner_call, c_string(function)?.as_ptr())
    }

    /// Runs this module and `after` on the same seeded inputs, as `spvt diff --run` does: the entry
    /// point or export with this name, or else all.
    pub fn compare(self, after: &Module, name: Option<&str>) -> Result<Comparison> {
        let (name, mut verdict, mut text, mut size) = (OptionalString::new(name)?, 0, null(), 0);
        let warnings = self.module.job_with(after, || {
            let (after, name) = (after.as_raw(), name.as_ptr());
            call!(self, spvt_runner_compare, after, name, &mut verdict, &mut text, &mut size)
        })?;
        // SAFETY: the text lasts until `after` is next written.
        let text = text_of(unsafe { view(text, size) });
        Ok(Comparison { verdict: Verdict::from_raw(verdict), text, warnings })
    }
}

unsafe extern "C" fn append(text: *const c_char, size: usize, context: *mut c_void) -> u32 {
    // SAFETY: the context is a string that the runner has borrowed, and the text lasts for the call.
    let (string, text) = unsafe { (&mut *context.cast::<String>(), text_of(view(text, size))) };
    if string.try_reserve(text.len()).is_err() {
        return sys::SPVT_NO_MEMORY; // `push_str` would panic or abort
    }
    string.push_str(&text);
    sys::SPVT_OK
}
