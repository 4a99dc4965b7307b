// What the rules share. validate.c visits each node; signatures.txt says which types it must have
// and which rule looks at it further.
//
// A rule calls fault() for whatever is wrong, and may then go on: only the first fault of a visit
// is reported. So each must be safe whatever the ones before it found.
#pragma once

#include "ir/analysis/facts.h"
#include "ir/analysis/stage_slots.h"
#include "ir/analysis/type_questions.h"
#include "ir/core/constants.h"
#include "ir/core/diagnostic.h"
#include "ir/spv/signatures.h"
#include "ir/verify/validate.h"

// An instruction as a rule sees it. For OpExtInst and OpSpecConstantOp, the one that they name.
typedef struct {
  const SpvEntry *entry;
  uint32_t opcode; // 0 for an extended instruction
  Values operands;
  Words literals;
  Value result, type;
} RuledOp;

// What a type is or holds, not counting what its pointers point to.
typedef enum {
  HOLDS_BOOL = 1 << 0, // other than in a block of built-ins
  HOLDS_INT8 = 1 << 1,
  HOLDS_INT16 = 1 << 2,
  HOLDS_FLOAT16 = 1 << 3,
  HOLDS_MATRIX = 1 << 4,
  HOLDS_COOPERATIVE = 1 << 5,
  HOLDS_RUNTIME_ARRAY = 1 << 6,
  HOLDS_BLOCK = 1 << 7,
  HOLDS_LAYOUT = 1 << 8,   // a decoration of an explicit layout
  HOLDS_RESOURCE = 1 << 9, // an image, a sampler or an acceleration structure
  HOLDS_QUERY = 1 << 10,   // any other handle
  HOLDS_BUFFER_POINTER = 1 << 11,
  HOLDS_WORKGROUP_POINTER = 1 << 12,
  HOLDS_PHYSICAL_POINTER = 1 << 13,
  HOLDS_OTHER_POINTER = 1 << 14,
  HOLDS_NO_NULL = 1 << 15, // something that has no null constant
} Holds;

// What the decorations of a struct say about one member.
typedef struct {
  uint64_t decorations; // a bit for each kind below 64
  uint32_t offset, matrix_stride, location, component, built_in;
  bool is_per_primitive;
} MemberNotes;

typedef struct {
  uint32_t holds;
  uint16_t depth;          // of nesting, up to UINT16_MAX
  uint16_t struct_depth;   // of structs that are directly members of each other
  uint32_t largest_scalar; // in bytes
  Value element;           // what is left without any arrays around it
  bool has_built_ins;      // a struct with such members
  MemberNotes *members;    // of a struct
} TypeNotes;

// A node that only some stages may run.
typedef struct {
  const Node *node;
  const char *what;
  uint32_t stages;
  SpvRule rule; // of an op that also depends on the entry point's modes
} StageLimit;

typedef struct {
  const Node *node; // the OpEntryPoint
  const char *name;
  uint32_t stage; // 0 for an execution model that is not known here
  const struct EntryModes *modes;
  IdMap *reached; // functions and variables -> the one through which they were first reached
} EntryScope;

// The execution modes of a function.
typedef struct EntryModes {
  const Node *groups[GROUP_COUNT];
  const Node *local_size, *derivative_groups;
  uint32_t stages; // of all the entry points that name the function
} EntryModes;

// A kind of op that has no signature.
typedef struct {
  const Node *first;
  const SpvEntry *entry; // null if the grammar lacks it too
  uint32_t count;
} UncheckedOp;

