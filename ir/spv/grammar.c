#include "ir/spv/grammar.h"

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

// tolower() depends on the locale.
static int ascii_lower(char c) {
  return c >= 'A' && c <= 'Z' ? c - 'A' + 'a' : c;
}

// A set is known by its grammar file's name, which differs in case and may lack the version.
static bool names_set(const char *import_name, const char *known) {
  for (; *known; import_name++, known++) {
    if (ascii_lower(*import_name) != ascii_lower(*known)) return false;
  }
  return strspn(import_name, ".0123456789") == strlen(import_name);
}

uint8_t spv_find_set(const char *import_name) {
  for (uint32_t set = 1; set < spv_set_count; set++) {
    if (names_set(import_name, spv_sets[set].import_name)) return (uint8_t)set;
  }
  return SPV_SET_UNKNOWN;
}

bool spv_is_non_semantic(const char *import_name) {
  static const char prefix[] = "NonSemantic.";
  return strncmp(import_name, prefix, sizeof prefix - 1) == 0;
}

const SpvEntry *spv_storage_class(uint32_t storage_class) {
  static const SpvEntry unknown = {.name = ""};
  const SpvEntry *entry = spv_find_number(&spv_kind_StorageClass.enumerants, storage_class);
  return entry ? entry : &unknown;
}

uint32_t spv_decoration_properties(uint32_t decoration) {
  const SpvEntry *entry = spv_find_number(&spv_kind_Decoration.enumerants, decoration);
  return entry && entry->properties ? entry->properties : DECORATION_UNKNOWN;
}
