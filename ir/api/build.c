// The public functions that move the cursor and build at it.
#include "ir/api/handles.h"
#include "ir/core/attrs.h"
#include "ir/core/types.h"

// ---- The cursor ----

// The cursor also takes its neighbour's source line.
static void move_beside(Module *m, const Node *neighbour, NodeId before) {
  if (node_is_global(neighbour)) fail_call(m, "the cursor can only be inside a function");
  m->editor->cursor = (EditCursor){neighbour->parent, before, neighbour->place, neighbour->origin};
}

void spvt_cursor_before(spvt_module *m, spvt_node node) {
  EDIT_NO_CODE (m) move_beside(m, need_node(m, node), node);
}

void spvt_cursor_after(spvt_module *m, spvt_node node) {
  EDIT_NO_CODE (m) {
    const Node *neighbour = need_node(m, node);
    move_beside(m, neighbour, neighbour->next);
  }
}

void spvt_cursor_at_end(spvt_module *m, spvt_region region) {
  EDIT_NO_CODE (m) {
    if (need_region(m, region)->kind == REGION_MODULE)
      fail_call(m, "the cursor can only be inside a function");
    need_code_region(m, region);
    m->editor->cursor.region = region;
    m->editor->cursor.before.id = 0;
  }
}

spvt_region spvt_cursor_region(spvt_module *m) {
  volatile RegionId found = {0};
  EDIT_NO_CODE (m) {
    const Region *region = region_at(m, m->editor->cursor.region);
    if (region && !region->is_gone) found = region->self;
  }
  return found;
}

void spvt_cursor_set_line(spvt_module *m, spvt_value file, uint32_t line, uint32_t column) {
  EDIT_NO_CODE (m) {
    if (file.id && opcode_of(m, need_value(m, file)) != SpvOpString)
      fail_call(m, "the file is not from spvt_add_string()");
    EditCursor *cursor = &m->editor->cursor;
    Inst source_line = {SpvOpLine, VALUES(file), WORDS(line, column)};
    Place place = {.parts[PLACE_SCOPE] = place_split(m, cursor->place).parts[PLACE_SCOPE]};
    if (file.id) place.parts[PLACE_LINE] = source_line;
    cursor->place = place_intern(m, &place);
    cursor->origin = 0;
  }
}

// ---- Ops ----

static Value add_op(Module *m, Inst given, Value type) {
  Builder b = need_cursor(m);
  Inst inst = need_code_inst(m, given, type);
  if (!spv_opcode_is(inst.opcode, OP_ABORTS))
    return build_op(&b, inst.opcode, type, inst.args, inst.literals);
  build_node(&b, NODE_ABORT, inst);
  return NO_VALUE;
}

spvt_value spvt_build_op(spvt_module *m, uint32_t opcode, spvt_value type, const spvt_value *args,
                         size_t arg_count, const uint32_t *literals, size_t literal_count) {
  volatile Value result = NO_VALUE;
  EDIT (m) {
    Inst given = need_arrays(m, opcode, args, arg_count, literals, literal_count);
    result = add_op(m, given, type);
  }
  return result;
}

spvt_value spvt_build_unary(spvt_module *m, uint32_t opcode, spvt_value type, spvt_value operand) {
  volatile Value result = NO_VALUE;
  EDIT (m) result = add_op(m, (Inst){opcode, VALUES(operand), NO_WORDS}, type);
  return result;
}

spvt_value spvt_build_binary(spvt_module *m, uint32_t opcode, spvt_value type, spvt_value left,
                             spvt_value right) {
  volatile Value result = NO_VALUE;
  EDIT (m) result = add_op(m, (Inst){opcode, VALUES(left, right), NO_WORDS}, type);
  return result;
}

spvt_value spvt_build_load(spvt_module *m, spvt_value pointer) {
  volatile Value loaded = NO_VALUE;
  EDIT (m) {
    Builder b = need_cursor(m);
    Value source = need_operand(m, pointer);
    Value type = type_pointee(m, type_of(m, source));
    if (!type.id) fail_call(m, "%s is not a typed pointer", describe_value(m, source));
    loaded = build_op(&b, SpvOpLoad, type, VALUES(source), NO_WORDS);
  }
  return loaded;
}

void spvt_build_store(spvt_module *m, spvt_value pointer, spvt_value value) {
  EDIT (m) add_op(m, (Inst){SpvOpStore, VALUES(pointer, value), NO_WORDS}, NO_VALUE);
}

