// The memory locations that a function accesses, and when each was last read and written.
//
// Locations form a tree: all memory, its spaces, the variables in a space, and their members. Two
// children of a location cannot overlap if both are "fixed", which means a constant index, or a
// variable that nothing aliases. Time is a counter that each access advances. An access takes one
// step for each level of its location.
#pragma once

#include "ir/analysis/aliasing.h"

// The times of the last reads, or the last writes, of a location and its parts.
typedef struct {
  uint32_t whole;          // of this very location
  uint32_t any;            // of it or a part
  uint32_t child;          // the child through which `any` went
  uint32_t other_children; // through any other child
  uint32_t loose_children; // through a child that is not fixed
} History;

typedef enum { READS, WRITES } AccessKind;

typedef struct {
  uint32_t parent, depth;
  uint32_t index; // of a fixed member
  bool is_fixed, is_member;
  History history[2]; // by AccessKind

  // For the pass: what the location was last seen to hold, and the last store to it.
  Value content;
  uint32_t content_time, content_stretch;
  Node *store;
  uint32_t store_time;
} Location;

typedef struct {
  Module *m;
  VEC(Location) all; // 0 is none; each space is at its own number
  PairMap children;
  IdMap *of_pointer;
  uint32_t now;
} Locations;

void locations_begin(Locations *l, Module *m);
void locations_end(Locations *l);

// Where a resolved pointer points, or 0 in SPACE_UNKNOWN.
uint32_t locate(Locations *l, Value pointer);

// A member of a location. The key is its index, or the complement of the id of a run-time index.
uint32_t location_member(Locations *l, uint32_t parent, uint32_t key);

// Advances the time, and notes an access.
void location_access(Locations *l, uint32_t location, AccessKind kind);

// The time of the last such access that may overlap a location.
uint32_t location_last_access(const Locations *l, uint32_t location, AccessKind kind);
