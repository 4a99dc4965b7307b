//! Building the code of functions, as in the C headers build.h and transforms.h.

use crate::declaring::need_result;
use crate::{sys, Module, Node, Region, Result, Value};

impl Module {
    // ---- The cursor, where each new node goes ----

    /// Nodes built there take the source line of this one.
    pub fn cursor_before(&self, node: Node) -> Result<()> {
        edit!(self, spvt_cursor_before, self.own(node)?)
    }

    /// Nodes built there take the source line of this one.
    pub fn cursor_after(&self, node: Node) -> Result<()> {
        edit!(self, spvt_cursor_after, self.own(node)?)
    }

    /// The source line stays as it is.
    pub fn cursor_at_end(&self, region: Region) -> Result<()> {
        edit!(self, spvt_cursor_at_end, self.own(region)?)
    }

    /// The region that the cursor is in. A pass and [`Module::lift`] leave it nowhere.
    pub fn cursor_region(&self) -> Option<Region<'_>> {
        self.some(call!(self, spvt_cursor_region))
    }

    /// The source line of the nodes to come. `file` is from [`Module::add_string`].
    pub fn set_line(&self, file: Option<Value>, line: u32, column: u32) -> Result<()> {
        edit!(self, spvt_cursor_set_line, self.own_or_none(file)?, line, column)
    }

    // ---- Ops ----

    /// An op with a result. Its ids are `args`, and all other words are `literals`.
    pub fn build(
        &self,
        opcode: u32,
        ty: Value,
        args: &[Value],
        literals: &[u32],
    ) -> Result<Value<'_>> {
        let result = self.instruction(sys::spvt_build_op, (opcode, Some(ty), args, literals));
        result.and_then(need_result)
    }

    /// An op without a result, or an abort such as OpKill.
    pub fn build_statement(&self, opcode: u32, args: &[Value], literals: &[u32]) -> Result<()> {
        self.instruction(sys::spvt_build_op, (opcode, None, args, literals)).map(drop)
    }

    /// A load of the type that the pointer points to.
    pub fn build_load(&self, pointer: Value) -> Result<Value<'_>> {
        make!(self, spvt_build_load, self.own(pointer)?)
    }

    /// A store.
    pub fn build_store(&self, pointer: Value, value: Value) -> Result<()> {
        edit!(self, spvt_build_store, self.own(pointer)?, self.own(value)?)
    }

    /// A call, with the function's return type.
    pub fn build_call(&self, function: Value, args: &[Value]) -> Result<Value<'_>> {
        make!(self, spvt_build_call, self.own(function)?, self.own_all(args)?.as_ptr(), args.len())
    }

    // ---- Control flow. The regions of a new node are empty, and each needs a terminator ----

    /// Its regions are then and else.
    pub fn build_if(&self, condition: Value) -> Result<Node<'_>> {
        make!(self, spvt_build_if, self.own(condition)?)
    }

    /// One region, which can be left early.
    pub fn build_scope(&self) -> Result<Node<'_>> {
        make!(self, spvt_build_scope)
    }

    /// Its regions are body and continuing. The body gets an input for each initial value.
    pub fn build_loop(&self, initial: &[Value]) -> Result<Node<'_>> {
        make!(self, spvt_build_loop, self.own_all(initial)?.as_ptr(), initial.len())
    }

    /// Each case needs [labels](Region::set_labels).
    pub fn build_switch(&self, selector: Value, case_count: usize) -> Result<Node<'_>> {
        make!(self, spvt_build_switch, self.own(selector)?, case_count)
    }

    /// A jump, with a value for each input of its target.
    pub fn build_jump(&self, target: Region, values: &[Value]) -> Result<Node<'_>> {
        let (target, values) = (self.own(target)?, self.own_all(values)?);
        make!(self, spvt_build_jump, target, values.as_ptr(), values.len())
    }

    /// A jump that is taken if the condition equals `when`.
    pub fn build_jump_if(
        &self,
        condition: Value,
        when: bool,
        target: Region,
        values: &[Value],
    ) -> Result<Node<'_>> {
        let (test, target, values) =
            (self.own(condition)?, self.own(target)?, self.own_all(values)?);
        make!(self, spvt_build_jump_if, test, when, target, values.as_ptr(), values.len())
    }

    /// A return, with a value unless the function returns void.
    pub fn build_return(&self, value: Option<Value>) -> Result<Node<'_>> {
        make!(self, spvt_build_return, self.own_or_none(value)?)
    }

    /// The end of a region that no invocation reaches.
    pub fn build_unreachable(&self) -> Result<Node<'_>> {
        make!(self, spvt_build_unreachable)
    }

    /// A region that jumps can reach from anywhere in the function, until [`Module::structurize`].
    pub fn add_block(&self, function: Value) -> Result<Region<'_>> {
        make!(self, spvt_add_block, self.own(function)?)
    }

    /// Turns a function's blocks into structured nodes. Any graph will do.
    pub fn structurize(&self, function: Value) -> Result<()> {
        job!(self, spvt_structurize, self.own(function)?)
    }

    /// Hands values on to the uses that new paths have cut off from them.
    pub fn repair(&self, function: Value) -> Result<()> {
        edit!(self, spvt_function_repair, self.own(function)?)
    }

    // ---- The clone map ----

    /// Empties the map of what stands for each value and jump target in the clones to come.
    /// Whatever has no entry stands for itself, and cloning enters all that it copies.
    pub fn clone_begin(&self) -> Result<()> {
        edit!(self, spvt_clone_begin)
    }

    /// Adds a value to that map.
    pub fn clone_map_value(&self, original: Value, stand_in: Value) -> Result<()> {
        edit!(self, spvt_clone_map_value, self.own(original)?, self.own(stand_in)?)
    }

    /// Adds a jump target to that map.
    pub fn clone_map_target(&self, original: Region, stand_in: Region) -> Result<()> {
        edit!(self, spvt_clone_map_target, self.own(original)?, self.own(stand_in)?)
    }

    /// What stands for a value in that map.
    pub fn cloned(&self, original: Value) -> Result<Value<'_>> {
        make!(self, spvt_cloned_value, self.own(original)?)
    }
}
