//! Nodes: their operands, their place in the tree, questions about them, and editing.

use crate::{Kind, Node, Properties, Region, Result, Spaces, Uniformity, Value};
use std::iter::successors;

/// Where in source code a node comes from.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Place {
    /// The name of the file.
    pub file: String,
    /// The line in that file.
    pub line: u32,
    /// The column in that line, or 0.
    pub column: u32,
}

impl<'m> Node<'m> {
    /// What it is.
    pub fn kind(self) -> Kind {
        Kind::from_raw(call!(self.module, spvt_node_kind, self.raw))
    }

    /// One of [`spirv::Op`](crate::spirv::Op) for an op, abort or function, and else 0.
    pub fn opcode(self) -> u32 {
        call!(self.module, spvt_node_opcode, self.raw)
    }

    /// One of the operands that are ids.
    pub fn arg(self, index: usize) -> Option<Value<'m>> {
        self.module.some(call!(self.module, spvt_node_arg, self.raw, index))
    }

    /// The operands that are ids.
    pub fn args(self) -> Vec<Value<'m>> {
        (0..).map_while(|index| self.arg(index)).collect()
    }

    /// All other operands, as words.
    pub fn literals(self) -> Vec<u32> {
        let count = call!(self.module, spvt_node_literal_count, self.raw);
        (0..count).map(|index| call!(self.module, spvt_node_literal, self.raw, index)).collect()
    }

    /// The first string among the literals, such as the name of an entry point.
    pub fn string(self) -> String {
        call_for_string!(self.module, spvt_node_string, self.raw).unwrap_or_default()
    }

    /// Of an op or function. Those of a control node are the inputs of its merge.
    pub fn result(self) -> Option<Value<'m>> {
        self.module.some(call!(self.module, spvt_node_result, self.raw))
    }

    /// Its source line, if that is known.
    pub fn place(self) -> Option<Place> {
        let line = call!(self.module, spvt_node_line, self.raw);
        (line != 0).then(|| Place {
            file: call_for_string!(self.module, spvt_node_file, self.raw).unwrap_or_default(),
            line,
            column: call!(self.module, spvt_node_column, self.raw),
        })
    }

    // ---- The tree ----

    /// The region that it is in.
    pub fn parent(self) -> Option<Region<'m>> {
        self.module.some(call!(self.module, spvt_node_parent, self.raw))
    }

    /// The regions in it, without its merge.
    pub fn regions(self) -> Vec<Region<'m>> {
        let m = self.module;
        let first = m.some(call!(m, spvt_node_first_region, self.raw));
        successors(first, |region: &Region| m.some(call!(m, spvt_region_next, region.raw)))
            .collect()
    }

    /// Where jumps go to leave an if, switch, loop or scope.
    pub fn merge(self) -> Option<Region<'m>> {
        self.module.some(call!(self.module, spvt_node_merge, self.raw))
    }

    /// Where a jump goes.
    pub fn target(self) -> Option<Region<'m>> {
        self.module.some(call!(self.module, spvt_node_target, self.raw))
    }

    /// The one behind it in its region.
    pub fn next(self) -> Option<Node<'m>> {
        self.module.some(call!(self.module, spvt_node_next, self.raw))
    }

    /// The one before it in its region.
    pub fn previous(self) -> Option<Node<'m>> {
        self.module.some(call!(self.module, spvt_node_previous, self.raw))
    }

    /// The function around it.
    pub fn function(self) -> Option<Value<'m>> {
        self.module.some(call!(self.module, spvt_node_function, self.raw))
    }

    /// The innermost loop around it.
    pub fn enclosing_loop(self) -> Option<Node<'m>> {
        self.module.some(call!(self.module, spvt_node_loop, self.raw))
    }

    /// Whether another node is inside it, at any depth.
    pub fn contains(self, inner: Node) -> bool {
        let m = self.module;
        m.own(inner).is_ok_and(|inner| call!(m, spvt_node_contains, self.raw, inner))
    }

    /// The nodes within it, as [`Region::walk`] gives them.
    pub fn walk(self) -> impl Iterator<Item = Node<'m>> {
        self.regions().into_iter().map(Region::walk).collect::<Vec<_>>().into_iter().flatten()
    }

    // ---- Analyses ----

    /// What it may do, with all that is in it.
    pub fn properties(self) -> Properties {
        Properties(call!(self.module, spvt_node_properties, self.raw))
    }

    /// Whether it must stay though unused.
    pub fn has_effect(self) -> bool {
        call!(self.module, spvt_node_has_effect, self.raw)
    }

    /// Whether it may run anywhere that its args are visible.
    pub fn can_speculate(self) -> bool {
        call!(self.module, spvt_node_can_speculate, self.raw)
    }

    /// The memory that it may read, with all that is in it.
    pub fn reads(self) -> Spaces {
        Spaces(call!(self.module, spvt_node_reads, self.raw))
    }

    /// The memory that it may write, with all that is in it.
    pub fn writes(self) -> Spaces {
        Spaces(call!(self.module, spvt_node_writes, self.raw))
    }

    /// The same for a loop, from the analysis of its function and so with no walk of its own.
    pub fn loop_writes(self) -> Result<Spaces> {
        ask!(self.module, spvt_loop_writes, self.raw).map(Spaces)
    }

    /// How many nodes a loop holds, debug info aside.
    pub fn loop_size(self) -> Result<usize> {
        ask!(self.module, spvt_loop_size, self.raw)
    }

    /// Among which invocations all reach it together.
    pub fn uniformity(self) -> Result<Uniformity> {
        ask!(self.module, spvt_control_uniformity, self.raw).map(Uniformity::from_raw)
    }

    /// That of an arg where it is used, which is worse behind a loop with a divergent exit.
    pub fn arg_uniformity(self, index: usize) -> Result<Uniformity> {
        ask!(self.module, spvt_arg_uniformity, self.raw, index).map(Uniformity::from_raw)
    }

    /// The constant that an op would give with these args, if every device computes the same.
    pub fn evaluate(self, args: &[Value]) -> Result<Option<Value<'m>>> {
        let (m, args) = (self.module, self.module.own_all(args)?);
        ask!(m, spvt_node_evaluate, self.raw, args.as_ptr(), args.len()).map(|raw| m.some(raw))
    }

    // ---- Editing ----

    /// Changes one use.
    pub fn set_arg(self, index: usize, value: Value) -> Result<()> {
        edit!(self.module, spvt_node_set_arg, self.raw, index, self.module.own(value)?)
    }

    /// Adds a last arg to a jump, loop or switch, to go with a new input.
    pub fn add_arg(self, value: Value) -> Result<()> {
        edit!(self.module, spvt_node_add_arg, self.raw, self.module.own(value)?)
    }

    /// Makes an op another instruction with the same result.
    pub fn set_op(self, opcode: u32, args: &[Value], literals: &[u32]) -> Result<()> {
        let (m, args) = (self.module, self.module.own_all(args)?);
        let (words, count) = (literals.as_ptr(), literals.len());
        edit!(m, spvt_node_set_op, self.raw, opcode, args.as_ptr(), args.len(), words, count)
    }

    /// Changes where a jump goes.
    pub fn set_target(self, target: Region) -> Result<()> {
        edit!(self.module, spvt_node_set_target, self.raw, self.module.own(target)?)
    }

    /// Sets the control mask with its parameters, and then any branch weights.
    pub fn set_control(self, literals: &[u32]) -> Result<()> {
        edit!(self.module, spvt_node_set_control, self.raw, literals.as_ptr(), literals.len())
    }

    /// Moves it, with all that is in it.
    pub fn move_to_cursor(self) -> Result<()> {
        edit!(self.module, spvt_node_move, self.raw)
    }

    /// Builds a copy by the [clone map](crate::Module::clone_begin). That of a function goes last in
    /// the module.
    pub fn clone_at_cursor(self) -> Result<Node<'m>> {
        make!(self.module, spvt_node_clone, self.raw)
    }

    /// Erases it, with all that is in it.
    pub fn erase(self) -> Result<()> {
        edit!(self.module, spvt_node_erase, self.raw)
    }
}
