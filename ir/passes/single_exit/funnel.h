// What the parts of single-exit share: values that travel through variables, and guards.
#pragma once

#include "ir/core/builder.h"
#include "ir/core/constants.h"

typedef struct {
  Module *m;
  Node *function;
  Value pending;      // the variable for the number of an exit's target
  Value returned;     // the variable for the function's result
  ValueVec variables; // all that were made
  IdMap *variable_of; // by input
  IdMap *number_of;   // a region that exits go to; the function's own for return
  IdMap *depth_of;    // by control node; the function has 0
} Funnel;

static inline Value add_variable(Funnel *f, Value type) {
  Value variable = build_variable(f->m, f->function, type);
  PUSH(f->m, f->variables, variable);
  return variable;
}

static inline void store_inputs(Funnel *f, Builder *b, const Region *target, Values values) {
  for (uint32_t i = 0; i < target->input_count; i++) {
    Value input = target->inputs[i];
    if (!idmap_get(f->variable_of, input.id)) {
      Value variable = add_variable(f, type_of(f->m, input));
      value_copy_annotations(f->m, variable, input);
      idmap_set(f->variable_of, input.id, variable.id);
    }
    build_store(b, (Value){idmap_get(f->variable_of, input.id)}, values.at[i]);
  }
}

// The inputs become loads at the cursor. Some way into the region must have stored them.
static inline void load_inputs(Funnel *f, Builder *b, Region *region) {
  FOR_EACH (const Value, input, region_inputs(region)) {
    Value variable = {idmap_get(f->variable_of, input->id)};
    Node *load = build_node(b, NODE_OP, (Inst){SpvOpLoad, VALUES(variable), NO_WORDS});
    node_define(f->m, load, *input, type_of(f->m, *input));
  }
  region_keep_inputs(f->m, region, NULL);
}

static inline Value build_equals(Builder *b, Value value, uint32_t number) {
  return build_op(b, SpvOpIEqual, type_bool(b->m), VALUES(value, const_u32(b->m, number)),
                  NO_WORDS);
}

// An if whose else arm is finished.
static inline Node *build_guard(Builder *b, Value condition) {
  Node *guard = build_if(b, condition);
  Builder otherwise = builder_in(b, second_region(b->m, guard));
  build_jump(&otherwise, node_merge(b->m, guard), NO_VALUES);
  return guard;
}

void remove_all_fallthrough(Funnel *f);
