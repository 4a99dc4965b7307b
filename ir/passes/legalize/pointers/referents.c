// Finds what each pointer may refer to: an inclusion-based points-to analysis of the whole module.
//
// Each node is a rule that copies referents from some holders to others (holders.h), and the rules
// run until nothing changes. The order of the code plays no part.
//
// Integers hold referents too, since an address may travel as one. That is what keeps two unrelated
// round trips through integers apart.
#include "ir/analysis/aliasing.h"
#include "ir/core/constants.h"
#include "ir/passes/legalize/pointers/holders.h"

enum { MIN_STEPS = 1 << 24, STEPS_PER_NODE = 256 };

// ---- Objects ----

static void add_object(ReferentSolver *s, Value root) {
  Module *m = s->m;
  if (idmap_get(s->p->object_of, root.id)) return;
  Value type = type_pointee(m, type_of(m, root));
  RawObject object = {root, value_is_global(m, root) ? NO_VALUE : s->function,  type,
                      type, .storage = type_storage_class(m, type_of(m, root)), .tag_count = 1};
  object.is_pinned = !spv_is_variable(opcode_of(m, root));
  object.is_read_only = pointer_is_read_only(m, root);
  if (type_is_block_array(m, type)) {
    object.declared = object.type = type_member(m, type, 0);
    object.tag_count = type_member_count(m, type);
  }
  idmap_set(s->p->object_of, root.id, s->p->objects.count);
  PUSH(m, s->p->objects, object);
  PUSH(m, s->memories, value_create(m, NO_VALUE));
  holder_add(s, root, (Referent){s->p->objects.count - 1, .offsets = offsets_exactly(0)});
}

static Value memory_of(const ReferentSolver *s, Value root) {
  return s->memories.at[idmap_get(s->p->object_of, root.id)];
}

// A pointer that comes out of bits may be null or dangle, which the bits do not show.
static void note_decoded(ReferentSolver *s, Value value) {
  if (is_lowered_pointer(s->p, value)) holder_add(s, value, (Referent){.offsets = offsets_any()});
}

// ---- Rules ----

// Logical addressing promises that an index is in bounds, but a cast voids the promise.
static void step_by_index(ReferentSolver *s, Referent *referent, Value composite, Value index,
                          IndexStep step) {
  OffsetSet values = offsets_of_index(s->m, index);
  uint32_t count = type_member_count(s->m, composite);
  bool has_bounds = count || extent_of(s->l, composite) == FAR_OFFSET;
  OffsetSet inside = offsets_within(values, 0, count ? (int64_t)count - 1 : FAR_OFFSET);
  if (step.stride && has_bounds && !referent->is_cast && !s->l->is_physical &&
      !offsets_are_empty(inside) && !offsets_equal(inside, values)) {
    values = inside;
    referent->slack = step.stride;
  }
  referent->offsets = offsets_add(offsets_shift(referent->offsets, step.offset),
                                  offsets_scale(values, step.stride));
}

static Referent follow_chain(ReferentSolver *s, Referent referent, const PointerChain *chain) {
  Value type = chain->pointee;
  referent.is_cast |= !SAME(type, type_pointee(s->m, type_of(s->m, chain->base)));
  int64_t stride = 0;
  if (chain->element.id) {
    referent.is_lost |= !chain_stride(s->l, chain, &stride);
    referent.offsets = offsets_add(referent_reach(&referent),
                                   offsets_scale(offsets_of_index(s->m, chain->element), stride));
    referent.slack = 0;
  }
  for (uint32_t i = 0; i < chain->indices.count && !referent.is_lost; i++) {
    IndexStep step = {type_member(s->m, type, 0), 0, 0};
    if (i || !type_is_block_array(s->m, type))
      referent.is_lost = !index_step(s->l, type, chain->indices.at[i], &step);
    if (!referent.is_lost) step_by_index(s, &referent, type, chain->indices.at[i], step);
    type = step.type;
  }
  if (referent.is_lost) referent.offsets = offsets_any();
  return referent;
}

