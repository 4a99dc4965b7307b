// Declares the capabilities and extensions that the code needs and the module lacks, and drops
// those that only raw pointers needed. The grammar says what most instructions and enumerants need;
// the rest follows from types.
#include "ir/core/globals.h"
#include "ir/core/operands.h"
#include "ir/passes/legalize/expressions.h"
#include "ir/passes/legalize/legalize.h"

enum { CAPABILITY_UNTYPED_POINTERS = 4473 };

typedef enum { NARROW_INT8, NARROW_INT16, NARROW_FLOAT16, NARROW_KINDS } NarrowKind;

// A narrow number may be loaded, stored and converted with the capability for its memory alone.
static const struct {
  uint32_t opcode, width, to_compute;
  uint32_t in_storage, in_uniform, in_push_constant;
} narrow_numbers[NARROW_KINDS] = {
    {SpvOpTypeInt, 8, SpvCapabilityInt8, SpvCapabilityStorageBuffer8BitAccess,
     SpvCapabilityUniformAndStorageBuffer8BitAccess, SpvCapabilityStoragePushConstant8},
    {SpvOpTypeInt, 16, SpvCapabilityInt16, SpvCapabilityStorageBuffer16BitAccess,
     SpvCapabilityUniformAndStorageBuffer16BitAccess, SpvCapabilityStoragePushConstant16},
    {SpvOpTypeFloat, 16, SpvCapabilityFloat16, SpvCapabilityStorageBuffer16BitAccess,
     SpvCapabilityUniformAndStorageBuffer16BitAccess, SpvCapabilityStoragePushConstant16},
};

typedef struct {
  Module *m;
  IdMap *capabilities; // with those that they imply
  IdMap *extensions;   // by their interned names
  IdMap *narrow_in;    // type -> a bit for each NarrowKind in it that nothing allowed at first
  uint32_t undeclared; // the same bits for the whole module
  bool changed;
} Requirer;

static const SpvEntry *capability_entry(uint32_t capability) {
  return spv_find_number(&spv_kind_Capability.enumerants, capability);
}

bool capability_is_for_kernels(uint32_t capability) {
  if (capability == SpvCapabilityKernel || capability == SpvCapabilityAddresses) return true;
  const SpvEntry *entry = capability_entry(capability);
  for (uint32_t i = 0; entry && i < spv_capabilities(entry).count; i++) {
    if (capability_is_for_kernels(spv_capabilities(entry).at[i])) return true;
  }
  return false;
}

// ---- Declaring ----

static void note_capability(Requirer *r, uint32_t capability) {
  if (!capability_entry(capability)) return;
  idmap_set(r->capabilities, capability, true);
  FOR_EACH (const uint32_t, implied, spv_capabilities(capability_entry(capability)))
    note_capability(r, *implied);
}

static void declare(Requirer *r, uint32_t opcode, Words literals) {
  Builder b = builder_at_end(r->m, r->m->header);
  build_op(&b, opcode, NO_VALUE, NO_VALUES, literals);
  r->changed = true;
}

static void require_capability(Requirer *r, uint32_t capability) {
  if (idmap_get(r->capabilities, capability)) return;
  note_capability(r, capability);
  declare(r, SpvOpCapability, WORDS(capability));
}

// Any of a list with a space behind each name will do. The last is the most general one.
static void require_extension(Requirer *r, const char *names) {
  Str name = {0};
  for (size_t length; *names; names += length + 1) {
    length = strcspn(names, " ");
    name = str_intern(r->m, names, length);
    if (idmap_get(r->extensions, name.id)) return;
  }
  if (!name.id) return;
  idmap_set(r->extensions, name.id, true);
  declare(r, SpvOpExtension, str_words(r->m, name));
}

// What legalization is there to remove is not declared, but left to be reported.
static bool may_be_added(uint32_t capability) {
  return !capability_is_for_kernels(capability) && capability != SpvCapabilityLinkage &&
         capability != SpvCapabilityGroups && capability != SpvCapabilityVariablePointers &&
         capability != SpvCapabilityVariablePointersStorageBuffer &&
         capability != SpvCapabilityFunctionPointersINTEL;
}

static void require_version(Requirer *r, const SpvEntry *entry) {
  if (entry->first_version == SPV_IN_NO_VERSION ||
      r->m->version < VERSION_OF(1, entry->first_version))
    require_extension(r, spv_extensions(entry));
}

// A capability has its own version and extensions.
static void require_entry(Requirer *r, const SpvEntry *entry) {
  SpvCapabilities any = spv_capabilities(entry);
  if (!any.count || any.at[0] == SpvCapabilityShader) require_version(r, entry);
  FOR_EACH (const uint32_t, capability, any) {
    if (idmap_get(r->capabilities, *capability)) return;
  }
  FOR_EACH (const uint32_t, capability, any) {
    if (!may_be_added(*capability)) continue;
    require_capability(r, *capability);
    return;
  }
}

