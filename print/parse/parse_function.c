// Parses a function's tree. Whether jumps and values fit together is left to the verifier.
#include "ir/core/globals.h"
#include "ir/core/types.h"
#include "print/parse/parser.h"

static Builder *cursor(Parser *p, uint32_t line) {
  p->b.place = p->place;
  p->b.origin = line;
  return &p->b;
}

static bool is_terminated(const Parser *p, const Region *region) {
  return region->last.id && node_is_terminator(region_terminator(p->m, region));
}

// ---- Small parts ----

static Token take_local(Parser *p) {
  if (*p->at != '%') expected(p, "a name that starts with %");
  return take_name(p);
}

// What follows the name in `%x: u32 [NonUniform]`.
static Value parse_typed(Parser *p, Token name) {
  if (!accept(p, ':')) expected(p, "':' and a type");
  Value value = value_create(p->m, parse_value(p));
  parse_attrs(p);
  annotate(p, value, name);
  return value;
}

// If there is an `entered` node, each input has a first value, which becomes an arg of that node.
static void parse_inputs(Parser *p, Region *region, Node *entered) {
  if (*p->at != '(') return;
  for (bool more = begin_list(p, '(', ')'); more; more = continue_list(p, ')')) {
    Token name = take_local(p);
    Value input = parse_typed(p, name);
    if (entered) {
      if (!accept(p, '=')) expected(p, "'=' and the input's first value");
      node_add_arg(p->m, entered, parse_value_as(p, type_of(p->m, input)));
    }
    region_adopt_input(p->m, region, input);
    define_local(p, name, input);
  }
}

static void parse_weights(Parser *p) {
  if (!accept_word(p, "weights")) return;
  open_bracket(p, '(');
  for (int i = 0; i < 2; i++) {
    if (i && !accept_comma(p)) expect(p, ',');
    uint32_t weight = (uint32_t)parse_number(p, NUMBER_U32);
    PUSH(p->m, p->literals, weight);
  }
  close_bracket(p, ')');
}

// Gives a node its literals: the control mask, and for an if the weights.
static void parse_control(Parser *p, Node *node, const SpvKind *kind) {
  if (!is_letter(*p->at)) return;
  Pending pending = begin_inst(p, node->opcode);
  if (accept_word(p, "control")) {
    open_bracket(p, '(');
    parse_enumerant(p, kind);
    close_bracket(p, ')');
  } else {
    PUSH(p->m, p->literals, 0);
  }
  if (node->kind == NODE_IF) parse_weights(p);
  node_set_inst(p->m, node, (Inst){node->opcode, node_args(node), end_inst(p, pending).literals});
}

// ---- Jumps ----

// Parses a jump's values, and pushes them. Bare numbers take the types of the target's inputs.
static Pending parse_jump_values(Parser *p, const Region *target) {
  Pending jump = begin_inst(p, 0);
  if (*p->at != '(') return jump;
  uint32_t i = 0;
  for (bool more = begin_list(p, '(', ')'); more; more = continue_list(p, ')'), i++) {
    Value input = i < target->input_count ? target->inputs[i] : NO_VALUE;
    push_value(p, parse_value_as(p, type_of(p->m, input)));
  }
  return jump;
}

// Returns no value if no condition follows. Pushes the weights.
static Value parse_condition(Parser *p, bool *negated) {
  *negated = accept_word(p, "unless");
  if (!*negated && !accept_word(p, "if")) return NO_VALUE;
  Value condition = parse_value(p);
  parse_weights(p);
  return condition;
}

static void add_jump(Parser *p, Token word, const Region *target, Inst inst, Value condition,
                     bool negated) {
  Node *jump = build_node(cursor(p, word.line), condition.id ? NODE_JUMP_IF : NODE_JUMP, inst);
  jump->target = target->self;
  if (condition.id) node_insert_arg(p->m, jump, 0, condition);
  if (negated) jump->flags |= NODE_NEGATED;
}

static const Node *parse_jump_owner(Parser *p, Token word, bool is_break) {
  if (*p->at != '\'') {
    const Frame *top = &LAST(p->frames);
    uint32_t frame = is_break ? top->breaks : top->continues;
    if (!frame)
      syntax_error(p, word,
                   is_break ? "break without a label needs a loop, switch or scope around it"
                            : "continue needs a loop around it");
    return p->frames.at[frame].node;
  }
  Token label = take_name(p);
  const Node *node = p->frames.at[symbol_at(p, &p->labels, label)->meaning].node;
  if (!node) syntax_error(p, label, "no node around this has the label %.*s", SHOWN(label));
  if (!is_break && node->kind != NODE_LOOP) syntax_error(p, label, "only a loop can be continued");
  return node;
}

