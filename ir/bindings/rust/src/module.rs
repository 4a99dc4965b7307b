//! Modules: reading, writing, walking, checking, linking and comparing.

use crate::calls::{c_string, text_of, view, OptionalString};
use crate::passes::Observer;
use crate::{sys, Diagnostic, Error, Node, Region, Result, Value};
use crate::{DiffFlags, Form, Kind, LinkFlags, PrintFlags, TargetFlags};
use std::cell::Cell;
use std::ffi::CStr;
use std::fmt;
use std::ptr::{null, NonNull};

/// What diagnostics call an input that was given no name.
const UNNAMED: &CStr = c"<input>";

/// A module of IR. It displays as its IR, even if that does not verify.
///
/// Edits take `&self`, so that handles can be held meanwhile. A module can thus be sent to another
/// thread, but not shared:
///
/// ```compile_fail,E0277
/// let module = spvt::Module::new().unwrap();
/// std::thread::scope(|scope| drop(scope.spawn(|| module.lift())));
/// ```
///
/// No handle outlives it:
///
/// ```compile_fail,E0505
/// let module = spvt::Module::new().unwrap();
/// let globals = module.globals();
/// drop(module);
/// globals.first();
/// ```
pub struct Module {
    raw: NonNull<sys::spvt_module>,
    pub(crate) observer: Cell<Observer>,
}

// SAFETY: modules share nothing, and are tied to no thread. An observer is only set while the
// module is borrowed.
unsafe impl Send for Module {}

impl Drop for Module {
    fn drop(&mut self) {
        call!(self, spvt_module_destroy);
    }
}

impl Module {
    /// An empty module, to build in.
    pub fn new() -> Result<Self> {
        // SAFETY: the module is new.
        unsafe { Self::from_raw(sys::spvt_module_create()) }
    }

    /// # Safety
    /// The module is null, or nothing else uses it while the result lives. A drop destroys it.
    pub(crate) unsafe fn from_raw(raw: *mut sys::spvt_module) -> Result<Self> {
        let raw = NonNull::new(raw).ok_or_else(Error::no_memory)?;
        Ok(Self { raw, observer: Cell::new(Observer::NONE) })
    }

    /// For calls into [`sys`].
    pub fn as_raw(&self) -> *mut sys::spvt_module {
        self.raw.as_ptr()
    }

    /// Sets what diagnostics call the module.
    pub fn set_name(&self, name: &str) -> Result<()> {
        edit!(self, spvt_module_set_name, c_string(name)?.as_ptr())
    }

    /// An independent copy, with the same name and target. Handles do not carry over.
    pub fn try_clone(&self) -> Result<Self> {
        let copy = Self::new()?;
        job!(copy, spvt_module_clone, self.as_raw())?;
        Ok(copy)
    }

    // ---- Reading and writing ----

    /// Reads SPIR-V, in either byte order.
    pub fn lower(words: &[u32]) -> Result<Self> {
        let module = Self::new()?;
        job!(module, spvt_lower, words.as_ptr().cast(), size_of_val(words), UNNAMED.as_ptr())?;
        Ok(module)
    }

    /// Reads IR text.
    pub fn parse(text: &str) -> Result<Self> {
        Self::read(text.as_bytes(), &UNNAMED.to_string_lossy())
    }

    /// Reads the bytes of a file in either form. `name` is what diagnostics call it.
    pub fn read(bytes: &[u8], name: &str) -> Result<Self> {
        let (module, name) = (Self::new()?, c_string(name)?);
        let (start, size) = (bytes.as_ptr(), bytes.len());
        // SAFETY: the slice outlives the call.
        if unsafe { sys::spvt_is_binary(start.cast(), size) } {
            job!(module, spvt_lower, start.cast(), size, name.as_ptr())?;
        } else {
            job!(module, spvt_parse, start.cast(), size, name.as_ptr())?;
        }
        Ok(module)
    }

    /// Writes SPIR-V.
    pub fn lift(&self) -> Result<Vec<u32>> {
        output!(self, spvt_lift)
    }

    /// Verified IR, which [`Module::parse`] reads back, or else a page or graph.
    pub fn print(&self, flags: PrintFlags) -> Result<String> {
        output_text!(self, spvt_print, flags.0)
    }

    /// The same for the functions with this name, which is only for reading.
    pub fn print_function(&self, name: &str, flags: PrintFlags) -> Result<String> {
        output_text!(self, spvt_print_function, c_string(name)?.as_ptr(), flags.0)
    }

