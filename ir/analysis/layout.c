// Computes the layout of each type after those of its members. Types can be nested to any depth, so
// it uses an explicit stack instead of recursion.
#include "ir/analysis/layout.h"

#include "ir/core/constants.h"

enum { ABSTRACT_BYTES = 8, STD140_ALIGNMENT = 16, MAX_NUMBER_BITS = 128, MAX_VECTOR_LANES = 1024 };

static const Footprint unknown = {.flags = FOOTPRINT_UNKNOWN};

// Holds 0 until the type is laid out. The pointer is valid until the next call.
static uint32_t *record_number(Layouts *layouts, LaidType laid) {
  return pairmap_at(layouts->m, &layouts->index[laid.rules], laid.type.id << 1 | laid.is_row_major,
                    laid.matrix_stride);
}

static Footprint footprint_so_far(Layouts *layouts, LaidType laid) {
  uint32_t number = *record_number(layouts, laid);
  return number ? layouts->records.at[number - 1].footprint : unknown;
}

// ---- Scalars ----

static Footprint of_bytes(uint32_t size, uint32_t flags) {
  return (Footprint){size, 0, size, size, size, 0, flags};
}

static Footprint of_number(uint32_t width) {
  bool is_whole = width >= 8 && width <= MAX_NUMBER_BITS && !(width & (width - 1));
  return is_whole ? of_bytes(width / 8, 0) : unknown;
}

static Footprint of_pointer(Module *m, Value type) {
  if (type_storage_class(m, type) == SpvStorageClassPhysicalStorageBuffer) return of_bytes(8, 0);
  switch (module_facts(m)->addressing) {
  case SpvAddressingModelPhysical32: return of_bytes(4, 0);
  case SpvAddressingModelPhysical64: return of_bytes(8, 0);
  default: return of_bytes(ABSTRACT_BYTES, FOOTPRINT_ABSTRACT);
  }
}

// ---- Vectors, matrices and arrays ----

static uint32_t given_length(const Layouts *layouts, Value value) {
  return layouts->lengths ? idmap_get(layouts->lengths, value.id) : 0;
}

static bool is_sequence(const Layouts *layouts, Value type) {
  return type_is(layouts->m, type, OP_SEQUENCE) ||
         (type_is(layouts->m, type, OP_OPAQUE) && given_length(layouts, type));
}

// Only the lanes of a row-major matrix's column are apart, so other vectors forget the stride.
static LaidType element_of(const Module *m, LaidType sequence) {
  LaidType element = sequence;
  element.type = def_of(m, sequence.type)->args[0];
  uint32_t opcode = opcode_of(m, element.type);
  bool is_column = opcode_of(m, sequence.type) == SpvOpTypeMatrix;
  if (is_column ? sequence.is_row_major
                : opcode == SpvOpTypeMatrix || opcode == SpvOpTypeArray ||
                      opcode == SpvOpTypeRuntimeArray)
    return element;
  return (LaidType){element.type, element.rules, 0, false};
}

static Footprint repeated(Footprint element, uint64_t count, uint64_t stride) {
  if (count && stride > (MAX_TYPE_BYTES - element.size) / count) return unknown;
  Footprint whole = element;
  whole.size = count ? (count - 1) * stride + element.size : 0;
  whole.stride = stride;
  whole.depth++;
  return whole;
}

static uint32_t vector_alignment(uint32_t lane_alignment, uint32_t lanes) {
  return lane_alignment * (lanes == 3 ? 4 : lanes);
}

static Footprint of_vector(LaidType laid, Footprint lane, uint32_t lanes) {
  if (!lanes || lanes > MAX_VECTOR_LANES || lane.depth) return unknown;
  Footprint whole = repeated(lane, lanes, laid.matrix_stride ? laid.matrix_stride : lane.size);
  whole.base_alignment = whole.extended_alignment = vector_alignment(lane.alignment, lanes);
  if (laid.rules == LAYOUT_NATURAL) whole.size = whole.alignment = whole.base_alignment;
  return whole;
}

static Footprint of_matrix(LaidType laid, Footprint column, uint32_t columns) {
  if (!columns || columns > MAX_VECTOR_LANES || column.depth != 1) return unknown;
  uint64_t stride = laid.matrix_stride ? laid.matrix_stride : column.size;
  Footprint whole = repeated(column, columns, laid.is_row_major ? column.alignment : stride);
  if (laid.is_row_major) whole.base_alignment = vector_alignment(column.alignment, columns);
  whole.extended_alignment = MAX(whole.base_alignment, STD140_ALIGNMENT);
  if (laid.rules == LAYOUT_EXPLICIT && !laid.matrix_stride) whole.flags |= FOOTPRINT_UNDECORATED;
  return whole;
}

static bool declared_stride(const Module *m, Value type, uint64_t *stride) {
  Words literals;
  if (!value_decoration(m, type, SpvDecorationArrayStride, &literals)) return false;
  *stride = literals.at[0];
  return true;
}