// ---- What the grammar says ----

// Every vertex block has the first built-ins, and only using them needs a capability. A reduction
// needs none beyond its op's.
static bool is_exempt(const SpvKind *kind, uint32_t number) {
  if (kind == &spv_kind_BuiltIn)
    return number == SpvBuiltInClipDistance || number == SpvBuiltInCullDistance;
  return kind == &spv_kind_Capability ||
         (kind == &spv_kind_GroupOperation && number <= SpvGroupOperationExclusiveScan);
}

static void require_enumerant(Requirer *r, const SpvKind *kind, uint32_t number) {
  const SpvEntry *entry = spv_find_number(&kind->enumerants, number);
  if (entry && !is_exempt(kind, number)) require_entry(r, entry);
}

static void require_inst(Requirer *r, Inst inst) {
  require_entry(r, spv_instruction(inst.opcode));
  if (!inst.literals.count) return;
  OperandReader reader;
  operands_begin(&reader, r->m, inst);
  for (Operand operand; operands_next(&reader, &operand);) {
    if (operand.kind->form == SPV_OPERAND_ENUM)
      require_enumerant(r, operand.kind, operand.words.at[0]);
    if (operand.kind->form != SPV_OPERAND_MASK) continue;
    for (uint32_t mask = operand.words.at[0]; mask; mask &= mask - 1)
      require_enumerant(r, operand.kind, mask & -mask);
  }
}

// ---- What types say ----

static void require_for_type(Requirer *r, const Node *type) {
  uint32_t width = type_width(r->m, type->result), narrow = 0;
  if (width == 64)
    require_capability(r, type->opcode == SpvOpTypeInt ? SpvCapabilityInt64 : SpvCapabilityFloat64);
  for (uint32_t kind = 0; kind < NARROW_KINDS; kind++) {
    bool is_ieee_or_integer = type->opcode == SpvOpTypeInt || type->literal_count == 1;
    if (narrow_numbers[kind].opcode == type->opcode && narrow_numbers[kind].width == width &&
        is_ieee_or_integer)
      narrow = 1U << kind & r->undeclared;
  }
  for (uint32_t i = 0; op_is(type, OP_DATA) && i < type->arg_count; i++)
    narrow |= idmap_get(r->narrow_in, type->args[i].id);
  if (narrow) idmap_set(r->narrow_in, type->result.id, narrow);
}

static uint32_t capability_to_store(Requirer *r, NarrowKind kind, const Node *pointer) {
  switch (node_literal(pointer, 0)) {
  case SpvStorageClassPhysicalStorageBuffer:
  case SpvStorageClassStorageBuffer: return narrow_numbers[kind].in_storage;
  case SpvStorageClassPushConstant: return narrow_numbers[kind].in_push_constant;
  case SpvStorageClassUniform:
    return idmap_get(r->capabilities, narrow_numbers[kind].in_storage)
               ? narrow_numbers[kind].in_storage
               : narrow_numbers[kind].in_uniform;
  case SpvStorageClassInput:
  case SpvStorageClassOutput: return SpvCapabilityStorageInputOutput16;
  default: return narrow_numbers[kind].to_compute;
  }
}

static bool only_moves_numbers(const Node *op) {
  return op->opcode == SpvOpLoad || op->opcode == SpvOpStore || op->opcode == SpvOpCopyObject ||
         op->opcode == SpvOpUConvert || op->opcode == SpvOpSConvert || op->opcode == SpvOpFConvert;
}

static void require_for_narrow(Requirer *r, const Node *node) {
  Module *m = r->m;
  bool is_pointer = node->opcode == SpvOpTypePointer;
  uint32_t narrow =
      idmap_get(r->narrow_in, is_pointer ? node->args[0].id : type_of(m, node->result).id);
  FOR_EACH (const Value, arg, node_args(node))
    narrow |= idmap_get(r->narrow_in, type_of(m, *arg).id);
  for (NarrowKind kind = 0; kind < NARROW_KINDS; kind++) {
    if (!(narrow & 1U << kind)) continue;
    bool may_store =
        idmap_get(r->capabilities, narrow_numbers[kind].in_storage) ||
        idmap_get(r->capabilities, narrow_numbers[kind].in_push_constant) ||
        (kind != NARROW_INT8 && idmap_get(r->capabilities, SpvCapabilityStorageInputOutput16));
    if (is_pointer)
      require_capability(r, capability_to_store(r, kind, node));
    else if (!may_store || !only_moves_numbers(node))
      require_capability(r, narrow_numbers[kind].to_compute);
  }
}

