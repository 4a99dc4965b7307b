//! Running passes, built-in ones and your own, and reducing.

use crate::callbacks::Callback;
use crate::calls::{c_string, copy_string};
use crate::{sys, Error, Module, Node, PreserveFlags, Result, Severity};
use std::ffi::{c_char, c_void};
use std::mem::ManuallyDrop;

/// What an observer learns, before and after each pass.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct PassEvent {
    /// The name of the pass.
    pub pass: String,
    /// Whether it has run.
    pub after: bool,
    /// Whether it has changed the module.
    pub changed: bool,
}

impl Module {
    /// All of `spvt opt -O`. Like most calls here, it gives this module back, so that calls chain.
    pub fn optimize(&self) -> Result<&Self> {
        self.run_pass("optimize")
    }

    /// All of `spvt opt --legalize`, for the module's target.
    pub fn legalize(&self) -> Result<&Self> {
        self.run_pass("legalize")
    }

    /// Runs a built-in pass, such as "optimize-size". [`passes`](crate::passes()) names them.
    pub fn run_pass(&self, name: &str) -> Result<&Self> {
        job!(self, spvt_run_pass, c_string(name)?.as_ptr()).map(|()| self)
    }

    /// Makes the specialization constant with this SpecId a plain one, of a number or bool.
    pub fn specialize(&self, spec_id: u32, value: impl ToString) -> Result<&Self> {
        job!(self, spvt_specialize, spec_id, c_string(&value.to_string())?.as_ptr()).map(|()| self)
    }

    /// The same, but the constant can still be specialized, and the value is its new default.
    pub fn set_spec_default(&self, spec_id: u32, value: impl ToString) -> Result<&Self> {
        let value = c_string(&value.to_string())?;
        job!(self, spvt_set_spec_default, spec_id, value.as_ptr()).map(|()| self)
    }

    /// From now on no pass removes these for being unused.
    pub fn preserve(&self, flags: PreserveFlags) -> Result<&Self> {
        job!(self, spvt_preserve, flags.0).map(|()| self)
    }

    /// Removes the other entry points, with all that only they need. A selector is "main",
    /// "main@Vertex" or "@Vertex", and must fit just one.
    pub fn keep_entry_point(&self, selector: &str) -> Result<&Self> {
        job!(self, spvt_keep_entry_point, c_string(selector)?.as_ptr()).map(|()| self)
    }

    /// The same for all entry points, which leaves the exports.
    pub fn remove_entry_points(&self) -> Result<&Self> {
        job!(self, spvt_remove_entry_points).map(|()| self)
    }

    /// Gives the entry point that a selector fits another name.
    pub fn rename_entry_point(&self, selector: &str, name: &str) -> Result<&Self> {
        let (selector, name) = (c_string(selector)?, c_string(name)?);
        job!(self, spvt_rename_entry_point, selector.as_ptr(), name.as_ptr()).map(|()| self)
    }

    /// Removes the outputs that the next stage never reads. Dead code counts as reading, so
    /// optimize that stage first.
    pub fn remove_unread_outputs(&self, next_stage: &Module) -> Result<&Self> {
        job!(self, spvt_remove_unread_outputs, next_stage.as_raw()).map(|()| self)
    }

    /// Runs a pass of your own, and gives its result. It gets verified IR, and what it leaves is
    /// verified. An error or a panic in it fails the module, and comes out of this call.
    pub fn apply_pass<'m, T>(
        &'m self,
        name: &str,
        pass: impl FnOnce(&'m Module) -> Result<T>,
    ) -> Result<T> {
        let (name, mut pass, mut result) = (c_string(name)?, Some(pass), None);
        let work = |()| {
            result = pass.take().map(|pass| pass(self)).transpose()?;
            Ok(sys::SPVT_OK)
        };
        Callback::during(work, |context| {
            job!(self, spvt_apply_pass, name.as_ptr(), Some(enter_pass), context)
        })?;
        result.ok_or_else(|| Error::misuse("the pass has not run"))
    }

