// Interned strings and attribute lists: equal contents have equal handles.
//
// An attribute is a SPIR-V instruction that describes something else, less its target operand.
//  - On a value: OpDecorate and its kin, OpMemberName, OpTypeForwardPointer (the pointer type may
//    be used before it is declared), and any OpName beyond the first.
//  - As a node's place, at most one each and in this order: the OpExtInst DebugScope, the OpExtInst
//    DebugLine, and OpLine.
// Their args are global values.
#pragma once

#include "ir/core/ir.h"

// The text may not hold a NUL. The empty string has a handle too; handle 0 reads as empty.
Str str_intern(Module *m, const char *text, size_t length);
const char *str_text(const Module *m, Str str);

// The string as SPIR-V spells it: with its NUL, padded to whole words.
Words str_words(const Module *m, Str str);

// A nonzero number that is the same just for equal words.
uint32_t words_intern(Module *m, Words words);

// Appends text to literals in that spelling.
void words_add_string(Module *m, WordVec *words, const char *text, size_t length);

// A list is built by adding attributes to an empty vector and interning that.
void attrs_add(Module *m, WordVec *list, Inst attr);
Attrs attrs_intern(Module *m, const WordVec *list);

// The list with one more attribute, unless it has it. Takes time for the whole list.
Attrs attrs_with(Module *m, Attrs attrs, Inst attr);

// The list with only the first of equal attributes.
Attrs attrs_without_repeats(Module *m, Attrs attrs);

// The record of a string or a list.
typedef struct {
  const uint32_t *at;
  uint32_t count;
  Attrs digest;         // of a long list
  uint32_t decorations; // see attrs_decorations(); 0 until that is asked
} Blob;

static inline Words attrs_words(const Module *m, Attrs attrs) {
  const Blob *blob = PAGES_AT(Blob, m->blobs, attrs.id);
  return (Words){blob->at, blob->count};
}

// A short list that has the first attribute with each opcode, and the first OpDecorate of each
// kind. Whatever is asked at each use of a value asks this, since the whole list can be of any
// length.
static inline Attrs attrs_digest(const Module *m, Attrs attrs) {
  Attrs digest = PAGES_AT(Blob, m->blobs, attrs.id)->digest;
  return digest.id ? digest : attrs;
}

// Each attribute is stored as opcode, arg count, literal count, args, literals.
enum { ATTR_HEAD = 3 };

static inline Inst attr_at(Words list, uint32_t offset) {
  if (offset >= list.count) return (Inst){0};
  const uint32_t *head = list.at + offset;
  return (Inst){
      head[0], {(const Value *)(head + ATTR_HEAD), head[1]}, {head + ATTR_HEAD + head[1], head[2]}};
}

static inline Inst attr_after(Words list, Inst attr) {
  return attr_at(list, (uint32_t)(attr.literals.at + attr.literals.count - list.at));
}

#define FOR_ATTRS(m, attr, attrs)                                                                  \
  for (Inst attr = attr_at(attrs_words(m, attrs), 0); attr.opcode;                                 \
       attr = attr_after(attrs_words(m, attrs), attr))

// Whether a value has an OpDecorate of this kind. If so, `parameters`, unless null, gets its
// literals.
bool value_decoration(const Module *m, Value value, uint32_t decoration, Words *parameters);

// Whether an attribute is a decoration of the value itself, whose kind is then its first literal.
static inline bool attr_decorates_value(Inst attr) {
  return attr.opcode == SpvOpDecorate || attr.opcode == SpvOpDecorateId ||
         attr.opcode == SpvOpDecorateString;
}

uint32_t attrs_classify(const Module *m, Attrs attrs);

// All the DecorationProperty bits of the decorations in a list, those of members aside.
static inline uint32_t attrs_decorations(const Module *m, Attrs attrs) {
  if (!attrs.id) return 0;
  uint32_t known = PAGES_AT(Blob, m->blobs, attrs.id)->decorations;
  return known ? known : attrs_classify(m, attrs);
}

// Whether a value has a decoration with any of these properties.
static inline bool value_is_decorated(const Module *m, Value value, uint32_t properties) {
  return attrs_decorations(m, value_at(m, value)->attrs) & properties;
}

// Removes each OpDecorate of this kind from a value, and each OpDecorateId or OpDecorateString.
void value_undecorate(Module *m, Value value, uint32_t decoration);

// What a phi that hands a value on takes from its attributes: those that follow a value.
Attrs attrs_for_phi(Module *m, Attrs attrs);

// Whether `replacement`, an equal value, may stand for `old`: NonUniform must not get lost.
bool value_can_stand_for(const Module *m, Value replacement, Value old);

bool attrs_have_opcode(const Module *m, Attrs attrs, uint32_t opcode);

// The parts of a place, in their order.
typedef enum { PLACE_SCOPE, PLACE_DEBUG_LINE, PLACE_LINE, PLACE_PARTS } PlacePart;

// Absent parts have opcode 0.
typedef struct {
  Inst parts[PLACE_PARTS];
} Place;

Place place_split(const Module *m, Attrs place);
Attrs place_intern(Module *m, const Place *place);
