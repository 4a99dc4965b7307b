// Walks the module and hands each node to its rules.
#include "ir/verify/rules/validator.h"

static OpRule *const op_rules[RULE_COUNT] = {
    [RULE_NUMBER_TYPE] = validate_number_type,
    [RULE_VECTOR_TYPE] = validate_vector_type,
    [RULE_ARRAY_TYPE] = validate_array_type,
    [RULE_STRUCT_TYPE] = validate_struct_type,
    [RULE_POINTER_TYPE] = validate_pointer_type,
    [RULE_FUNCTION_TYPE] = validate_function_type,
    [RULE_MATRIX_TYPE] = validate_matrix_type,
    [RULE_IMAGE_TYPE] = validate_image_type,
    [RULE_SAMPLED_IMAGE_TYPE] = validate_sampled_image_type,
    [RULE_NUMBER] = validate_number,
    [RULE_BLANK] = validate_blank,
    [RULE_VARIABLE] = validate_variable,
    [RULE_CONSTRUCT] = validate_construct,
    [RULE_REPLICATE] = validate_replicate,
    [RULE_EXTRACT] = validate_extract,
    [RULE_INSERT] = validate_insert,
    [RULE_SHUFFLE] = validate_shuffle,
    [RULE_COPY_LOGICAL] = validate_copy_logical,
    [RULE_SELECT] = validate_select,
    [RULE_RESIZE] = validate_resize,
    [RULE_BITCAST] = validate_bitcast,
    [RULE_BIT_FIELD] = validate_bit_field,
    [RULE_INTEGER_DOT] = validate_integer_dot,
    [RULE_MATRIX_PRODUCT] = validate_matrix_product,
    [RULE_MATRIX_REDUCTION] = validate_matrix_reduction,
    [RULE_PER_ELEMENT] = validate_per_element,
    [RULE_TENSOR_TYPE] = validate_tensor_type,
    [RULE_TENSOR_SIZES] = validate_tensor_sizes,
    [RULE_TENSOR_SLICE] = validate_tensor_slice,
    [RULE_MATRIX_MEMORY] = validate_matrix_memory,
    [RULE_IEEE] = validate_ieee,
    [RULE_DEBUG_PLACE] = validate_debug_place,
    [RULE_DEBUG_LINE] = validate_debug_line,
    [RULE_DEBUG_DECLARE] = validate_debug_declare,
    [RULE_LOAD] = validate_load,
    [RULE_STORE] = validate_store,
    [RULE_COPY_MEMORY] = validate_copy_memory,
    [RULE_MATRIX_ACCESS] = validate_matrix_access,
    [RULE_ACCESS_CHAIN] = validate_access_chain,
    [RULE_ARRAY_LENGTH] = validate_array_length,
    [RULE_COMPARE_POINTERS] = validate_compare_pointers,
    [RULE_ADDRESS] = validate_address,
    [RULE_CALL] = validate_call,
    [RULE_ATOMIC] = validate_atomic,
    [RULE_CONTROL_BARRIER] = validate_control_barrier,
    [RULE_SUBGROUP] = validate_subgroup,
    [RULE_SAMPLED_IMAGE] = validate_sampled_image,
    [RULE_TEXEL] = validate_texel,
    [RULE_TEXEL_POINTER] = validate_texel_pointer,
    [RULE_IMAGE_QUERY] = validate_image_query,
    [RULE_CLOCK] = validate_clock,
    [RULE_VECTOR_LOAD] = validate_vector_load,
    [RULE_DERIVATIVE] = validate_derivative,
    [RULE_PAYLOAD] = validate_payload,
    // The other rules depend on an entry point: see stage_rules.c.
};

// ---- Ops ----

// The entry is null for an instruction of a set that the grammar lacks.
static RuledOp ruled_op(const Module *m, Inst inst, Value result) {
  RuledOp op = {spv_instruction(inst.opcode),
                inst.opcode,
                inst.args,
                inst.literals,
                result,
                type_of(m, result)};
  if (inst.opcode == SpvOpSpecConstantOp) {
    op.opcode = inst.literals.at[0];
    op.entry = spv_instruction(op.opcode);
  } else if (spv_is_ext_inst(inst.opcode)) {
    op.opcode = 0;
    op.entry = spv_find_number(&spv_sets[def_of(m, inst.args.at[0])->ext_set].instructions,
                               inst.literals.at[0]);
    op.operands = values_from(inst.args, 1);
  } else {
    return op;
  }
  op.literals = words_from(inst.literals, 1);
  return op;
}

