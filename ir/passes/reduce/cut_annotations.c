// The reducer's steps that remove what only describes code: names, lines, decorations and hints.
#include "ir/core/attrs.h"
#include "ir/core/globals.h"
#include "ir/passes/reduce/cuts.h"

typedef void ValueCut(Cutter *c, Value value);

static void offer_inputs_of(Cutter *c, const Region *region, ValueCut *offer) {
  FOR_EACH (const Value, input, region_inputs(region)) offer(c, *input);
}

// A type or constant that has lost its last annotation merges with its equals.
static void offer_values(Cutter *c, ValueCut *offer) {
  Module *m = c->m;
  const Region *sections[] = {m->header, m->globals, m->functions};
  for (size_t i = 0; i < LENGTH(sections); i++) {
    FOR_TREE (m, node, sections[i]) {
      ValueData before = *value_at(m, node->result);
      offer(c, node->result);
      if (sections[i] == m->globals && (before.name.id || before.attrs.id))
        global_share_if_anonymous(m, node);
      FOR_REGIONS (m, region, node) offer_inputs_of(c, region, offer);
      if (node_is_control(node)) offer_inputs_of(c, node_merge(m, node), offer);
    }
  }
  globals_reintern(m);
}

static void offer_attrs(Cutter *c, Value value, bool offers_names) {
  Module *m = c->m;
  if (!value_at(m, value)->attrs.id) return;
  WordVec kept = {0};
  FOR_ATTRS (m, attr, value_at(m, value)->attrs) {
    bool is_name = attr.opcode == SpvOpName || attr.opcode == SpvOpMemberName;
    if (is_name != offers_names || attr.opcode == SpvOpTypeForwardPointer || !cut_takes(c))
      attrs_add(m, &kept, attr);
  }
  value_set_attrs(m, value, attrs_intern(m, &kept));
  VEC_FREE(kept);
}

static void offer_names(Cutter *c, Value value) {
  ValueData *data = value_at(c->m, value);
  if (data->name.id && cut_takes(c)) data->name.id = 0;
  offer_attrs(c, value, true);
}

static void offer_decorations(Cutter *c, Value value) {
  offer_attrs(c, value, false);
}

// For a test that needs some of what strip-debug takes.
void cut_names(Cutter *c) {
  const Region *sections[] = {c->m->globals, c->m->functions};
  for (size_t i = 0; i < LENGTH(sections); i++) {
    FOR_TREE (c->m, node, sections[i]) {
      if (node->place.id && cut_takes(c)) node->place.id = 0;
    }
  }
  offer_values(c, offer_names);
}

void cut_decorations(Cutter *c) {
  offer_values(c, offer_decorations);
}

// A control mask is the first literal, and the only parameters that it can have are literals.
static void offer_hint(Cutter *c, Node *node) {
  if (node->regions.id && node_literal(node, 0) && cut_takes(c))
    node_set_inst(c->m, node, (Inst){node->opcode, node_args(node), WORDS(0)});
}

void cut_hints(Cutter *c, Node *function) {
  const Region *body = first_region(c->m, function);
  offer_hint(c, function);
  FOR_TREE (c->m, node, body) offer_hint(c, node);
}
