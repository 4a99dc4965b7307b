#include "ir/spv/grammar.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

const SpvKind spv_plain_kinds[] = {
    {.name = "id", .form = SPV_OPERAND_ID},
    {.name = "integer", .form = SPV_OPERAND_NUMBER},
    {.name = "float", .form = SPV_OPERAND_FLOAT},
    {.name = "string", .form = SPV_OPERAND_STRING},
    {.name = "number", .form = SPV_OPERAND_TYPED_NUMBER},
    {.name = "extended instruction", .form = SPV_OPERAND_EXT_OPCODE},
    {.name = "opcode", .form = SPV_OPERAND_OPCODE},
};

const SpvEntry *spv_find_number(const SpvTable *table, uint32_t number) {
  if (number < table->entry_count && table->entries[number].number == number)
    return &table->entries[number];
  uint32_t low = 0;
  uint32_t high = table->entry_count;
  while (low < high) {
    uint32_t middle = (low + high) / 2;
    if (table->entries[middle].number == number) return &table->entries[middle];
    if (table->entries[middle].number < number)
      low = middle + 1;
    else
      high = middle;
  }
  return NULL;
}

typedef struct {
  const char *text;
  size_t length;
} Name;

static int compare_spelling(const void *key, const void *element) {
  const Name *name = key;
  const char *spelling = ((const SpvSpelling *)element)->name;
  size_t length = strlen(spelling);
  int order = memcmp(name->text, spelling, name->length < length ? name->length : length);
  return order ? order : (name->length > length) - (name->length < length);
}

const SpvEntry *spv_find_name(const SpvTable *table, const char *name, size_t length) {
  if (!table->spelling_count) return NULL;
  const SpvSpelling *found = bsearch(&(Name){name, length}, table->spellings, table->spelling_count,
                                     sizeof *found, compare_spelling);
  return found ? &table->entries[found->entry] : NULL;
}

// A set is known by its grammar file's name, which differs in case and may lack the version.
static bool names_set(const char *import_name, const char *known) {
  for (; *known; import_name++, known++) {
    if (tolower((unsigned char)*import_name) != tolower((unsigned char)*known)) return false;
  }
  return strspn(import_name, ".0123456789") == strlen(import_name);
}

uint8_t spv_find_set(const char *import_name) {
  for (uint32_t set = 1; set < spv_set_count; set++) {
    if (names_set(import_name, spv_sets[set].import_name)) return (uint8_t)set;
  }
  return SPV_SET_UNKNOWN;
}

bool spv_is_annotation(uint32_t opcode) {
  switch (opcode) {
  case SpvOpName:
  case SpvOpMemberName:
  case SpvOpDecorate:
  case SpvOpDecorateId:
  case SpvOpDecorateString:
  case SpvOpMemberDecorate:
  case SpvOpMemberDecorateString:
  case OP_MEMBER_DECORATE_ID:
  case SpvOpTypeForwardPointer: return true;
  default: return false;
  }
}

bool spv_is_plain_terminator(uint32_t opcode) {
  switch (opcode) {
  case SpvOpBranch:
  case SpvOpBranchConditional:
  case SpvOpSwitch:
  case SpvOpReturn:
  case SpvOpReturnValue:
  case SpvOpUnreachable: return true;
  default: return false;
  }
}

bool spv_is_structural(uint32_t opcode) {
  switch (opcode) {
  case SpvOpNop:
  case SpvOpLine:
  case SpvOpNoLine:
  case SpvOpDecorationGroup:
  case SpvOpGroupDecorate:
  case SpvOpGroupMemberDecorate:
  case SpvOpFunction:
  case SpvOpFunctionParameter:
  case SpvOpFunctionEnd:
  case SpvOpLabel:
  case SpvOpPhi:
  case SpvOpLoopMerge:
  case SpvOpSelectionMerge: return true;
  default: return spv_is_plain_terminator(opcode) || spv_is_annotation(opcode);
  }
}

SpvSection spv_section(uint32_t opcode) {
  switch (opcode) {
  case SpvOpCapability:
  case OP_CONDITIONAL_CAPABILITY: return SECTION_CAPABILITIES;
  case SpvOpExtension:
  case OP_CONDITIONAL_EXTENSION: return SECTION_EXTENSIONS;
  case SpvOpExtInstImport: return SECTION_IMPORTS;
  case SpvOpMemoryModel: return SECTION_MEMORY_MODEL;
  case SpvOpSamplerImageAddressingModeNV: return SECTION_ADDRESSING_MODE;
  case SpvOpEntryPoint:
  case OP_CONDITIONAL_ENTRY_POINT: return SECTION_ENTRY_POINTS;
  case SpvOpExecutionMode:
  case SpvOpExecutionModeId: return SECTION_MODES;
  case SpvOpString:
  case SpvOpSource:
  case SpvOpSourceContinued:
  case SpvOpSourceExtension: return SECTION_SOURCES;
  case SpvOpModuleProcessed: return SECTION_PROCESSES;
  default: return SECTION_NONE;
  }
}