// Notes an op that has no signature. The first of each kind stands for all.
static void pass_over(Validator *v, const Node *node, const RuledOp *op) {
  if (!v->request->lists_unchecked) return;
  bool is_extended = spv_is_ext_inst(node->opcode);
  uint32_t *index = pairmap_at(v->m, &v->unchecked_index, is_extended ? node->args[0].id : 0,
                               is_extended ? node_literal(node, 0) : op->opcode);
  if (!*index) {
    PUSH(v->m, v->unchecked, (UncheckedOp){node, op->entry, 0});
    *index = v->unchecked.count;
  }
  v->unchecked.at[*index - 1].count++;
}

static void list_unchecked(Validator *v) {
  Module *m = v->m;
  FOR_EACH (const UncheckedOp, op, v->unchecked) {
    const char *name =
        op->entry ? op->entry->name : format_text(m, "instruction %u", node_literal(op->first, 0));
    if (spv_is_ext_inst(op->first->opcode))
      name = format_text(m, "%s of \"%s\"", name, node_string(def_of(m, op->first->args[0])));
    report(m, SPVT_WARNING, node_spot(op->first), "not checked: %s, used %u time%s", name,
           op->count, op->count == 1 ? "" : "s");
  }
}

static bool is_local_debug_op(uint32_t number) {
  return number == DEBUG_SCOPE || number == DEBUG_NO_SCOPE || number == DEBUG_DECLARE ||
         number == DEBUG_VALUE || number == DEBUG_FUNCTION_DEFINITION || number == DEBUG_LINE ||
         number == DEBUG_NO_LINE;
}

static void validate_position(Validator *v, const Node *node, const RuledOp *op) {
  bool is_global = node_is_global(node);
  if (op_is_debug(node)) {
    if (is_global == is_local_debug_op(op->entry->number))
      fault(v, "%s must stand %s a function", op->entry->name, is_global ? "in" : "outside");
    return;
  }
  bool is_declaration = (spv_instruction(node->opcode)->flags & (SPV_IS_TYPE | SPV_IS_CONSTANT)) ||
                        spv_is_variable(node->opcode) || spv_rules(op->entry)->rule == RULE_BLANK;
  if (is_global && !is_declaration) fault(v, "%s must stand in a function", op->entry->name);
}

static void validate_types(Validator *v, const Node *node, const RuledOp *op) {
  const SpvRules *rules = spv_rules(op->entry);
  validate_position(v, node, op);
  if (!validate_signature(v, op)) return;
  if (op_rules[rules->rule]) op_rules[rules->rule](v, op);
  if (rules->stages) limit_stages(v, rules->stages, op->entry->name, rules->rule);
  if (v->has_logical_pointers) validate_logical_pointers(v, op);
  if (v->storage_only && !op_is_debug(node)) validate_narrow_numbers(v, op);
  if (v->has_cooperative_matrices && is_cooperative_matrix(v->m, op->type))
    validate_matrix_elements(v, op);
  if (node->opcode == SpvOpSpecConstantOp) validate_spec_op(v, op);
}

static void validate_op(Validator *v, const Node *node) {
  RuledOp op = ruled_op(v->m, node_inst(node), node->result);
  if (op.entry && op.entry->rules)
    validate_types(v, node, &op);
  else
    pass_over(v, node, &op);
  if (!v->is_whole) return;
  visit(v, node);
  validate_features(v, node_inst(node));
  if (value_at(v->m, node->result)->attrs.id) validate_decorations(v, node, node->result);
}

// The debug instructions that the IR holds as a node's place.
static void validate_place(Validator *v, Attrs place) {
  if (idmap_get(v->seen_places, place.id)) return;
  idmap_set(v->seen_places, place.id, true);
  FOR_ATTRS (v->m, attr, place) {
    RuledOp op = ruled_op(v->m, attr, NO_VALUE);
    if (op.entry && op.entry->rules && validate_signature(v, &op) &&
        spv_rules(op.entry)->rule == RULE_DEBUG_LINE)
      validate_debug_line(v, &op);
  }
}

// ---- Control flow ----

static void refuse_both(Validator *v, const SpvKind *kind, uint32_t mask, uint32_t first,
                        uint32_t second) {
  if ((mask & first) && (mask & second))
    fault(v, "%s and %s exclude each other", name_enumerant(kind, first),
          name_enumerant(kind, second));
}

