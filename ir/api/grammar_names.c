// The public functions that turn the names of opcodes and enumerants into numbers, and back.
#include "ir/core/ir.h"

uint32_t spvt_opcode_named(const char *name) {
  const SpvEntry *entry = name ? spv_find_name(&spv_core, name, strlen(name)) : NULL;
  return entry ? entry->number : 0;
}

const char *spvt_opcode_name(uint32_t opcode) {
  const SpvEntry *entry = spv_find_opcode(opcode);
  return entry ? entry->name : "";
}

// Instructions take these as the ids of constants, so no list of operands leads to them.
extern const SpvKind spv_kind_MemorySemantics;

// Looks among the kinds of some operands, and those of their enumerants' parameters.
static const SpvKind *find_kind(const SpvOperand *operands, const char *name, bool in_parameters) {
  for (; operands->kind; operands++) {
    const SpvKind *kind = operands->kind;
    if (kind->enumerants.entry_count && strcmp(kind->name, name) == 0) return kind;
    for (uint32_t i = 0; in_parameters && kind->has_parameters && i < kind->enumerants.entry_count;
         i++) {
      const SpvKind *found = find_kind(kind->enumerants.entries[i].operands, name, false);
      if (found) return found;
    }
  }
  return NULL;
}

static const SpvTable *find_table(const char *name) {
  static const SpvOperand frequent[] = {{.kind = &spv_kind_StorageClass},
                                        {.kind = &spv_kind_Scope},
                                        {.kind = &spv_kind_MemorySemantics},
                                        {.kind = &spv_kind_Decoration},
                                        {0}};
  if (!name) return NULL;
  uint8_t set = spv_find_set(name);
  if (set != SPV_SET_UNKNOWN) return &spv_sets[set].instructions;
  const SpvKind *kind = find_kind(frequent, name, true);
  for (uint32_t i = 0; !kind && i < spv_core.entry_count; i++)
    kind = find_kind(spv_core.entries[i].operands, name, true);
  return kind ? &kind->enumerants : NULL;
}

bool spvt_enumerant_named(const char *kind, const char *name, uint32_t *number) {
  const SpvTable *table = find_table(kind);
  const SpvEntry *entry = table && name ? spv_find_name(table, name, strlen(name)) : NULL;
  if (entry && number) *number = entry->number;
  return entry;
}

const char *spvt_enumerant_name(const char *kind, uint32_t number) {
  const SpvTable *table = find_table(kind);
  const SpvEntry *entry = table ? spv_find_number(table, number) : NULL;
  return entry ? entry->name : "";
}
