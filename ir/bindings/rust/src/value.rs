//! Values: what they are, questions about them, and their names and decorations.

use crate::calls::{c_string, view, OptionalString};
use crate::handle::copy_uses;
use crate::{Layout, Measure, Node, Region, Result, Uniformity, Use, Value};
use std::ptr::null;

/// A decoration of a value, or of a member of a struct type.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Decoration<'m> {
    /// One of [`spirv::Decoration`](crate::spirv::Decoration).
    pub kind: u32,
    /// The number of the member, if it is a member's.
    pub member: Option<u32>,
    /// Its parameters that are ids.
    pub args: Vec<Value<'m>>,
    /// Those that are strings.
    pub strings: Vec<String>,
    /// All others, as words.
    pub literals: Vec<u32>,
}

impl<'m> Value<'m> {
    /// The op that defines it, unless it is an input.
    pub fn node(self) -> Option<Node<'m>> {
        self.module.some(call!(self.module, spvt_value_node, self.raw))
    }

    /// The region that it is an input of.
    pub fn region(self) -> Option<Region<'m>> {
        self.module.some(call!(self.module, spvt_value_region, self.raw))
    }

    /// Its type, unless it is one. For a function it is the return type.
    pub fn ty(self) -> Option<Value<'m>> {
        self.module.some(call!(self.module, spvt_value_type, self.raw))
    }

    /// Empty if it has none.
    pub fn name(self) -> String {
        call_for_string!(self.module, spvt_value_name, self.raw).unwrap_or_default()
    }

    /// The name of a member of a struct type, or empty.
    pub fn member_name(self, member: u32) -> String {
        call_for_string!(self.module, spvt_member_name, self.raw, member).unwrap_or_default()
    }

    /// The bits of a constant bool, integer or float, zero-extended. Specialization constants are
    /// not constant.
    pub fn constant(self) -> Option<u64> {
        let mut bits = 0;
        call!(self.module, spvt_value_constant, self.raw, &mut bits).then_some(bits)
    }

    /// The region of a function, whose inputs are its parameters.
    pub fn body(self) -> Option<Region<'m>> {
        self.module.some(call!(self.module, spvt_function_body, self.raw))
    }

    /// Whether it is defined within a node, at any depth. The node's own results are not.
    pub fn is_defined_in(self, outer: Node) -> bool {
        let region = self.region().or_else(|| self.node()?.parent());
        let owner = region.and_then(Region::owner);
        owner.is_some_and(|owner| match owner == outer {
            true => region != owner.merge(),
            false => outer.contains(owner),
        })
    }

    // ---- Analyses ----

    /// In the order of the text. Debug info does not count.
    pub fn uses(self) -> Result<Vec<Use<'m>>> {
        let (mut nodes, mut args) = (null(), null());
        let count = ask!(self.module, spvt_value_uses, self.raw, &mut nodes, &mut args)?;
        // SAFETY: the lists are the answer to that call.
        Ok(unsafe { copy_uses(self.module, nodes, args, count) })
    }

    /// Whether every path to a node passes the definition first.
    pub fn dominates(self, node: Node) -> Result<bool> {
        ask!(self.module, spvt_value_dominates, self.raw, self.module.own(node)?)
    }

    /// Among which invocations it is the same, where it is defined.
    pub fn uniformity(self) -> Result<Uniformity> {
        ask!(self.module, spvt_value_uniformity, self.raw).map(Uniformity::from_raw)
    }

    /// What a pointer is an access chain or copy of.
    pub fn root(self) -> Option<Value<'m>> {
        self.module.some(call!(self.module, spvt_pointer_root, self.raw))
    }

    /// The loops of a function, each after those within it.
    pub fn loops(self) -> Result<Vec<Node<'m>>> {
        let mut loops = null();
        let count = ask!(self.module, spvt_function_loops, self.raw, &mut loops)?;
        // SAFETY: the list is the answer to that call.
        let loops = unsafe { view(loops, count) };
        Ok(loops.iter().map(|&raw| Node { module: self.module, raw }).collect())
    }

    /// Measures, in bytes, the part of a type that member indices lead to, if it has a size.
    pub fn measure(self, path: &[u32], layout: Layout, what: Measure) -> Result<Option<u64>> {
        let (start, depth, mut bytes) = (path.as_ptr(), path.len(), 0);
        let (m, layout, what) = (self.module, layout as u32, what as u32);
        let found = ask!(m, spvt_type_measure, self.raw, start, depth, layout, what, &mut bytes)?;
        Ok(found.then_some(bytes))
    }

    // ---- Names and decorations ----

    /// If it has this decoration: the first literal of that, or else 0.
    pub fn decoration(self, kind: u32) -> Option<u32> {
        let mut literal = 0;
        call!(self.module, spvt_value_decoration, self.raw, kind, &mut literal).then_some(literal)
    }

    /// Its own decorations, and those of its members.
    pub fn decorations(self) -> Vec<Decoration<'m>> {
        let count = call!(self.module, spvt_decoration_count, self.raw);
        (0..count).map(|index| self.decoration_at(index)).collect()
    }

    fn decoration_at(self, index: usize) -> Decoration<'m> {
        let (m, raw, mut member) = (self.module, self.raw, 0);
        let arg = |i| m.some(call!(m, spvt_decoration_arg, raw, index, i));
        let string = |i| call_for_string!(m, spvt_decoration_string, raw, index, i);
        let literal = |i| call!(m, spvt_decoration_literal, raw, index, i);
        let literal_count = call!(m, spvt_decoration_literal_count, raw, index);
        Decoration {
            kind: call!(m, spvt_decoration_kind, raw, index),
            member: call!(m, spvt_decoration_member, raw, index, &mut member).then_some(member),
            args: (0..).map_while(arg).collect(),
            strings: (0..).map_while(string).collect(),
            literals: (0..literal_count).map(literal).collect(),
        }
    }

    /// Sets or removes its name.
    pub fn set_name(self, name: Option<&str>) -> Result<()> {
        edit!(self.module, spvt_set_name, self.raw, OptionalString::new(name)?.as_ptr())
    }

    /// The same for a member of a struct type.
    pub fn set_member_name(self, member: u32, name: Option<&str>) -> Result<()> {
        let name = OptionalString::new(name)?;
        edit!(self.module, spvt_set_member_name, self.raw, member, name.as_ptr())
    }

    /// Adds a decoration.
    pub fn decorate(self, kind: u32, literals: &[u32]) -> Result<()> {
        edit!(self.module, spvt_decorate, self.raw, kind, literals.as_ptr(), literals.len())
    }

    /// The same for a member of a struct type.
    pub fn decorate_member(self, member: u32, kind: u32, literals: &[u32]) -> Result<()> {
        let (start, count) = (literals.as_ptr(), literals.len());
        edit!(self.module, spvt_decorate_member, self.raw, member, kind, start, count)
    }

    /// Removes each decoration of this kind, but not from its members.
    pub fn undecorate(self, kind: u32) -> Result<()> {
        edit!(self.module, spvt_undecorate, self.raw, kind)
    }

    /// Adds an OpDecorateId, OpDecorateString or the like, given without its target.
    pub fn annotate(self, opcode: u32, args: &[Value], literals: &[u32]) -> Result<()> {
        let (m, args) = (self.module, self.module.own_all(args)?);
        let (words, count) = (literals.as_ptr(), literals.len());
        edit!(m, spvt_annotate, self.raw, opcode, args.as_ptr(), args.len(), words, count)
    }

    /// Takes the name and decorations of another value, in place of its own.
    pub fn copy_annotations(self, source: Value) -> Result<()> {
        edit!(self.module, spvt_copy_annotations, self.raw, self.module.own(source)?)
    }

    /// Exports or imports a function or global variable.
    pub fn set_linkage(self, symbol: &str, linkage_type: u32) -> Result<()> {
        edit!(self.module, spvt_set_linkage, self.raw, c_string(symbol)?.as_ptr(), linkage_type)
    }

    // ---- Editing ----

    /// Changes every use, present and future.
    pub fn replace(self, replacement: Value) -> Result<()> {
        edit!(self.module, spvt_value_replace, self.raw, self.module.own(replacement)?)
    }

    /// Changes its type, but not that of its operands or users.
    pub fn set_type(self, ty: Value) -> Result<()> {
        edit!(self.module, spvt_value_set_type, self.raw, self.module.own(ty)?)
    }
}