static void run_cast(ReferentSolver *s, const Node *op) {
  Module *m = s->m;
  Value from = type_of(m, op->args[0]), to = type_of(m, op->result);
  bool keeps_type = SAME(from, to) ||
                    (type_pointee(m, to).id && SAME(type_pointee(m, from), type_pointee(m, to)));
  FOR_HELD(s, referent, op->args[0]) {
    referent.is_cast |= !keeps_type;
    holder_add(s, op->result, referent);
  }
  if (!type_is_lowered(s->l, from) || op->opcode == SpvOpGenericCastToPtrExplicit)
    note_decoded(s, op->result);
}

// A sum moves an address. What any other op makes of it is not known.
static void run_arithmetic(ReferentSolver *s, const Node *op) {
  Module *m = s->m;
  for (uint32_t i = 0; i < op->arg_count && op->result.id; i++) {
    if (is_lowered_pointer(s->p, op->args[i])) continue;
    FOR_HELD(s, referent, op->args[i]) {
      OffsetSet moves = offsets_any();
      if (op->opcode == SpvOpUConvert || op->opcode == SpvOpSConvert) moves = offsets_exactly(0);
      if (op->opcode == SpvOpIAdd) moves = offsets_of_index(m, op->args[!i]);
      if (op->opcode == SpvOpISub && !i)
        moves = offsets_scale(offsets_of_index(m, op->args[1]), -1);
      holder_add(s, op->result,
                 (Referent){referent.object, ANY_SLOT,
                            offsets_add(referent_reach(&referent), moves), .is_cast = true,
                            .is_lost = referent.is_lost});
    }
  }
}

static OffsetSet place_of_member(ReferentSolver *s, Value composite, Words path) {
  IndexStep member = {type_of(s->m, composite), 0, 0};
  int64_t offset = 0;
  FOR_EACH (const uint32_t, index, path) {
    if (!member_at(s->l, member.type, *index, &member) || member.offset > INT32_MAX)
      return offsets_any();
    offset += member.offset;
  }
  return offsets_exactly(offset);
}

static void run_construct(ReferentSolver *s, const Node *op) {
  bool has_each_member = op->arg_count == type_member_count(s->m, type_of(s->m, op->result));
  for (uint32_t i = 0; i < op->arg_count; i++) {
    if (!first_referent(s->p, op->args[i])) continue;
    holder_put(s, op->args[i], op->result,
               has_each_member ? place_of_member(s, op->result, WORDS(i)) : offsets_any());
  }
}

static void run_access(ReferentSolver *s, const Node *op) {
  FOR_HELD(s, pointer, op->args[0]) {
    if (pointer.object < FIRST_OBJECT) continue;
    Value memory = s->memories.at[pointer.object];
    if (op->opcode == SpvOpStore)
      holder_put(s, op->args[1], memory, pointer.offsets);
    else
      holder_take(s, holder_watched(s, memory), pointer.offsets, op->result);
  }
  note_decoded(s, op->result);
}

// An atomic, say, may move what its operands and its memory hold to the other and to its result.
static void run_other_op(ReferentSolver *s, const Node *op) {
  if (is_lowered_pointer(s->p, op->result)) {
    add_object(s, op->result);
    return;
  }
  run_arithmetic(s, op);
  if (!op_is(op, OP_ATOMIC)) return;
  FOR_HELD(s, pointer, op->args[0]) {
    if (pointer.object < FIRST_OBJECT || !is_lowered_pointer(s->p, op->args[0])) continue;
    Value memory = holder_watched(s, s->memories.at[pointer.object]);
    bool may_compute = op->opcode != SpvOpAtomicLoad && op->opcode != SpvOpAtomicStore;
    FOR_EACH (const Value, arg, values_from(node_args(op), 1))
      holder_put(s, *arg, memory, offsets_any());
    FOR_HELD(s, held, memory) {
      if (may_compute) held.offsets = offsets_any();
      holder_insert(s, memory, held);
    }
    if (op->result.id) holder_take(s, memory, offsets_any(), op->result);
  }
}

static void enter_function(ReferentSolver *s, const Node *function) {
  s->function = function->result;
  FOR_EACH (const Value, parameter, region_inputs(first_region(s->m, function))) {
    if (idmap_get(s->p->lowered_functions, function->result.id))
      note_decoded(s, *parameter);
    else if (is_lowered_pointer(s->p, *parameter))
      add_object(s, *parameter);
  }
}