    /// Calls `observer` around each pass that `work` runs, also those within "optimize". It may
    /// read the module. An error or a panic in it stops the passes, and comes out of this call.
    pub fn observe<T>(
        &self,
        mut observer: impl FnMut(&PassEvent) -> Result<()>,
        work: impl FnOnce() -> Result<T>,
    ) -> Result<T> {
        let notify = |event| observer(&event).map(|()| sys::SPVT_OK);
        Callback::during(notify, |context| {
            let outer = self.set_observer(Observer(Some(enter_observer), context));
            let _restore = RestoreObserver(self, outer);
            work()
        })
    }

    fn set_observer(&self, observer: Observer) -> Observer {
        call!(self, spvt_observe_passes, observer.0, observer.1);
        self.observer.replace(observer)
    }

    /// Adds a diagnostic at a node's source line. An error fails the module: a pass can go on to
    /// find more, but not to edit.
    pub fn diagnose(&self, severity: Severity, node: Option<Node>, message: &str) -> Result<()> {
        let (node, message) = (self.own_or_none(node)?, c_string(message)?);
        call!(self, spvt_diagnose, severity as u32, node, message.as_ptr());
        self.check_answer(true)
    }

    /// While analyses are held, answers may ignore your edits, so that an edit costs no new
    /// analysis. The hold ends with the pass.
    pub fn hold_analyses(&self, hold: bool) {
        call!(self, spvt_hold_analyses, hold);
    }

    /// The smallest module that was found for which `test` is true, as with `spvt reduce`. The test
    /// may change its candidate. An error or a panic in it ends the search.
    pub fn reduce(&self, mut test: impl FnMut(&Module) -> Result<bool>) -> Result<Module> {
        let judge = |raw| {
            // SAFETY: the candidate is ours for this call, but the library destroys it.
            let candidate = ManuallyDrop::new(unsafe { Module::from_raw(raw) }?);
            Ok(if test(&candidate)? { sys::SPVT_REDUCE_KEEP } else { sys::SPVT_REDUCE_REJECT })
        };
        let output = Module::new()?;
        Callback::during(judge, |context| {
            job!(output, spvt_reduce, self.as_raw(), 0, Some(enter_test), context)
        })?;
        Ok(output)
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Observer(sys::spvt_pass_observer, *mut c_void);

impl Observer {
    pub(crate) const NONE: Self = Self(None, std::ptr::null_mut());
}

/// Puts the outer observer back, also when a panic unwinds.
struct RestoreObserver<'m>(&'m Module, Observer);

impl Drop for RestoreObserver<'_> {
    fn drop(&mut self) {
        self.0.set_observer(self.1);
    }
}

unsafe extern "C" fn enter_pass(_: *mut sys::spvt_module, context: *mut c_void) -> u32 {
    // SAFETY: the context is that of `apply_pass`, for this one call.
    unsafe { Callback::enter(context, ()) }.unwrap_or(sys::SPVT_BAD_INPUT)
}

unsafe extern "C" fn enter_observer(
    _: *mut sys::spvt_module,
    pass: *const c_char,
    after: bool,
    changed: bool,
    context: *mut c_void,
) -> u32 {
    // SAFETY: the context is that of `observe`. The library calls no observer while one is running.
    unsafe {
        let event = PassEvent { pass: copy_string(pass).unwrap_or_default(), after, changed };
        Callback::enter(context, event).unwrap_or(sys::SPVT_BAD_INPUT)
    }
}

unsafe extern "C" fn enter_test(
    candidate: *mut sys::spvt_module,
    _step: *const c_char,
    context: *mut c_void,
) -> u32 {
    // SAFETY: the context is that of `reduce`, which tests one candidate at a time.
    unsafe { Callback::enter(context, candidate) }.unwrap_or(sys::SPVT_REDUCE_STOP)
}
