// Which of its inputs or outputs a stage declares, reads and writes, down to the component.
#pragma once

#include "ir/analysis/stage_slots.h"

// No device has this many locations. All from the last one on count as one.
enum { TRACKED_LOCATIONS = 256 };

// A set of slots between two stages. A slot is a component of a location, or a built-in. A zeroed
// set is empty.
typedef struct {
  uint8_t components[2][TRACKED_LOCATIONS]; // of each vertex, and of each patch
  uint32_t built_ins; // a bit for each of those up to CullDistance, which are in gl_PerVertex
  bool has_all;       // it has a part whose slots are not known
} SlotSet;

typedef enum {
  SPAN_UNPLACED,
  SPAN_LOCATED,
  SPAN_BUILT_IN,
  SPAN_BLOCK, // a struct whose members have their own locations or built-ins
} SpanKind;

// A span is an input or output, or a part of one, together with the slots that it occupies.
typedef struct {
  Value variable, type;
  SpanKind kind;
  uint32_t number; // the location, the built-in, or where a block's members are in `spans`
  uint32_t component;
  bool is_patch;
  bool is_arrayed; // the next index picks a vertex, and `type` is what it then gives
  bool is_vague;   // the part is somewhere within this span, so further indices do not narrow it
} StageSpan;

// A node that has an input or output, or a pointer into one, among its args.
typedef struct {
  Node *node, *function;
  Value variable;
  bool is_write; // the target of a store or a copy
} StageAccess;

typedef struct {
  Module *m;
  uint32_t stage;
  ValueVec variables;
  SlotSet declared, read;
  IdMap *is_read;    // by variable
  IdMap *is_escaped; // the same, for those with any use but access chains, loads, stores and copies
  VEC(StageAccess) accesses;

  VEC(StageSpan) spans;
  IdMap *span_index; // a pointer, or what was loaded through one -> 1 + its index in `spans`
  IdMap *location_counts;
} Traffic;

// The entry points of some stages, with all that they list and reach.
IdMap *reached_by_stages(Module *m, uint32_t stages);

// Surveys the variables in one storage class of all the entry points of one stage.
Traffic traffic_survey(Module *m, uint32_t stage, uint32_t storage_class);
void traffic_free(Traffic *traffic);

// `pointer` is a surveyed variable or an access chain into one.
static inline StageSpan span_of(const Traffic *traffic, Value pointer) {
  return traffic->spans.at[idmap_get(traffic->span_index, pointer.id) - 1];
}

StageSpan span_member(const Traffic *traffic, StageSpan span, uint32_t index);

// Whether a span overlaps a set. It is also true where that cannot be told, and for the built-ins
// that fixed-function hardware reads.
bool span_meets(const Traffic *traffic, StageSpan span, const SlotSet *set);

void slots_unite(SlotSet *set, const SlotSet *other);