// A parameter that stays a pointer is an object of its own, with the same content as its arguments.
static void run_call(ReferentSolver *s, const Node *call) {
  const Node *callee = def_of(s->m, call->args[0]);
  const Region *body = first_region(s->m, callee);
  bool is_lowered = idmap_get(s->p->lowered_functions, callee->result.id);
  for (uint32_t i = 0; i < body->input_count && body->first.id; i++) {
    Value parameter = body->inputs[i];
    if (is_lowered || !is_lowered_pointer(s->p, parameter)) {
      holder_flow(s, call->args[i + 1], parameter);
      FOR_HELD(s, passed, parameter) object_of(s->p, &passed)->is_encoded = true;
      continue;
    }
    FOR_HELD(s, pointer, call->args[i + 1]) {
      if (pointer.object < FIRST_OBJECT) continue;
      holder_flow(s, holder_watched(s, s->memories.at[pointer.object]), memory_of(s, parameter));
      holder_flow(s, holder_watched(s, memory_of(s, parameter)), s->memories.at[pointer.object]);
    }
  }
  if (!is_lowered && is_lowered_pointer(s->p, call->result)) {
    add_object(s, call->result);
    return;
  }
  holder_flow(s, holder_watched(s, (Value){idmap_get(s->result_of, callee->self.id)}),
              call->result);
  note_decoded(s, call->result);
}

static void run_variable(ReferentSolver *s, const Node *variable) {
  if (!is_lowered_pointer(s->p, variable->result)) return;
  add_object(s, variable->result);
  holder_flow(s, variable_initializer(variable), memory_of(s, variable->result));
}

static void run_op(ReferentSolver *s, const Node *op) {
  PointerChain chain;
  if (op_is_chain(s->m, op, &chain) && is_lowered_pointer(s->p, chain.base)) {
    FOR_HELD(s, referent, chain.base) holder_add(s, op->result, follow_chain(s, referent, &chain));
    return;
  }
  if (op_is_cast(op) || op->opcode == SpvOpGenericCastToPtrExplicit) {
    run_cast(s, op);
    return;
  }
  switch (op->opcode) {
  case SpvOpVariable: run_variable(s, op); break;
  case SpvOpUndef: break;
  case SpvOpConstantNull:
    holder_add(s, op->result, (Referent){.offsets = offsets_exactly(0)});
    break;
  case SpvOpLoad:
  case SpvOpStore: run_access(s, op); break;
  case SpvOpFunctionCall: run_call(s, op); break;
  case SpvOpSelect:
    holder_flow(s, op->args[1], op->result);
    holder_flow(s, op->args[2], op->result);
    break;
  case SpvOpConstantComposite:
  case SpvOpSpecConstantComposite:
  case SpvOpCompositeConstruct: run_construct(s, op); break;
  case SpvOpCompositeExtract:
    holder_take(s, op->args[0], place_of_member(s, op->args[0], node_literals(op)), op->result);
    note_decoded(s, op->result);
    break;
  case SpvOpCompositeInsert:
    holder_put(s, op->args[0], op->result, place_of_member(s, op->result, node_literals(op)));
    holder_flow(s, op->args[1], op->result);
    break;
  default: run_other_op(s, op); break;
  }
}

static void flow_into(ReferentSolver *s, Values values, const Region *region) {
  for (uint32_t i = 0; i < region->input_count; i++)
    holder_flow(s, values.at[i], region->inputs[i]);
}

static void run(ReferentSolver *s, Node *node) {
  Module *m = s->m;
  s->rule = node;
  Values entering = values_from(node_args(node), node->kind == NODE_SWITCH);
  if (node->opcode == SpvOpSpecConstantOp) {
    Node op = constant_as_op(m, node);
    run_op(s, &op);
  } else if (node->kind == NODE_OP) {
    run_op(s, node);
  }
  if (node_is_jump(node)) flow_into(s, jump_values(node), jump_target(m, node));
  if (node->kind == NODE_LOOP) flow_into(s, entering, first_region(m, node));
  if (node->kind == NODE_RETURN)
    holder_flow(s, node_arg(node, 0), (Value){idmap_get(s->result_of, node->self.id)});
  if (node->kind != NODE_SWITCH) return;
  FOR_REGIONS (m, arm, node) {
    flow_into(s, entering, arm);
    entering = values_from(entering, arm->input_count);
  }
}

