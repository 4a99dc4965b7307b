#include "ir/globals.h"

#include "ir/attrs.h"
#include "ir/edit.h"

bool opcode_is_unique_type(uint32_t opcode) {
  switch (opcode) {
  case SpvOpTypeVoid:
  case SpvOpTypeBool:
  case SpvOpTypeInt:
  case SpvOpTypeFloat:
  case SpvOpTypeVector:
  case SpvOpTypeMatrix:
  case SpvOpTypeImage:
  case SpvOpTypeSampler:
  case SpvOpTypeSampledImage:
  case SpvOpTypeFunction:
  case SpvOpTypeRayQueryKHR:
  case SpvOpTypeAccelerationStructureKHR: return true;
  default: return false;
  }
}

static bool is_array(uint32_t opcode) {
  return opcode == SpvOpTypeArray || opcode == SpvOpTypeRuntimeArray;
}

bool global_can_intern(uint32_t opcode) {
  switch (opcode) {
  case SpvOpTypePointer:
  case OP_TYPE_UNTYPED_POINTER:
  case SpvOpConstantTrue:
  case SpvOpConstantFalse:
  case SpvOpConstant:
  case SpvOpConstantComposite:
  case SpvOpConstantNull:
  case SpvOpUndef: return true;
  default: return is_array(opcode) || opcode_is_unique_type(opcode);
  }
}

typedef struct {
  const Module *m;
  Inst inst;
  Value type;
} GlobalKey;

static bool matches_global(const void *key, uint32_t id) {
  const GlobalKey *global = key;
  return SAME(type_of(global->m, (Value){id}), global->type) &&
         inst_equal(node_inst(def_of(global->m, (Value){id})), global->inst);
}

static uint32_t *find_global(Module *m, Inst inst, Value type) {
  return hash_find(m, &m->global_index, inst_hash(inst, type), matches_global,
                   &(GlobalKey){m, inst, type});
}

static Node *append_global(Module *m, Inst inst, Value type, Value reserved) {
  Node *node = node_create(m, NODE_OP, inst);
  if (spv_instruction(inst.opcode)->flags & SPV_HAS_RESULT) node_define(m, node, reserved, type);
  node_insert(m, m->globals, NULL, node);
  return node;
}

Value global_intern(Module *m, Inst inst, Value type) {
  uint32_t *id = find_global(m, inst, type);
  if (!*id) {
    Node *node = append_global(m, inst, type, NO_VALUE);
    node->flags |= m->is_in_pass ? NODE_INTERNED | NODE_ON_DEMAND : NODE_INTERNED;
    *id = node->result.id;
  }
  return (Value){*id};
}

Node *global_declare(Module *m, Inst inst, Value type, Value reserved, bool distinct) {
  if (reserved.id || !global_can_intern(inst.opcode) ||
      (distinct && !opcode_is_unique_type(inst.opcode)))
    return append_global(m, inst, type, reserved);
  uint32_t known_nodes = m->nodes.count;
  Node *node = def_of(m, global_intern(m, inst, type));
  // OpCopyLogical needs two equal array types to stay two.
  bool is_twin = is_array(inst.opcode) && node->self.id < known_nodes;
  if (distinct || is_twin) node->flags &= (uint8_t)~NODE_INTERNED;
  return is_twin ? append_global(m, inst, type, NO_VALUE) : node;
}

bool globals_reindex(Module *m) {
  bool has_merged = false;
  hash_free(&m->global_index);
  FOR_NODES (m, node, m->globals) {
    node_resolve(m, node);
    if (!(node->flags & NODE_INTERNED) && !opcode_is_unique_type(node->opcode)) continue;
    ValueData *data = value_at(m, node->result);
    data->type = value_resolve(m, data->type);
    uint32_t *id = find_global(m, node_inst(node), data->type);
    if (!*id) {
      *id = node->result.id;
    } else if (is_array(node->opcode)) {
      node->flags &= (uint8_t)~NODE_INTERNED;
      def_of(m, (Value){*id})->flags &= (uint8_t)~NODE_INTERNED;
    } else {
      node_replace(m, node, (Value){*id});
      has_merged = true;
    }
  }
  return has_merged;
}

void globals_reintern(Module *m) {
  globals_reindex(m);
  module_resolve(m);
}

bool type_is_forward_pointer(const Module *m, Value type) {
  return type_is_pointer(m, type) &&
         attrs_have_opcode(m, value_at(m, type)->attrs, SpvOpTypeForwardPointer);
}

Value type_void(Module *m) {
  return global_intern(m, (Inst){.opcode = SpvOpTypeVoid}, NO_VALUE);
}

Value type_bool(Module *m) {
  return global_intern(m, (Inst){.opcode = SpvOpTypeBool}, NO_VALUE);
}

Value type_int(Module *m, uint32_t width, bool is_signed) {
  return global_intern(m, (Inst){SpvOpTypeInt, NO_VALUES, WORDS(width, is_signed)}, NO_VALUE);
}

Value type_vector(Module *m, Value lane, uint32_t count) {
  return global_intern(m, (Inst){SpvOpTypeVector, VALUES(lane), WORDS(count)}, NO_VALUE);
}

Value type_pointer(Module *m, uint32_t storage_class, Value pointee) {
  return global_intern(m, (Inst){SpvOpTypePointer, VALUES(pointee), WORDS(storage_class)},
                       NO_VALUE);
}

uint32_t type_width(const Module *m, Value scalar) {
  const Node *def = def_of(m, scalar);
  return def->opcode == SpvOpTypeInt || def->opcode == SpvOpTypeFloat ? node_literal(def, 0) : 0;
}

