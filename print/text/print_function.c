// Prints a function's tree, leaving out what the parser assumes: a last jump without values, an arm
// or a continuing region that does nothing, and labels that no jump needs.
#include "ir/core/types.h"
#include "print/text/printer.h"

// The nodes that a break and a continue without a label would go to.
typedef struct {
  NodeId breaks, continues;
} Innermost;

static Innermost innermost_in(const Node *node, Innermost outer) {
  return (Innermost){node_catches_break(node) ? node->self : outer.breaks,
                     node->kind == NODE_LOOP ? node->self : outer.continues};
}

static const Node *jump_owner(const Printer *p, const Node *jump) {
  return region_owner(p->m, jump_target(p->m, jump));
}

static bool reads_as_yield(const Printer *p, const Node *jump) {
  return jump_is_yield(p->m, jump) && jump_owner(p, jump)->kind != NODE_LOOP;
}

static bool needs_label(const Printer *p, const Node *jump, Innermost innermost) {
  const Region *target = jump_target(p->m, jump);
  if (target->kind == REGION_CONTINUING) return !SAME(target->owner, innermost.continues);
  return target->kind == REGION_MERGE && !SAME(target->owner, innermost.breaks) &&
         !reads_as_yield(p, jump);
}

static void survey_jumps(Printer *p, const Region *region, Innermost innermost) {
  Module *m = p->m;
  FOR_NODES (m, node, region) {
    FOR_REGIONS (m, inner, node) survey_jumps(p, inner, innermost_in(node, innermost));
    if (!node_is_jump(node)) continue;
    const Region *target = jump_target(m, node);
    if (needs_label(p, node, innermost)) idmap_set(p->labels, target->owner.id, 1);
    if (target->kind == REGION_CONTINUING)
      idmap_set(p->continues, target->owner.id, idmap_get(p->continues, target->owner.id) + 1);
  }
}

// ---- Small parts ----

static void put_jump_word(Printer *p, const char *word, const Node *control, bool defines) {
  uint32_t start = here(p);
  put(p, word);
  mark(p, start, STYLE_JUMP, control->self.id, defines);
}

// Labels are 'a to 'z, then 'a1, by how many others are around them.
static void print_label(Printer *p, const Node *control) {
  uint32_t start = here(p);
  uint32_t index = idmap_get(p->labels, control->self.id) - 1;
  put_chars(p, (char[]){'\'', (char)('a' + index % 26)}, 2);
  if (index >= 26) put_decimal(p, index / 26);
  mark(p, start, STYLE_JUMP, control->self.id, false);
}

static void put_clause(Printer *p, const char *keyword) {
  put(p, " ");
  put_word(p, STYLE_KEYWORD, keyword);
}

// `first` holds the values that the inputs start with, if any.
static void print_definitions(Printer *p, Values values, Values first) {
  for (uint32_t i = 0; i < values.count; i++) {
    Value type = type_of(p->m, values.at[i]);
    if (i) put(p, ", ");
    print_name(p, values.at[i], true);
    remark_on_input(p, values.at[i]);
    put(p, ": ");
    print_value(p, type);
    print_attrs(p, values.at[i]);
    if (i >= first.count) continue;
    put(p, " = ");
    print_value_as(p, first.at[i], type);
  }
}

static void print_inputs(Printer *p, const Region *region, Values first) {
  if (!region->input_count) return;
  put(p, " (");
  print_definitions(p, region_inputs(region), first);
  put(p, ")");
}

static void print_control(Printer *p, const SpvKind *kind, const Node *node) {
  if (!node_literal(node, 0)) return;
  put_clause(p, "control");
  put(p, "(");
  print_enumerant(p, kind, &(Inst){.literals = node_literals(node)});
  put(p, ")");
}

static void print_weights(Printer *p, Words weights) {
  if (weights.count < 2) return;
  put_clause(p, "weights");
  put(p, "(");
  print_number(p, NUMBER_U32, weights.at[0]);
  put(p, ", ");
  print_number(p, NUMBER_U32, weights.at[1]);
  put(p, ")");
}

// ---- Jumps ----

static void print_jump_values(Printer *p, const Node *jump) {
  if (!jump_values(jump).count) return;
  put(p, " ");
  print_values(p, jump_values(jump));
}

static void print_condition(Printer *p, const Node *jump, bool negated) {
  put_clause(p, negated ? "unless" : "if");
  put(p, " ");
  print_value(p, jump->args[0]);
  remark_on_branch(p, jump);
  print_weights(p, node_literals(jump));
}

