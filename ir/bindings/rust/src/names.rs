//! What the library knows by name: opcodes, enumerants, passes and targets.

use crate::calls::{c_string, copy_string};
use crate::sys;

/// Calls a function that takes no module, and gives a string.
macro_rules! name {
    ($function:ident($($argument:expr),*)) => {
        // SAFETY: the function takes any number or string, and gives a constant string or null.
        unsafe { copy_string(sys::$function($($argument),*)) }.filter(|name| !name.is_empty())
    };
}

/// The version of the C library.
pub fn version() -> String {
    name!(spvt_version()).unwrap_or_default()
}

/// The version of the SPIR-V grammar that it was built with.
pub fn grammar_version() -> String {
    name!(spvt_grammar_version()).unwrap_or_default()
}

/// The opcode with a name such as "IAdd".
pub fn opcode(name: &str) -> Option<u32> {
    let name = c_string(name).ok()?;
    // SAFETY: the string outlives the call.
    Some(unsafe { sys::spvt_opcode_named(name.as_ptr()) }).filter(|&opcode| opcode != 0)
}

/// The name of an opcode, without "Op".
pub fn opcode_name(opcode: u32) -> Option<String> {
    name!(spvt_opcode_name(opcode))
}

/// As in `enumerant("BuiltIn", "Position")` or `enumerant("OpenCL.std", "sqrt")`.
pub fn enumerant(kind: &str, name: &str) -> Option<u32> {
    let (kind, name, mut number) = (c_string(kind).ok()?, c_string(name).ok()?, 0);
    // SAFETY: all three outlive the call.
    let found = unsafe { sys::spvt_enumerant_named(kind.as_ptr(), name.as_ptr(), &mut number) };
    found.then_some(number)
}

/// The reverse of [`enumerant`].
pub fn enumerant_name(kind: &str, number: u32) -> Option<String> {
    name!(spvt_enumerant_name(c_string(kind).ok()?.as_ptr(), number))
}

/// The name and summary of each built-in pass.
pub fn passes() -> Vec<(String, String)> {
    (0..).map_while(|i| name!(spvt_pass_name(i)).zip(name!(spvt_pass_summary(i)))).collect()
}

/// The environments, such as "vulkan1.3".
pub fn targets() -> Vec<String> {
    (0..).map_while(|i| name!(spvt_target_name(i))).collect()
}

/// The words of a string among an instruction's literals.
pub fn string_literal(text: &str) -> Vec<u32> {
    let mut words = vec![0; text.len() / 4 + 1];
    for (i, byte) in text.bytes().enumerate() {
        words[i / 4] |= u32::from(byte) << (i % 4 * 8);
    }
    words
}
