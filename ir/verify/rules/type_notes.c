// What the rules ask about types, worked out once for each so that no rule walks a type again.
#include "ir/verify/rules/validator.h"

bool is_block_type(const Validator *v, Value type) {
  return has_decoration(v, type, SpvDecorationBlock) ||
         has_decoration(v, type, SpvDecorationBufferBlock);
}

static uint32_t pointer_holds(uint32_t storage_class) {
  switch (storage_class) {
  case SpvStorageClassStorageBuffer: return HOLDS_BUFFER_POINTER;
  case SpvStorageClassWorkgroup: return HOLDS_WORKGROUP_POINTER;
  case SpvStorageClassPhysicalStorageBuffer: return HOLDS_PHYSICAL_POINTER | HOLDS_NO_NULL;
  default: return HOLDS_OTHER_POINTER;
  }
}

static uint32_t own_holds(const Node *type) {
  uint32_t width = node_literal(type, 0);
  switch (type->opcode) {
  case SpvOpTypeBool: return HOLDS_BOOL;
  case SpvOpTypeInt: return width == 8 ? HOLDS_INT8 : width == 16 ? HOLDS_INT16 : 0;
  case SpvOpTypeFloat: return width == 16 && type->literal_count == 1 ? HOLDS_FLOAT16 : 0;
  case SpvOpTypeMatrix: return HOLDS_MATRIX;
  case SpvOpTypeRuntimeArray: return HOLDS_RUNTIME_ARRAY | HOLDS_NO_NULL;
  case OP_TYPE_COOPERATIVE_MATRIX:
  case SpvOpTypeCooperativeMatrixNV: return HOLDS_COOPERATIVE;
  case SpvOpTypeImage:
  case SpvOpTypeSampler:
  case SpvOpTypeSampledImage:
  case SpvOpTypeAccelerationStructureKHR: return HOLDS_RESOURCE | HOLDS_NO_NULL;
  case SpvOpTypeVoid:
  case SpvOpTypeFunction:
  case SpvOpTypeOpaque:
  case SpvOpTypePipe: return HOLDS_NO_NULL;
  default:
    if (op_is(type, OP_POINTER)) return pointer_holds(node_literal(type, 0));
    return op_is(type, OP_HANDLE) ? HOLDS_QUERY | HOLDS_NO_NULL : 0;
  }
}

static uint32_t decoration_holds(uint32_t decoration) {
  switch (decoration) {
  case SpvDecorationBlock:
  case SpvDecorationBufferBlock: return HOLDS_BLOCK | HOLDS_LAYOUT;
  case SpvDecorationOffset:
  case SpvDecorationArrayStride:
  case SpvDecorationMatrixStride: return HOLDS_LAYOUT;
  default: return 0;
  }
}

static void note_member(MemberNotes *member, Words decoration) {
  uint32_t kind = decoration.at[0], parameter = decoration.count > 1 ? decoration.at[1] : 0;
  if (kind < 64) member->decorations |= UINT64_C(1) << kind;
  switch (kind) {
  case SpvDecorationOffset: member->offset = parameter; break;
  case SpvDecorationMatrixStride: member->matrix_stride = parameter; break;
  case SpvDecorationLocation: member->location = parameter; break;
  case SpvDecorationComponent: member->component = parameter; break;
  case SpvDecorationBuiltIn: member->built_in = parameter; break;
  case SpvDecorationPerPrimitiveNV: member->is_per_primitive = true; break;
  default: break;
  }
}

static void note_decorations(Validator *v, const Node *type, TypeNotes *notes) {
  FOR_ATTRS (v->m, attr, value_at(v->m, type->result)->attrs) {
    int64_t member;
    Words words;
    if (!split_decoration(attr, &member, &words)) continue;
    notes->holds |= decoration_holds(words.at[0]);
    if (!notes->members || member == NO_MEMBER || member >= type->arg_count) continue;
    note_member(&notes->members[member], words);
    notes->has_built_ins |= words.at[0] == SpvDecorationBuiltIn;
  }
}

static void add_part(Validator *v, TypeNotes *notes, Value part) {
  // A forward pointer is used before it is declared.
  if (type_is_pointer(v->m, part)) note_type(v, def_of(v->m, part));
  const TypeNotes *inner = notes_of(v, part);
  notes->holds |= inner->holds;
  notes->depth = (uint16_t)MAX(notes->depth, MIN(inner->depth + 1, UINT16_MAX));
  notes->largest_scalar = MAX(notes->largest_scalar, inner->largest_scalar);
  if (notes->members)
    notes->struct_depth =
        (uint16_t)MAX(notes->struct_depth, MIN(inner->struct_depth + 1, UINT16_MAX));
}

void note_type(Validator *v, const Node *type) {
  Module *m = v->m;
  if (idmap_get(v->note_index, type->result.id)) return;
  TypeNotes notes = {own_holds(type), .largest_scalar = type_width(m, type->result) / 8,
                     .element = type->result};
  if (type->opcode == SpvOpTypeStruct) {
    notes.members = ARENA(m, &v->arena, MemberNotes, type->arg_count + 1);
    memset(notes.members, 0, type->arg_count * sizeof *notes.members);
    FOR_EACH (const Value, member, node_args(type)) add_part(v, &notes, *member);
  } else if (op_is(type, OP_SEQUENCE) || !SAME(lane_type(m, type->result), type->result)) {
    add_part(v, &notes, type->args[0]);
  }
  if (is_array_type(m, type->result)) notes.element = notes_of(v, type->args[0])->element;
  if (type_storage_class(m, type->result) == SpvStorageClassPhysicalStorageBuffer)
    notes.largest_scalar = 8;
  if (!op_is(type, OP_POINTER)) note_decorations(v, type, &notes);
  if (notes.has_built_ins) notes.holds &= ~(uint32_t)HOLDS_BOOL;
  idmap_set(v->note_index, type->result.id, v->notes.count);
  PUSH(m, v->notes, notes);
}
