// Copies one module into another. Values and regions are created when they are first mentioned,
// since a use may come before its definition. Nodes lose their origins, because an offset alone
// would not say which input file it is in.
#include "ir/core/attrs.h"
#include "ir/core/edit.h"
#include "ir/link/linker.h"

typedef struct {
  Module *m;
  const Module *from;
  uint32_t *values, *regions, *attrs; // a handle there -> the handle here, or 0
  ValueVec args;
} Copier;

static Value map_value(Copier *c, Value value) {
  if (value.id && !c->values[value.id]) c->values[value.id] = value_create(c->m, NO_VALUE).id;
  return (Value){c->values[value.id]};
}

static Region *map_region(Copier *c, const Region *region) {
  uint32_t *copy = &c->regions[region->self.id];
  if (!*copy) *copy = region_create(c->m, region->kind)->self.id;
  return region_at(c->m, (RegionId){*copy});
}

// The args last until the next call.
static Inst map_inst(Copier *c, Inst inst) {
  c->args.count = 0;
  FOR_EACH (const Value, arg, inst.args) PUSH(c->m, c->args, map_value(c, *arg));
  return (Inst){inst.opcode, VALUES_OF(c->args), inst.literals};
}

static Attrs map_attrs(Copier *c, Attrs attrs) {
  if (attrs.id && !c->attrs[attrs.id]) {
    WordVec list = {0};
    FOR_ATTRS (c->from, attr, attrs) attrs_add(c->m, &list, map_inst(c, attr));
    c->attrs[attrs.id] = attrs_intern(c->m, &list).id;
    VEC_FREE(list);
  }
  return (Attrs){c->attrs[attrs.id]};
}

// All of a value but what defines it.
static Value copy_value(Copier *c, Value value) {
  const ValueData *original = value_at(c->from, value);
  Value copy = map_value(c, value);
  value_set_type(c->m, copy, map_value(c, original->type));
  value_set_attrs(c->m, copy, map_attrs(c, original->attrs));
  const char *name = str_text(c->from, original->name);
  if (original->name.id) value_at(c->m, copy)->name = str_intern(c->m, name, strlen(name));
  return copy;
}

static Node *copy_node(Copier *c, const Node *node, Region *parent);

static Region *copy_region(Copier *c, const Region *region) {
  Region *copy = map_region(c, region);
  FOR_EACH (const Value, input, region_inputs(region))
    region_adopt_input(c->m, copy, copy_value(c, *input));
  if (region->kind == REGION_CASE)
    region_set_labels(c->m, copy, region->labels, region->label_count, region->is_default);
  FOR_NODES (c->from, node, region) copy_node(c, node, copy);
  return copy;
}

static Node *copy_flat_node(Copier *c, const Node *node) {
  Module *m = c->m;
  Node *copy = node_create(m, node->kind, map_inst(c, node_inst(node)));
  copy->flags |= node->flags & (NODE_NEGATED | NODE_INTERNED | NODE_ON_DEMAND);
  copy->place = map_attrs(c, node->place);
  if (node->result.id) {
    Value result = copy_value(c, node->result);
    node_define(m, copy, result, type_of(m, result));
  }
  if (node_is_jump(node)) jump_set_target(m, copy, map_region(c, jump_target(c->from, node)));
  return copy;
}

static Node *copy_node(Copier *c, const Node *node, Region *parent) {
  Node *copy = copy_flat_node(c, node);
  node_insert(c->m, parent, NULL, copy);
  if (node_is_control(node)) node_set_merge(c->m, copy, copy_region(c, node_merge(c->from, node)));
  Region *previous = NULL;
  FOR_REGIONS (c->from, region, node) {
    Region *next = copy_region(c, region);
    node_add_region(c->m, copy, previous, next);
    previous = next;
  }
  return copy;
}

void link_copy_input(Linker *l, uint32_t index) {
  Module *m = l->m;
  const Module *from = l->inputs[index];
  Copier c = {m, from, .values = TEMP(m, uint32_t, from->values.count),
              .regions = TEMP(m, uint32_t, from->regions.count),
              .attrs = TEMP(m, uint32_t, from->blobs.count)};
  const Region *sources[] = {from->header, from->globals, from->functions};
  Region *targets[] = {m->header, m->globals, m->functions};
  for (size_t i = 0; i < LENGTH(sources); i++) {
    FOR_NODES (from, node, sources[i])
      idmap_set(l->input_of, copy_node(&c, node, targets[i])->self.id, index);
  }
  VEC_FREE(c.args);
  temp_free(c.attrs);
  temp_free(c.regions);
  temp_free(c.values);
}
