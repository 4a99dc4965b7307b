// The inputs on which two modules are compared.
//
// An input gets its value when it is first read, and keeps it for both modules. So a buffer may be
// of any size, and a value suits the type that it is read as. The old module runs first, and what
// it does with each input is remembered for later seeds: a word that it casts to a float becomes a
// float, and an index stays in range. A number that either module compares comes near the other
// side.
#pragma once

#include "ir/eval/machine/machine.h"

enum { MAX_COMPARED_VALUES = 8 };

// What is known of the inputs that one instruction, their site, is the first to read.
typedef struct {
  bool is_float, is_address, is_index, is_divisor;
  uint64_t range; // of an index, or 0
  uint64_t unit;  // the greatest number that it is divided by, or 0
  uint64_t compared[MAX_COMPARED_VALUES];
  uint32_t comparisons; // with different values, so far
} InputHints;

typedef struct {
  uint8_t bytes[GRANULE_BYTES];
  uint8_t chosen; // a bit for each of those
  uint32_t site;
} SeededWord;

typedef struct {
  uint32_t resource;
  uint64_t offset;
  Cell value;
  const CellFormat *format;
} InputReading;

// The values of one seed.
typedef struct {
  PairMap index; // resource and word -> 1 + its place in `words`
  VEC(SeededWord) words;
  IdMap *sizes;     // resource -> the bytes behind its fixed part
  uint64_t weather; // what the stand-ins and the launch go by
} InputSet;

typedef struct {
  Module *m;
  bool has_tolerance;
  bool has_measured_buffers; // the code asks for the length of a buffer

  // A resource has one number for both modules, from 1 on.
  VEC(ResourceKey) resources;
  HashIndex resource_index;
  PairMap site_index; // node and scalar -> 1 + its place in `hints`
  VEC(InputHints) hints;
  VEC(InputSet) kept; // those that ran new code, for later seeds to vary

  uint64_t seed;
  bool is_cautious; // numbers stay small and plain
  InputSet current, *parent;
  VEC(InputReading) readings; // in the order in which they got their values
} SeededInputs;

// Mixes a number into a hash.
static inline uint64_t mix(uint64_t hash, uint64_t number) {
  return hash_bytes(&number, sizeof number, hash);
}

void inputs_start_seed(SeededInputs *inputs, uint64_t seed, bool is_cautious);

// Lets later seeds start from the values of this one. Call when both modules have run.
void inputs_keep(SeededInputs *inputs);

// Forgets all that was learned, for another entry point.
void inputs_forget(SeededInputs *inputs);

uint32_t inputs_resource(SeededInputs *inputs, ResourceKey key);

// How many bytes a resource has beyond the fixed part of its type.
uint64_t inputs_tail_size(SeededInputs *inputs, ResourceKey key, bool is_unsized);

// The site for one of the scalars that a node reads.
uint32_t inputs_site(SeededInputs *inputs, const Node *node, uint32_t scalar, bool is_old);

// The site may be 0. The result's tag is the site that has read it first.
Cell inputs_read(SeededInputs *inputs, ResourceKey key, Leaf leaf, uint32_t site);

void inputs_learn(SeededInputs *inputs, InputUse use, Cell input, uint64_t number);
