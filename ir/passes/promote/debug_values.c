// Keeps a promoted variable visible to a debugger, by adding a DebugValue wherever its value
// changes.
#include "ir/core/attrs.h"
#include "ir/passes/promote/promoter.h"
#include "ir/transform/debug_info.h"

// The DebugInlinedAt of a place, or none.
static Value inlined_at(const Module *m, Attrs place) {
  Values scope = place_split(m, place).parts[PLACE_SCOPE].args;
  return scope.count > 2 ? scope.at[2] : NO_VALUE;
}

// Each inlined copy of a function has variables of its own, which the scope tells apart.
static void describe(Builder b, const Node *declare, Value value, Words path) {
  if (!SAME(inlined_at(b.m, b.place), inlined_at(b.m, declare->place))) b.place = declare->place;
  build_debug_part(&b, declare, DEBUG_VALUE, value, path);
}

// The value from an initializer, or from a caller that has filled in a parameter.
static Value value_at_declare(Promoter *p, const Variable *variable, const Node *declare) {
  const Store *store = find_source(p, variable, declare).store;
  return store ? store->value : NO_VALUE;
}

void describe_declare(Promoter *p, Variable *variable, Node *declare) {
  Value value = value_at_declare(p, variable, declare);
  if (value.id) describe(builder_before(p->m, declare), declare, value, NO_WORDS);
  variable->latest_declare = declare;
}

void describe_store(Promoter *p, const Variable *variable, Node *store, Words path) {
  const Node *first = variable->declare, *latest = variable->latest_declare;
  if (!first || (!latest && value_at_declare(p, variable, first).id)) return;
  Builder b = builder_after(p->m, store);
  describe(b, first, store->args[1], path);
  if (latest && latest != first) describe(b, latest, store->args[1], path);
}

// The DebugValues of the stores that lead here go if their arms become selects or conditional
// exits.
void describe_phi(Promoter *p, const Variable *variable, Value input) {
  const Region *join = region_at(p->m, value_at(p->m, input)->region);
  if (variable->declare)
    describe(builder_at_inputs(p->m, join), variable->declare, input, NO_WORDS);
}
