// The IR: values, nodes and regions, and the module that owns them. docs/ir.md explains it.
//
// Entities refer to each other by 32-bit handles, which also index side tables (IdMap). Handle 0
// means none. Records never move, so code passes Node and Region by pointer.
#pragma once

#include "ir/spv/environments.h"
#include "ir/spv/grammar.h"
#include "ir/support/hash.h"
#include "ir/support/memory.h"

#include <spvt/spvt.h>

enum {
  MAX_NESTING = 1023, // SPIR-V's limit on nested control nodes, which also bounds our recursion
  MAX_INPUT_BYTES = SPVT_MAX_INPUT_BYTES,
  MAX_INSTRUCTION_WORDS = 0xFFFF,
  MAX_PHI_ENTRIES = (MAX_INSTRUCTION_WORDS - 3) / 2,
  MAX_ID_BOUND = 0x3FFFFF,
};

enum { SPIRV_1_4 = 0x00010400 }; // as in a module's header

typedef spvt_value Value; // whatever has an id in SPIR-V, types too, but no label
typedef spvt_node NodeId;
typedef spvt_region RegionId;

// clang-format off
typedef struct { uint32_t id; } Str;      // an interned string (attrs.h)
typedef struct { uint32_t id; } Attrs;    // an interned list of attributes (attrs.h)

typedef struct { const Value *at; uint32_t count; } Values;
typedef struct { const uint32_t *at; uint32_t count; } Words;
// clang-format on

#define SAME(a, b) ((a).id == (b).id)
#define NO_VALUE ((Value){0})
#define NO_VALUES ((Values){0})
#define NO_WORDS ((Words){0})
#define VALUES(...) ((Values){(Value[]){__VA_ARGS__}, LENGTH(((Value[]){__VA_ARGS__}))})
#define WORDS(...) ((Words){(uint32_t[]){__VA_ARGS__}, LENGTH(((uint32_t[]){__VA_ARGS__}))})
#define VALUES_OF(vec) ((Values){(vec).at, (vec).count})
#define WORDS_OF(vec) ((Words){(vec).at, (vec).count})

// A SPIR-V instruction without its result. Its ids (args) and its literal words are kept in
// separate lists, each in SPIR-V's order, so that passes need no grammar. operands.h interleaves
// them again. OpExtInst has its set as the first arg and its number as the first literal.
typedef struct {
  uint32_t opcode;
  Values args;
  Words literals;
} Inst;

// A value is the result of a node or an input of a region.
typedef struct {
  Value type; // none for types, strings and the like
  NodeId node;
  RegionId region;
  Str name;
  Attrs attrs;       // decorations and member names
  Value replacement; // see value_replace()
} ValueData;

typedef enum {
  // Any instruction that is not control flow, in a function or outside. OpFunctionCall is one, with
  // the callee as its first arg.
  NODE_OP,
  // Goes to `target` if args[0] is true, or false with NODE_NEGATED. The other args are the
  // target's inputs. Literals: none, or the branch weights for true and false.
  NODE_JUMP_IF,

  // Control nodes. Their results are the inputs of their `merge`.
  NODE_IF,     // args: condition. Regions: then, else. Literals: SelectionControl [, two weights]
  NODE_SWITCH, // args: selector, then each case's inputs for direct entry. Regions: the cases.
               // Literals: SelectionControl
  NODE_LOOP,   // args: the body's first inputs. Regions: body, continuing.
               // Literals: LoopControl and its parameters
  NODE_SCOPE,  // one region, which can be left early

  // Terminators: each region of a function ends in one, and has no other.
  NODE_JUMP,   // goes to `target`; the args are its inputs
  NODE_RETURN, // args: the value, if any
  NODE_ABORT,  // an instruction with OP_ABORTS
  NODE_UNREACHABLE,

  // args: the function type. Literals: FunctionControl. The result's type is the return type.
  // Its one region has the parameters as inputs, and no nodes if the function is imported.
  NODE_FUNCTION,
} NodeKind;

enum {
  NODE_NEGATED = 1,
  NODE_INTERNED = 2,   // an anonymous type or constant that stands for all equal ones (globals.h)
  NODE_ROOMY = 4,      // the operand storage is a power of two in size
  NODE_GONE = 8,       // no longer in the module; kept up for the public API only (api/handles.h)
  NODE_ON_DEMAND = 16, // an interned value that a pass asked for: written only if it is used
};

