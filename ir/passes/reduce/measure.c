// Measures and hashes a candidate, so that the reducer can tell whether it is smaller than the best
// module, and whether it has been tried before.
#include "ir/core/attrs.h"
#include "ir/passes/reduce/cuts.h"

// Each step must lower the sum, although it may add stand-ins and the args that take them.
enum { NODE_BULK = 16, INPUT_BULK = 8, DETOUR_BULK = 1 << 10 };

static uint64_t annotation_bulk(const Module *m, Value value) {
  const ValueData *data = value_at(m, value);
  return (uint64_t)(data->name.id != 0) + attrs_words(m, data->attrs).count;
}

static uint64_t region_bulk(const Module *m, const Region *region) {
  uint64_t bulk = NODE_BULK + region->label_count;
  FOR_EACH (const Value, input, region_inputs(region))
    bulk += INPUT_BULK + annotation_bulk(m, *input);
  return bulk;
}

static uint64_t node_bulk(const Module *m, const Node *node) {
  uint64_t bulk = NODE_BULK + annotation_bulk(m, node->result) + (node->place.id != 0);
  FOR_EACH (const Value, arg, node_args(node)) bulk += value_is_global(m, *arg) ? 1 : 2;
  FOR_REGIONS (m, region, node) bulk += region_bulk(m, region);
  if (node_is_control(node)) bulk += region_bulk(m, node_merge(m, node));
  if (node->regions.id) bulk += node_literal(node, 0) != 0; // a hint
  if (node_is_terminator(node) && !is_plain_end(m, node)) bulk += DETOUR_BULK;
  return bulk;
}

// Interned types and constants only break a tie, since cuts make new ones.
uint64_t module_bulk(const Module *m) {
  const Region *sections[] = {m->header, m->globals, m->functions};
  uint64_t bulk = 0;
  for (size_t i = 0; i < LENGTH(sections); i++) {
    FOR_TREE (m, node, sections[i])
      bulk += node->flags & NODE_INTERNED ? 1 : node_bulk(m, node) * MAX_RECORDS;
  }
  return bulk;
}

// ---- The digest ----

static uint64_t digest_words(Words words, uint64_t digest) {
  return hash_bytes(words.at, words.count * sizeof *words.at, digest);
}

static uint64_t digest_value(const Module *m, Value value, uint64_t digest) {
  const ValueData *data = value_at(m, value);
  digest = digest_words(WORDS(value.id, data->type.id, data->name.id), digest);
  if (data->name.id) digest = digest_words(str_words(m, data->name), digest);
  return digest_words(attrs_words(m, data->attrs), digest);
}

static uint64_t digest_region(const Module *m, const Region *region, uint64_t digest) {
  FOR_EACH (const Value, input, region_inputs(region)) digest = digest_value(m, *input, digest);
  digest = hash_bytes(region->labels, region->label_count * sizeof *region->labels, digest);
  return digest_words(WORDS(region->self.id, region->is_default), digest);
}

static uint64_t digest_node(const Module *m, const Node *node, uint64_t digest) {
  uint32_t flags = node->flags & (NODE_NEGATED | NODE_INTERNED | NODE_ON_DEMAND);
  digest = digest_words(WORDS(node->kind, flags, node->parent.id, node->target.id),
                        digest ^ inst_hash(node_inst(node), NO_VALUE));
  digest = digest_words(attrs_words(m, node->place), digest_value(m, node->result, digest));
  FOR_REGIONS (m, region, node) digest = digest_region(m, region, digest);
  return node_is_control(node) ? digest_region(m, node_merge(m, node), digest) : digest;
}

uint64_t module_digest(const Module *m) {
  const Region *sections[] = {m->header, m->globals, m->functions};
  uint64_t digest = 1; // 0 would make an empty module look like a free slot in a table of digests
  for (size_t i = 0; i < LENGTH(sections); i++) {
    FOR_TREE (m, node, sections[i]) digest = digest_node(m, node, digest);
  }
  return digest;
}
