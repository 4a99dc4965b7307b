// Interned strings and attribute lists: equal contents have equal handles.
//
// An attribute is a SPIR-V instruction that describes something else, stored without its target
// operand. Its args are global values. Attribute lists are used in two ways:
// - A value's list has its OpDecorate and similar instructions, OpMemberName, any OpName beyond the
//   first, and OpTypeForwardPointer, which lets a pointer type be used before it is declared.
// - A node's list is called its "place", and is its source location. It has at most one each of
//   DebugScope, DebugLine and OpLine, in that order.
#pragma once

#include "ir/core/ir.h"

// The text may not hold a NUL. The empty string has a handle too; handle 0 reads as empty.
Str str_intern(Module *m, const char *text, size_t length);
const char *str_text(const Module *m, Str str);

// The string as SPIR-V encodes it: with its NUL, padded to whole words.
Words str_words(const Module *m, Str str);

// A nonzero number that is the same for two lists of words exactly if they are equal.
uint32_t words_intern(Module *m, Words words);

// Appends text to a list of literals, in SPIR-V's encoding.
void words_add_string(Module *m, WordVec *words, const char *text, size_t length);

// A list is built by adding attributes to an empty vector and interning that.
void attrs_add(Module *m, WordVec *list, Inst attr);
Attrs attrs_intern(Module *m, const WordVec *list);

// The list with one more attribute, unless it already has that one. Takes time linear in the list.
Attrs attrs_with(Module *m, Attrs attrs, Inst attr);

// The list without duplicates. The first of equal attributes stays.
Attrs attrs_without_repeats(Module *m, Attrs attrs);

// The record of a string or a list.
typedef struct {
  const uint32_t *at;
  uint32_t count;
  Attrs digest;         // set only for a long list; see attrs_digest()
  uint32_t decorations; // see attrs_decorations(); 0 until that is asked
} Blob;

static inline Words attrs_words(const Module *m, Attrs attrs) {
  const Blob *blob = PAGES_AT(Blob, m->blobs, attrs.id);
  return (Words){blob->at, blob->count};
}

// A short summary of a list: the first attribute with each opcode, and the first OpDecorate of each
// kind. A list can have any length, so code that runs at each use of a value searches this instead.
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

// Whether a parameter has this FuncParamAttr. It may have several.
bool parameter_has_attribute(const Module *m, Value parameter, uint32_t attribute);

// Whether an attribute is a decoration of the value itself, whose kind is then its first literal.
static inline bool attr_decorates_value(Inst attr) {
  return attr.opcode == SpvOpDecorate || attr.opcode == SpvOpDecorateId ||
         attr.opcode == SpvOpDecorateString;
}

uint32_t attrs_classify(const Module *m, Attrs attrs);

// The DecorationProperty bits of all decorations in a list, except those on members.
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

// The attributes that a phi takes from a value that it carries (DECORATION_FOLLOWS_VALUE).
Attrs attrs_for_phi(Module *m, Attrs attrs);

// Whether `old` may be replaced by an equal value. It may not if NonUniform would get lost.
bool value_can_stand_for(const Module *m, Value replacement, Value old);

bool attrs_have_opcode(const Module *m, Attrs attrs, uint32_t opcode);

// The parts of a place, in their order.
typedef enum { PLACE_SCOPE, PLACE_DEBUG_LINE, PLACE_LINE, PLACE_PARTS } PlacePart;

// A place is a node's source location: its debug scope and lines. It is stored as an attribute
// list, and this is its unpacked form. Absent parts have opcode 0.
typedef struct {
  Inst parts[PLACE_PARTS];
} Place;

Place place_split(const Module *m, Attrs place);
Attrs place_intern(Module *m, const Place *place);
