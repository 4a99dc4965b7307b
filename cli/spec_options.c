#include "spec_options.h"

#include <stdlib.h>

static uint32_t *slot_for(const SpecList *list, uint32_t id) {
  for (size_t i = (size_t)(id * UINT64_C(0x9E3779B97F4A7C15) >> 32);; i++) {
    uint32_t *slot = &list->slots[i & (2 * list->capacity - 1)];
    if (!*slot || list->at[*slot - 1].id == id) return slot;
  }
}

static void grow(SpecList *list) {
  list->capacity = list->capacity ? 2 * list->capacity : 8;
  list->at = reallocate(list->at, list->capacity, sizeof *list->at);
  free(list->slots);
  list->slots = allocate(2 * list->capacity, sizeof *list->slots);
  for (uint32_t i = 0; i < list->count; i++) *slot_for(list, list->at[i].id) = i + 1;
}

bool spec_list_set(SpecList *list, SpecValue spec) {
  if (list->count == list->capacity) grow(list);
  uint32_t *slot = slot_for(list, spec.id);
  bool is_new = !*slot;
  if (is_new) *slot = (uint32_t)++list->count;
  list->at[*slot - 1] = spec;
  return is_new;
}

void spec_list_free(SpecList *list) {
  free(list->at);
  free(list->slots);
}

void option_spec(const Arguments *arguments, SpecList *list) {
  const char *text = arguments->value;
  uint64_t id = 0;
  if (!take_number(&text, UINT32_MAX, &id) || *text != '=')
    misuse(arguments, "--spec takes ID=VALUE, where ID is a SpecId, not '%s'", arguments->value);
  if (!spec_list_set(list, (SpecValue){(uint32_t)id, text + 1}))
    misuse(arguments, "--spec sets %u twice", (unsigned)id);
}
