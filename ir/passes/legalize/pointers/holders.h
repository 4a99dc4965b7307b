// The state of the points-to analysis in referents.c.
//
// Values, the memory of each object, and the results of each function are *holders* of referents.
// A node that has read a holder runs again whenever that gains something.
#pragma once

#include "ir/passes/legalize/pointers/pointers.h"

typedef struct {
  NodeId node;
  uint32_t next;
} HolderReader;

typedef struct {
  PointerLowering *p;
  Legalizer *l;
  Module *m;
  HashIndex index;     // holder, object and slot -> referent
  PairMap slot_counts; // by holder and object
  IdMap *in_numbers;   // holder -> how many of its referents are numbers
  ValueVec memories;   // by object: a blank value that stands for its content
  IdMap *result_of;    // node -> the same for what its function returns

  VEC(HolderReader) readers; // counted from 1
  IdMap *first_reader;       // by holder
  PairMap has_read;          // (memory, node)
  NodeVec queue;
  IdMap *is_queued;

  Node *rule; // the node that is running
  Value function;
  bool is_first_run;
  uint64_t steps_left;
} ReferentSolver;

// Makes the running node run again when the holder changes.
void holder_note_reader(ReferentSolver *s, Value holder);

// The same for a holder that is no operand of the node, which may be met many times. Returns it.
Value holder_watched(ReferentSolver *s, Value holder);

// The first adds a referent as it is, and the second adapts it to the holder's type.
void holder_insert(ReferentSolver *s, Value holder, Referent referent);
void holder_add(ReferentSolver *s, Value holder, Referent referent);

// Copies the referents of a value into a holder, where the value starts at one of `places`.
void holder_put(ReferentSolver *s, Value value, Value holder, OffsetSet places);
void holder_flow(ReferentSolver *s, Value from, Value to);

// The other way round: copies the referents of that part of a holder.
void holder_take(ReferentSolver *s, Value holder, OffsetSet places, Value value);

// Counts against the budget of the analysis.
Referent holder_step(ReferentSolver *s, uint32_t number);

// Visits copies, so that the body may add referents.
#define FOR_HELD(s, referent, holder)                                                              \
  for (Referent referent = {.next = idmap_get((s)->p->first_referent, (holder).id)};               \
       referent.next && (referent = holder_step(s, referent.next), true);)