static void validate_control_mask(Validator *v, const Node *node) {
  uint32_t mask = node_literal(node, 0);
  const SpvKind *kind = node->kind == NODE_LOOP       ? &spv_kind_LoopControl
                        : node->kind == NODE_FUNCTION ? &spv_kind_FunctionControl
                                                      : &spv_kind_SelectionControl;
  validate_mask(v, kind, mask);
  if (node->kind != NODE_LOOP) return;
  refuse_both(v, kind, mask, SpvLoopControlDontUnrollMask, SpvLoopControlUnrollMask);
  refuse_both(v, kind, mask, SpvLoopControlDontUnrollMask, SpvLoopControlPeelCountMask);
  refuse_both(v, kind, mask, SpvLoopControlDontUnrollMask, SpvLoopControlPartialCountMask);
}

// The inputs of regions, which become parameters and phis.
static void validate_inputs(Validator *v, const Node *owner, const Region *region) {
  FOR_EACH (const Value, input, region_inputs(region)) {
    Value type = type_of(v->m, *input);
    visit(v, owner);
    if (owner->kind != NODE_FUNCTION) {
      validate_variable_pointer(v, type, "phi");
      if (type_is(v->m, type, OP_HANDLE) && type_holds(v, type, HOLDS_RESOURCE) && v->is_shader &&
          opcode_of(v->m, type) != SpvOpTypeAccelerationStructureKHR)
        need_capability(v, SpvCapabilityBindlessTextureNV, "a phi of images or samplers");
    }
    validate_decorations(v, owner, *input);
  }
}

static void validate_flow(Validator *v, const Node *node) {
  Module *m = v->m;
  if (node->kind == NODE_FUNCTION || node_is_control(node)) {
    validate_control_mask(v, node);
    FOR_REGIONS (m, region, node) validate_inputs(v, node, region);
  }
  if (node_is_control(node)) validate_inputs(v, node, node_merge(m, node));
  if (v->storage_only && node->kind != NODE_FUNCTION) {
    uint32_t opcode = node->kind == NODE_RETURN ? SpvOpReturnValue : SpvOpPhi;
    validate_narrow_numbers(
        v, &(RuledOp){spv_instruction(opcode), opcode, .operands = node_args(node)});
  }
}

static void validate_node(Validator *v, const Node *node) {
  visit(v, node);
  if (node->place.id) validate_place(v, node->place);
  if (node->kind == NODE_OP || node->kind == NODE_ABORT) {
    validate_op(v, node);
    return;
  }
  // The IR's verifier has compared the types, by which a function looks like what it returns.
  FOR_EACH (const Value, arg, node_args(node)) {
    if (def_of(v->m, *arg)->kind == NODE_FUNCTION)
      fault(v, "%s is a function, not a value", spell(v, *arg));
  }
  if (v->is_whole) validate_flow(v, node);
}

// Returns the index of the first op in Input.unreached that belongs to a later function.
static uint32_t validate_unreached(Validator *v, const Node *function, uint32_t next) {
  const NodeVec *ops = &v->m->input.unreached;
  const Node *later = node_at(v->m, function->next);
  for (; next < ops->count && (!later || ops->at[next]->origin < later->origin); next++) {
    const Node *op = ops->at[next];
    visit(v, op);
    if (op->result.id && !value_is_type(v->m, type_of(v->m, op->result)))
      fault(v, "the result type is not a type");
    else
      validate_op(v, op);
  }
  return next;
}

static void validate_functions(Validator *v) {
  Module *m = v->m;
  uint32_t unreached = 0;
  FOR_NODES (m, function, m->functions) {
    validate_node(v, function);
    if (function->kind != NODE_FUNCTION) continue;
    visit(v, function);
    validate_variable_pointer(v, type_of(m, function->result), "return");
    if (v->is_whole) validate_decorations(v, function, function->result);
    idmap_set(v->first_limit, function->result.id, v->limits.count);
    FOR_TREE (m, node, first_region(m, function)) validate_node(v, node);
    unreached = validate_unreached(v, function, unreached);
    idmap_set(v->end_limit, function->result.id, v->limits.count);
  }
}

// ---- Declarations ----

static void mark_uses(const Module *m, IdMap *used, const Node *node) {
  idmap_set(used, type_of(m, node->result).id, true);
  FOR_EACH (const Value, arg, node_args(node)) idmap_set(used, arg->id, true);
}

static bool is_written_unused(const Node *global) {
  return !(global->flags & NODE_ON_DEMAND);
}