// ---- Solving ----

static void run_first(ReferentSolver *s, Node *node) {
  if (op_is_debug(node)) return;
  s->rule = node;
  FOR_EACH (const Value, arg, node_args(node)) {
    if (!value_is_global(s->m, *arg)) holder_note_reader(s, *arg);
  }
  run(s, node);
}

static void run_queue(ReferentSolver *s) {
  s->is_first_run = false;
  for (uint32_t i = 0; i < s->queue.count; i++) {
    idmap_set(s->is_queued, s->queue.at[i]->self.id, false);
    run(s, s->queue.at[i]);
  }
  s->queue.count = 0;
}

// Whether an op makes a pointer of bits that the host may have supplied, and that are no address
// which the module has made.
static bool is_foreign(const PointerLowering *p, const Node *op) {
  if (!is_lowered_pointer(p, op->result)) return false;
  FOR_REFERENTS(p, referent, op->result) {
    if (referent->object != NULL_OBJECT) return false;
  }
  Value source = node_arg(op, 0);
  if (op_is_cast(op)) return !is_lowered_pointer(p, source) && !is_constant(p->m, source);
  if (op->opcode != SpvOpLoad) return false;
  bool is_from_host = !is_lowered_pointer(p, source);
  FOR_REFERENTS(p, referent, source) {
    uint32_t storage = spv_storage_class(object_of(p, referent)->storage)->properties;
    is_from_host |= referent->object >= FIRST_OBJECT && !(storage & STORAGE_INTERNAL);
  }
  return is_from_host;
}

static void solve(ReferentSolver *s) {
  Module *m = s->m;
  FOR_NODES (m, node, m->globals) {
    if (type_of(m, node->result).id) run_first(s, node);
  }
  FOR_FUNCTIONS (m, function) {
    s->rule = function;
    enter_function(s, function);
    idmap_set(s->result_of, function->self.id, value_create(m, NO_VALUE).id);
  }
  FOR_FUNCTIONS (m, function) {
    const Region *body = first_region(m, function);
    s->function = function->result;
    FOR_TREE (m, node, body) {
      if (node->kind == NODE_RETURN)
        idmap_set(s->result_of, node->self.id, idmap_get(s->result_of, function->self.id));
      run_first(s, node);
    }
  }
  run_queue(s);
  FOR_FUNCTIONS (m, function) {
    const Region *body = first_region(m, function);
    FOR_TREE (m, node, body) {
      if (is_foreign(s->p, node))
        holder_add(s, node->result, (Referent){FOREIGN_OBJECT, .offsets = offsets_any()});
    }
  }
  run_queue(s);
}

void find_referents(PointerLowering *p) {
  Module *m = p->m;
  ReferentSolver s = {p, p->l, m, .is_first_run = true,
                      .steps_left = MIN_STEPS + (uint64_t)STEPS_PER_NODE * m->nodes.count};
  IdMap **maps[] = {&s.in_numbers, &s.result_of, &s.first_reader, &s.is_queued};
  for (size_t i = 0; i < LENGTH(maps); i++) *maps[i] = idmap_take(m);
  PUSH(m, p->referents, (Referent){0});
  PUSH(m, s.readers, (HolderReader){0});
  while (p->objects.count < FIRST_OBJECT) {
    PUSH(m, p->objects, (RawObject){0});
    PUSH(m, s.memories, value_create(m, NO_VALUE));
  }
  solve(&s);
  for (size_t i = 0; i < LENGTH(maps); i++) idmap_return(*maps[i]);
  hash_free(&s.index);
  pairmap_free(&s.slot_counts);
  pairmap_free(&s.has_read);
  VEC_FREE(s.memories);
  VEC_FREE(s.readers);
  VEC_FREE(s.queue);
}
