// Lifts the IR to SPIR-V, one section of the module after the other.
#include "ir/api/jobs.h"
#include "ir/core/diagnostic.h"
#include "ir/core/globals.h"
#include "lift/exits.h"
#include "lift/writer.h"

enum { USUAL_WORDS_PER_NODE = 7 }; // room for that many spares copying the output as it grows

typedef struct {
  const uint32_t **words;
  size_t *count;
} Result;

// Graphs come behind all functions, and linking may have put those of a later input behind them.
static void write_functions(Writer *w) {
  Module *m = w->m;
  FOR_NODES (m, node, m->functions) {
    if (node->kind == NODE_FUNCTION && function_is_imported(m, node)) write_function(w, node);
  }
  NodeVec graphs = {0};
  bool is_in_graphs = false;
  FOR_NODES (m, node, m->functions) {
    is_in_graphs |= opcode_starts_graphs(node->opcode);
    if (node->kind != NODE_FUNCTION && is_in_graphs) {
      PUSH(m, graphs, node);
    } else if (node->kind != NODE_FUNCTION) {
      write_node(w, &w->code, node);
    } else if (!function_is_imported(m, node)) {
      function_rewrite_exits(m, node);
      write_function(w, node);
    }
    is_in_graphs &= node->opcode != OP_GRAPH_END;
  }
  FOR_EACH (Node *, node, graphs) write_node(w, &w->code, *node);
  VEC_FREE(graphs);
}

static void write_header(Writer *w) {
  Module *m = w->m;
  for (SpvSection section = 0; section < SECTION_PROCESSES + 1; section++) {
    // OpModuleProcessed follows the names.
    Section *out = section == SECTION_PROCESSES ? &w->names : &w->header;
    FOR_NODES (m, node, m->header) {
      if (spv_section(node->opcode) == section) write_inst(w, out, node_inst(node), node->result);
    }
  }
}

static void write_module(Writer *w) {
  Module *m = w->m;
  write_distinct_globals(w);
  write_functions(w);
  write_header(w);
  // Types and constants that nothing uses are kept too.
  FOR_NODES (m, node, m->globals) {
    bool is_kept = node->opcode != SpvOpUndef && !(node->flags & NODE_ON_DEMAND);
    if (is_kept && (node->flags & NODE_INTERNED)) write_global(w, node);
  }
}

// The code is by far the largest section, so the others are put in front of it where it is.
static WordVec join_sections(Writer *w) {
  Module *m = w->m;
  if (w->next_id > MAX_ID_BOUND)
    fail(m, "the module would need %u ids, but SPIR-V's limit is %d", w->next_id, MAX_ID_BOUND);
  const Words parts[] = {WORDS(SpvMagicNumber, m->version, m->generator, w->next_id, 0),
                         WORDS_OF(w->header.words), WORDS_OF(w->names.words),
                         WORDS_OF(w->decorations.words), WORDS_OF(w->globals.words)};
  size_t front = 0;
  for (size_t i = 0; i < LENGTH(parts); i++) front += parts[i].count;
  WordVec all = w->code.words;
  RESERVE(m, all, front);
  memmove(all.at + front, all.at, all.count * sizeof *all.at);
  all.count += (uint32_t)front;
  for (size_t i = 0, offset = 0; i < LENGTH(parts); offset += parts[i++].count)
    copy_array(all.at, offset, parts[i].at, parts[i].count, sizeof *all.at);
  return all;
}

static void lift_job(Module *m, void *context) {
  const Result *result = context;
  if (!result->words || !result->count)
    fail_misuse(m, "spvt_lift: there is no place for the result");
  Writer w = {m, .next_id = 1, .ids = idmap_take(m), .alias = idmap_take(m),
              .progress = idmap_take(m)};
  RESERVE(m, w.code.words, (size_t)m->nodes.count * USUAL_WORDS_PER_NODE);
  write_module(&w);
  WordVec all = join_sections(&w);
  module_set_output(m, all.at);
  *result->words = all.at;
  *result->count = all.count;
}

spvt_status spvt_lift(spvt_module *module, const uint32_t **words, size_t *count) {
  return module_change(module, lift_job, &(Result){words, count});
}