    /// As JSON, how a host passes each kernel's arguments once it is a shader. Ask before
    /// [`Module::legalize`].
    pub fn kernel_map(&self) -> Result<String> {
        output_text!(self, spvt_print_kernel_map)
    }

    // ---- Walking ----

    /// Capabilities, entry points and all else before the types.
    pub fn header(&self) -> Region<'_> {
        Region { module: self, raw: call!(self, spvt_module_header) }
    }

    /// Types, constants and variables.
    pub fn globals(&self) -> Region<'_> {
        Region { module: self, raw: call!(self, spvt_module_globals) }
    }

    /// The region whose nodes are the functions.
    pub fn code(&self) -> Region<'_> {
        Region { module: self, raw: call!(self, spvt_module_functions) }
    }

    /// The functions, imported ones too.
    pub fn functions(&self) -> Vec<Value<'_>> {
        let nodes = self.code().nodes().filter(|node| node.kind() == Kind::Function);
        nodes.filter_map(Node::result).collect()
    }

    /// The functions and all nodes in them, as [`Region::walk`] gives them.
    pub fn walk(&self) -> impl Iterator<Item = Node<'_>> {
        self.code().walk()
    }

    /// As in SPIR-V's header: 0x00010300 is 1.3.
    pub fn spirv_version(&self) -> u32 {
        call!(self, spvt_module_spirv_version)
    }

    // ---- Checks, which leave the module usable ----

    /// Checks the IR's own rules.
    pub fn verify(&self, form: Form) -> Result<()> {
        job!(self, spvt_verify, form as u32)
    }

    /// Names the environment that [`Module::check`] holds the module to, and that
    /// [`Module::legalize`] aims at.
    pub fn set_target(&self, environment: Option<&str>, flags: TargetFlags) -> Result<&Self> {
        job!(self, spvt_set_target, OptionalString::new(environment)?.as_ptr(), flags.0)?;
        Ok(self)
    }

    /// Checks the rules of the module's target.
    pub fn check(&self) -> Result<()> {
        job!(self, spvt_check, 0)
    }

    /// Checks the types of operands and results, which needs no target.
    pub fn check_types(&self) -> Result<()> {
        job!(self, spvt_check, sys::SPVT_CHECK_TYPES_ONLY)
    }

    /// Warnings for derivatives and barriers under divergent control flow.
    pub fn lint(&self) -> Result<Vec<Diagnostic>> {
        let first = self.diagnostic_count();
        job!(self, spvt_lint, 0).map(|()| self.diagnostics_from(first))
    }

    // ---- Several modules ----

    /// A new module with all of the inputs, each import replaced by its export.
    pub fn link(inputs: &[&Module], flags: LinkFlags) -> Result<Self> {
        let inputs: Vec<_> = inputs.iter().map(|input| input.as_raw()).collect();
        let output = Self::new()?;
        job!(output, spvt_link, inputs.as_ptr(), inputs.len(), flags.0)?;
        Ok(output)
    }

    /// What differs in structure, if anything, with `context` equal lines around each change.
    pub fn diff(&self, after: &Module, flags: DiffFlags, context: u32) -> Result<Option<String>> {
        let (raw, mut differ, mut text, mut size) = (after.as_raw(), false, null(), 0);
        self.job_with(after, || {
            call!(self, spvt_diff, raw, flags.0, context, &mut differ, &mut text, &mut size)
        })?;
        // SAFETY: the text lasts until `after` is next written.
        Ok(differ.then(|| text_of(unsafe { view(text, size) })))
    }
}

impl fmt::Display for Module {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match output_text!(self, spvt_print_draft) {
            Ok(text) => f.write_str(&text),
            Err(error) => write!(f, "<module that has failed: {error}>"),
        }
    }
}

impl fmt::Debug for Module {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_tuple("Module").field(&self.raw).finish()
    }
}

/// The whole check of a binary, as `spvt check --target-env` makes it.
pub fn check(words: &[u32], environment: &str, flags: TargetFlags) -> Result<()> {
    let module = Module::new()?;
    module.set_target(Some(environment), flags)?;
    let (start, size) = (words.as_ptr().cast(), size_of_val(words));
    job!(module, spvt_check_whole_binary, start, size, UNNAMED.as_ptr(), 0)
}
