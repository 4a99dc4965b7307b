// Reads one function into a Cfg, and passes that to the structurizer.
//
// A branch may name a block that comes later. So edges and merges hold label ids at first, and phis
// are put aside, until all blocks are known.
#include "ir/core/builder.h"
#include "ir/core/constants.h"
#include "lower/read/reader.h"

typedef struct {
  Reader *r;
  Module *m;
  Cfg *cfg;
  Node *function;
  Block *block;    // the one being read, or null between blocks
  Region *staging; // where its code waits
  Node *staged;    // the last there
  WordVec phis;    // their offsets, block by block
  uint32_t first_phi;
  NodeVec early; // debug instructions that stand before their block's label
} FunctionReader;

static uint32_t current_index(const FunctionReader *f) {
  return f->cfg->blocks.count - 1;
}

static void need_operands(const FunctionReader *f, const RawInst *inst, bool are_right) {
  if (!are_right) fail_at(f->m, raw_spot(inst), "the instruction has a wrong number of operands");
}

static void annotate(Reader *r, uint32_t id) {
  if (has_annotations(r, id)) apply_annotations(r, id);
}

// The result of a phi or parameter, which no node defines.
static Value read_input(Reader *r, const RawInst *inst) {
  Value type = read_type(r, inst);
  if (!value_is_type(r->m, type) || opcode_of(r->m, type) == SpvOpTypeVoid)
    fail_at(r->m, raw_spot(inst), "the result needs a type other than void");
  Value value = read_reserved(r, inst);
  if (!value.id) value = value_create(r->m, type);
  value_at(r->m, value)->type = type;
  r->ids[inst->result] = value.id;
  annotate(r, inst->result);
  return value;
}

static void add_code(FunctionReader *f, Node *node) {
  node_append(f->staging, f->staged, node);
  f->staged = node;
  if (!f->block->first.id) f->block->first = node->self;
  f->block->last = node->self;
}

static void read_op(FunctionReader *f, const RawInst *inst) {
  Reader *r = f->r;
  if (inst->opcode == SpvOpUndef && !r->ids[inst->result] && !has_annotations(r, inst->result)) {
    r->ids[inst->result] = const_undef(f->m, read_type(r, inst)).id;
    return;
  }
  add_code(f, read_node(r, inst, NODE_OP));
  annotate(r, inst->result);
}

// ---- Ends of blocks ----

static void end_block(FunctionReader *f, const RawInst *inst, BlockEnd end) {
  Block *block = f->block;
  bool fits = block->declares == DECLARES_LOOP ? end != END_EXIT : end >= END_BRANCH;
  if (block->declares && !fits) {
    report(f->m, SPVT_WARNING, raw_spot(inst), "ignoring the merge instruction before this one");
    block->declares = DECLARES_NOTHING;
    block->merge = block->continue_target = NO_VERTEX;
  }
  block->end = (uint8_t)end;
  block->place = f->r->place;
  if (!block->declares) block->origin = inst->offset;
  block->param_count = f->phis.count - f->first_phi;
  f->block = NULL;
}

static void read_exit(FunctionReader *f, const RawInst *inst, NodeKind kind) {
  Node *node = read_node(f->r, inst, kind);
  if (kind != NODE_ABORT) node->opcode = node->effects = 0;
  add_code(f, node);
  end_block(f, inst, END_EXIT);
}

static void read_merge(FunctionReader *f, const RawInst *inst) {
  Block *block = f->block;
  binary_operands(&f->r->binary, inst, NULL, &f->r->operands);
  // LLVM's translator writes the merge of a loop with hints twice.
  if (block->declares && (block->merge != inst->operands.at[0] || !block->has_loop_control))
    fail_at(f->m, raw_spot(inst), "the block has a merge instruction already");
  FOR_EACH (uint32_t, id, f->r->operands.ids) {
    if (*id >= f->r->binary.id_limit) fail_at(f->m, raw_spot(inst), "id %u is never defined", *id);
  }
  block->has_loop_control = inst->opcode == SpvOpLoopMerge;
  block->declares = block->has_loop_control ? DECLARES_LOOP : DECLARES_SELECTION;
  block->merge = inst->operands.at[0];
  if (block->has_loop_control) block->continue_target = inst->operands.at[1];
  block->control = words_from(inst->operands, f->r->operands.ids.count);
  block->origin = inst->offset;
}

