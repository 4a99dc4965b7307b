//! What values, nodes and regions share.

use crate::calls::view;
use crate::{sys, Module};
use std::fmt;
use std::hash::{Hash, Hasher};

pub(crate) trait Handle<'m>: Copy {
    type Raw: Copy + Default + PartialEq;
    fn new(module: &'m Module, raw: Self::Raw) -> Self;
    fn module(self) -> &'m Module;
    fn raw(self) -> Self::Raw;
}

macro_rules! handle {
    ($(#[$meta:meta])* $name:ident($raw:ident), $exists:ident, $print:ident, $bound:ident) => {
        $(#[$meta])*
        #[derive(Clone, Copy)]
        pub struct $name<'m> {
            pub(crate) module: &'m Module,
            pub(crate) raw: sys::$raw,
        }

        impl<'m> $name<'m> {
            /// The one with this id, if it exists. An id can be kept where a borrow cannot.
            pub fn from_id(module: &'m Module, id: u32) -> Option<Self> {
                Some(Self { module, raw: sys::$raw { id } }).filter(|handle| handle.exists())
            }

            /// Small and dense, so that it can index a table. It is never used again.
            pub fn id(self) -> u32 {
                self.raw.id
            }

            /// Above every id so far.
            pub fn id_bound(module: &Module) -> u32 {
                call!(module, $bound)
            }

            /// The module that it belongs to.
            pub fn module(self) -> &'m Module {
                self.module
            }

            /// False once it has been erased, by you or by a pass.
            pub fn exists(self) -> bool {
                call!(self.module, $exists, self.raw)
            }
        }

        impl<'m> Handle<'m> for $name<'m> {
            type Raw = sys::$raw;
            fn new(module: &'m Module, raw: Self::Raw) -> Self {
                Self { module, raw }
            }
            fn module(self) -> &'m Module {
                self.module
            }
            fn raw(self) -> Self::Raw {
                self.raw
            }
        }

        impl PartialEq for $name<'_> {
            fn eq(&self, other: &Self) -> bool {
                std::ptr::eq(self.module, other.module) && self.raw == other.raw
            }
        }

        impl Eq for $name<'_> {}

        impl Hash for $name<'_> {
            fn hash<H: Hasher>(&self, state: &mut H) {
                self.raw.hash(state);
            }
        }

        impl fmt::Debug for $name<'_> {
            fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
                write!(f, "{}({})", stringify!($name), self.raw.id)
            }
        }

        impl fmt::Display for $name<'_> {
            fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
                match output_text!(self.module, $print, self.raw) {
                    Ok(text) => f.pad(&text),
                    Err(_) => write!(f, "<stale {self:?}>"),
                }
            }
        }
    };
}

handle! {
    /// The result of a node or an input of a region. Types, constants and functions are values too.
    /// It displays as its uses spell it.
    Value(spvt_value), spvt_value_exists, spvt_print_value, spvt_value_bound
}

handle! {
    /// An op, a function, or control flow. It displays as its IR.
    Node(spvt_node), spvt_node_exists, spvt_print_node, spvt_node_bound
}

handle! {
    /// Inputs and a list of nodes. It displays as its IR.
    Region(spvt_region), spvt_region_exists, spvt_print_region, spvt_region_bound
}

/// An arg of a node.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Use<'m> {
    /// The node that has the arg.
    pub node: Node<'m>,
    /// Its index among the node's args.
    pub arg: usize,
}

/// # Safety
/// Both lists are the library's answer to the last call, and have `count` items.
pub(crate) unsafe fn copy_uses(
    module: &Module,
    nodes: *const sys::spvt_node,
    args: *const u32,
    count: usize,
) -> Vec<Use<'_>> {
    // SAFETY: as the caller promises.
    let pairs = unsafe { view(nodes, count).iter().zip(view(args, count)) };
    pairs.map(|(&raw, &arg)| Use { node: Node { module, raw }, arg: arg as usize }).collect()
}

/// So that the body of a loop may edit at will: it meets the nodes that were there, and still are.
pub(crate) fn lasting<'m>(nodes: impl Iterator<Item = Node<'m>>) -> impl Iterator<Item = Node<'m>> {
    nodes.collect::<Vec<_>>().into_iter().filter(|node| node.exists())
}
