// Matching the items and values of one module with those of another.
//
// Any one-to-one matching gives a correct diff, because in the end the two texts are compared, with
// matched values under one name. A good matching only makes the diff shorter.
#pragma once

#include "print/text/outline.h"

// A mention of one item in another.
typedef struct {
  uint32_t item;
  uint32_t position; // among the mentions there; 0 in a variable's line
} LineReference;

// Hashes of an item that no id and no order of declarations affects.
typedef struct {
  uint64_t shape;   // of its own text, and how its lines use each other
  uint64_t deep;    // of that, and of all that it refers to
  uint64_t context; // of that, and of its users
  Range references;
  bool is_referenced;
} Fingerprint;

typedef struct {
  Outline outline;
  Fingerprint *prints; // by item
  VEC(LineReference) references;
  uint32_t *item_partner; // plus 1
  uint32_t *value_partner;
} Side;

// fingerprint.c
Side side_make(Module *m, const Listing *listing);

// match.c: fills in the partners.
void match_sides(Module *m, Side *a, Side *b);

// The same for two versions of one module, which share their ids. The sides need only outlines.
void match_versions(Module *m, Side *a, Side *b);