static void parse_exit(Parser *p, Token word, bool is_break) {
  const Node *owner = parse_jump_owner(p, word, is_break);
  const Region *target = is_break ? node_merge(p->m, owner) : second_region(p->m, owner);
  Pending jump = parse_jump_values(p, target);
  bool negated = false;
  Value condition = parse_condition(p, &negated);
  add_jump(p, word, target, end_inst(p, jump), condition, negated);
}

// At the end of a body, a repeat is the whole continuing region.
static void parse_repeat(Parser *p, Token word) {
  Module *m = p->m;
  Region *region = p->b.region;
  if (region->kind != REGION_BODY && region->kind != REGION_CONTINUING)
    syntax_error(p, word, "repeat must end a loop's body or continuing region");
  const Node *loop = region_owner(m, region);
  p->b.region = second_region(m, loop);
  if (region != p->b.region) {
    Builder body = builder_in(cursor(p, word.line), region);
    build_jump(&body, p->b.region, NO_VALUES);
  }
  Pending repeat = parse_jump_values(p, first_region(m, loop));
  Pending test = begin_inst(p, 0);
  bool negated = false;
  Value condition = parse_condition(p, &negated);
  if (condition.id) {
    if (accept_word(p, "else")) parse_jump_values(p, node_merge(m, loop));
    add_jump(p, word, node_merge(m, loop), end_inst(p, test), condition, !negated);
  }
  add_jump(p, word, first_region(m, loop), end_inst(p, repeat), NO_VALUE, false);
  p->b.region = region;
}

// A fallthrough goes to its own case until parse_switch() has the next one.
static void parse_ending(Parser *p, Token word, bool is_yield) {
  const Region *target = p->b.region;
  if (is_yield ? target->kind != REGION_ARM && target->kind != REGION_CASE
               : target->kind != REGION_CASE)
    syntax_error(p, word,
                 is_yield ? "yield must end a region of an if, switch or scope"
                          : "fallthrough must end a case");
  if (is_yield) target = node_merge(p->m, region_owner(p->m, target));
  Pending jump = parse_jump_values(p, is_yield ? target : p->m->header);
  add_jump(p, word, target, end_inst(p, jump), NO_VALUE, false);
}

static bool parse_jump(Parser *p) {
  Token word = position(p);
  if (accept_word(p, "yield")) {
    parse_ending(p, word, true);
  } else if (accept_word(p, "return")) {
    Value function = node_at(p->m, p->m->functions->last)->result;
    Value value = at_statement_end(p) ? NO_VALUE : parse_value_as(p, type_of(p->m, function));
    build_return(cursor(p, word.line), value);
  } else if (accept_word(p, "break") || accept_word(p, "continue")) {
    parse_exit(p, word, *word.text == 'b');
  } else if (accept_word(p, "repeat")) {
    parse_repeat(p, word);
  } else if (accept_word(p, "fallthrough")) {
    parse_ending(p, word, false);
  } else if (accept_word(p, "unreachable")) {
    build_unreachable(cursor(p, word.line));
  } else {
    return false;
  }
  return true;
}

// Ends a region that the text leaves without a terminator.
static void add_implied_ending(Parser *p, uint32_t line) {
  Module *m = p->m;
  const Region *region = p->b.region;
  const Node *owner = region_owner(m, region);
  switch (region->kind) {
  case REGION_FUNCTION: build_return(cursor(p, line), NO_VALUE); break;
  case REGION_BODY: build_jump(cursor(p, line), second_region(m, owner), NO_VALUES); break;
  case REGION_CONTINUING: build_jump(cursor(p, line), first_region(m, owner), NO_VALUES); break;
  default: build_jump(cursor(p, line), node_merge(m, owner), NO_VALUES);
  }
}

// ---- Control nodes ----

static void parse_statement(Parser *p);

static void parse_block(Parser *p, Region *region) {
  Region *outer = p->b.region;
  uint32_t first_line = p->line;
  open_brace(p);
  p->b.region = region;
  while (*p->at != '}') {
    if (!*p->at) syntax_error(p, position(p), "the '{' of line %u is never closed", first_line);
    if (*p->at != '#' && is_terminated(p, region))
      syntax_error(p, position(p), "this follows the terminator of its region");
    parse_statement(p);
    end_statement(p);
  }
  if (!is_terminated(p, region)) add_implied_ending(p, p->line);
  p->b.region = outer;
  expect(p, '}');
}

