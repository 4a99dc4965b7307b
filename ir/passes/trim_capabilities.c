// trim-capabilities: removes the capabilities that the module does not need, and the extensions
// that were only there for those. A capability always stays unless enumerants.txt marks it as
// `judged`, which means that the pass can tell whether it is needed.
#include "ir/analysis/facts.h"
#include "ir/core/builder.h"
#include "ir/core/diagnostic.h"
#include "ir/passes/manager.h"
#include "ir/verify/validate.h"

typedef struct {
  Module *m;
  FeatureNeeds needs;
  IdMap *available; // the capabilities that stay declared, and those that they imply
  IdMap *orphans;   // the extensions of the capabilities that went, by their interned names
} CapabilityTrimmer;

static const SpvEntry *capability_entry(uint32_t capability) {
  return spv_find_number(&spv_kind_Capability.enumerants, capability);
}

static bool is_wanted(const CapabilityTrimmer *t, uint32_t capability) {
  const SpvEntry *entry = capability_entry(capability);
  return !entry || !(entry->properties & CAPABILITY_JUDGED) ||
         idmap_get(t->needs.capabilities, capability);
}

static void set_extensions(CapabilityTrimmer *t, uint32_t capability, bool are_orphans) {
  const SpvEntry *entry = capability_entry(capability);
  for (const char *name = entry ? spv_extensions(entry) : ""; *name; name = strchr(name, ' ') + 1)
    idmap_set(t->orphans, str_intern(t->m, name, strcspn(name, " ")).id, are_orphans);
}

// Collects what a capability implies that is wanted, and that nothing else gives.
static void find_missing(const CapabilityTrimmer *t, uint32_t capability, IdMap *missing) {
  FOR_EACH (const uint32_t, implied, spv_capabilities(capability_entry(capability))) {
    if (idmap_get(t->available, *implied)) continue;
    if (is_wanted(t, *implied))
      idmap_set(missing, *implied, true);
    else
      find_missing(t, *implied, missing);
  }
}

static bool are_in_version(const Module *m, const IdMap *capabilities) {
  FOR_EACH (const uint32_t, capability, capabilities->keys) {
    if (VERSION_OF(1, capability_entry(*capability)->first_version) > m->version) return false;
  }
  return true;
}

// What the capability implied takes its place, unless that would need an extension of its own.
static bool remove_capability(CapabilityTrimmer *t, Node *node) {
  Module *m = t->m;
  uint32_t capability = node_literal(node, 0);
  IdMap *missing = idmap_take(m);
  find_missing(t, capability, missing);
  bool goes = are_in_version(m, missing);
  if (goes) {
    Builder b = builder_before(m, node);
    FOR_EACH (const uint32_t, implied, missing->keys) {
      build_op(&b, SpvOpCapability, NO_VALUE, NO_VALUES, WORDS(*implied));
      capabilities_add(t->available, *implied);
    }
    node_remove(m, node);
    set_extensions(t, capability, true);
  } else {
    capabilities_add(t->available, capability);
  }
  idmap_return(missing);
  return goes;
}

static bool remove_capabilities(CapabilityTrimmer *t) {
  Module *m = t->m;
  FOR_NODES (m, node, m->header) {
    if (node->opcode == SpvOpCapability && is_wanted(t, node_literal(node, 0)))
      capabilities_add(t->available, node_literal(node, 0));
  }
  bool changed = false;
  FOR_NODES (m, node, m->header) {
    if (node->opcode == SpvOpCapability && !is_wanted(t, node_literal(node, 0)))
      changed |= remove_capability(t, node);
  }
  return changed;
}

// The needs are found again, since the capabilities that went were among those who asked.
static void remove_extensions(CapabilityTrimmer *t) {
  Module *m = t->m;
  if (!t->orphans->keys.count) return;
  FOR_EACH (const uint32_t, capability, t->available->keys) set_extensions(t, *capability, false);
  idmap_clear(t->needs.extensions);
  if (!module_find_needs(m, &t->needs)) return;
  FOR_NODES (m, node, m->header) {
    if (node->opcode != SpvOpExtension) continue;
    Str name = str_intern(m, node_string(node), strlen(node_string(node)));
    if (idmap_get(t->orphans, name.id) && !idmap_get(t->needs.extensions, name.id))
      node_remove(m, node);
  }
}

bool pass_trim_capabilities(PassManager *pm) {
  Module *m = pm->m;
  CapabilityTrimmer t = {m, {idmap_take(m), idmap_take(m)}, idmap_take(m), idmap_take(m)};
  bool changed = false;
  if (module_find_needs(m, &t.needs))
    changed = remove_capabilities(&t);
  else
    report(m, SPVT_WARNING, (Spot){0}, "all capabilities stay, since the module is not valid");
  remove_extensions(&t);
  IdMap *maps[] = {t.orphans, t.available, t.needs.extensions, t.needs.capabilities};
  for (size_t i = 0; i < LENGTH(maps); i++) idmap_return(maps[i]);
  return changed;
}