spvt_value spvt_build_call(spvt_module *m, spvt_value function, const spvt_value *args,
                           size_t count) {
  volatile Value result = NO_VALUE;
  EDIT (m) {
    Builder b = need_cursor(m);
    Value callee = need_function(m, function)->result;
    Values operands = need_operands(m, callee, need_values(m, args, count));
    result = build_op(&b, SpvOpFunctionCall, type_of(m, callee), operands, NO_WORDS);
  }
  return result;
}

// ---- Control nodes ----

spvt_node spvt_build_if(spvt_module *m, spvt_value condition) {
  volatile NodeId built = {0};
  EDIT (m) {
    Builder b = need_cursor(m);
    built = build_if(&b, need_operand(m, condition))->self;
  }
  return built;
}

spvt_node spvt_build_loop(spvt_module *m, const spvt_value *initial, size_t count) {
  volatile NodeId built = {0};
  EDIT (m) {
    Builder b = need_cursor(m);
    Node *loop = build_loop(&b, need_operands(m, NO_VALUE, need_values(m, initial, count)));
    FOR_EACH (const Value, arg, node_args(loop))
      region_add_input(m, first_region(m, loop), type_of(m, *arg));
    built = loop->self;
  }
  return built;
}

spvt_node spvt_build_switch(spvt_module *m, spvt_value selector, size_t case_count) {
  volatile NodeId built = {0};
  EDIT (m) {
    Builder b = need_cursor(m);
    if (!case_count || case_count > MAX_INSTRUCTION_WORDS / 2)
      fail_call(m, "a switch has from 1 to %d cases", MAX_INSTRUCTION_WORDS / 2);
    Node *node = build_switch(&b, need_operand(m, selector));
    Region *last = NULL;
    for (size_t i = 0; i < case_count; i++) last = switch_add_case(m, node, last);
    built = node->self;
  }
  return built;
}

spvt_node spvt_build_scope(spvt_module *m) {
  volatile NodeId built = {0};
  EDIT (m) {
    Builder b = need_cursor(m);
    built = build_scope(&b)->self;
  }
  return built;
}

void spvt_case_set_labels(spvt_module *m, spvt_region region, const uint64_t *labels, size_t count,
                          bool is_default) {
  EDIT (m) {
    Region *arm = need_region(m, region);
    if (arm->kind != REGION_CASE) fail_call(m, "the region is not a case");
    need_array(m, labels, count);
    region_set_labels(m, arm, labels, (uint32_t)count, is_default);
  }
}

spvt_region spvt_add_block(spvt_module *m, spvt_value function) {
  volatile RegionId added = {0};
  EDIT (m) {
    Node *owner = need_function(m, function);
    Region *block = region_create(m, REGION_BLOCK);
    node_add_region(m, owner, first_region(m, owner), block);
    added = block->self;
  }
  return added;
}

spvt_value spvt_region_add_input(spvt_module *m, spvt_region region, spvt_value type) {
  volatile Value input = NO_VALUE;
  EDIT (m) {
    Region *target = need_target(m, region);
    input = region_add_input(m, target, need_type(m, type));
  }
  return input;
}

// ---- Jumps and other terminators ----

spvt_node spvt_build_jump(spvt_module *m, spvt_region target, const spvt_value *values,
                          size_t count) {
  volatile NodeId built = {0};
  EDIT (m) {
    Builder b = need_cursor(m);
    Region *region = need_target(m, target);
    Values inputs = need_operands(m, NO_VALUE, need_values(m, values, count));
    built = build_jump(&b, region, inputs)->self;
  }
  return built;
}

spvt_node spvt_build_jump_if(spvt_module *m, spvt_value condition, bool when, spvt_region target,
                             const spvt_value *values, size_t count) {
  volatile NodeId built = {0};
  EDIT (m) {
    Builder b = need_cursor(m);
    Value tested = need_operand(m, condition);
    Region *region = need_target(m, target);
    Values inputs = need_operands(m, NO_VALUE, need_values(m, values, count));
    built = build_jump_if(&b, tested, !when, region, inputs)->self;
  }
  return built;
}

spvt_node spvt_build_return(spvt_module *m, spvt_value value) {
  volatile NodeId built = {0};
  EDIT (m) {
    Builder b = need_cursor(m);
    built = build_return(&b, value.id ? need_operand(m, value) : NO_VALUE)->self;
  }
  return built;
}

spvt_node spvt_build_unreachable(spvt_module *m) {
  volatile NodeId built = {0};
  EDIT (m) {
    Builder b = need_cursor(m);
    built = build_unreachable(&b)->self;
  }
  return built;
}
