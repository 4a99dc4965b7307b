// What logical addressing allows, as Vulkan has it.
#include "ir/analysis/aliasing.h"
#include "ir/core/constants.h"
#include "ir/core/diagnostic.h"
#include "ir/passes/legalize/legalize.h"
#include "ir/passes/promote/promote.h"

enum {
  IS_KNOWN = 1,
  IS_RESTRICTED = 2,
  IS_UNBINDABLE = 4, // restricted, and more than a handle or an array of them
};

enum { CAPABILITY_BINDLESS_TEXTURE = 5390 };

// A handle that the host binds. Ray queries and hit objects are handles that live in variables.
static bool is_descriptor(const Module *m, Value type) {
  uint32_t opcode = opcode_of(m, type);
  return opcode == SpvOpTypeImage || opcode == SpvOpTypeSampler ||
         opcode == SpvOpTypeSampledImage || opcode == SpvOpTypeAccelerationStructureKHR;
}

static uint32_t leaf_traits(const Legalizer *l, Value type) {
  Module *m = l->m;
  if (type_is_pointer(m, type)) return type_allows_phi(m, type) ? 0 : IS_RESTRICTED | IS_UNBINDABLE;
  return is_descriptor(m, type) && !l->allows_handles ? IS_RESTRICTED : 0;
}

// Passes make new pointer types, but no aggregates.
static uint32_t traits_of(const Legalizer *l, Value type) {
  if (!idmap_get(l->traits, type.id))
    idmap_set(l->traits, type.id, IS_KNOWN | leaf_traits(l, type));
  return idmap_get(l->traits, type.id);
}

void rules_begin(Legalizer *l) {
  Module *m = l->m;
  l->traits = idmap_take(m);
  l->allows_handles = module_has_capability(m, SpvCapabilityKernel) ||
                      module_has_capability(m, CAPABILITY_BINDLESS_TEXTURE);
  FOR_NODES (m, node, m->globals) {
    uint32_t traits = IS_KNOWN;
    if (node->opcode == SpvOpTypeArray || node->opcode == SpvOpTypeRuntimeArray) {
      traits = traits_of(l, node->args[0]);
    } else if (node->opcode == SpvOpTypeStruct) {
      FOR_EACH (const Value, member, node_args(node)) traits |= traits_of(l, *member);
      if (traits & IS_RESTRICTED) traits |= IS_UNBINDABLE;
    } else {
      continue;
    }
    idmap_set(l->traits, node->result.id, traits);
  }
}

bool type_is_restricted(const Legalizer *l, Value type) {
  return traits_of(l, type) & IS_RESTRICTED;
}

static bool is_logical_pointer(const Legalizer *l, Value value) {
  return type_is_pointer(l->m, type_of(l->m, value)) && value_is_restricted(l, value);
}

bool value_is_unusable(const Module *m, Value value) {
  return value_is_undef(m, value) ||
         (opcode_of(m, value) == SpvOpConstantNull && type_is_pointer(m, type_of(m, value)));
}

bool points_to_restricted_local(const Legalizer *l, Value pointer) {
  Value type = type_of(l->m, pointer);
  uint32_t storage = type_storage_class(l->m, type);
  return (storage == SpvStorageClassFunction || storage == SpvStorageClassPrivate) &&
         type_is_restricted(l, type_pointee(l->m, type));
}

// Only descriptors may be in memory, and only as the host has bound them. A storage class that the
// table does not know has rules of its own.
static bool points_to_illegal_memory(const Legalizer *l, Value pointer) {
  Value type = type_of(l->m, pointer);
  uint32_t storage = type_storage_class(l->m, type);
  if (!(spv_storage_class(storage)->properties & STORAGE_KNOWN)) return false;
  bool is_bound = storage == SpvStorageClassUniformConstant;
  return traits_of(l, type_pointee(l->m, type)) & (is_bound ? IS_UNBINDABLE : IS_RESTRICTED);
}

// ---- Calls ----

static bool may_be_passed(const Legalizer *l, Value arg) {
  const Module *m = l->m;
  if (!type_is_pointer(m, type_of(m, arg)))
    return !(traits_of(l, type_of(m, arg)) & IS_UNBINDABLE) &&
           opcode_of(m, arg) != SpvOpSampledImage;
  if (!value_is_restricted(l, arg)) return true;
  if (points_to_illegal_memory(l, arg)) return false;
  const Region *region = region_at(m, value_at(m, arg)->region);
  bool is_whole = spv_is_variable(opcode_of(m, arg)) || (region && region->kind == REGION_FUNCTION);
  switch (type_storage_class(m, type_of(m, arg))) {
  case SpvStorageClassUniformConstant: return is_whole || is_access_chain(def_of(m, arg));
  case SpvStorageClassFunction:
  case SpvStorageClassPrivate:
  case SpvStorageClassWorkgroup:
  case SpvStorageClassAtomicCounter: return is_whole;
  default: return false;
  }
}