typedef struct {
  Module *m;
  const Validation *request;
  const Facts *facts;
  bool has_cooperative_matrices; // known once the declarations are checked
  // These are all false, and 0, when only types are checked.
  bool is_whole, is_shader, has_logical_pointers;
  uint32_t vulkan;       // its version
  uint32_t storage_only; // the Holds bits of numbers that may only be loaded, stored and converted
  uint32_t memory_model;
  Value workgroup_size; // the constant that is this built-in, if any

  // The current visit.
  const Node *node;
  const EntryScope *entry; // whose calls lead to the node, if the fault depends on that
  bool is_faulted;
  uint32_t fault_count, caution_count;

  IdMap *extensions;    // by their interned names
  IdMap *seen_opcodes;  // see feature_rules.c
  PairMap seen_entries; // instructions and enumerants whose requirements have been checked
  PairMap pairs;        // pairs of types that have been compared
  IdMap *seen_places;
  IdMap *source_index; // DebugSource -> where its lines start in `line_ends`
  WordVec line_ends;
  uint64_t source_bytes;
  PairMap unchecked_index;
  VEC(UncheckedOp) unchecked;
  IdMap *note_index;
  IdMap *location_counts; // see type_locations()
  VEC(TypeNotes) notes;
  Arena arena;
  VEC(StageLimit) limits;
  IdMap *first_limit, *end_limit; // function -> its part of `limits`
  IdMap *mode_index;              // function -> 1 + its place in `modes`
  VEC(EntryModes) modes;
} Validator;

// ---- faults.c ----

static inline void visit(Validator *v, const Node *node) {
  v->node = node;
  v->is_faulted = false;
}

PRINTF_LIKE(2) void fault(Validator *v, const char *format, ...);

// The same as a warning, for what a specification forbids but spirv-val takes. Tools ship such
// modules, so it does not fail the check.
PRINTF_LIKE(2) void caution(Validator *v, const char *format, ...);

typedef void Complaint(Validator *v, const char *format, ...); // either of those

// A type or other global in the text form. Empty when no message will be made.
const char *spell(Validator *v, Value global);

// Faults with "SUBJECT must be WANTED, not TYPE".
void fault_type(Validator *v, const char *subject, const char *wanted, Value type);
void expect_type(Validator *v, const char *subject, Value type, Value wanted);

// "operand 2 of FAdd", and "the result of FAdd".
const char *name_operand(Validator *v, const RuledOp *op, uint32_t index);
const char *name_result(Validator *v, const RuledOp *op);
const char *name_enumerant(const SpvKind *kind, uint32_t number);

// ---- Questions ----

// Asking makes the capability count as needed, so a rule asks only once the answer matters.
static inline bool has_capability(const Validator *v, uint32_t capability) {
  if (!idmap_get(v->facts->capabilities, capability)) return false;
  if (v->request->needs) idmap_set(v->request->needs->capabilities, capability, true);
  return true;
}

static inline bool lacks_capability(const Validator *v, uint32_t capability) {
  return v->is_whole && !has_capability(v, capability);
}

static inline bool is_before_version(const Validator *v, uint32_t minor) {
  return v->is_whole && v->m->version < VERSION_OF(1, minor);
}

static inline bool has_decoration(const Validator *v, Value value, uint32_t decoration) {
  return value_decoration(v->m, value, decoration, NULL);
}

static inline bool member_has(const MemberNotes *member, uint32_t decoration) {
  return member->decorations >> decoration & 1;
}

// Specialization constants too.
static inline bool is_any_constant(const Validator *v, Value value) {
  return spv_instruction(opcode_of(v->m, value))->flags & SPV_IS_CONSTANT;
}

// These two give none past the last operand.
static inline Value operand_at(const RuledOp *op, uint32_t index) {
  return index < op->operands.count ? op->operands.at[index] : NO_VALUE;
}

static inline Value operand_type(const Validator *v, const RuledOp *op, uint32_t index) {
  return type_of(v->m, operand_at(op, index));
}

static inline uint32_t literal_at(const RuledOp *op, uint32_t index) {
  return index < op->literals.count ? op->literals.at[index] : 0;
}

// ---- type_notes.c ----

// Types must be noted in the order of their declarations. Anything else has blank notes.
void note_type(Validator *v, const Node *type);

static inline const TypeNotes *notes_of(const Validator *v, Value type) {
  return &v->notes.at[idmap_get(v->note_index, type.id)];
}

static inline bool type_holds(const Validator *v, Value type, uint32_t holds) {
  return notes_of(v, type)->holds & holds;
}