static void require_for_atomic(Requirer *r, const Node *op) {
  Module *m = r->m;
  Value type = type_of(m, op->result.id ? op->result : op->args[op->arg_count - 1]);
  uint32_t width = type_width(m, type);
  if (opcode_of(m, type) == SpvOpTypeInt && width == 64)
    require_capability(r, SpvCapabilityInt64Atomics);
  if (op->opcode == SpvOpAtomicFAddEXT && width >= 32)
    require_capability(r, width == 32 ? SpvCapabilityAtomicFloat32AddEXT
                                      : SpvCapabilityAtomicFloat64AddEXT);
  if ((op->opcode == SpvOpAtomicFMinEXT || op->opcode == SpvOpAtomicFMaxEXT) && width >= 32)
    require_capability(r, width == 32 ? SpvCapabilityAtomicFloat32MinMaxEXT
                                      : SpvCapabilityAtomicFloat64MinMaxEXT);
}

static void require_for_node(Requirer *r, const Node *node) {
  Module *m = r->m;
  if (op_is_debug(node)) return;
  if (op_is_atomic(node)) require_for_atomic(r, node);
  if (node->opcode) require_inst(r, node_inst(node));
  if (node->opcode == SpvOpExtInst && node->ext_set == SPV_SET_GLSL)
    require_entry(r, node_entry(node));
  FOR_ATTRS (m, attr, value_at(m, node->result)->attrs) require_inst(r, attr);
  if (value_is_type(m, node->result)) require_for_type(r, node);
  if (r->narrow_in->keys.count) require_for_narrow(r, node);
  bool is_bound = spv_is_variable(node->opcode) &&
                  value_decoration(m, node->result, SpvDecorationBinding, NULL);
  if (is_bound && opcode_of(m, variable_type(m, node)) == SpvOpTypeRuntimeArray)
    require_capability(r, SpvCapabilityRuntimeDescriptorArray);
}

// ---- The header ----

static bool has_untyped_pointers(const Module *m) {
  FOR_NODES (m, node, m->globals) {
    if (node->opcode == OP_TYPE_UNTYPED_POINTER) return true;
  }
  return false;
}

static void read_header(Requirer *r) {
  Module *m = r->m;
  bool is_typed = !has_untyped_pointers(m);
  FOR_NODES (m, node, m->header) {
    const char *name = node->opcode == SpvOpExtension ? node_string(node) : "";
    uint32_t capability =
        node->opcode == SpvOpCapability ? node_literal(node, 0) : SpvCapabilityMax;
    bool is_for_untyped =
        capability == CAPABILITY_UNTYPED_POINTERS || strcmp(name, "SPV_KHR_untyped_pointers") == 0;
    if ((is_for_untyped && is_typed) || capability_is_for_kernels(capability)) {
      node_remove(m, node);
      r->changed = true;
      continue;
    }
    note_capability(r, capability);
    if (*name) idmap_set(r->extensions, str_intern(m, name, strlen(name)).id, true);
  }
  for (NarrowKind kind = 0; kind < NARROW_KINDS; kind++)
    r->undeclared |= (uint32_t)!idmap_get(r->capabilities, narrow_numbers[kind].to_compute) << kind;
}

static void require_for_capabilities(Requirer *r) {
  Module *m = r->m;
  FOR_NODES (m, node, m->header) {
    const SpvEntry *entry =
        node->opcode == SpvOpCapability ? capability_entry(node_literal(node, 0)) : NULL;
    if (entry) require_version(r, entry);
    if (node->opcode == SpvOpExtInstImport && spv_is_non_semantic(node_string(node)) &&
        m->version < VERSION_OF(1, 6))
      require_extension(r, "SPV_KHR_non_semantic_info ");
  }
}

bool module_declare_requirements(Module *m) {
  Requirer r = {m, idmap_take(m), idmap_take(m), .narrow_in = idmap_take(m)};
  read_header(&r);
  require_capability(&r, SpvCapabilityShader);
  const Region *regions[] = {m->globals, m->functions, m->header};
  for (size_t i = 0; i < LENGTH(regions); i++) {
    FOR_NODES (m, node, regions[i]) {
      require_for_node(&r, node);
      if (node->kind != NODE_FUNCTION) continue;
      const Region *body = first_region(m, node);
      FOR_TREE (m, inner, body) require_for_node(&r, inner);
    }
  }
  require_for_capabilities(&r);
  if (r.changed) module_sort_declarations(m);
  idmap_return(r.narrow_in);
  idmap_return(r.extensions);
  idmap_return(r.capabilities);
  return r.changed;
}
