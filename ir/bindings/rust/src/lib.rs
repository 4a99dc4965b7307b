//! A structured IR for SPIR-V. `docs/rust.md` in the repository is the guide, and the C headers in
//! `ir/include/spvt/` have the detail of each call.
//!
//! ```
//! fn optimize(words: &[u32]) -> spvt::Result<Vec<u32>> {
//!     spvt::Module::lower(words)?.optimize()?.lift()
//! }
//! ```

#[macro_use]
mod calls;

mod building;
mod callbacks;
mod declaring;
mod enums;
mod error;
mod handle;
mod module;
mod names;
mod node;
mod passes;
mod region;
mod runner;
mod value;

pub use enums::{
    DiffFlags, Form, Kind, Layout, LinkFlags, Measure, PreserveFlags, PrintFlags, Properties,
    Severity, Spaces, TargetFlags, Uniformity, Verdict,
};
pub use error::{Diagnostic, Error, ErrorKind, Result};
pub use handle::{Node, Region, Use, Value};
pub use module::{check, Module};
pub use names::{
    enumerant, enumerant_name, grammar_version, opcode, opcode_name, passes, string_literal,
    targets, version,
};
pub use node::Place;
pub use passes::PassEvent;
pub use runner::{Comparison, Plain, Runner};
pub use value::Decoration;

/// The opcodes and enumerants of SPIR-V, as in `Op::IAdd` and `StorageClass::Uniform`. They come
/// from the SPIRV-Headers that the library was built with.
#[allow(missing_docs, non_snake_case, non_upper_case_globals)]
pub mod spirv {
    include!(concat!(env!("SPVT_GENERATED"), "/spirv.rs"));
}

/// The whole C API, generated from its headers. [`Module::as_raw`] leads here.
#[allow(missing_docs, non_camel_case_types)]
pub mod sys {
    include!(concat!(env!("SPVT_GENERATED"), "/declarations.rs"));
}

#[cfg(doctest)]
#[doc = include_str!("../../../../docs/rust.md")]
struct Guide;
