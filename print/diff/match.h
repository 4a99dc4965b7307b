// Which items and values of one module are which of another.
//
// Any one-to-one matching gives a truthful diff, for the text of both is compared in the end, with
// matched values under one name. A good matching only makes the diff short.
#pragma once

#include "print/text/outline.h"

// A mention of one item in another.
typedef struct {
  uint32_t item;
  uint32_t position; // among the mentions there; 0 in a variable's line
} LineReference;

// Hashes of an item that no id and no order of declarations affects.
typedef struct {
  uint64_t shape;   // its own text and wiring
  uint64_t deep;    // that, and all that it refers to
  uint64_t context; // that, and its users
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