static const char *jump_keyword(const Printer *p, const Node *jump) {
  switch (jump_target(p->m, jump)->kind) {
  case REGION_CONTINUING: return "continue";
  case REGION_BODY: return "repeat";
  case REGION_CASE: return "fallthrough";
  default: return reads_as_yield(p, jump) ? "yield" : "break";
  }
}

// The conditional break that is written as part of a repeat, if any.
static const Node *joined_test(const Printer *p, const Node *jump) {
  if (jump->kind != NODE_JUMP || jump_target(p->m, jump)->kind != REGION_BODY) return NULL;
  const Node *test = loop_repeat_test(p->m, jump_owner(p, jump));
  return test && SAME(test->place, jump->place) ? test : NULL;
}

static void print_jump(Printer *p, const Node *jump, Innermost innermost) {
  put_jump_word(p, jump_keyword(p, jump), jump_owner(p, jump), false);
  if (needs_label(p, jump, innermost)) {
    put(p, " ");
    print_label(p, jump_owner(p, jump));
  }
  print_jump_values(p, jump);
  if (jump->kind == NODE_JUMP_IF) print_condition(p, jump, jump->flags & NODE_NEGATED);
  const Node *test = joined_test(p, jump);
  if (!test) return;
  print_condition(p, test, !(test->flags & NODE_NEGATED));
  if (jump_values(test).count) put_clause(p, "else");
  print_jump_values(p, test);
}

// Whether the parser would add this node at a closing brace.
static bool is_implied(const Printer *p, const Node *node) {
  if (node->kind != NODE_JUMP || node->arg_count) return false;
  const Region *region = node_parent(p->m, node);
  return reads_as_yield(p, node) ||
         (region->kind == REGION_BODY && SAME(node->target, region->next));
}

// ---- Control nodes ----

static void print_nodes(Printer *p, const Region *region, Innermost innermost);

static void open_brace(Printer *p) {
  put(p, " {");
  p->depth++;
}

// `opened` is where the text ended behind the opening brace.
static void close_brace(Printer *p, const Node *node, uint32_t opened) {
  p->depth--;
  if (here(p) != opened) begin_line(p, node);
  put(p, "}");
}

static void print_block(Printer *p, const Region *region, Innermost innermost) {
  open_brace(p);
  uint32_t opened = here(p);
  print_nodes(p, region, innermost);
  close_brace(p, region_owner(p->m, region), opened);
}

static bool arm_is_implied(const Printer *p, const Region *arm) {
  const Node *first = node_at(p->m, arm->first);
  return first && is_implied(p, first) && SAME(first->place, region_owner(p->m, arm)->place);
}

static void print_if(Printer *p, const Node *node, Innermost innermost) {
  const Region *then = first_region(p->m, node);
  const Region *otherwise = second_region(p->m, node);
  bool has_else = !arm_is_implied(p, otherwise);
  bool only_else = has_else && arm_is_implied(p, then);
  put_jump_word(p, only_else ? "unless" : "if", node, true);
  put(p, " ");
  print_value(p, node->args[0]);
  remark_on_branch(p, node);
  print_control(p, &spv_kind_SelectionControl, node);
  print_weights(p, words_from(node_literals(node), 1));
  if (!only_else) print_block(p, then, innermost);
  if (has_else && !only_else) put_clause(p, "else");
  if (has_else) print_block(p, otherwise, innermost);
}

static void print_case_labels(Printer *p, const Region *arm, NumberType type) {
  if (arm->label_count) put_word(p, STYLE_KEYWORD, "case");
  for (uint32_t i = 0; i < arm->label_count; i++) {
    put(p, i ? ", " : " ");
    print_number(p, type, arm->labels[i]);
  }
  if (arm->is_default && arm->label_count) put(p, ", ");
  if (arm->is_default) put_word(p, STYLE_KEYWORD, "default");
}

static void print_switch(Printer *p, const Node *node, Innermost innermost) {
  Module *m = p->m;
  Values first = values_from(node_args(node), 1);
  put_jump_word(p, "switch", node, true);
  put(p, " ");
  print_value(p, node->args[0]);
  remark_on_branch(p, node);
  print_control(p, &spv_kind_SelectionControl, node);
  open_brace(p);
  FOR_REGIONS (m, arm, node) {
    begin_line(p, node);
    print_case_labels(p, arm, number_type_of(m, type_of(m, node->args[0])));
    print_inputs(p, arm, first);
    first = values_from(first, arm->input_count);
    print_block(p, arm, innermost);
  }
  close_brace(p, node, 0);
}