typedef struct {
  Value *args; // the literals follow them in memory
  uint32_t arg_count;
  uint16_t literal_count;
  uint16_t opcode; // of ops, aborts and functions, else 0
  uint8_t kind;
  uint8_t flags;
  uint8_t ext_set; // of an OpExtInstImport and its instructions: the index in spv_sets
  uint8_t effects; // see op_may()
  NodeId self, prev, next;
  RegionId parent;
  Value result;
  RegionId regions; // the first
  union {
    RegionId merge;  // of a control node
    RegionId target; // of a jump
  };
  Attrs place;     // its source location: OpLine, DebugLine and DebugScope (attrs.h)
  uint32_t origin; // for diagnostics: the word offset or line in the input, or 0; see trail.h
} Node;

// Every jump goes to a region and passes values to its inputs, which take the place of phis.
//
// So that leaving a node is no special case, a control node has one more region, its merge. The
// merge holds no nodes, and its inputs are the node's results. After a jump to it, control
// continues after the node. A jump's target is one of these:
//   the merge of an enclosing node         break, or yield as the end of one of its own regions
//   an enclosing loop's continuing region  continue, from anywhere in the body
//   the loop's body                        repeat: how a continuing region must end, and only there
//   the next case                          fallthrough, only as the terminator of a case
// A conditional break directly before the repeat is the loop's repeat test.
typedef enum {
  REGION_MODULE,
  REGION_FUNCTION,
  REGION_ARM, // of an if or a scope; has no inputs
  REGION_CASE,
  REGION_BODY,
  REGION_CONTINUING,
  REGION_MERGE,
  REGION_BLOCK, // a target of gotos, until spvt_structurize(); follows its function's own region
} RegionKind;

typedef struct {
  Value *inputs;
  const uint64_t *labels; // of a case: the selector's bits, zero-extended from its width
  uint32_t input_count;
  uint16_t label_count;
  uint8_t kind;
  bool is_default : 1; // exactly one case is; it may have labels too
  bool is_roomy : 1;
  bool is_gone : 1; // as NODE_GONE
  RegionId self, next;
  NodeId owner, first, last;
} Region;

typedef VEC(Value) ValueVec;
typedef VEC(Node *) NodeVec;
typedef VEC(Region *) RegionVec;

// What a module was read from, for diagnostics.
typedef struct {
  const char *name;
  bool is_text;
  const char *text; // only while it is being parsed
  size_t text_size;
  // What lowering does not keep, only while a binary is being checked.
  NodeVec unreached; // the ops of blocks that no branch reaches
  bool had_groups;   // the binary had decoration groups
  // The first node with a reference that no pass could keep right, and what is wrong with it.
  const Node *odd_reference;
  Str odd_reason;
} Input;

// Counts of edits, kept by the functions in edit.h. A cached analysis is stale once its count
// changes.
typedef struct {
  uint64_t code;         // any edit within a function, and adding or removing functions
  uint64_t flow;         // those that touch a region, a control node or a terminator
  uint64_t declarations; // the header, and globals other than interned ones and debug info
} Revisions;

// What a module is meant for: see spvt_set_target().
typedef struct {
  const Environment *environment; // null if none was named
  uint32_t flags;                 // spvt_target_flag
} Target;

struct spvt_module {
  Heap heap;
  uint32_t version, generator; // as in SPIR-V's header
  Region *header;              // capabilities, imports, entry points, modes, strings and sources
  Region *globals;   // types, constants, variables and debug info, each after what it uses
  Region *functions; // functions, and the instructions that follow one in SPIR-V

  Pages values, nodes, regions, blobs;
  HashIndex blob_index, global_index;
  bool has_replacements;
  Revisions revisions;

  Target target;
  uint32_t preserved; // spvt_preserve_flag
  Input input;
  Pages trails; // trail.h
  VEC(spvt_diagnostic *) diagnostics;
  spvt_status failure;
  bool is_broken, ran_out_of_memory;
  void *output; // what a writer last returned

  // State that higher layers keep for the module. The core never looks inside.
  struct Analyses *analyses; // temporary
  struct Editor *editor;
};

static inline bool module_targets_vulkan(const Module *m) {
  return m->target.environment && m->target.environment->vulkan;
}

// ---- From handles to records ----

static inline ValueData *value_at(const Module *m, Value value) {
  return PAGES_AT(ValueData, m->values, value.id);
}

// Null for no node.
static inline Node *node_at(const Module *m, NodeId node) {
  return node.id ? PAGES_AT(Node, m->nodes, node.id) : NULL;
}

static inline Region *region_at(const Module *m, RegionId region) {
  return region.id ? PAGES_AT(Region, m->regions, region.id) : NULL;
}

// ---- Values ----