static void read_branch(FunctionReader *f, const RawInst *inst) {
  const uint32_t *operands = inst->operands.at;
  need_operands(f, inst, inst->operands.count == 3 || inst->operands.count == 5);
  f->block->test = read_value(f->r, inst, operands[0]);
  if (inst->operands.count == 5) f->block->weights = operands + 3;
  cfg_add_edge(f->cfg, current_index(f), operands[1]);
  bool decides = operands[1] != operands[2] || f->block->declares == DECLARES_SELECTION;
  if (decides) cfg_add_edge(f->cfg, current_index(f), operands[2]);
  end_block(f, inst, decides ? END_BRANCH : END_GOTO);
}

static uint32_t switch_edge(FunctionReader *f, const RawInst *inst, IdMap *edges, uint32_t label) {
  if (label >= f->r->binary.id_limit)
    fail_at(f->m, raw_spot(inst), "id %u is never defined", label);
  if (!idmap_get(edges, label)) {
    cfg_add_edge(f->cfg, current_index(f), label);
    idmap_set(edges, label, f->block->edge_count);
  }
  return idmap_get(edges, label) - 1;
}

static void read_switch(FunctionReader *f, const RawInst *inst) {
  Block *block = f->block;
  need_operands(f, inst, inst->operands.count >= 2);
  block->test = read_value(f->r, inst, inst->operands.at[0]);
  uint32_t width = type_width(f->m, type_of(f->m, block->test));
  if (!width || width > 64)
    fail_at(f->m, raw_spot(inst), "the selector is not an earlier integer of up to 64 bits");
  uint32_t stride = width > 32 ? 3 : 2;
  need_operands(f, inst, (inst->operands.count - 2) % stride == 0);
  block->label_count = (inst->operands.count - 2) / stride;
  SwitchLabel *labels = ARENA(f->m, &f->cfg->arena, SwitchLabel, block->label_count);
  IdMap *edges = idmap_take(f->m);
  const uint32_t *pair = inst->operands.at + 2;
  for (uint32_t i = 0; i < block->label_count; i++, pair += stride) {
    uint64_t bits = (width > 32 ? (uint64_t)pair[1] << 32 : 0) | pair[0];
    labels[i] =
        (SwitchLabel){truncate_bits(bits, width), switch_edge(f, inst, edges, pair[stride - 1])};
  }
  block->labels = labels;
  block->default_edge = switch_edge(f, inst, edges, inst->operands.at[1]);
  idmap_return(edges);
  end_block(f, inst, END_SWITCH);
}

static void read_in_block(FunctionReader *f, const RawInst *inst) {
  switch (inst->opcode) {
  case SpvOpPhi:
    need_operands(f, inst, inst->operands.count % 2 == 0);
    read_input(f->r, inst);
    PUSH(f->m, f->phis, inst->offset);
    break;
  case SpvOpLoopMerge:
  case SpvOpSelectionMerge: read_merge(f, inst); break;
  case SpvOpBranch:
    need_operands(f, inst, inst->operands.count == 1);
    cfg_add_edge(f->cfg, current_index(f), inst->operands.at[0]);
    end_block(f, inst, END_GOTO);
    break;
  case SpvOpBranchConditional: read_branch(f, inst); break;
  case SpvOpSwitch: read_switch(f, inst); break;
  case SpvOpReturn:
  case SpvOpReturnValue: read_exit(f, inst, NODE_RETURN); break;
  case SpvOpUnreachable: read_exit(f, inst, NODE_UNREACHABLE); break;
  case SpvOpLabel:
  case SpvOpFunctionEnd: fail_at(f->m, raw_spot(inst), "the block before this has no terminator");
  default:
    if (inst->entry->properties & OP_ABORTS)
      read_exit(f, inst, NODE_ABORT);
    else if (inst->entry->properties & OP_STRUCTURAL)
      fail_at(f->m, raw_spot(inst), "this cannot stand in a block");
    else
      read_op(f, inst);
  }
}