Value type_pointee(const Module *m, Value pointer) {
  const Node *def = def_of(m, pointer);
  return def->opcode == SpvOpTypePointer ? def->args[0] : NO_VALUE;
}

uint32_t type_storage_class(const Module *m, Value pointer) {
  return type_is_pointer(m, pointer) ? node_literal(def_of(m, pointer), 0) : SpvStorageClassMax;
}

uint32_t type_member_count(const Module *m, Value composite) {
  const Node *def = def_of(m, composite);
  uint64_t length = 0;
  switch (def->opcode) {
  case SpvOpTypeVector:
  case SpvOpTypeMatrix: return node_literal(def, 0);
  case SpvOpTypeStruct: return def->arg_count;
  case SpvOpTypeArray:
    return const_get_int(m, def->args[1], &length) && length <= UINT32_MAX ? (uint32_t)length : 0;
  default: return 0;
  }
}

Value type_member(const Module *m, Value composite, uint32_t index) {
  const Node *def = def_of(m, composite);
  switch (def->opcode) {
  case SpvOpTypeVector:
  case SpvOpTypeMatrix:
  case SpvOpTypeArray:
  case SpvOpTypeRuntimeArray: return def->args[0];
  case SpvOpTypeStruct: return node_arg(def, index);
  default: return NO_VALUE;
  }
}

bool type_is_handle(const Module *m, Value type) {
  enum { MAX_ARRAY_DIMENSIONS = 8 }; // Vulkan allows one; the bound keeps this query constant
  for (int i = 0; i < MAX_ARRAY_DIMENSIONS && is_array(opcode_of(m, type)); i++)
    type = type_member(m, type, 0);
  switch (opcode_of(m, type)) {
  case SpvOpTypeImage:
  case SpvOpTypeSampler:
  case SpvOpTypeSampledImage:
  case SpvOpTypeRayQueryKHR:
  case SpvOpTypeAccelerationStructureKHR: return true;
  default: return false;
  }
}

static bool pointer_allows_phi(const Module *m, uint32_t storage_class) {
  if (storage_class == SpvStorageClassPhysicalStorageBuffer) return true;
  SpvAddressingModel addressing = module_addressing(m);
  if (addressing == SpvAddressingModelPhysical32 || addressing == SpvAddressingModelPhysical64)
    return true;
  if (storage_class != SpvStorageClassStorageBuffer && storage_class != SpvStorageClassWorkgroup)
    return false;
  return module_has_capability(m, SpvCapabilityVariablePointers) ||
         (storage_class == SpvStorageClassStorageBuffer &&
          module_has_capability(m, SpvCapabilityVariablePointersStorageBuffer));
}

bool type_allows_phi(const Module *m, Value type) {
  if (type_is_pointer(m, type)) return pointer_allows_phi(m, type_storage_class(m, type));
  return type.id && opcode_of(m, type) != SpvOpTypeVoid && !type_is_handle(m, type);
}

Value const_bool(Module *m, bool truth) {
  return global_intern(m, (Inst){.opcode = truth ? SpvOpConstantTrue : SpvOpConstantFalse},
                       type_bool(m));
}

Value const_u32(Module *m, uint32_t number) {
  return const_scalar(m, type_int(m, 32, false), number);
}

Words scalar_words(const Module *m, Value type, uint64_t bits, uint32_t storage[2]) {
  uint32_t width = type_width(m, type);
  bool is_signed = opcode_of(m, type) == SpvOpTypeInt && node_literal(def_of(m, type), 1);
  bits = is_signed ? sign_extend(bits, width) : truncate_bits(bits, width);
  storage[0] = (uint32_t)bits;
  storage[1] = (uint32_t)(bits >> 32);
  return (Words){storage, width > 32 ? 2 : 1};
}

Value const_scalar(Module *m, Value type, uint64_t bits) {
  uint32_t storage[2];
  return global_intern(m, (Inst){SpvOpConstant, NO_VALUES, scalar_words(m, type, bits, storage)},
                       type);
}

Value const_composite(Module *m, Value type, Values members) {
  return global_intern(m, (Inst){SpvOpConstantComposite, members, NO_WORDS}, type);
}

Value const_null(Module *m, Value type) {
  return global_intern(m, (Inst){.opcode = SpvOpConstantNull}, type);
}

Value const_undef(Module *m, Value type) {
  return global_intern(m, (Inst){.opcode = SpvOpUndef}, type);
}

bool const_get_bool(const Module *m, Value value, bool *truth) {
  uint32_t opcode = opcode_of(m, value);
  *truth = opcode == SpvOpConstantTrue;
  return *truth || opcode == SpvOpConstantFalse ||
         (opcode == SpvOpConstantNull && opcode_of(m, type_of(m, value)) == SpvOpTypeBool);
}

bool const_get_scalar(const Module *m, Value value, uint64_t *bits) {
  const Node *def = def_of(m, value);
  if (def->opcode != SpvOpConstant && def->opcode != SpvOpConstantNull) return false;
  uint32_t width = type_width(m, type_of(m, value));
  *bits = truncate_bits((uint64_t)node_literal(def, 1) << 32 | node_literal(def, 0), width);
  return width > 0 && width <= 64;
}

bool const_get_int(const Module *m, Value value, uint64_t *bits) {
  return const_get_scalar(m, value, bits) && opcode_of(m, type_of(m, value)) == SpvOpTypeInt;
}
