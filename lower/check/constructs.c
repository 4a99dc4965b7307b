// The rules for entering and leaving SPIR-V's structured constructs.
//
// Whether a construct holds a block is a question of dominance, which takes constant time. Each
// construct is walked, but the walk skips the constructs nested in it: a branch that may leave the
// inner one either may leave the outer one too, or stays within it. So each block is visited about
// once, however deeply it is nested.
#include "lower/check/structure.h"

typedef enum { SELECTION, LOOP, CONTINUE } ConstructKind;

typedef struct {
  ConstructKind kind;
  uint32_t header; // which declares it
  uint32_t entry;  // the header, or the continue target
} Construct;

static bool holds(const Structure *s, Construct construct, uint32_t block) {
  const Dominators *d = &s->dominators;
  const CheckedBlock *header = &s->blocks[construct.header];
  if (!dominates(d, construct.entry, block)) return false;
  if (construct.kind == CONTINUE) {
    uint32_t latch = s->facts[construct.header].latch;
    return !dominates(d, latch, block) || dominates(&s->postdominators, latch, block);
  }
  if (construct.kind == LOOP && dominates(d, header->continue_target, block)) return false;
  return !dominates(d, header->merge, block);
}

bool encloses_its_blocks(const Structure *s, uint32_t header) {
  const CheckedBlock *block = &s->blocks[header];
  if (block->heads != HEADS_LOOP) return block->heads != HEADS_NOTHING;
  return s->dominators.vertices[block->continue_target].idom == header;
}

static const char *describe_construct(const Structure *s, Construct construct) {
  static const char *const names[] = {
      [HEADS_IF] = "selection", [HEADS_SWITCH] = "switch", [HEADS_LOOP] = "loop"};
  return format_text(
      s->body->m, "the %s%s at %s", construct.kind == CONTINUE ? "continue construct of the " : "",
      names[s->blocks[construct.header].heads], describe_block(s->body, construct.header));
}

// ---- Exits ----

typedef struct {
  struct Exit {
    uint32_t block;
    const char *role;
  } at[4];
  uint32_t count;
} ConstructExits;

static void add_exit(ConstructExits *exits, uint32_t block, const char *role) {
  exits->at[exits->count++] = (struct Exit){block, role};
}

static ConstructExits exits_of(const Structure *s, Construct construct) {
  const CheckedBlock *header = &s->blocks[construct.header];
  const BlockFacts *around = &s->facts[construct.header];
  ConstructExits exits = {0};
  if (construct.kind == CONTINUE) {
    add_exit(&exits, construct.header, "the loop's header");
    add_exit(&exits, header->merge, "the loop's merge block");
    return exits;
  }
  add_exit(&exits, header->merge, "its merge block");
  if (construct.kind == LOOP) {
    add_exit(&exits, header->continue_target, "its continue target");
    return exits;
  }
  if (header->heads == HEADS_IF && around->inner_switch != NO_BLOCK)
    add_exit(&exits, s->blocks[around->inner_switch].merge, "the nearest switch's merge block");
  if (around->loop != NO_BLOCK) {
    add_exit(&exits, s->blocks[around->loop].merge, "the nearest loop's merge block");
    add_exit(&exits, s->blocks[around->loop].continue_target, "the nearest loop's continue target");
  }
  return exits;
}

static bool is_exit(const Structure *s, Construct construct, uint32_t block) {
  ConstructExits exits = exits_of(s, construct);
  for (uint32_t i = 0; i < exits.count; i++) {
    if (exits.at[i].block == block) return true;
  }
  return false;
}

static const char *describe_exits(const Structure *s, Construct construct) {
  ConstructExits exits = exits_of(s, construct);
  const char *text = "";
  for (uint32_t i = 0; i < exits.count; i++)
    text = format_text(s->body->m, "%s\n    %s, %s", text,
                       describe_block(s->body, exits.at[i].block), exits.at[i].role);
  return text;
}

bool is_selection_exit(const Structure *s, uint32_t header, uint32_t block) {
  return is_exit(s, (Construct){SELECTION, header, header}, block);
}

const char *describe_selection_exits(const Structure *s, uint32_t header) {
  return describe_exits(s, (Construct){SELECTION, header, header});
}

// ---- Headers ----

// Where `entry` does not dominate `block`: fails at an edge that gets to the block around it.
static _Noreturn void refuse_bypass(const Structure *s, Construct construct, uint32_t block,
                                    const char *role) {
  const Body *body = s->body;
  uint32_t from = block;
  FOR_EACH (const uint32_t, source, graph_neighbours(&s->reversed, block)) {
    if (is_reached(&s->dominators, *source) &&
        !dominates(&s->dominators, construct.entry, *source) &&
        !dominates(&s->dominators, block, *source))
      from = *source;
  }
  const char *rule = format_text(body->m, "%s must dominate %s, the %s of %s",
                                 describe_block(body, construct.entry), describe_block(body, block),
                                 role, describe_construct(s, construct));
  if (from == block) refuse(body, s->blocks[construct.header].merge_inst, "%s", rule);
  refuse(body, s->blocks[from].terminator, "%s, but control also gets there from %s", rule,
         describe_block(body, from));
}