// Passes leave types and constants behind that are written only if something uses them. Null if
// there are none such.
static IdMap *find_used_globals(Module *m) {
  const Node *global = node_at(m, m->globals->last);
  while (global && is_written_unused(global)) global = node_at(m, global->prev);
  if (!global) return NULL;
  IdMap *used = idmap_take(m);
  FOR_NODES (m, node, m->header) mark_uses(m, used, node);
  FOR_NODES (m, function, m->functions) {
    mark_uses(m, used, function);
    FOR_REGIONS (m, body, function) {
      FOR_TREE (m, node, body) mark_uses(m, used, node);
    }
  }
  FOR_NODES_REVERSED (m, node, m->globals) {
    if (is_written_unused(node) || idmap_get(used, node->result.id)) mark_uses(m, used, node);
  }
  return used;
}

static void validate_globals(Validator *v) {
  Module *m = v->m;
  IdMap *used = find_used_globals(m);
  FOR_NODES (m, node, m->globals) {
    if (value_is_type(m, node->result)) note_type(v, node);
    if (used && !is_written_unused(node) && !idmap_get(used, node->result.id)) continue;
    validate_node(v, node);
    Words built_in;
    if (is_any_constant(v, node->result) &&
        value_decoration(m, node->result, SpvDecorationBuiltIn, &built_in) &&
        built_in.at[0] == SpvBuiltInWorkgroupSize)
      v->workgroup_size = node->result;
    visit(v, node);
    if (v->vulkan && type_of(m, node->result).id) validate_built_ins(v, node->result, NULL);
  }
  if (used) idmap_return(used);
}

// ---- The module ----

static void read_target(Validator *v) {
  Module *m = v->m;
  v->is_whole = true;
  v->vulkan = m->target.environment->vulkan;
  v->is_shader = has_capability(v, SpvCapabilityShader);
  v->has_logical_pointers = v->facts->has_logical_pointers;
  FOR_NODES (m, node, m->header) {
    if (node->opcode == SpvOpMemoryModel) v->memory_model = node_literal(node, 1);
  }
  if (!v->is_shader) return;
  if (!module_has_capability(m, SpvCapabilityInt8)) v->storage_only |= HOLDS_INT8;
  if (!module_has_capability(m, SpvCapabilityInt16)) v->storage_only |= HOLDS_INT16;
  if (!module_has_capability(m, SpvCapabilityFloat16)) v->storage_only |= HOLDS_FLOAT16;
}

// Most modules declare no narrow number or cooperative matrix, and then no op need be asked.
static void note_rare_types(Validator *v) {
  uint32_t declared = 0;
  FOR_EACH (const TypeNotes, notes, v->notes) declared |= notes->holds;
  v->storage_only &= declared;
  v->has_cooperative_matrices = declared & HOLDS_COOPERATIVE;
}

uint32_t module_validate(Module *m, const Validation *validation) {
  Validator v = {.m = m, .request = validation, .facts = module_facts(m)};
  IdMap **maps[] = {&v.extensions, &v.seen_opcodes, &v.seen_places,
                    &v.note_index, &v.first_limit,  &v.end_limit,
                    &v.mode_index, &v.source_index, &v.location_counts};
  for (size_t i = 0; i < LENGTH(maps); i++) *maps[i] = idmap_take(m);
  PUSH(m, v.notes, (TypeNotes){0});
  note_extensions(&v);
  if (!validation->types_only) read_target(&v);

  if (v.is_whole) validate_header(&v);
  validate_globals(&v);
  note_rare_types(&v);
  validate_functions(&v);
  if (v.is_whole) validate_entry_points(&v);
  if (v.is_whole) validate_block_layouts(&v);
  if (validation->needs) ask_for_unchecked_needs(&v);
  list_unchecked(&v);

  // A pass's observer can ask this many times within one public call.
  for (size_t i = 0; i < LENGTH(maps); i++) idmap_return(*maps[i]);
  PairMap *pairs[] = {&v.seen_entries, &v.pairs, &v.unchecked_index};
  for (size_t i = 0; i < LENGTH(pairs); i++) pairmap_free(pairs[i]);
  void *vectors[] = {v.notes.at, v.limits.at, v.modes.at, v.unchecked.at, v.line_ends.at};
  for (size_t i = 0; i < LENGTH(vectors); i++) temp_free(vectors[i]);
  arena_free(&v.arena);
  return v.fault_count;
}