bool is_block_type(const Validator *v, Value type); // Block or BufferBlock

// ---- type_patterns.c ----

// Returns whether the op fits.
bool validate_signature(Validator *v, const RuledOp *op);
bool type_fits(Validator *v, Value type, uint32_t pattern);
const char *describe_pattern(Validator *v, uint32_t pattern);

// ---- feature_rules.c ----

void note_extensions(Validator *v);
bool has_extension(Validator *v, const char *name);
// Tells the request's listener that one of these is lacking. False if there is no listener.
bool asks_for_capability(Validator *v, SpvCapabilities any);
void need_capability(Validator *v, uint32_t capability, const char *what);
void need_version(Validator *v, uint32_t minor, const char *what);

// The capabilities, extensions and versions that the grammar asks for.
void validate_features(Validator *v, Inst inst);
void validate_mask(Validator *v, const SpvKind *kind, uint32_t mask);
void validate_header(Validator *v);

// ---- needs.c ----

void ask_for_unchecked_needs(const Validator *v);

// ---- The rules that signatures.txt names, by file ----

typedef void OpRule(Validator *v, const RuledOp *op);

// type_rules.c
OpRule validate_number_type, validate_vector_type, validate_array_type, validate_struct_type,
    validate_pointer_type, validate_function_type, validate_number, validate_blank;
// Whether some capability lets memory hold numbers of 8 or 16 bits, which also allows their type.
bool may_store_width(const Validator *v, uint32_t width);
// variable_rules.c
OpRule validate_variable;
// composite_rules.c
OpRule validate_construct, validate_replicate, validate_extract, validate_insert, validate_shuffle,
    validate_copy_logical, validate_select;
// number_rules.c
OpRule validate_resize, validate_bitcast, validate_bit_field, validate_integer_dot, validate_ieee,
    validate_derivative, validate_vector_load, validate_spec_op, validate_narrow_numbers;
// matrix_rules.c
OpRule validate_matrix_type, validate_matrix_product, validate_matrix_elements,
    validate_matrix_reduction, validate_per_element, validate_tensor_type, validate_tensor_sizes,
    validate_tensor_slice;
// debug_rules.c
OpRule validate_debug_place, validate_debug_line, validate_debug_declare;
// pointer_rules.c
OpRule validate_load, validate_store, validate_copy_memory, validate_matrix_access,
    validate_matrix_memory, validate_access_chain, validate_array_length, validate_compare_pointers,
    validate_address, validate_call, validate_payload, validate_logical_pointers;
bool is_logical_pointer(const Validator *v, Value type);
void validate_variable_pointer(Validator *v, Value type, const char *what);
// scope_rules.c
OpRule validate_atomic, validate_control_barrier, validate_subgroup, validate_clock;
void validate_execution_scope(Validator *v, const RuledOp *op, Value scope);
void validate_memory_scope(Validator *v, Value scope);
void validate_semantics(Validator *v, const RuledOp *op, uint32_t index);
// image_rules.c
OpRule validate_image_type, validate_sampled_image_type, validate_sampled_image, validate_texel,
    validate_texel_pointer, validate_image_query;

// ---- The rules for the module as a whole ----

// decoration_rules.c: `owner` is the node that defines the value, or has it as an input.
void validate_decorations(Validator *v, const Node *owner, Value value);

// block_rules.c
void validate_block_layouts(Validator *v);

// mode_rules.c
void validate_modes(Validator *v);
void validate_entry_modes(Validator *v, const EntryScope *entry);

// stage_rules.c: limit_stages() notes a limit on the current node, for each entry point to meet.
void limit_stages(Validator *v, uint32_t stages, const char *what, SpvRule rule);
const char *describe_stages(Validator *v, uint32_t stages);
void fault_stage(Validator *v, const EntryScope *entry, const char *what);
void validate_entry_points(Validator *v);

// interface_rules.c
void validate_interface(Validator *v, const EntryScope *entry);

// built_in_rules.c: for each global variable or constant, and then for each entry point that uses
// the variable.
void validate_built_ins(Validator *v, Value global, const EntryScope *entry);
