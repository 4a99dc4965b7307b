// Prints the region tree for Graphviz. Functions and control nodes are filled boxes, and regions
// are plain ones. A dashed arrow shows a jump, unless it only goes to what follows anyway.
#include "print/html/render.h"

typedef struct {
  Output *out;
  const Listing *listing;
  IdMap *is_drawn; // nodes
  IdMap *cases;    // switch -> the last of its regions that was drawn
} Drawing;

static void add_label_text(Output *out, const char *text, size_t length) {
  for (size_t i = 0; i < length; i++) {
    if (text[i] == '"' || text[i] == '\\') add(out, "\\");
    add_chars(out, text + i, 1);
    if (text[i] == '&') add(out, "amp;");
  }
}

static void add_title(Drawing *g, uint32_t line) {
  Range title = line_title(g->listing, line);
  add_label_text(g->out, g->listing->text.at + title.start, title.end - title.start);
}

static void add_id(Output *out, const char *prefix, uint32_t id) {
  add(out, prefix);
  add_decimal(out, id);
}

static void draw_exit(Drawing *g, const Region *from, const Node *jump) {
  static const char *const words[] = {[REGION_MERGE] = "break",
                                      [REGION_CONTINUING] = "continue",
                                      [REGION_BODY] = "repeat",
                                      [REGION_CASE] = "fallthrough"};
  Output *out = g->out;
  const Region *target = jump_target(out->m, jump);
  bool is_break = target->kind == REGION_MERGE;
  if (jump_is_yield(out->m, jump) && from->kind != REGION_BODY) return;
  add_id(out, "  r", from->self.id);
  add_id(out, is_break ? " -> n" : " -> r", is_break ? target->owner.id : target->self.id);
  add(out, " [style=dashed, constraint=false, color=firebrick, fontcolor=firebrick, xlabel=\"");
  add(out, words[target->kind]);
  add(out, jump->kind == NODE_JUMP_IF ? " if\"];\n" : "\"];\n");
}

static void add_summary(Output *out, const Region *region) {
  uint32_t ops = 0;
  FOR_NODES (out->m, node, region) ops += node->kind == NODE_OP;
  if (ops) {
    add_id(out, "\\n", ops);
    add(out, ops == 1 ? " op" : " ops");
  }
  const Node *last = region_terminator(out->m, region);
  if (!last || last->kind == NODE_JUMP) return;
  add(out, "\\n");
  add(out, last->kind == NODE_ABORT    ? spv_instruction(last->opcode)->name
           : last->kind == NODE_RETURN ? "return"
                                       : "unreachable");
}

// A region without a name takes the title of its line.
static void draw_region(Drawing *g, const Region *region, const char *name, uint32_t line) {
  Output *out = g->out;
  add_id(out, "  r", region->self.id);
  add(out, " [label=\"");
  if (name)
    add(out, name);
  else
    add_title(g, line);
  add_summary(out, region);
  add_id(out, "\"];\n  n", region->owner.id);
  add_id(out, " -> r", region->self.id);
  add(out, ";\n");
  FOR_NODES (out->m, node, region) {
    if (node_is_jump(node)) draw_exit(g, region, node);
  }
}

static void draw_node(Drawing *g, const Node *node, uint32_t line) {
  Output *out = g->out;
  Module *m = out->m;
  add_id(out, "  n", node->self.id);
  add(out, " [style=\"filled,rounded\", fillcolor=");
  add(out, node->kind == NODE_FUNCTION ? "lightblue, label=\"" : "lightyellow, label=\"");
  add_title(g, line);
  add(out, "\"];\n");
  if (node->kind != NODE_FUNCTION) {
    add_id(out, "  r", node->parent.id);
    add_id(out, " -> n", node->self.id);
    add(out, ";\n");
  }
  bool is_if = node->kind == NODE_IF;
  if (node->kind != NODE_SWITCH) draw_region(g, first_region(m, node), is_if ? "true" : "body", 0);
  if (is_if || node->kind == NODE_LOOP)
    draw_region(g, second_region(m, node), is_if ? "false" : "continuing", 0);
}

// The lines of a switch are its own, then one for each case, and those that close them.
static void draw_line(Drawing *g, uint32_t line) {
  Module *m = g->out->m;
  const Listing *listing = g->listing;
  const Node *node = node_at(m, listing->lines.at[line].node);
  if (!node || !node->regions.id || listing->lines.at[line].kind != LINE_CODE) return;
  if (!idmap_get(g->is_drawn, node->self.id)) {
    idmap_set(g->is_drawn, node->self.id, true);
    draw_node(g, node, line);
  } else if (node->kind == NODE_SWITCH &&
             listing->text.at[line_content(listing, line).start] != '}') {
    const Region *last = region_at(m, (RegionId){idmap_get(g->cases, node->self.id)});
    const Region *arm = region_at(m, last ? last->next : node->regions);
    idmap_set(g->cases, node->self.id, arm->self.id);
    draw_region(g, arm, NULL, line);
  }
}

void render_dot(Output *out, Selection selection) {
  Drawing g = {out, selection.listing, idmap_take(out->m), idmap_take(out->m)};
  add(out, "digraph regions {\n  ordering=out;\n  nodesep=0.9;\n  node [shape=box, "
           "fontname=monospace];\n"
           "  edge [fontname=monospace, fontsize=10];\n");
  FOR_EACH (const Range, lines, selection.lines) {
    for (uint32_t line = lines->start; line < lines->end; line++) draw_line(&g, line);
  }
  add(out, "}\n");
  idmap_return(g.is_drawn);
  idmap_return(g.cases);
}
