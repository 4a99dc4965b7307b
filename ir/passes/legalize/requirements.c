// Declares the capabilities and extensions that the code needs and the module lacks, and drops
// those that only raw pointers needed.
//
// The validator knows what is needed. It is asked in rounds, since a capability may need an
// extension in turn.
#include "ir/core/globals.h"
#include "ir/core/types.h"
#include "ir/passes/legalize/legalize.h"
#include "ir/verify/validate.h"

// Up to this version, no instruction or decoration is removed or changes its rules.
enum { LAST_HARMLESS_VERSION = VERSION_OF(1, 3) };

typedef struct {
  Module *m;
  IdMap *asked;          // the capabilities that have been asked for
  WordVec capabilities;  // to declare after this round
  WordVec arithmetic;    // the same for Int8, Int16 and Float16
  IdMap *extensions;     // by their interned names: those that have been asked for
  uint32_t declared_end; // how many of those have been declared
  uint32_t version;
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

// ---- Listening to the validator ----

// Some would only allow what legalization is there to remove, which is left to be reported. Others
// change what the rest of the module means.
static bool may_be_added(uint32_t capability) {
  switch (capability) {
  case SpvCapabilityLinkage:
  case SpvCapabilityGroups:
  case SpvCapabilityVariablePointers:
  case SpvCapabilityVariablePointersStorageBuffer:
  case SpvCapabilityFunctionPointersINTEL:
  case SpvCapabilityBindlessTextureNV:
  case CAPABILITY_MASKED_GATHER_SCATTER:
  case SpvCapabilityVulkanMemoryModel:
  case SpvCapabilityWorkgroupMemoryExplicitLayout8BitAccessKHR:
  case SpvCapabilityWorkgroupMemoryExplicitLayout16BitAccessKHR: return false;
  default: return capability_entry(capability) && !capability_is_for_kernels(capability);
  }
}

static bool is_narrow_arithmetic(uint32_t capability) {
  return capability == SpvCapabilityInt8 || capability == SpvCapabilityInt16 ||
         capability == SpvCapabilityFloat16;
}

// The first of a list is the most modest one.
static void note_capability(void *context, SpvCapabilities any) {
  Requirer *r = context;
  FOR_EACH (const uint32_t, capability, any) {
    if (idmap_get(r->asked, *capability) && !is_narrow_arithmetic(*capability)) return;
  }
  FOR_EACH (const uint32_t, capability, any) {
    if (!may_be_added(*capability)) continue;
    WordVec *list = is_narrow_arithmetic(*capability) ? &r->arithmetic : &r->capabilities;
    if (!idmap_get(r->asked, *capability)) PUSH(r->m, *list, *capability);
    idmap_set(r->asked, *capability, true);
    return;
  }
}

// The last of a list is the most general one.
static void note_extension(void *context, const char *any) {
  Requirer *r = context;
  Str name = {0};
  for (size_t length; *any; any += length + 1) {
    length = strcspn(any, " ");
    name = str_intern(r->m, any, length);
    if (idmap_get(r->extensions, name.id)) return;
  }
  idmap_set(r->extensions, name.id, true);
}

static void note_version(void *context, uint32_t version) {
  Requirer *r = context;
  if (version <= LAST_HARMLESS_VERSION && version <= r->m->target.environment->newest_spirv)
    r->version = MAX(r->version, version);
}

// ---- The header ----

static void declare(Module *m, uint32_t opcode, Words literals) {
  Builder b = builder_at_end(m, m->header);
  build_op(&b, opcode, NO_VALUE, NO_VALUES, literals);
}

// Returns whether anything was lacking. A narrow number that is only loaded, stored and converted
// needs no more than the capability for its memory, so those for arithmetic wait for the others.
static bool declare_what_lacks(Requirer *r) {
  Module *m = r->m;
  LackListener listener = {note_capability, note_extension, note_version, r};
  module_validate(m, &(Validation){.listener = &listener});
  FOR_EACH (const uint32_t, capability, r->arithmetic) idmap_set(r->asked, *capability, false);
  WordVec added = r->capabilities.count ? r->capabilities : r->arithmetic;
  bool changed =
      added.count || r->declared_end < r->extensions->keys.count || r->version > m->version;
  FOR_EACH (const uint32_t, capability, added) declare(m, SpvOpCapability, WORDS(*capability));
  for (; r->declared_end < r->extensions->keys.count; r->declared_end++)
    declare(m, SpvOpExtension, str_words(m, (Str){r->extensions->keys.at[r->declared_end]}));
  m->version = r->version;
  r->capabilities.count = r->arithmetic.count = 0;
  return changed;
}

static bool has_untyped_pointers(const Module *m) {
  FOR_NODES (m, node, m->globals) {
    if (node->opcode == OP_TYPE_UNTYPED_POINTER) return true;
  }
  return false;
}

static bool drop_raw_pointer_features(Module *m) {
  bool is_typed = !has_untyped_pointers(m), changed = false;
  FOR_NODES (m, node, m->header) {
    const char *name = node->opcode == SpvOpExtension ? node_string(node) : "";
    uint32_t capability =
        node->opcode == SpvOpCapability ? node_literal(node, 0) : SpvCapabilityMax;
    bool is_for_untyped =
        capability == CAPABILITY_UNTYPED_POINTERS || strcmp(name, "SPV_KHR_untyped_pointers") == 0;
    if (!(is_for_untyped && is_typed) && !capability_is_for_kernels(capability)) continue;
    node_remove(m, node);
    changed = true;
  }
  return changed;
}

// spirv-val takes even a name for a use of a number that may only be stored.
static void drop_names_of_stored_numbers(Module *m) {
  FOR_FUNCTIONS (m, function) {
    FOR_TREE (m, op, first_region(m, function)) {
      Value type = type_of(m, op->result);
      if (type.id && !type_is_pointer(m, type) && has_trait(m, type, TRAIT_STORAGE_ONLY))
        value_at(m, op->result)->name = (Str){0};
    }
  }
}

bool module_declare_requirements(Module *m) {
  Requirer r = {m, idmap_take(m), .extensions = idmap_take(m), .version = m->version};
  const Environment *named = m->target.environment;
  if (!named) m->target.environment = environment_named("spv1.6");
  bool changed = drop_raw_pointer_features(m);
  if (!module_has_capability(m, SpvCapabilityShader)) {
    declare(m, SpvOpCapability, WORDS(SpvCapabilityShader));
    changed = true;
  }
  while (declare_what_lacks(&r)) changed = true;
  m->target.environment = named;
  drop_names_of_stored_numbers(m);
  if (changed) module_sort_declarations(m);
  VEC_FREE(r.arithmetic);
  VEC_FREE(r.capabilities);
  idmap_return(r.extensions);
  idmap_return(r.asked);
  return changed;
}