static void parse_if(Parser *p, Node *node, bool is_unless) {
  Module *m = p->m;
  node->args[0] = parse_value(p);
  parse_control(p, node, &spv_kind_SelectionControl);
  parse_block(p, is_unless ? second_region(m, node) : first_region(m, node));
  Region *other = is_unless ? first_region(m, node) : second_region(m, node);
  if (!is_unless && accept_clause(p, "else"))
    parse_block(p, other);
  else
    build_jump(&(Builder){m, other, NULL, node->place, node->origin}, node_merge(m, node),
               NO_VALUES);
}

static void parse_case_labels(Parser *p, Region *arm, Value selector) {
  NumberType type = number_type_of(p->m, type_of(p->m, selector));
  if (type.kind != 'i' && type.kind != 'u') type = NUMBER_U64;
  p->case_labels.count = 0;
  bool is_default = false;
  if (!token_is(peek_word(p), "default") && !accept_word(p, "case")) expected(p, "case or default");
  do {
    if (accept_word(p, "default")) {
      is_default = true;
    } else {
      uint64_t label = parse_number(p, type);
      PUSH(p->m, p->case_labels, label);
    }
  } while (accept_comma(p));
  if (p->case_labels.count > MAX_INSTRUCTION_WORDS / 2)
    syntax_error(p, position(p), "this case has more labels than fit in an OpSwitch");
  region_set_labels(p->m, arm, p->case_labels.at, p->case_labels.count, is_default);
}

static void parse_switch(Parser *p, Node *node) {
  Module *m = p->m;
  Region *arm = NULL;
  Node *fallthrough = NULL;
  node->args[0] = parse_value(p);
  parse_control(p, node, &spv_kind_SelectionControl);
  open_brace(p);
  while (!accept(p, '}')) {
    arm = switch_add_case(m, node, arm);
    if (fallthrough) fallthrough->target = arm->self;
    parse_case_labels(p, arm, node->args[0]);
    parse_inputs(p, arm, node);
    parse_block(p, arm);
    skip_lines(p);
    Node *last = region_terminator(m, arm);
    fallthrough = last->kind == NODE_JUMP && SAME(last->target, arm->self) ? last : NULL;
  }
  if (fallthrough) fail_on(m, fallthrough, "no case follows this fallthrough");
}

// A continuing region that the text leaves out repeats with the values that `continue` gives it.
static void add_implied_continuing(Parser *p, const Region *body, Region *continuing) {
  Module *m = p->m;
  for (uint32_t i = 0; i < body->input_count; i++)
    region_add_input(m, continuing, type_of(m, body->inputs[i]));
  build_jump(&(Builder){.m = m, .region = continuing, .origin = p->line}, body,
             region_inputs(continuing));
}

static void parse_loop(Parser *p, Node *loop) {
  Region *body = first_region(p->m, loop);
  Region *continuing = second_region(p->m, loop);
  parse_inputs(p, body, loop);
  parse_control(p, loop, &spv_kind_LoopControl);
  parse_block(p, body);
  if (!accept_clause(p, "continuing")) {
    if (!continuing->first.id) add_implied_continuing(p, body, continuing);
    return;
  }
  if (continuing->first.id)
    fail_on(p->m, region_terminator(p->m, continuing), "repeat must end the continuing region");
  parse_inputs(p, continuing, NULL);
  parse_block(p, continuing);
}

static Node *create_control_node(Parser *p, uint32_t line) {
  Builder *b = cursor(p, line);
  if (accept_word(p, "if") || accept_word(p, "unless")) return build_if(b, NO_VALUE);
  if (accept_word(p, "loop")) return build_loop(b, NO_VALUES);
  if (accept_word(p, "switch")) return build_switch(b, NO_VALUE);
  if (accept_word(p, "scope")) return build_scope(b);
  expected(p, p->results.count > LAST(p->frames).result_end ? "if, switch, loop or scope"
                                                            : "a statement");
}

