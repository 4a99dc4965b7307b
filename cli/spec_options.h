// Values for specialization constants, as options give them.
#pragma once

#include "command.h"

typedef struct {
  uint32_t id;
  const char *value;
} SpecValue;

// A zeroed list is empty.
typedef struct {
  SpecValue *at;
  size_t count, capacity;
  uint32_t *slots; // a hash table by id, of twice the capacity: 1 + an index into `at`
} SpecList;

// Adds a value. If the id is already in the list, it gets the new value and the result is false.
bool spec_list_set(SpecList *list, SpecValue spec);
void spec_list_free(SpecList *list);

// Adds the current option's ID=VALUE. Ends the program if that is wrong, or sets an id again.
void option_spec(const Arguments *arguments, SpecList *list);
