#include "ir/passes/specialize/spec_index.h"

#include "ir/core/attrs.h"
#include "ir/core/constants.h"
#include "ir/passes/specialize/spec_sizes.h"

static uint32_t add_link(SpecIndex *index, Node *node, uint32_t next) {
  PUSH(index->m, index->links, (SpecLink){node, next});
  return index->links.count;
}

static void add_dependent(SpecIndex *index, IdMap *lists, Value constant, Node *user) {
  const Node *def = def_of(index->m, constant);
  if (is_settable_constant(def) || is_derived_constant(def))
    idmap_set(lists, constant.id, add_link(index, user, idmap_get(lists, constant.id)));
}

static void index_settable(SpecIndex *index, Node *constant) {
  Words id;
  if (!value_decoration(index->m, constant->result, SpvDecorationSpecId, &id)) return;
  uint32_t *first = pairmap_at(index->m, &index->with_id, id.at[0], 0);
  *first = add_link(index, constant, *first);
}

static void index_derived(SpecIndex *index, Node *constant) {
  uint32_t open = 0;
  FOR_EACH (const Value, arg, node_args(constant))
    open += !is_fixed_constant(def_of(index->m, *arg)) && !value_is_undef(index->m, *arg);
  idmap_set(index->open_operands, constant->result.id, open);
  if (!open) PUSH(index->m, index->ready, constant);
}

static void index_declaration(SpecIndex *index, Node *node) {
  FOR_EACH (const Value, arg, node_args(node)) add_dependent(index, index->operand_of, *arg, node);
  add_dependent(index, index->length_of, listed_length(index->m, node), node);
  if (is_settable_constant(node)) index_settable(index, node);
  if (is_derived_constant(node)) index_derived(index, node);
}

SpecIndex *spec_index_create(Module *m) {
  SpecIndex *index = TEMP(m, SpecIndex, 1);
  *index = (SpecIndex){m, .operand_of = idmap_take(m), .length_of = idmap_take(m),
                       .open_operands = idmap_take(m)};
  FOR_NODES (m, node, m->header) index_declaration(index, node);
  FOR_NODES (m, node, m->globals) index_declaration(index, node);
  FOR_FUNCTIONS (m, function) {
    const Region *body = first_region(m, function);
    FOR_TREE (m, node, body) add_dependent(index, index->length_of, listed_length(m, node), node);
  }
  return index;
}
