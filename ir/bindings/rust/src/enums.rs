//! The enumerations and flags of the public headers, which explain each member.

use crate::sys;

/// `else` names the member for a number that this crate does not know.
macro_rules! enumeration {
    ($(#[$meta:meta])* $name:ident { $($member:ident = $raw:ident,)* } $(else $other:ident)?) => {
        $(#[$meta])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[non_exhaustive]
        #[repr(u32)]
        pub enum $name {
            $(#[doc = concat!("`", stringify!($raw), "`")] $member = sys::$raw,)*
        }

        enumeration!(@from_raw $name [$($member)*] $($other)?);
    };
    (@from_raw $name:ident $members:tt) => {};
    (@from_raw $name:ident [$($member:ident)*] $other:ident) => {
        impl $name {
            pub(crate) fn from_raw(raw: u32) -> Self {
                let known = [$(Self::$member),*].into_iter().find(|&member| member as u32 == raw);
                known.unwrap_or(Self::$other)
            }
        }
    };
}

macro_rules! flags {
    ($(#[$meta:meta])* $name:ident { $($member:ident = $raw:ident,)* }) => {
        $(#[$meta])*
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
        pub struct $name(pub(crate) u32);

        impl $name {
            /// No flag.
            pub const NONE: Self = Self(0);
            $(#[doc = concat!("`", stringify!($raw), "`")] pub const $member: Self = Self(sys::$raw);)*

            /// Whether it has all of these.
            pub fn contains(self, other: Self) -> bool {
                self.0 & other.0 == other.0
            }

            /// Whether it has any of these.
            pub fn intersects(self, other: Self) -> bool {
                self.0 & other.0 != 0
            }
        }

        impl std::ops::BitOr for $name {
            type Output = Self;
            fn bitor(self, other: Self) -> Self {
                Self(self.0 | other.0)
            }
        }
    };
}

enumeration! {
    /// How bad a diagnostic is.
    Severity {
        Warning = SPVT_WARNING,
        Error = SPVT_ERROR,
    } else Error
}

enumeration! {
    /// What a node is. It is `None` for one that has been erased.
    Kind {
        None = SPVT_KIND_NONE,
        Op = SPVT_KIND_OP,
        Function = SPVT_KIND_FUNCTION,
        If = SPVT_KIND_IF,
        Switch = SPVT_KIND_SWITCH,
        Loop = SPVT_KIND_LOOP,
        Scope = SPVT_KIND_SCOPE,
        JumpIf = SPVT_KIND_JUMP_IF,
        JumpUnless = SPVT_KIND_JUMP_UNLESS,
        Jump = SPVT_KIND_JUMP,
        Return = SPVT_KIND_RETURN,
        Abort = SPVT_KIND_ABORT,
        Unreachable = SPVT_KIND_UNREACHABLE,
    } else None
}

enumeration! {
    /// How strict the IR's shape is. Each form implies those before it.
    Form {
        Open = SPVT_FORM_OPEN,
        Closed = SPVT_FORM_CLOSED,
        SingleExit = SPVT_FORM_SINGLE_EXIT,
    }
}

enumeration! {
    /// The widest set of invocations that agree, in the order of growing divergence.
    Uniformity {
        Draw = SPVT_UNIFORM_IN_DRAW,
        Workgroup = SPVT_UNIFORM_IN_WORKGROUP,
        Subgroup = SPVT_UNIFORM_IN_SUBGROUP,
        Quad = SPVT_UNIFORM_IN_QUAD,
        Unknown = SPVT_UNIFORMITY_UNKNOWN,
        Divergent = SPVT_DIVERGENT,
    } else Unknown
}

enumeration! {
    /// The rules by which a type lies in memory.
    Layout {
        OfModule = SPVT_LAYOUT_OF_MODULE,
        Explicit = SPVT_LAYOUT_EXPLICIT,
        Natural = SPVT_LAYOUT_NATURAL,
    }
}

enumeration! {
    /// What to measure of a type.
    Measure {
        Offset = SPVT_MEASURE_OFFSET,
        Size = SPVT_MEASURE_SIZE,
        Stride = SPVT_MEASURE_STRIDE,
        Alignment = SPVT_MEASURE_ALIGNMENT,
        BaseAlignment = SPVT_MEASURE_BASE_ALIGNMENT,
        ExtendedAlignment = SPVT_MEASURE_EXTENDED_ALIGNMENT,
    }
}

enumeration! {
    /// How two modules compare by behaviour, on the seeds that were tried.
    Verdict {
        Same = SPVT_VERDICT_SAME,
        Different = SPVT_VERDICT_DIFFERENT,
        Unknown = SPVT_VERDICT_UNKNOWN,
    } else Unknown
}

flags! {
    /// What a node may do.
    Properties {
        READS = SPVT_PROPERTY_READS,
        WRITES = SPVT_PROPERTY_WRITES,
        CALLS = SPVT_PROPERTY_CALLS,
        CONVERGENT = SPVT_PROPERTY_CONVERGENT,
        PARTIAL = SPVT_PROPERTY_PARTIAL,
        UNIQUE = SPVT_PROPERTY_UNIQUE,
        CONTROL = SPVT_PROPERTY_CONTROL,
        DERIVATIVE = SPVT_PROPERTY_DERIVATIVE,
        BARRIER = SPVT_PROPERTY_BARRIER,
        BLOCK_LOCAL = SPVT_PROPERTY_BLOCK_LOCAL,
        MAY_POISON = SPVT_PROPERTY_MAY_POISON,
        COMMUTATIVE = SPVT_PROPERTY_COMMUTATIVE,
        LANEWISE = SPVT_PROPERTY_LANEWISE,
        DEBUG = SPVT_PROPERTY_DEBUG,
    }
}

flags! {
    /// Kinds of writable memory. Pointers into different spaces never alias.
    Spaces {
        FUNCTION = SPVT_SPACE_FUNCTION,
        PRIVATE = SPVT_SPACE_PRIVATE,
        OUTPUT = SPVT_SPACE_OUTPUT,
        WORKGROUP = SPVT_SPACE_WORKGROUP,
        BUFFERS = SPVT_SPACE_BUFFERS,
        PAYLOADS = SPVT_SPACE_PAYLOADS,
    }
}

flags! {
    /// How to print a module.
    PrintFlags {
        COLOR = SPVT_PRINT_COLOR,
        STABLE_NAMES = SPVT_PRINT_STABLE_NAMES,
        HTML = SPVT_PRINT_HTML,
        DOT = SPVT_PRINT_DOT,
        DIVERGENCE = SPVT_PRINT_DIVERGENCE,
    }
}

flags! {
    /// How to show what differs.
    DiffFlags {
        COLOR = SPVT_DIFF_COLOR,
        HTML = SPVT_DIFF_HTML,
        STAT = SPVT_DIFF_STAT,
        IGNORE_DEBUG = SPVT_DIFF_IGNORE_DEBUG,
    }
}

flags! {
    /// Whether exports, and imports that nothing exports, stay after linking.
    LinkFlags {
        LIBRARY = SPVT_LINK_LIBRARY,
        PARTIAL = SPVT_LINK_PARTIAL,
    }
}

flags! {
    /// The features of a target's device.
    TargetFlags {
        SCALAR_BLOCK_LAYOUT = SPVT_TARGET_SCALAR_BLOCK_LAYOUT,
        RELAXED_BLOCK_LAYOUT = SPVT_TARGET_RELAXED_BLOCK_LAYOUT,
        WORKGROUP_SCALAR_BLOCK_LAYOUT = SPVT_TARGET_WORKGROUP_SCALAR_BLOCK_LAYOUT,
        ANY_BLOCK_LAYOUT = SPVT_TARGET_ANY_BLOCK_LAYOUT,
    }
}

flags! {
    /// What no pass may remove for being unused.
    PreserveFlags {
        BINDINGS = SPVT_PRESERVE_BINDINGS,
        INTERFACE = SPVT_PRESERVE_INTERFACE,
        SPEC_CONSTANTS = SPVT_PRESERVE_SPEC_CONSTANTS,
    }
}