static _Noreturn void fail_outside_block(const FunctionReader *f, uint32_t offset) {
  RawInst inst = binary_inst(&f->r->binary, offset);
  fail_at(f->m, raw_spot(&inst), "this stands in a function, but in no block");
}

static void read_between_blocks(FunctionReader *f, const RawInst *inst) {
  Reader *r = f->r;
  if (inst->opcode == SpvOpLabel) {
    read_other_result(r, inst, ID_NOT_A_VALUE | (r->first_label + f->cfg->blocks.count));
    // The entry's code, often all there is, goes straight to its place.
    f->staging = f->cfg->blocks.count ? r->staging : first_region(f->m, f->function);
    f->staged = node_at(f->m, f->staging->last);
    f->block = cfg_add_block(f->cfg);
    f->first_phi = f->phis.count;
    r->place = (Attrs){0};
    FOR_EACH (Node *, node, f->early) add_code(f, *node);
    VEC_FREE(f->early);
  } else if (inst->opcode == SpvOpExtInst) { // older DXC declares parameters among them
    PUSH(f->m, f->early, read_node(r, inst, NODE_OP));
    annotate(r, inst->result);
    if (!spv_is_debug_set(LAST(f->early)->ext_set)) fail_outside_block(f, inst->offset);
  } else if (inst->opcode == SpvOpFunctionParameter && !f->cfg->blocks.count) {
    region_adopt_input(f->m, first_region(f->m, f->function), read_input(r, inst));
  } else {
    fail_outside_block(f, inst->offset);
  }
}

// ---- Joining the blocks ----

static uint32_t find_block(const FunctionReader *f, uint32_t offset, uint32_t id) {
  uint32_t meaning = id < f->r->binary.id_limit ? f->r->ids[id] : 0;
  uint32_t index = (meaning ^ ID_NOT_A_VALUE) - f->r->first_label;
  if (index >= f->cfg->blocks.count) {
    RawInst inst = binary_inst(&f->r->binary, offset);
    fail_at(f->m, raw_spot(&inst), "id %u is not a block of this function", id);
  }
  return index;
}

static void resolve_labels(FunctionReader *f) {
  FOR_EACH (CfgEdge, edge, f->cfg->edges) {
    uint32_t origin = f->cfg->blocks.at[edge->from].origin;
    edge->to = find_block(f, origin, edge->to);
    if (!edge->to) fail_at(f->m, (Spot){.origin = origin}, "a branch goes to the entry block");
  }
  FOR_EACH (Block, block, f->cfg->blocks) {
    if (block->declares) block->merge = find_block(f, block->origin, block->merge);
    if (block->declares == DECLARES_LOOP)
      block->continue_target = find_block(f, block->origin, block->continue_target);
  }
}

// `args_from` has, for each predecessor of the block, the args of its edges.
static void read_phi(FunctionReader *f, const RawInst *phi, uint32_t index, uint32_t predecessors,
                     Value *const *args_from) {
  if (phi->operands.count / 2 != predecessors)
    fail_at(f->m, raw_spot(phi), "the phi has %u values, but its block has %u predecessors",
            phi->operands.count / 2, predecessors);
  Value type = type_of(f->m, (Value){f->r->ids[phi->result]});
  for (const uint32_t *pair = phi->operands.at; predecessors--; pair += 2) {
    Value *args = args_from[find_block(f, phi->offset, pair[1])];
    if (!args || args[index].id)
      fail_at(f->m, raw_spot(phi), "block %u is no predecessor, or is listed twice", pair[1]);
    args[index] = read_value(f->r, phi, pair[0]);
    if (!SAME(type_of(f->m, args[index]), type))
      fail_at(f->m, raw_spot(phi), "id %u is not a value of the phi's type", pair[0]);
  }
}