// Whether a continuing region just hands its inputs to the next iteration.
static bool continuing_is_implied(const Printer *p, const Node *loop) {
  const Module *m = p->m;
  const Region *continuing = second_region(m, loop);
  const Node *repeat = region_terminator(m, continuing);
  for (uint32_t i = 0; i < continuing->input_count; i++) {
    const ValueData *input = value_at(m, continuing->inputs[i]);
    if (input->name.id || input->attrs.id) return false;
  }
  return !repeat->prev.id && !repeat->place.id &&
         values_equal(node_args(repeat), region_inputs(continuing));
}

// Whether the repeat is all that follows the body, and only the body's end leads to it.
static bool repeat_can_end_body(const Printer *p, const Node *loop) {
  const Module *m = p->m;
  const Region *continuing = second_region(m, loop);
  const Node *repeat = region_terminator(m, continuing);
  const Node *end = region_terminator(m, first_region(m, loop));
  return (!repeat->prev.id || joined_test(p, repeat) == node_at(m, continuing->first)) &&
         is_implied(p, end) && SAME(end->place, repeat->place) &&
         idmap_get(p->continues, loop->self.id) == 1;
}

static void print_loop(Printer *p, const Node *loop, Innermost innermost) {
  const Region *body = first_region(p->m, loop);
  const Region *continuing = second_region(p->m, loop);
  bool is_left_out = continuing_is_implied(p, loop);
  bool is_joined = !is_left_out && repeat_can_end_body(p, loop);
  put_jump_word(p, "loop", loop, true);
  print_inputs(p, body, node_args(loop));
  print_control(p, &spv_kind_LoopControl, loop);
  open_brace(p);
  uint32_t opened = here(p);
  print_nodes(p, body, innermost);
  if (is_joined) print_nodes(p, continuing, innermost);
  close_brace(p, loop, opened);
  if (is_left_out || is_joined) return;
  put_clause(p, "continuing");
  print_inputs(p, continuing, NO_VALUES);
  print_block(p, continuing, innermost);
}

static void print_control_node(Printer *p, const Node *node, Innermost outer) {
  Values results = region_inputs(node_merge(p->m, node));
  print_definitions(p, results, NO_VALUES);
  if (results.count) put(p, " = ");
  bool has_label = idmap_get(p->labels, node->self.id);
  if (has_label) {
    idmap_set(p->labels, node->self.id, ++p->open_labels);
    print_label(p, node);
    put(p, ": ");
  }
  Innermost innermost = innermost_in(node, outer);
  switch (node->kind) {
  case NODE_IF: print_if(p, node, innermost); break;
  case NODE_SWITCH: print_switch(p, node, innermost); break;
  case NODE_LOOP: print_loop(p, node, innermost); break;
  default:
    put_jump_word(p, "scope", node, true);
    print_block(p, first_region(p->m, node), innermost);
  }
  p->open_labels -= has_label;
}

static void print_simple_node(Printer *p, const Node *node) {
  if (node->kind == NODE_UNREACHABLE) {
    put_word(p, STYLE_KEYWORD, "unreachable");
  } else if (node->kind == NODE_RETURN) {
    put_word(p, STYLE_KEYWORD, "return");
    if (node->arg_count) put(p, " ");
    if (node->arg_count) print_value(p, node->args[0]);
  } else {
    print_result(p, node);
    print_op(p, node);
    remark_on_result(p, node);
  }
}

static void print_nodes(Printer *p, const Region *region, Innermost innermost) {
  const Node *last = region_terminator(p->m, region);
  const Node *test = last ? joined_test(p, last) : NULL;
  FOR_NODES (p->m, node, region) {
    if (p->options.line_limit && p->out.lines.count >= p->options.line_limit) return;
    print_place(p, node);
    if (node == test || is_implied(p, node)) continue;
    begin_line(p, node);
    if (node_is_control(node))
      print_control_node(p, node, innermost);
    else if (node_is_jump(node))
      print_jump(p, node, innermost);
    else
      print_simple_node(p, node);
  }
}

void print_function(Printer *p, const Node *function) {
  Module *m = p->m;
  const Region *body = first_region(m, function);
  Value returned = type_of(m, function->result);
  idmap_clear(p->locals.name_counts);
  p->locals.unnamed_count = 0;
  survey_jumps(p, body, (Innermost){0});

  put_word(p, STYLE_KEYWORD, "func");
  put(p, " ");
  print_name(p, function->result, true);
  put(p, "(");
  print_definitions(p, region_inputs(body), NO_VALUES);
  put(p, ")");
  if (opcode_of(m, returned) != SpvOpTypeVoid || !is_inline(p, returned)) {
    put(p, " -> ");
    print_value(p, returned);
  }
  print_control(p, &spv_kind_FunctionControl, function);
  print_attrs(p, function->result);
  if (!function_is_imported(m, function)) print_block(p, body, (Innermost){0});
}