const char *call_problem(const Legalizer *l, const Node *call) {
  const Module *m = l->m;
  if (value_is_restricted(l, call->result)) return "this call returns a pointer or handle";
  Values parameters = region_inputs(first_region(m, def_of(m, call->args[0])));
  for (uint32_t i = 0; i < parameters.count; i++) {
    Value arg = call->args[i + 1];
    if (is_logical_pointer(l, parameters.at[i]) &&
        !SAME(type_of(m, arg), type_of(m, parameters.at[i])))
      return "this call passes a pointer of another type than its callee takes";
    if (!may_be_passed(l, arg))
      return "this call passes a pointer or handle that may not be passed";
  }
  return NULL;
}

// ---- Other nodes ----

static const char *memory_problem(const Legalizer *l, const Node *op) {
  if (spv_is_variable(op->opcode))
    return points_to_illegal_memory(l, op->result) ? "a variable holds a pointer or handle" : NULL;
  FOR_EACH (const Value, arg, node_args(op)) {
    if (points_to_illegal_memory(l, *arg)) return "this uses memory that holds a pointer or handle";
    if (value_is_unusable(l->m, *arg) && is_logical_pointer(l, *arg))
      return "this uses a pointer that is null or undefined";
  }
  return NULL;
}

static const char *op_problem(const Legalizer *l, const Node *op) {
  const Module *m = l->m;
  Value base = node_arg(op, 0);
  switch (op->opcode) {
  case SpvOpFunctionCall: return call_problem(l, op);
  case SpvOpSelect:
    return value_is_restricted(l, op->result) ? "this selects a pointer or handle" : NULL;
  case SpvOpCopyLogical:
  case SpvOpCompositeConstruct:
  case SpvOpCompositeInsert:
  case SpvOpCompositeExtract:
    return value_is_restricted(l, op->result) || value_is_restricted(l, base)
               ? "an aggregate holds a pointer or handle"
               : NULL;
  case SpvOpImageTexelPointer:
    return type_is_pointer(m, type_of(m, base)) ? NULL
                                                : "this image is not known to be a bound one";
  case SpvOpPtrAccessChain:
  case SpvOpInBoundsPtrAccessChain:
  case SpvOpPtrDiff:
    return is_logical_pointer(l, base) ? "this is arithmetic on a logical pointer" : NULL;
  case SpvOpPtrEqual:
  case SpvOpPtrNotEqual:
    return is_logical_pointer(l, base) ? "this compares logical pointers" : NULL;
  case SpvOpBitcast:
  case SpvOpConvertPtrToU:
  case SpvOpConvertUToPtr:
    return is_logical_pointer(l, base) || is_logical_pointer(l, op->result)
               ? "this casts a logical pointer"
               : NULL;
  default: break;
  }
  if (op_derives_pointer(op) &&
      type_storage_class(m, type_of(m, op->result)) != type_storage_class(m, type_of(m, base)))
    return "this pointer has another storage class than its base";
  if (op_interpolates(op) &&
      type_storage_class(m, type_of(m, node_arg(op, 1))) != SpvStorageClassInput)
    return "only an input can be interpolated";
  return NULL;
}

bool describes_what_must_go(const Legalizer *l, const Node *op) {
  const Module *m = l->m;
  if (!op_is_debug(op)) return false;
  FOR_EACH (const Value, arg, node_args(op)) {
    if (!value_is_restricted(l, *arg) || def_of(m, *arg)->kind == NODE_FUNCTION) continue;
    const Region *region = region_at(m, value_at(m, *arg)->region);
    bool is_own = region ? region->kind == REGION_FUNCTION
                         : !value_is_global(m, *arg) && (spv_is_variable(opcode_of(m, *arg)) ||
                                                         opcode_of(m, *arg) == SpvOpLoad);
    if (!is_own || !may_be_passed(l, *arg)) return true;
  }
  return false;
}

static bool has_restricted_input(const Legalizer *l, const Region *region) {
  FOR_EACH (const Value, input, region_inputs(region)) {
    if (value_is_restricted(l, *input)) return true;
  }
  return false;
}

const char *node_problem(const Legalizer *l, const Node *node) {
  if (node_is_control(node)) {
    bool has_phi = has_restricted_input(l, node_merge(l->m, node));
    FOR_REGIONS (l->m, region, node) has_phi |= has_restricted_input(l, region);
    return has_phi ? "a pointer or handle depends on the path taken here" : NULL;
  }
  if (node->kind != NODE_OP || op_is_debug(node)) return NULL;
  const char *problem = op_problem(l, node);
  return problem ? problem : memory_problem(l, node);
}