static inline Value type_of(const Module *m, Value value) {
  return value_at(m, value)->type;
}

// The node that defines a value. Never null: a region's input and "no value" give a blank OpNop.
static inline Node *def_of(const Module *m, Value value) {
  return PAGES_AT(Node, m->nodes, value_at(m, value)->node.id);
}

static inline uint32_t opcode_of(const Module *m, Value value) {
  return def_of(m, value)->opcode;
}

// The module's three regions are the first that it makes.
static inline bool node_is_global(const Node *node) {
  return node->parent.id >= 1 && node->parent.id <= 3;
}

static inline bool value_is_global(const Module *m, Value value) {
  return node_is_global(def_of(m, value));
}

// ---- Nodes ----

static inline bool node_is_control(const Node *node) {
  return node->kind >= NODE_IF && node->kind <= NODE_SCOPE;
}

static inline bool node_is_terminator(const Node *node) {
  return node->kind >= NODE_JUMP && node->kind <= NODE_UNREACHABLE;
}

static inline bool node_is_jump(const Node *node) {
  return node->kind == NODE_JUMP || node->kind == NODE_JUMP_IF;
}

static inline Values node_args(const Node *node) {
  return (Values){node->args, node->arg_count};
}

static inline Words node_literals(const Node *node) {
  if (!node->literal_count) return NO_WORDS;
  return (Words){(const uint32_t *)(node->args + node->arg_count), node->literal_count};
}

static inline Inst node_inst(const Node *node) {
  return (Inst){node->opcode, node_args(node), node_literals(node)};
}

// These two give 0 past the end.
static inline Value node_arg(const Node *node, uint32_t index) {
  return index < node->arg_count ? node->args[index] : NO_VALUE;
}

static inline uint32_t node_literal(const Node *node, uint32_t index) {
  return index < node->literal_count ? node_literals(node).at[index] : 0;
}

static inline Values values_from(Values values, uint32_t start) {
  return start < values.count ? (Values){values.at + start, values.count - start} : NO_VALUES;
}

static inline Words words_from(Words words, uint32_t start) {
  return start < words.count ? (Words){words.at + start, words.count - start} : NO_WORDS;
}

static inline bool values_equal(Values a, Values b) {
  return a.count == b.count && (!a.count || memcmp(a.at, b.at, a.count * sizeof *a.at) == 0);
}

static inline bool words_equal(Words a, Words b) {
  return a.count == b.count && (!a.count || memcmp(a.at, b.at, a.count * sizeof *a.at) == 0);
}

static inline bool inst_equal(Inst a, Inst b) {
  return a.opcode == b.opcode && values_equal(a.args, b.args) &&
         words_equal(a.literals, b.literals);
}

uint64_t inst_hash(Inst inst, Value type);

// What a jump gives its target.
static inline Values jump_values(const Node *jump) {
  return values_from(node_args(jump), jump->kind == NODE_JUMP_IF);
}

// The text of an OpString, OpExtension or OpExtInstImport.
static inline const char *node_string(const Node *node) {
  return node->literal_count ? (const char *)node_literals(node).at : "";
}

// The grammar's entry for an op; for an extended instruction, that of its set if it has one.
const SpvEntry *node_entry(const Node *node);

// Whether an op may do any of these, which are OpEffect bits. They are those of its opcode; an
// operand such as Volatile adds reads and writes of shared memory. Control flow has none.
static inline bool op_may(const Node *op, uint32_t effects) {
  return op->effects & effects;
}

// Whether a node is an op whose result depends on its operands alone.
static inline bool op_is_pure(const Node *node) {
  return node->opcode && !op_may(node, OP_ANY_EFFECT & ~OP_PARTIAL);
}

// Whether an op has any of these OpProperty bits.
static inline bool op_is(const Node *op, uint32_t properties) {
  return (op->ext_set ? node_entry(op) : spv_instruction(op->opcode))->properties & properties;
}

// An instruction of one of the debug sets. It changes no code, and keeps nothing alive.
static inline bool op_is_debug(const Node *node) {
  return spv_is_debug_set(node->ext_set);
}

// An op's args, without the set of an extended instruction.
static inline Values op_operands(const Node *op) {
  return values_from(node_args(op), spv_is_ext_inst(op->opcode));
}

// Computes Node.effects from the node's instruction, for code that sets that instruction.
uint8_t node_derive_effects(const Node *op);

// ---- Regions and the tree ----

static inline Values region_inputs(const Region *region) {
  return (Values){region->inputs, region->input_count};
}

static inline Node *region_owner(const Module *m, const Region *region) {
  return node_at(m, region->owner);
}

