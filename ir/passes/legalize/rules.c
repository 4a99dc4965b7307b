// What logical addressing allows, as Vulkan has it.
#include "ir/analysis/aliasing.h"
#include "ir/core/constants.h"
#include "ir/core/diagnostic.h"
#include "ir/passes/legalize/legalize.h"

enum {
  IS_KNOWN = 1 << 0,
  IS_RESTRICTED = 1 << 1,
  IS_UNBINDABLE = 1 << 2, // restricted, and more than a handle or an array of them
  HOLDS_POINTER = 1 << 3,
  IS_ZERO_SIZED = 1 << 4,
};

// A handle that the host binds. Ray queries and hit objects are handles that live in variables.
static bool is_descriptor(const Module *m, Value type) {
  uint32_t opcode = opcode_of(m, type);
  return opcode == SpvOpTypeImage || opcode == SpvOpTypeSampler ||
         opcode == SpvOpTypeSampledImage || opcode == SpvOpTypeAccelerationStructureKHR;
}

// Buffer addresses are numbers already, and a texel is no memory that an offset could reach.
bool type_is_lowered(const Legalizer *l, Value type) {
  uint32_t storage = type_storage_class(l->m, type);
  if (storage == SpvStorageClassMax || !l->lowers_pointers ||
      (l->keeps_untyped && opcode_of(l->m, type) == OP_TYPE_UNTYPED_POINTER))
    return false;
  return storage == SpvStorageClassGeneric ||
         ((spv_storage_class(storage)->properties & STORAGE_KNOWN) &&
          storage != SpvStorageClassPhysicalStorageBuffer && storage != SpvStorageClassImage);
}

static uint32_t leaf_traits(const Legalizer *l, Value type) {
  Module *m = l->m;
  const uint32_t restricted_pointer = IS_RESTRICTED | IS_UNBINDABLE;
  if (type_is_lowered(l, type)) {
    bool is_legal =
        type_allows_phi(m, type) && !l->is_physical && l->restriction != RESTRICT_ALL_POINTERS;
    return HOLDS_POINTER | (is_legal ? 0 : restricted_pointer);
  }
  if (l->restriction != RESTRICT_POINTERS_AND_HANDLES) return 0;
  if (type_is_pointer(m, type)) return type_allows_phi(m, type) ? 0 : restricted_pointer;
  return is_descriptor(m, type) && !l->allows_handles ? IS_RESTRICTED : 0;
}

static uint32_t traits_of(const Legalizer *l, Value type);

static uint32_t classify_type(const Legalizer *l, Value type) {
  const Node *def = def_of(l->m, type);
  if (def->opcode == SpvOpTypeArray || def->opcode == SpvOpTypeRuntimeArray) {
    uint64_t length = 0;
    bool is_empty = const_get_int(l->m, node_arg(def, 1), &length) && !length;
    return is_empty ? IS_ZERO_SIZED : traits_of(l, def->args[0]);
  }
  if (def->opcode != SpvOpTypeStruct) return leaf_traits(l, type);
  uint32_t any = 0, all = def->arg_count ? IS_ZERO_SIZED : 0;
  FOR_EACH (const Value, member, node_args(def)) {
    any |= traits_of(l, *member);
    all &= traits_of(l, *member);
  }
  return (any & ~(uint32_t)IS_ZERO_SIZED) | all | (any & IS_RESTRICTED ? IS_UNBINDABLE : 0);
}

// All declared types are classified in their order, so this only recurses into new ones.
static uint32_t traits_of(const Legalizer *l, Value type) {
  if (!idmap_get(l->traits, type.id))
    idmap_set(l->traits, type.id, IS_KNOWN | classify_type(l, type));
  return idmap_get(l->traits, type.id);
}

void rules_restrict(Legalizer *l, Restriction restriction) {
  l->restriction = restriction;
  idmap_clear(l->traits);
  FOR_NODES (l->m, node, l->m->globals) {
    if (value_is_type(l->m, node->result)) traits_of(l, node->result);
  }
}

static bool is_untyped(const Module *m, Value value) {
  return opcode_of(m, type_of(m, value)) == OP_TYPE_UNTYPED_POINTER;
}

// Whether an op gives an untyped pointer a meaning that no typed one has.
static bool depends_on_untyped(const Module *m, const Node *op) {
  if (spv_is_variable(op->opcode)) return !variable_type(m, op).id;
  bool uses_one = is_untyped(m, op->result);
  FOR_EACH (const Value, arg, node_args(op)) uses_one |= is_untyped(m, *arg);
  return uses_one && op->opcode && !op_is_debug(op) && op_may(op, OP_CONVERGENT);
}

// Untyped pointers are lowered for Vulkan, which only has them as an extension, and where that
// extension does not allow them.
static bool keeps_untyped_pointers(const Module *m) {
  bool has_any = false, must_go = module_targets_vulkan(m);
  FOR_NODES (m, node, m->globals) {
    if (spv_is_variable(node->opcode) && depends_on_untyped(m, node)) return true;
    if (node->opcode != OP_TYPE_UNTYPED_POINTER) continue;
    has_any = true;
    must_go |= storage_is_own(node_literal(node, 0));
  }
  FOR_FUNCTIONS (m, function) {
    const Region *body = first_region(m, function);
    FOR_TREE (m, node, body) {
      if (!has_any || depends_on_untyped(m, node)) return has_any;
    }
  }
  return !must_go;
}