// Parses up to the keyword. `name` is that of the first result, if any.
static Frame *open_node(Parser *p, Token name, bool *is_unless) {
  Module *m = p->m;
  uint32_t line = name.length ? name.line : p->line;
  Pending results = begin_inst(p, 0);
  while (name.length) {
    PUSH(m, p->results, name);
    push_value(p, parse_typed(p, name));
    name = accept_comma(p) ? take_local(p) : (Token){0};
    if (!name.length) expect(p, '=');
  }
  Frame frame = LAST(p->frames);
  frame.label = *p->at == '\'' ? take_name(p) : (Token){0};
  if (frame.label.length) {
    Symbol *label = symbol_at(p, &p->labels, frame.label);
    frame.shadowed = label->meaning;
    label->meaning = p->frames.count;
    expect(p, ':');
  }
  if (p->frames.count > MAX_NESTING)
    syntax_error(p, position(p), "control flow is nested over %d deep, SPIR-V's limit",
                 MAX_NESTING);
  *is_unless = *p->at == 'u';
  frame.node = create_control_node(p, line);
  frame.result_end = p->results.count;
  if (node_catches_break(frame.node)) frame.breaks = p->frames.count;
  if (frame.node->kind == NODE_LOOP) frame.continues = p->frames.count;
  Values values = end_inst(p, results).args;
  for (uint32_t i = 0; i < values.count; i++)
    region_adopt_input(m, node_merge(m, frame.node), values.at[i]);
  PUSH(m, p->frames, frame);
  return &LAST(p->frames);
}

static void close_node(Parser *p) {
  const Frame *frame = &POP(p->frames);
  if (frame->label.length) symbol_at(p, &p->labels, frame->label)->meaning = frame->shadowed;
  Values results = region_inputs(node_merge(p->m, frame->node));
  p->results.count -= results.count;
  for (uint32_t i = 0; i < results.count; i++)
    define_local(p, p->results.at[p->results.count + i], results.at[i]);
}

// ---- Statements ----

static void parse_op_statement(Parser *p, Token name) {
  uint32_t line = p->line;
  Pending pending = parse_op(p, name.length);
  const SpvEntry *entry = spv_instruction(pending.opcode);
  NodeKind kind = entry->properties & OP_ABORTS ? NODE_ABORT : NODE_OP;
  Node *op = build_node(cursor(p, line), kind, end_inst(p, pending));
  if (!(entry->flags & SPV_HAS_RESULT)) return;
  node_define(p->m, op, NO_VALUE, pending.type);
  parse_attrs(p);
  annotate(p, op->result, name);
  if (name.length) define_local(p, name, op->result);
}

// Parses all of a simple statement and returns null, or else the start of a control node.
static Node *begin_statement(Parser *p, bool *is_unless) {
  Token name = *p->at == '%' ? take_name(p) : (Token){0};
  if (name.length && accept(p, '=')) {
    if (!at_instruction(p))
      expected(p, "an instruction (the results of control nodes have types: %x: u32 = if ...)");
    parse_op_statement(p, name);
  } else if (name.length && *p->at != ':') {
    expected(p, "'='");
  } else if (!name.length && *p->at == '#') {
    parse_place(p);
  } else if (!name.length && at_instruction(p)) {
    parse_op_statement(p, name);
  } else if (name.length || !parse_jump(p)) {
    return open_node(p, name, is_unless)->node;
  }
  return NULL;
}

static void parse_statement(Parser *p) {
  bool is_unless = false;
  Node *node = begin_statement(p, &is_unless);
  if (!node) return;
  switch (node->kind) {
  case NODE_IF: parse_if(p, node, is_unless); break;
  case NODE_SWITCH: parse_switch(p, node); break;
  case NODE_LOOP: parse_loop(p, node); break;
  default: parse_block(p, first_region(p->m, node));
  }
  close_node(p);
}

static Value signature_type(Parser *p, Value returned, Values parameters) {
  Pending type = begin_inst(p, SpvOpTypeFunction);
  push_value(p, returned);
  for (uint32_t i = 0; i < parameters.count; i++) push_value(p, type_of(p->m, parameters.at[i]));
  return global_intern(p->m, end_inst(p, type), NO_VALUE);
}

void parse_function(Parser *p) {
  Module *m = p->m;
  if (*p->at != '@') expected(p, "a name that starts with @");
  Token name = take_name(p);
  Node *function = function_create(m, reserved_global(p, name), NO_VALUE, NO_VALUE, 0);
  Region *body = first_region(m, function);
  function->place = p->place;
  function->origin = name.line;
  define_global(p, name, function->result);

  if (*p->at != '(') expect(p, '(');
  parse_inputs(p, body, NULL);
  bool has_arrow = accept(p, '-');
  if (has_arrow) expect(p, '>');
  Value returned = has_arrow ? parse_value(p) : type_void(m);
  value_at(m, function->result)->type = returned;
  function->args[0] = signature_type(p, returned, region_inputs(body));
  parse_control(p, function, &spv_kind_FunctionControl);
  parse_attrs(p);
  annotate(p, function->result, name);

  Token end = position(p);
  skip_lines(p);
  if (*p->at == '{')
    parse_block(p, body);
  else
    rewind_to(p, end);
  symbols_clear(&p->locals);
  idmap_clear(p->numbered);
}