static bool array_length(const Layouts *layouts, const Node *array, uint64_t *length) {
  bool has_operand = array->opcode == SpvOpTypeArray;
  if (has_operand && const_get_int(layouts->m, array->args[1], length)) return true;
  *length = given_length(layouts, has_operand ? array->args[1] : array->result);
  return *length;
}

static Footprint of_array(const Layouts *layouts, LaidType laid, Footprint element) {
  uint64_t length = 0, stride = align_up(element.size, element.alignment);
  if (laid.rules == LAYOUT_EXPLICIT && !declared_stride(layouts->m, laid.type, &stride))
    element.flags |= FOOTPRINT_UNDECORATED;
  if (!array_length(layouts, def_of(layouts->m, laid.type), &length))
    element.flags |= FOOTPRINT_UNSIZED;
  element.extended_alignment = MAX(element.extended_alignment, STD140_ALIGNMENT);
  return repeated(element, length, stride);
}

static Footprint of_sequence(Layouts *layouts, LaidType laid) {
  const Node *def = def_of(layouts->m, laid.type);
  Footprint element = footprint_so_far(layouts, element_of(layouts->m, laid));
  if (element.flags & FOOTPRINT_UNKNOWN) return unknown;
  if (def->opcode == SpvOpTypeVector) return of_vector(laid, element, node_literal(def, 0));
  if (def->opcode == SpvOpTypeMatrix) return of_matrix(laid, element, node_literal(def, 0));
  return of_array(layouts, laid, element);
}

// ---- Structs ----

#define NO_OFFSET UINT64_MAX

static void note_member_decoration(LaidMember *member, Words decoration) {
  if (decoration.at[0] == SpvDecorationOffset) member->offset = decoration.at[1];
  if (decoration.at[0] == SpvDecorationMatrixStride) member->laid.matrix_stride = decoration.at[1];
  if (decoration.at[0] == SpvDecorationRowMajor) member->laid.is_row_major = true;
}

// Appends a struct's members as they are declared, and returns the index of the first.
static uint32_t declare_members(Layouts *layouts, LaidType laid) {
  Module *m = layouts->m;
  uint32_t first = layouts->members.count;
  Values types = node_args(def_of(m, laid.type));
  FOR_EACH (const Value, type, types)
    PUSH(m, layouts->members, (LaidMember){{*type, laid.rules, 0, false}, NO_OFFSET});
  if (laid.rules == LAYOUT_NATURAL) return first;
  FOR_ATTRS (m, attr, value_at(m, laid.type)->attrs) {
    if (attr.opcode == SpvOpMemberDecorate && attr.literals.at[0] < types.count)
      note_member_decoration(&layouts->members.at[first + attr.literals.at[0]],
                             words_from(attr.literals, 1));
  }
  for (uint32_t i = 0; i < types.count; i++) {
    LaidType *member = &layouts->members.at[first + i].laid;
    bool may_hold_matrix =
        type_is(m, member->type, OP_SEQUENCE) && opcode_of(m, member->type) != SpvOpTypeVector;
    if (!may_hold_matrix) member->matrix_stride = 0;
    if (!member->matrix_stride) member->is_row_major = false;
  }
  return first;
}

static Footprint of_struct(Layouts *layouts, LaidType laid, uint32_t first_member) {
  bool is_packed = value_decoration(layouts->m, laid.type, SpvDecorationCPacked, NULL);
  Footprint whole = {0, 0, 1, 1, STD140_ALIGNMENT, 1, 0};
  for (uint32_t i = 0; i < def_of(layouts->m, laid.type)->arg_count; i++) {
    LaidMember *member = &layouts->members.at[first_member + i];
    Footprint part = footprint_so_far(layouts, member->laid);
    if (part.flags & FOOTPRINT_UNKNOWN) return unknown;
    if (is_packed) part.alignment = 1;
    if (member->offset == NO_OFFSET) {
      if (whole.flags & FOOTPRINT_UNSIZED) return unknown;
      member->offset = align_up(whole.size, part.alignment);
      if (laid.rules == LAYOUT_EXPLICIT) whole.flags |= FOOTPRINT_UNDECORATED;
    }
    whole.size = MAX(whole.size, member->offset + part.size);
    if (whole.size > MAX_TYPE_BYTES) return unknown;
    whole.alignment = MAX(whole.alignment, part.alignment);
    whole.base_alignment = MAX(whole.base_alignment, part.base_alignment);
    whole.extended_alignment = MAX(whole.extended_alignment, part.extended_alignment);
    whole.depth = MAX(whole.depth, part.depth + 1);
    whole.flags |= part.flags;
  }
  if (laid.rules == LAYOUT_NATURAL) whole.size = align_up(whole.size, whole.alignment);
  return whole.size > MAX_TYPE_BYTES ? unknown : whole;
}