void rules_begin(Legalizer *l) {
  Module *m = l->m;
  bool is_logical = module_facts(m)->has_logical_pointers;
  l->is_physical = !is_logical && module_targets_vulkan(m);
  l->lowers_pointers = is_logical || l->is_physical;
  l->keeps_untyped = keeps_untyped_pointers(m);
  l->is_kernel = l->is_physical && module_has_capability(m, SpvCapabilityKernel);
  l->allows_handles = module_has_capability(m, SpvCapabilityKernel) ||
                      module_has_capability(m, CAPABILITY_BINDLESS_TEXTURE);
  l->layout_rules = module_layout_rules(m);
  l->layouts = (Layouts){.m = m};
  l->contents = idmap_take(m);
  l->traits = idmap_take(m);
  rules_restrict(l, RESTRICT_POINTERS_AND_HANDLES);
}

bool type_holds_pointer(const Legalizer *l, Value type) {
  return traits_of(l, type) & HOLDS_POINTER;
}

bool type_is_zero_sized(const Legalizer *l, Value type) {
  return traits_of(l, type) & IS_ZERO_SIZED;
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
  return storage_is_own(storage) && type_is_restricted(l, type_pointee(l->m, type));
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
    if (def_of(l->m, *arg)->kind == NODE_FUNCTION) continue;
    if (points_to_illegal_memory(l, *arg)) return "this uses memory that holds a pointer or handle";
    if (value_is_unusable(l->m, *arg) && is_logical_pointer(l, *arg))
      return "this uses a pointer that is null or undefined";
  }
  return NULL;
}

// Whether a pointer may not be cast, not even with VariablePointers.
static bool is_abstract_pointer(const Legalizer *l, Value value) {
  return type_is_lowered(l, type_of(l->m, value)) ||
         (is_logical_pointer(l, value) && !is_untyped(l->m, value));
}

static const char *chain_problem(const Legalizer *l, const Node *op, const PointerChain *chain) {
  const Module *m = l->m;
  Value base = type_of(m, chain->base), result = type_of(m, op->result);
  if (!is_abstract_pointer(l, chain->base)) return NULL;
  bool may_step = !value_is_restricted(l, chain->base) && !is_untyped(m, chain->base) &&
                  value_decoration(m, base, SpvDecorationArrayStride, NULL);
  if (!is_access_chain(op) && !may_step) return "this is arithmetic on a logical pointer";
  if (type_storage_class(m, result) != type_storage_class(m, base))
    return "this pointer has another storage class than its base";
  Value member = chain_member_type(m, chain->pointee, chain->indices);
  if (member.id && !SAME(member, type_pointee(m, result)))
    return "this pointer has another type than its member";
  FOR_EACH (const Value, index, chain->indices) {
    member = chain_member_type(m, index == chain->indices.at ? chain->pointee : member,
                               (Values){index, 1});
    if (type_is_zero_sized(l, member)) return "this points into an array of length 0";
  }
  return type_is_zero_sized(l, chain->pointee) ? "this points into an array of length 0" : NULL;
}

static const char *op_problem(const Legalizer *l, const Node *op) {
  const Module *m = l->m;
  Value base = node_arg(op, 0);
  PointerChain chain;
  if (op_is_chain(m, op, &chain)) return chain_problem(l, op, &chain);
  bool casts = op_is_cast(op) || op->opcode == SpvOpGenericCastToPtrExplicit;
  if (casts && (op->opcode != SpvOpCopyObject || !SAME(type_of(m, base), type_of(m, op->result))))
    return is_abstract_pointer(l, base) || is_abstract_pointer(l, op->result)
               ? "this casts a logical pointer"
               : NULL;
  if (op_is(op, OP_LIFETIME) || op->opcode == SpvOpCopyMemorySized)
    return is_abstract_pointer(l, base) ? "this needs physical addressing" : NULL;
  bool has_handles = l->restriction == RESTRICT_POINTERS_AND_HANDLES;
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
    return type_is_pointer(m, type_of(m, base)) || !has_handles
               ? NULL
               : "this image is not known to be a bound one";
  case SpvOpPtrDiff:
    return is_logical_pointer(l, base) ? "this is arithmetic on a logical pointer" : NULL;
  case SpvOpPtrEqual:
  case SpvOpPtrNotEqual:
    return is_logical_pointer(l, base) ? "this compares logical pointers" : NULL;
  case SpvOpFunctionPointerCallINTEL:
    return has_handles && module_targets_vulkan(m) ? "this calls through a function pointer" : NULL;
  default: break;
  }
  if (has_handles && op_interpolates(op) &&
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

bool function_has_work(const Legalizer *l, const Node *function) {
  const Region *body = first_region(l->m, function);
  bool has_handles = l->restriction == RESTRICT_POINTERS_AND_HANDLES;
  FOR_TREE (l->m, node, body) {
    if (node_problem(l, node) || (has_handles && op_wants_constant(l->m, node))) return true;
  }
  return false;
}