static void read_params(FunctionReader *f, Block *block, Words phis, Words edges,
                        Value **args_from) {
  Cfg *cfg = f->cfg;
  uint32_t predecessors = 0;
  FOR_EACH (const uint32_t, index, edges) {
    CfgEdge *edge = &cfg->edges.at[*index];
    if (!args_from[edge->from]) {
      args_from[edge->from] = ARENA(f->m, &cfg->arena, Value, block->param_count);
      memset(args_from[edge->from], 0, block->param_count * sizeof(Value));
      predecessors++;
    }
    edge->args = args_from[edge->from];
  }
  block->params = ARENA(f->m, &cfg->arena, Value, block->param_count);
  for (uint32_t i = 0; i < block->param_count; i++) {
    RawInst phi = binary_inst(&f->r->binary, phis.at[i]);
    block->params[i] = (Value){f->r->ids[phi.result]};
    read_phi(f, &phi, i, predecessors, args_from);
  }
  FOR_EACH (const uint32_t, index, edges) args_from[cfg->edges.at[*index].from] = NULL;
}

static void read_phis(FunctionReader *f) {
  Cfg *cfg = f->cfg;
  Graph targets = {0}; // from each edge to its block, so that reversed it lists each block's edges
  for (uint32_t e = 0; e < MAX(cfg->edges.count, cfg->blocks.count); e++) {
    graph_add_vertex(f->m, &targets);
    if (e < cfg->edges.count) graph_add_edge(f->m, &targets, cfg->edges.at[e].to);
  }
  Graph entries = graph_reversed(f->m, &targets);
  graph_free(&targets);
  Value **args_from = TEMP(f->m, Value *, cfg->blocks.count);
  Words phis = WORDS_OF(f->phis);
  for (uint32_t b = 0; b < cfg->blocks.count; b++) {
    Block *block = &cfg->blocks.at[b];
    if (block->param_count) read_params(f, block, phis, graph_neighbours(&entries, b), args_from);
    phis = words_from(phis, block->param_count);
  }
  temp_free(args_from);
  graph_free(&entries);
}

// spirv-val takes a function that has fewer parameters than its type. Calls go by the type.
static void add_missing_parameters(Module *m, const Node *function) {
  enum { MOST_PARAMETERS = 255 };
  const Node *type = def_of(m, function->args[0]);
  Region *body = first_region(m, function);
  if (type->opcode != SpvOpTypeFunction || type->arg_count <= body->input_count + 1 ||
      type->arg_count > MOST_PARAMETERS + 1)
    return;
  report(m, SPVT_WARNING, node_spot(function),
         "this function declares %u of the %u parameters of its type; the others are added",
         body->input_count, type->arg_count - 1);
  FOR_EACH (const Value, missing, values_from(node_args(type), body->input_count + 1))
    region_add_input(m, body, *missing);
}

static void finish_function(FunctionReader *f) {
  Reader *r = f->r;
  add_missing_parameters(f->m, f->function);
  if (f->early.count) fail_outside_block(f, f->early.at[0]->origin);
  uint32_t labels = f->cfg->blocks.count;
  if (labels) {
    resolve_labels(f);
    if (f->phis.count) read_phis(f);
    if (cfg_structurize(f->cfg, f->function)) PUSH(f->m, r->need_repair, f->function);
  }
  r->first_label += labels;
  r->place = (Attrs){0};
  cfg_reset(f->cfg);
  VEC_FREE(f->phis);
}

static Node *begin_function(Reader *r, const RawInst *start) {
  Value return_type = read_type(r, start);
  Inst inst = read_inst(r, start);
  Node *function = function_create(r->m, read_reserved(r, start), return_type, inst.args.at[0],
                                   inst.literals.at[0]);
  function->place = r->place;
  function->origin = start->offset;
  r->ids[start->result] = function->result.id;
  annotate(r, start->result);
  return function;
}

uint32_t read_function(Reader *r, const RawInst *start) {
  FunctionReader f = {.r = r, .m = r->m, .cfg = &r->cfg, .function = begin_function(r, start)};
  for (uint32_t offset = start->offset + start->size; offset < r->binary.count;) {
    RawInst inst = binary_inst(&r->binary, offset);
    offset += inst.size;
    if (may_be_place(inst.opcode) && read_place(r, &inst, true)) continue;
    if (f.block) {
      read_in_block(&f, &inst);
    } else if (inst.opcode == SpvOpFunctionEnd) {
      finish_function(&f);
      return offset;
    } else {
      read_between_blocks(&f, &inst);
    }
  }
  fail_at(r->m, raw_spot(start), "the file is cut short: this function has no OpFunctionEnd");
}