void check_header(const Structure *s, uint32_t header) {
  const Body *body = s->body;
  const CheckedBlock *block = &s->blocks[header];
  if (!block->heads) return;
  if (!is_reached(&s->dominators, header)) {
    if (block->heads != HEADS_LOOP || !is_reached(&s->dominators, block->continue_target)) return;
    refuse(body, block->merge_inst,
           "nothing leads to the loop at %s, so nothing may lead to its continue target %s",
           describe_block(body, header), describe_block(body, block->continue_target));
  }
  if (block->merge == header)
    refuse(body, block->merge_inst, "%s cannot be its own merge block",
           describe_block(body, header));
  if (!dominates(&s->dominators, header, block->merge))
    refuse_bypass(s, (Construct){SELECTION, header, header}, block->merge, "merge block");
  if (block->heads != HEADS_LOOP) return;

  Construct construct = {CONTINUE, header, block->continue_target};
  uint32_t latch = s->facts[header].latch;
  if (!dominates(&s->dominators, construct.entry, latch))
    refuse_bypass(s, construct, latch, "back-edge block");
  if (!dominates(&s->postdominators, latch, construct.entry))
    refuse(body, block->merge_inst,
           "%s starts at %s, and every path from there must reach the back edge in %s: none may "
           "first break, return or abort",
           describe_construct(s, construct), describe_block(body, construct.entry),
           describe_block(body, latch));
}

// ---- Blocks ----

static void check_ways_in(const Structure *s, Construct construct, uint32_t block) {
  const Body *body = s->body;
  FOR_EACH (const uint32_t, from, graph_neighbours(&body->predecessors, block)) {
    if (is_reached(&s->dominators, *from) && !holds(s, construct, *from))
      refuse(body, s->blocks[*from].terminator, "%s enters %s, which may only be entered at %s",
             describe_edge(body, *from, block), describe_construct(s, construct),
             describe_block(body, construct.entry));
  }
}

static void check_ways_out(const Structure *s, Construct construct, uint32_t block) {
  const Body *body = s->body;
  FOR_EACH (const uint32_t, to, graph_neighbours(&body->successors, block)) {
    if (!holds(s, construct, *to) && !is_exit(s, construct, *to))
      refuse(body, s->blocks[block].terminator,
             "%s leaves %s, but not by a structured exit\n  it may be left for:%s",
             describe_edge(body, block, *to), describe_construct(s, construct),
             describe_exits(s, construct));
  }
}

static void check_nested(const Structure *s, Construct construct, uint32_t header) {
  const CheckedBlock *block = &s->blocks[header];
  if (!block->heads || holds(s, construct, block->merge)) return;
  refuse(s->body, block->merge_inst, "%s is within %s, so its merge block %s must be too",
         describe_construct(s, (Construct){SELECTION, header, header}),
         describe_construct(s, construct), describe_block(s->body, block->merge));
}

static void walk_construct(Structure *s, Construct construct) {
  if (!holds(s, construct, construct.entry)) return; // a loop that is all continue construct
  for (walk_begin(s, construct.entry); s->pending.count;) {
    uint32_t block = POP(s->pending);
    if (block != construct.entry) {
      check_ways_in(s, construct, block);
      check_nested(s, construct, block);
    }
    if (block != construct.entry && encloses_its_blocks(s, block)) {
      walk_add(s, s->blocks[block].merge);
      continue;
    }
    check_ways_out(s, construct, block);
    FOR_EACH (const uint32_t, to, graph_neighbours(&s->graph, block)) {
      if (holds(s, construct, *to)) walk_add(s, *to);
    }
  }
}

static void check_continues(const Structure *s, Construct loop) {
  const Body *body = s->body;
  uint32_t target = s->blocks[loop.header].continue_target;
  if (target == loop.header) return;
  FOR_EACH (const uint32_t, from, graph_neighbours(&body->predecessors, target)) {
    if (is_reached(&s->dominators, *from) && !holds(s, loop, *from) &&
        !is_back_edge(s, *from, target))
      refuse(body, s->blocks[*from].terminator,
             "%s goes to the continue target of %s, which only that loop's body may",
             describe_edge(body, *from, target), describe_construct(s, loop));
  }
}

void check_constructs(Structure *s, uint32_t header) {
  const CheckedBlock *block = &s->blocks[header];
  if (block->heads == HEADS_LOOP) {
    walk_construct(s, (Construct){LOOP, header, header});
    check_continues(s, (Construct){LOOP, header, header});
    walk_construct(s, (Construct){CONTINUE, header, block->continue_target});
  } else if (block->heads) {
    walk_construct(s, (Construct){SELECTION, header, header});
    if (block->heads == HEADS_SWITCH) check_cases(s, header);
  }
}
