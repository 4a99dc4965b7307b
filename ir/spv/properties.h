// What the tables in opcodes.txt and enumerants.txt say about an instruction or an enumerant.
// A property that they spell `may-poison` is OP_MAY_POISON here.
#pragma once

// What running an op may do. An op with none of these depends on its operands alone, and may run
// speculatively.
typedef enum {
  OP_READS_POINTEES = 1 << 0, // the memory that its pointer operands point to
  OP_WRITES_POINTEES = 1 << 1,
  // Anything but the invocation's Function and Private variables: buffers, images, workgroup
  // memory, outputs, payloads, and state such as whether the invocation is a helper.
  OP_READS_SHARED = 1 << 2,
  OP_WRITES_SHARED = 1 << 3,
  OP_CALLS = 1 << 4,      // runs other code, which can also reach the invocation's own variables
  OP_CONVERGENT = 1 << 5, // depends on which other invocations run it
  OP_PARTIAL = 1 << 6,    // has undefined behaviour for some operands, so is not speculated
  OP_UNIQUE = 1 << 7,     // never equal to another op, as with variables

  OP_READS = OP_READS_POINTEES | OP_READS_SHARED | OP_CALLS,
  OP_WRITES = OP_WRITES_POINTEES | OP_WRITES_SHARED | OP_CALLS,
  OP_ANY_EFFECT = 0xFF,
} OpEffect;

// The other properties of instructions. They share a word with the effects.
typedef enum {
  OP_LANEWISE = 1 << 8,          // given vectors, does to each lane what it does to scalars
  OP_MAY_POISON = 1 << 9,        // gives poison for some operands, as an oversized shift does
  OP_DERIVATIVE = 1 << 10,       // needs the neighbouring fragments to run it too
  OP_BARRIER = 1 << 11,          // waits for all invocations in its scope
  OP_SAME_IN_SUBGROUP = 1 << 12, // has one result for all invocations that run it together
  OP_ABORTS = 1 << 13,           // ends the invocation, and so its region
  OP_BLOCK_LOCAL = 1 << 14,      // its result may only be used in the same block
  OP_ACCESS_CHAIN = 1 << 15,     // each index selects a member, so it points into its base
  OP_LIFETIME = 1 << 16,         // marks where the content of a variable starts or stops to matter
  OP_ATOMIC = 1 << 17,           // its first operands are a pointer, a scope and memory semantics

  OP_HEADER = 1 << 18,     // stands in a module's header, in some SpvSection
  OP_STRUCTURAL = 1 << 19, // the IR expresses it by other means, and no op node may hold it
  OP_ANNOTATION = 1 << 20, // its first operand is the id that it names or decorates
  OP_BRANCH = 1 << 21,     // ends a block, and does not abort

  OP_INTERNED = 1 << 22,       // equal anonymous declarations mean the same
  OP_PLAIN_CONSTANT = 1 << 23, // a constant that no specialization changes

  // Of types. A type with none of these five is void, a function, or unknown.
  OP_DATA = 1 << 24,     // values that may be copied, stored and given to a phi
  OP_SEQUENCE = 1 << 25, // all members have the type in the first operand
  OP_OPAQUE = 1 << 26,   // data whose parts are not known, such as a cooperative matrix
  OP_POINTER = 1 << 27,
  OP_HANDLE = 1 << 28, // an image, a sampler or the like

  OP_KNOWN = 1 << 29, // the table has a row for it
} OpProperty;

// A pointer into one space of memory never points into another.
typedef enum {
  SPACE_UNKNOWN, // could be any of them
  SPACE_FUNCTION,
  SPACE_PRIVATE,
  SPACE_OUTPUT,
  SPACE_WORKGROUP,
  SPACE_BUFFERS, // and images, which can be views of buffers
  SPACE_PAYLOADS,
  SPACE_READ_ONLY,
  SPACE_COUNT,
} Space;

typedef enum {
  STORAGE_KNOWN = 1 << 0,
  STORAGE_INTERNAL = 1 << 1, // neither the host nor another stage sees it
  STORAGE_LAID_OUT = 1 << 2, // its types have offsets and strides

  // Whether an entry point lists such a variable. From SPIR-V 1.4 on, all other classes are listed
  // even if unused, since a payload may be found by its location.
  STORAGE_ALWAYS_LISTED = 1 << 3,
  STORAGE_LISTED_WHEN_USED = 1 << 4, // from 1.4 on
} StorageProperty;

typedef enum {
  DECORATION_KNOWN = 1 << 0,
  DECORATION_FOLLOWS_VALUE = 1 << 1,  // a phi that carries the value has it too
  DECORATION_PROMISES_VALUE = 1 << 2, // states a fact that holds only where the value is computed
  DECORATION_PROMISES_OP = 1 << 3,    // states a fact about this very op and its operands
  DECORATION_FENCES = 1 << 4,         // keeps the op from being fused with those around it
  DECORATION_CHANGES_RESULT = 1 << 5,
  DECORATION_ONLY_STORED = 1 << 6, // in a shader, the result may only be used by a store
  DECORATION_VOLATILE = 1 << 7,    // each access counts
  DECORATION_ALIASED = 1 << 8,
  DECORATION_BINDS = 1 << 9,         // how a host or another stage finds the declaration
  DECORATION_WORKS_UNUSED = 1 << 10, // changes how a shader runs even if no code uses the variable
  DECORATION_UNKNOWN = 1 << 11,      // has no row
  DECORATION_INFORMS = 1 << 12,      // only tools read it, for reflection
} DecorationProperty;

typedef enum {
  CAPABILITY_KNOWN = 1 << 0,
  CAPABILITY_JUDGED = 1 << 1, // the rules in ir/verify/ can tell whether a module needs it
} CapabilityProperty;
