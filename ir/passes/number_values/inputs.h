// Numbering the inputs of regions, which are SPIR-V's phis.
#pragma once

#include "ir/analysis/dominance.h"
#include "ir/analysis/edges.h"

typedef struct {
  Module *m;
  Edges edges;     // the walk adds them as it goes
  HashIndex index; // inputs, by their region and the values that they get
  IdMap *position; // input in the hash index -> its position in its region
} Inputs;

void inputs_begin(Inputs *inputs, Module *m);
void inputs_end(Inputs *inputs);

// Replaces each input that always gets the same visible value, or the same values as another input.
// Call once all edges into the region are known: on entry, or for a body at the end of its loop.
bool number_inputs(Inputs *inputs, const Dominance *dominance, const Region *region);
