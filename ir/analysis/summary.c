#include "ir/analysis/summary.h"

// `depth` counts all control nodes around the region, and `breakable` the loops and switches.
static void summarize(const Module *m, const Region *region, uint32_t depth, uint32_t breakable,
                      FunctionSummary *summary) {
  summary->extent.height = MAX(summary->extent.height, depth);
  FOR_NODES (m, node, region) {
    summary->extent.nodes += !op_is_debug(node);
    if (node->kind == NODE_OP || node_is_jump(node)) continue;
    summary->aborts |= node->kind == NODE_ABORT;
    if (node->kind == NODE_RETURN) {
      summary->returns++;
      summary->returns_from_loops += MIN(breakable, UINT32_MAX - summary->returns_from_loops);
      summary->returns_early |= depth > 0;
    }
    uint32_t within = breakable + (node->kind == NODE_LOOP || node->kind == NODE_SWITCH);
    FOR_REGIONS (m, inner, node) summarize(m, inner, depth + 1, within, summary);
  }
}

Extent region_extent(const Module *m, const Region *region) {
  FunctionSummary summary = {0};
  summarize(m, region, 0, 0, &summary);
  return summary.extent;
}

FunctionSummary function_summary(const Module *m, const Node *function) {
  FunctionSummary summary = {0};
  summarize(m, first_region(m, function), 0, 0, &summary);
  return summary;
}
