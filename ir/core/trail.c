#include "ir/core/trail.h"

#include "ir/core/attrs.h"
#include "ir/core/diagnostic.h"

// No offset or line has this bit. The rest of such an origin is an index into Module.trails.
#define IS_TRAIL UINT32_C(0x80000000)

enum { MAX_SHOWN_CALLS = 32 };

// The calls of `inner`, then this call, then those of `call_origin`.
typedef struct {
  uint32_t in_input, inner;
  Value function;
  bool is_entry;
  uint32_t call_origin;
  Attrs call_place;
} Trail;

static const Trail *trail_of(const Module *m, uint32_t origin) {
  return origin & IS_TRAIL ? PAGES_AT(Trail, m->trails, origin & ~IS_TRAIL) : NULL;
}

uint32_t origin_in_input(const Module *m, uint32_t origin) {
  return origin & IS_TRAIL ? trail_of(m, origin)->in_input : origin;
}

uint32_t origin_via_call(Module *m, uint32_t origin, Value function, const Node *call) {
  uint32_t index = pages_add(m, &m->trails, sizeof(Trail));
  *PAGES_AT(Trail, m->trails, index) =
      (Trail){origin_in_input(m, origin),     origin, function, !call, call ? call->origin : 0,
              call ? call->place : (Attrs){0}};
  return index | IS_TRAIL;
}

static const char *describe_call(Module *m, const Trail *trail) {
  const char *function =
      value_at(m, trail->function)->name.id ? describe_value(m, trail->function) : NULL;
  uint32_t start = origin_in_input(m, def_of(m, trail->function)->origin);
  const char *unit = m->input.is_text ? "line" : "word";
  if (!function)
    function = start ? format_text(m, "the function at %s %u", unit, start) : "a function";
  if (trail->is_entry) return format_text(m, "in %s", function);
  SourceLine source = place_source_line(m, trail->call_place);
  uint32_t origin = origin_in_input(m, trail->call_origin);
  if (source.line)
    return format_text(m, "in %s, called from %s:%u", function, source.file, source.line);
  return origin ? format_text(m, "in %s, called from %s %u", function, unit, origin)
                : format_text(m, "in %s, called", function);
}

// Trails form a binary tree, whose inorder is the chain of calls.
const char *describe_calls(Module *m, uint32_t origin) {
  const char *text = "";
  WordVec waiting = {0};
  for (uint32_t shown = 0; shown < MAX_SHOWN_CALLS; shown++) {
    for (; origin & IS_TRAIL; origin = trail_of(m, origin)->inner) PUSH(m, waiting, origin);
    if (!waiting.count) return text;
    const Trail *trail = trail_of(m, POP(waiting));
    text = format_text(m, "%s\n  %s", text, describe_call(m, trail));
    origin = trail->call_origin;
  }
  return waiting.count || (origin & IS_TRAIL) ? format_text(m, "%s\n  and so on", text) : text;
}