static inline Node *region_terminator(const Module *m, const Region *region) {
  return node_at(m, region->last);
}

static inline Region *node_parent(const Module *m, const Node *node) {
  return region_at(m, node->parent);
}

// An if's then arm, a switch's first case, a loop's body, or the one region of a scope or function.
static inline Region *first_region(const Module *m, const Node *node) {
  return region_at(m, node->regions);
}

// An if's else arm, or a loop's continuing region.
static inline Region *second_region(const Module *m, const Node *node) {
  return region_at(m, first_region(m, node)->next);
}

static inline Region *node_merge(const Module *m, const Node *control) {
  return region_at(m, control->merge);
}

static inline Region *jump_target(const Module *m, const Node *jump) {
  return region_at(m, jump->target);
}

static inline bool function_is_imported(const Module *m, const Node *function) {
  return !first_region(m, function)->first.id;
}

// Whether a conditional exit leaves when its condition is false.
static inline bool jump_is_negated(const Node *jump) {
  return jump->flags & NODE_NEGATED;
}

// Whether a node is an unconditional jump to the region. False for null.
static inline bool node_goes_to(const Node *node, RegionId region) {
  return node && node->kind == NODE_JUMP && SAME(node->target, region);
}

// Whether a jump ends one of a node's own regions and goes to its merge.
static inline bool jump_is_yield(const Module *m, const Node *jump) {
  const Region *target = jump_target(m, jump);
  return jump->kind == NODE_JUMP && target->kind == REGION_MERGE &&
         SAME(node_parent(m, jump)->owner, target->owner);
}

// The region in which a value is defined. For the results of a node, that is the node's parent.
Region *value_region(const Module *m, Value value);

// The case that a switch enters for a selector.
Region *switch_case_for(const Module *m, const Node *node, uint64_t selector);

// The conditional break before a loop's repeat, or null.
Node *loop_repeat_test(const Module *m, const Node *loop);

// The same if the region is a continuing one, and else null.
static inline Node *region_repeat_test(const Module *m, const Region *region) {
  return region->kind == REGION_CONTINUING ? loop_repeat_test(m, region_owner(m, region)) : NULL;
}

// The node after `node` within `root` in the order of the text, or null.
static inline Node *tree_next(const Module *m, const Node *node, const Region *root) {
  if (node->regions.id && first_region(m, node)->first.id)
    return node_at(m, first_region(m, node)->first);
  while (!node->next.id) {
    const Region *region = node_parent(m, node);
    if (region == root) return NULL;
    if (region->next.id) return node_at(m, region_at(m, region->next)->first);
    node = region_owner(m, region);
  }
  return node_at(m, node->next);
}

// These loops read the next link after their body has run. So the body may remove the current node
// and insert anywhere, and nodes that it inserts further on are visited too.
#define FOR_NODES(m, node, region)                                                                 \
  for (Node *node = node_at(m, (region)->first); node; node = node_at(m, node->next))
#define FOR_NODES_REVERSED(m, node, region)                                                        \
  for (Node *node = node_at(m, (region)->last); node; node = node_at(m, node->prev))
#define FOR_TREE(m, node, root)                                                                    \
  for (Node *node = node_at(m, (root)->first); node; node = tree_next(m, node, root))
#define FOR_REGIONS(m, region, node)                                                               \
  for (Region *region = first_region(m, node); region; region = region_at(m, region->next))
// Visits the functions that have a body.
#define FOR_FUNCTIONS(m, function)                                                                 \
  FOR_NODES (m, function, (m)->functions)                                                          \
    if (function->kind == NODE_FUNCTION && !function_is_imported(m, function))

// ---- Looking past debug info ----
//
// A pass that looks at a node's neighbours uses these, so that it produces the same code with and
// without debug info.

// The node itself, or the first one after it that is not a debug instruction.
static inline Node *skip_debug(const Module *m, Node *node) {
  while (node && op_is_debug(node)) node = node_at(m, node->next);
  return node;
}

static inline Node *code_first(const Module *m, const Region *region) {
  return skip_debug(m, node_at(m, region->first));
}

static inline Node *code_after(const Module *m, const Node *node) {
  return skip_debug(m, node_at(m, node->next));
}

static inline Node *code_before(const Module *m, const Node *node) {
  Node *before = node_at(m, node->prev);
  while (before && op_is_debug(before)) before = node_at(m, before->prev);
  return before;
}

// The terminator of a region that has no other code, or null.
static inline Node *lone_terminator(const Module *m, const Region *region) {
  Node *first = code_first(m, region);
  return first->next.id ? NULL : first;
}
