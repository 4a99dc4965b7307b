//! Regions: their nodes, inputs and labels.

use crate::handle::{copy_uses, lasting};
use crate::{Node, Region, Result, Use, Value};
use std::iter::successors;
use std::ptr::null;

impl<'m> Region<'m> {
    /// Its nodes. A loop over them may edit at will: it meets those that were there when it began,
    /// and still are.
    pub fn nodes(self) -> impl Iterator<Item = Node<'m>> {
        lasting(successors(self.first(), |node| node.next()))
    }

    /// The same for the nodes at any depth, in the order of the text.
    pub fn walk(self) -> impl Iterator<Item = Node<'m>> {
        let m = self.module;
        let step = move |node: &Node| m.some(call!(m, spvt_node_walk, node.raw, self.raw));
        lasting(successors(self.first(), step))
    }

    /// The node that it is part of, unless it is one of the module's own three.
    pub fn owner(self) -> Option<Node<'m>> {
        self.module.some(call!(self.module, spvt_region_owner, self.raw))
    }

    /// Its first node.
    pub fn first(self) -> Option<Node<'m>> {
        self.module.some(call!(self.module, spvt_region_first, self.raw))
    }

    /// Its last node, which in a function is its terminator.
    pub fn last(self) -> Option<Node<'m>> {
        self.module.some(call!(self.module, spvt_region_last, self.raw))
    }

    /// Parameters, loop variables, or for a merge, the results of its node.
    pub fn inputs(self) -> Vec<Value<'m>> {
        let m = self.module;
        (0..).map_while(|index| m.some(call!(m, spvt_region_input, self.raw, index))).collect()
    }

    /// The ways into it, each with the arg that goes to its first input.
    pub fn incoming(self) -> Result<Vec<Use<'m>>> {
        let (mut nodes, mut args) = (null(), null());
        let count = ask!(self.module, spvt_region_incoming, self.raw, &mut nodes, &mut args)?;
        // SAFETY: the lists are the answer to that call.
        Ok(unsafe { copy_uses(self.module, nodes, args, count) })
    }

    /// Of a case: the bits of the selector, zero-extended.
    pub fn labels(self) -> Vec<u64> {
        let count = call!(self.module, spvt_case_label_count, self.raw);
        (0..count).map(|index| call!(self.module, spvt_case_label, self.raw, index)).collect()
    }

    /// Whether it is the default case, which may have labels too.
    pub fn is_default(self) -> bool {
        call!(self.module, spvt_case_is_default, self.raw)
    }

    // ---- Editing ----

    /// Each case needs labels, or to be the one default.
    pub fn set_labels(self, labels: &[u64], is_default: bool) -> Result<()> {
        let (start, count) = (labels.as_ptr(), labels.len());
        edit!(self.module, spvt_case_set_labels, self.raw, start, count, is_default)
    }

    /// Adds an input. Every way into the region must then give a value for it.
    pub fn add_input(self, ty: Value) -> Result<Value<'m>> {
        make!(self.module, spvt_region_add_input, self.raw, self.module.own(ty)?)
    }

    /// Removes inputs with their args on every way in, or for parameters, in every call.
    pub fn remove_inputs(self, inputs: &[Value]) -> Result<()> {
        let inputs = self.module.own_all(inputs)?;
        edit!(self.module, spvt_region_remove_inputs, self.raw, inputs.as_ptr(), inputs.len())
    }

    /// Moves each of its nodes, its terminator too.
    pub fn move_to_cursor(self) -> Result<()> {
        edit!(self.module, spvt_region_move, self.raw)
    }

    /// Builds a copy of each of its nodes, by the [clone map](crate::Module::clone_begin).
    pub fn clone_at_cursor(self) -> Result<()> {
        edit!(self.module, spvt_region_clone, self.raw)
    }
}
