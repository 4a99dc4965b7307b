// An outline has hashes for the lines and items of a listing, which depend neither on ids nor on
// the order of declarations. Stable names are made from them, and a diff matches two modules by
// them.
#pragma once

#include "print/text/listing.h"

typedef struct {
  uint64_t kind;     // the opcode or the kind of node
  uint64_t shape;    // the text without its tags
  uint64_t operands; // the shapes that define what it uses
  uint64_t users;    // the shapes that use what it defines
  uint32_t parent;   // the line that opens the region around it
  uint32_t item;
  bool is_variable; // of a function; their order means nothing
} LineFacts;

// An item is a function or an instruction outside functions, with the location directives before
// it.
typedef struct {
  uint32_t first, head, end; // lines; the head follows the directives
  Value value;
  bool is_function;
} Item;

typedef struct {
  const Listing *listing;
  LineFacts *lines; // those of fillers are zero
  VEC(Item) items;
  uint32_t *def_line; // by value
} Outline;

// Allocates from `m`, which need not be the listing's module.
Outline outline_make(Module *m, const Listing *listing);
void outline_free(Outline *outline);
void outline_keep(Module *m, const Outline *outline); // as listing_keep()

// 0 for a value without a name.
uint64_t name_hash(const Module *m, Value value);

static inline uint64_t hash_pair(uint64_t first, uint64_t second) {
  return hash_bytes(&second, sizeof second, first);
}

static inline const LineFacts *def_facts(const Outline *outline, uint32_t value) {
  return &outline->lines[outline->def_line[value]];
}

// Tags for ListingOptions that a change elsewhere in the module leaves as they are.
uint32_t *stable_tags(Module *m, const Outline *outline);
