//! Diagnostics, and the errors that carry them.

use crate::calls::copy_string;
use crate::{sys, Module, Severity};
use std::fmt;

/// The result of a call on the library.
pub type Result<T> = std::result::Result<T, Error>;

/// A warning or an error. It displays as a compiler would print it.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Diagnostic {
    /// Whether it is a warning or an error.
    pub severity: Severity,
    /// The cause alone.
    pub message: String,
    /// Place, severity and cause, safe to write to a terminal.
    pub text: String,
    /// The file of the source code if that is known, else of the IR text, else empty.
    pub file: String,
    /// The line in that file, or 0.
    pub line: u32,
    /// The column in that line, or 0.
    pub column: u32,
    /// The offset of the instruction in a binary input, or 0.
    pub word: u32,
}

impl fmt::Display for Diagnostic {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.text)
    }
}

/// Why a call has failed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ErrorKind {
    /// The module is invalid, is past a limit, or has failed when it ran.
    BadInput,
    /// The arguments of the call are wrong.
    Misuse,
    /// The library could not allocate.
    NoMemory,
}

/// A failure. It displays as its error diagnostics.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error {
    kind: ErrorKind,
    text: String,
    diagnostics: Vec<Diagnostic>,
}

impl Error {
    /// An error for your pass to return, of the kind [`ErrorKind::BadInput`].
    pub fn new(message: impl Into<String>) -> Self {
        Self { kind: ErrorKind::BadInput, text: message.into(), diagnostics: Vec::new() }
    }

    pub(crate) fn misuse(message: impl Into<String>) -> Self {
        Self { kind: ErrorKind::Misuse, ..Self::new(message) }
    }

    pub(crate) fn no_memory() -> Self {
        Self { kind: ErrorKind::NoMemory, ..Self::new("out of memory") }
    }

    /// Why the call has failed.
    pub fn kind(&self) -> ErrorKind {
        self.kind
    }

    /// Those that the call has left, warnings included.
    pub fn diagnostics(&self) -> &[Diagnostic] {
        &self.diagnostics
    }

    pub(crate) fn from_status(status: sys::spvt_status, diagnostics: Vec<Diagnostic>) -> Self {
        let errors = diagnostics.iter().filter(|found| found.severity == Severity::Error);
        let text = errors.map(|found| found.text.as_str()).collect::<Vec<_>>().join("\n");
        match status {
            sys::SPVT_BAD_INPUT => Self { diagnostics, ..Self::new(text) },
            sys::SPVT_MISUSE => Self { diagnostics, ..Self::misuse(text) },
            _ => Self::no_memory(),
        }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.text)
    }
}

impl std::error::Error for Error {}

impl Module {
    /// The error that has made the module fail, if any.
    pub fn status(&self) -> Result<()> {
        self.check_status(call!(self, spvt_module_status), 0)
    }

    /// All warnings and errors so far, oldest first.
    pub fn diagnostics(&self) -> Vec<Diagnostic> {
        self.diagnostics_from(0)
    }

    pub(crate) fn diagnostic_count(&self) -> usize {
        call!(self, spvt_diagnostic_count)
    }

    pub(crate) fn diagnostics_from(&self, first: usize) -> Vec<Diagnostic> {
        (first..self.diagnostic_count()).map(|index| self.diagnostic(index)).collect()
    }

    fn diagnostic(&self, index: usize) -> Diagnostic {
        let found = call!(self, spvt_diagnostic_at, index);
        // SAFETY: the index is in range, and a diagnostic lives as long as its module.
        unsafe {
            Diagnostic {
                severity: Severity::from_raw(sys::spvt_diagnostic_severity(found)),
                message: copy_string(sys::spvt_diagnostic_message(found)).unwrap_or_default(),
                text: copy_string(sys::spvt_diagnostic_text(found)).unwrap_or_default(),
                file: copy_string(sys::spvt_diagnostic_file(found)).unwrap_or_default(),
                line: sys::spvt_diagnostic_line(found),
                column: sys::spvt_diagnostic_column(found),
                word: sys::spvt_diagnostic_word(found),
            }
        }
    }

    /// `first` is the count of diagnostics before the call. On a module that had already failed,
    /// a call leaves none of its own.
    pub(crate) fn check_status(&self, status: sys::spvt_status, first: usize) -> Result<()> {
        if status == sys::SPVT_OK {
            return Ok(());
        }
        let first = if first < self.diagnostic_count() { first } else { 0 };
        Err(Error::from_status(status, self.diagnostics_from(first)))
    }

    /// For a call whose diagnostics may go to either of two modules. Gives those, which after a
    /// success are warnings.
    pub(crate) fn job_with(
        &self,
        other: &Module,
        call: impl FnOnce() -> sys::spvt_status,
    ) -> Result<Vec<Diagnostic>> {
        self.status().and(other.status())?;
        let firsts = (self.diagnostic_count(), other.diagnostic_count());
        let status = call();
        let mut diagnostics = self.diagnostics_from(firsts.0);
        if !std::ptr::eq(self, other) {
            diagnostics.extend(other.diagnostics_from(firsts.1));
        }
        match status {
            sys::SPVT_OK => Ok(diagnostics),
            _ => Err(Error::from_status(status, diagnostics)),
        }
    }
}
