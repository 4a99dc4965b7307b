// Writing instructions: ids, sections, annotations and source locations.
//
// A value gets its id when it is first mentioned, and an interned type or constant is declared at
// that time. So the output depends only on the order of the code, not on handles or on when things
// were created.
#pragma once

#include "ir/core/attrs.h"

typedef struct {
  WordVec words;
  Attrs place; // the source location in effect for the next instruction
} Section;

// A step of the depth-first search for declarations. It visits `needed` on behalf of `user`, or
// writes `user` if `needed` is none.
typedef struct {
  const Node *user;
  Value needed;
} DeclarationStep;

typedef VEC(DeclarationStep) DeclarationSteps;

typedef struct {
  Module *m;
  Section header, names, decorations, globals, code;
  uint32_t next_id;
  IdMap *ids;
  IdMap *alias;           // an input with one way in -> the value that it always is
  IdMap *progress;        // of each global's declaration
  DeclarationSteps steps; // a stack
} Writer;

static inline uint32_t writer_new_id(Writer *w) {
  return w->next_id++;
}

// The id of a value that is being defined.
static inline uint32_t writer_own_id(Writer *w, Value value) {
  uint32_t id = idmap_get(w->ids, value.id);
  if (!id) idmap_set(w->ids, value.id, id = writer_new_id(w));
  return id;
}

uint32_t writer_first_mention(Writer *w, Value value);

static inline uint32_t writer_id(Writer *w, Value value) {
  uint32_t id = idmap_get(w->ids, value.id);
  return id ? id : writer_first_mention(w, value);
}

static inline Value writer_resolve(const Writer *w, Value value) {
  uint32_t alias = idmap_get(w->alias, value.id);
  return alias ? (Value){alias} : value;
}

_Noreturn void fail_too_long(const Writer *w, uint32_t opcode, size_t size);

// Appends an instruction of `size` words, and returns its operands for the caller to fill.
static inline uint32_t *section_add(Writer *w, Section *section, uint32_t opcode, size_t size) {
  if (size > MAX_INSTRUCTION_WORDS) fail_too_long(w, opcode, size);
  RESERVE(w->m, section->words, size);
  uint32_t *words = section->words.at + section->words.count;
  section->words.count += (uint32_t)size;
  words[0] = (uint32_t)size << 16 | opcode;
  return words + 1;
}

static inline void write_words(Writer *w, Section *section, uint32_t opcode, Words operands) {
  uint32_t *out = section_add(w, section, opcode, 1 + (size_t)operands.count);
  for (uint32_t i = 0; i < operands.count; i++) out[i] = operands.at[i];
}

// Writes the line and scope instructions that make `place` the current source location.
void write_place_change(Writer *w, Section *section, Attrs place);

static inline void write_place(Writer *w, Section *section, Attrs place) {
  if (!SAME(section->place, place)) write_place_change(w, section, place);
}

// An instruction with its result, and that result's annotations.
void write_inst(Writer *w, Section *section, Inst inst, Value result);

// A node that holds an instruction, with its place.
void write_node(Writer *w, Section *section, const Node *node);

// The name and decorations of a value.
void write_annotations(Writer *w, Value value);

// Declares a node of m->globals, after what it needs, unless that is done.
void write_global(Writer *w, const Node *node);

// Declares all globals that are not interned, in their order. Interned ones are declared on first
// use.
void write_distinct_globals(Writer *w);

// Lays a function out in blocks. Its exits must be legal.
void write_function(Writer *w, const Node *function);