// ---- Any type ----

static Footprint of_type(Layouts *layouts, LaidType laid, uint32_t first_member) {
  Module *m = layouts->m;
  const Node *def = def_of(m, laid.type);
  switch (def->opcode) {
  case SpvOpTypeBool: return of_bytes(1, FOOTPRINT_ABSTRACT);
  case SpvOpTypeInt:
  case SpvOpTypeFloat: return of_number(node_literal(def, 0));
  case SpvOpTypeStruct: return of_struct(layouts, laid, first_member);
  default: break;
  }
  if (is_sequence(layouts, laid.type)) return of_sequence(layouts, laid);
  if (op_is(def, OP_POINTER)) return of_pointer(m, laid.type);
  bool is_handle = op_is(def, OP_HANDLE) || def->opcode == SpvOpTypeEvent;
  return is_handle ? of_bytes(ABSTRACT_BYTES, FOOTPRINT_ABSTRACT) : unknown;
}

typedef struct {
  LaidType laid;
  uint32_t number; // of its record, once its parts are on the stack
} PendingType;

typedef VEC(PendingType) PendingTypes;

// Gives the top type a record that says "unknown" for now, and stacks its parts above it.
static void open_record(Layouts *layouts, PendingTypes *pending) {
  Module *m = layouts->m;
  LaidType laid = LAST(*pending).laid;
  bool is_struct = opcode_of(m, laid.type) == SpvOpTypeStruct;
  uint32_t first = is_struct ? declare_members(layouts, laid) : layouts->members.count;
  PUSH(m, layouts->records, (LayoutRecord){unknown, first});
  *record_number(layouts, laid) = LAST(*pending).number = layouts->records.count;
  for (uint32_t i = first; i < layouts->members.count; i++)
    PUSH(m, *pending, (PendingType){layouts->members.at[i].laid, 0});
  if (is_sequence(layouts, laid.type)) PUSH(m, *pending, (PendingType){element_of(m, laid), 0});
}

static const LayoutRecord *record_of(Layouts *layouts, LaidType laid) {
  uint32_t number = *record_number(layouts, laid);
  if (number) return &layouts->records.at[number - 1];
  PendingTypes pending = {0};
  PUSH(layouts->m, pending, (PendingType){laid, 0});
  while (pending.count) {
    if (!*record_number(layouts, LAST(pending).laid)) {
      open_record(layouts, &pending);
      continue;
    }
    PendingType done = POP(pending);
    if (!done.number) continue;
    LayoutRecord *record = &layouts->records.at[done.number - 1];
    record->footprint = of_type(layouts, done.laid, record->first_member);
  }
  VEC_FREE(pending);
  return &layouts->records.at[*record_number(layouts, laid) - 1];
}

// ---- Questions ----

static void forget_layouts(Module *m, const Node *none, void *answer) {
  (void)none;
  Layouts *layouts = answer;
  for (size_t i = 0; i < LENGTH(layouts->index); i++) pairmap_free(&layouts->index[i]);
  VEC_FREE(layouts->records);
  VEC_FREE(layouts->members);
  *layouts = (Layouts){.m = m};
}

Layouts *module_layouts(Module *m) {
  static const Analysis layouts = {ANALYSIS_LAYOUTS, sizeof(Layouts), forget_layouts};
  return analysis_ask(m, &layouts, NULL, m->revisions.declarations);
}

LayoutRules module_layout_rules(Module *m) {
  return module_has_capability(m, SpvCapabilityKernel) ? LAYOUT_NATURAL : LAYOUT_EXPLICIT;
}

Footprint layout_footprint(Layouts *layouts, LaidType laid) {
  return record_of(layouts, laid)->footprint;
}

bool layout_member(Layouts *layouts, LaidType composite, uint64_t index, LaidMember *member) {
  const LayoutRecord *record = record_of(layouts, composite);
  const Node *def = def_of(layouts->m, composite.type);
  if (record->footprint.flags & FOOTPRINT_UNKNOWN) return false;
  if (def->opcode == SpvOpTypeStruct && index < def->arg_count) {
    *member = layouts->members.at[record->first_member + index];
    return true;
  }
  uint64_t stride = record->footprint.stride;
  if (!is_sequence(layouts, composite.type) || (index && stride > MAX_TYPE_BYTES / index))
    return false;
  *member = (LaidMember){element_of(layouts->m, composite), index * stride};
  return true;
}

bool layout_pointer_stride(Layouts *layouts, Value pointer, LaidType pointee, uint64_t *stride) {
  if (pointee.rules == LAYOUT_EXPLICIT && declared_stride(layouts->m, pointer, stride)) return true;
  Footprint element = layout_footprint(layouts, pointee);
  if (element.flags & (FOOTPRINT_UNKNOWN | FOOTPRINT_UNSIZED)) return false;
  *stride = align_up(element.size, element.alignment);
  return true;
}
