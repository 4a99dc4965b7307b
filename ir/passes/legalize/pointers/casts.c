// Moves casts out of the way, so that pointers which need no lowering come to light.
//
// First, every pointer gets the type that it really has, and a cast wherever the code expects
// another. From there on the IR's types agree, whatever is inlined. Then casts sink past the ops
// that can do without them, which is how storage classes are inferred in straight code:
//
//   Load (AccessChain (PtrCastToGeneric %v), %i)   ->   Load (AccessChain %v, %i)
//
// Classes that phis, aggregates and memory hide are found by referents.c.
#include "ir/analysis/aliasing.h"
#include "ir/core/constants.h"
#include "ir/core/globals.h"
#include "ir/passes/legalize/pointers/pointers.h"

static Inst cast_inst(const Module *m, Value type, Values pointer) {
  Value from = type_of(m, pointer.at[0]);
  bool widens = type_storage_class(m, type) == SpvStorageClassGeneric &&
                SAME(type_pointee(m, type), type_pointee(m, from));
  return (Inst){widens ? SpvOpPtrCastToGeneric : SpvOpBitcast, pointer, NO_WORDS};
}

Value build_pointer_cast(Builder *b, Value type, Value pointer) {
  if (SAME(type_of(b->m, pointer), type)) return pointer;
  return build_op(b, cast_inst(b->m, type, VALUES(pointer)).opcode, type, VALUES(pointer),
                  NO_WORDS);
}

// ---- True types ----

// `claimed` gets the type that the variable had, if that changes.
static void retype_variable(const Legalizer *l, Node *variable, IdMap *claimed) {
  Module *m = l->m;
  Value type = type_of(m, variable->result), content = variable_type(m, variable);
  uint32_t storage = node_literal(variable, 0);
  bool is_right = variable->opcode == SpvOpVariable && type_storage_class(m, type) == storage;
  if (is_right || !content.id || !type_is_lowered(l, type)) return;
  Value initial = variable_initializer(variable);
  node_set_inst(m, variable, (Inst){SpvOpVariable, {&initial, initial.id != 0}, WORDS(storage)});
  value_set_type(m, variable->result, type_pointer(m, storage, content));
  idmap_set(claimed, variable->result.id, type.id);
}

// The value as its user expects it. LLVM's constant expressions over addresses become ops.
static Value as_claimed(const Legalizer *l, Builder *b, const IdMap *claimed, Value value,
                        uint32_t depth) {
  Module *m = l->m;
  Value type = {idmap_get(claimed, value.id)};
  if (!type.id || depth == MAX_POINTER_STEPS) return value;
  const Node *def = def_of(m, value);
  if (def->opcode != SpvOpSpecConstantOp) return build_pointer_cast(b, type, value);
  ValueVec args = {0};
  FOR_EACH (const Value, arg, node_args(def)) {
    Value operand = as_claimed(l, b, claimed, *arg, depth + 1);
    PUSH(m, args, operand);
  }
  Value result =
      build_op(b, node_literal(def, 0), type, VALUES_OF(args), words_from(node_literals(def), 1));
  VEC_FREE(args);
  return result;
}

static void note_address_expression(const Legalizer *l, const Node *constant, IdMap *claimed) {
  Module *m = l->m;
  const SpvEntry *op = spv_find_opcode(node_literal(constant, 0));
  if (!op || !(op->flags & SPV_HAS_TYPE) || (op->properties & (OP_CALLS | OP_UNIQUE))) return;
  bool is_address = type_is_lowered(l, type_of(m, constant->result));
  FOR_EACH (const Value, arg, node_args(constant))
    is_address |= idmap_get(claimed, arg->id) || type_is_lowered(l, type_of(m, *arg));
  if (is_address) idmap_set(claimed, constant->result.id, type_of(m, constant->result).id);
}

// A front end may give every pointer parameter one storage class, and count on inlining.
static Value parameter_type(const Module *m, const Node *call, uint32_t arg) {
  if (call->opcode != SpvOpFunctionCall || !arg) return NO_VALUE;
  return type_of(m, first_region(m, def_of(m, call->args[0]))->inputs[arg - 1]);
}

static bool cast_operands(const Legalizer *l, Node *node, const IdMap *claimed) {
  Module *m = l->m;
  Builder b = builder_before(m, node);
  bool changed = false;
  for (uint32_t i = 0; i < node->arg_count; i++) {
    Value arg = as_claimed(l, &b, claimed, node->args[i], 0), wanted = parameter_type(m, node, i);
    if (type_is_lowered(l, wanted) && type_is_pointer(m, type_of(m, arg)))
      arg = build_pointer_cast(&b, wanted, arg);
    if (SAME(arg, node->args[i])) continue;
    node_set_arg(m, node, i, arg);
    changed = true;
  }
  return changed;
}

bool module_make_casts_explicit(Legalizer *l) {
  Module *m = l->m;
  IdMap *claimed = idmap_take(m);
  FOR_NODES (m, node, m->globals) {
    if (spv_is_variable(node->opcode)) retype_variable(l, node, claimed);
    if (node->opcode == SpvOpSpecConstantOp) note_address_expression(l, node, claimed);
  }
  bool changed = claimed->keys.count;
  if (changed) module_sort_declarations(m);
  FOR_FUNCTIONS (m, function) {
    const Region *body = first_region(m, function);
    FOR_TREE (m, node, body) {
      if (spv_is_variable(node->opcode))
        retype_variable(l, node, claimed);
      else if (!op_is_debug(node))
        changed |= cast_operands(l, node, claimed);
    }
  }
  changed |= claimed->keys.count != 0;
  idmap_return(claimed);
  return changed;
}

// ---- Sinking ----

Value pointer_before_casts(const Legalizer *l, Value pointer) {
  const Module *m = l->m;
  for (int step = 0; step < MAX_POINTER_STEPS; step++) {
    const Node *def = def_of(m, pointer);
    if (!op_is_cast(def) || !type_is_pointer(m, type_of(m, def->args[0])) ||
        !type_is_lowered(l, type_of(m, pointer)) || !value_can_stand_for(m, def->args[0], pointer))
      break;
    pointer = def->args[0];
  }
  return pointer;
}

// The pointer from before its casts if that points to this type, and else the pointer itself.
static Value typed_as(const Legalizer *l, Value pointer, Value pointee) {
  Value original = pointer_before_casts(l, pointer);
  return pointee.id && SAME(type_pointee(l->m, type_of(l->m, original)), pointee) ? original
                                                                                  : pointer;
}

Value chain_member_type(const Module *m, Value type, Values indices) {
  FOR_EACH (const Value, index, indices) {
    uint64_t member = 0;
    bool is_constant_index = const_get_int(m, *index, &member);
    if (opcode_of(m, type) == SpvOpTypeStruct && (!is_constant_index || member > UINT32_MAX))
      return NO_VALUE;
    type = type_member(m, type, (uint32_t)member);
  }
  return type;
}

// A chain gets its base's storage class and its member's type, and a cast to what it claimed.
static bool sink_through_chain(const Legalizer *l, Node *op, const PointerChain *chain) {
  Module *m = l->m;
  Value base = typed_as(l, chain->base, chain->pointee), claimed = type_of(m, op->result);
  Value member = chain_member_type(m, chain->pointee, chain->indices);
  uint32_t storage = type_storage_class(m, type_of(m, base));
  if (chain->element.id || !member.id || !type_is_lowered(l, claimed) ||
      !SAME(type_pointee(m, type_of(m, base)), chain->pointee))
    return false;
  bool is_right =
      type_storage_class(m, claimed) == storage && SAME(type_pointee(m, claimed), member);
  if (is_right && is_access_chain(op) && SAME(base, chain->base)) return false;
  ValueVec args = {0};
  PUSH(m, args, base);
  APPEND(m, args, chain->indices.at, chain->indices.count);
  node_set_inst(m, op, (Inst){SpvOpAccessChain, VALUES_OF(args), NO_WORDS});
  VEC_FREE(args);
  if (is_right) return true;
  Builder b = builder_before(m, op);
  Value typed = build_copy(&b, op)->result;
  value_set_type(m, typed, type_pointer(m, storage, member));
  value_set_attrs(m, op->result, (Attrs){0});
  node_set_inst(m, op, cast_inst(m, claimed, VALUES(typed)));
  return true;
}

// The type that an op reads or writes through an arg. Any op that does so takes the pointer's word
// for it, except that loads and stores name it themselves.
static Value accessed_type(const Module *m, const Node *op, uint32_t arg) {
  if (op->opcode == SpvOpLoad) return type_of(m, op->result);
  if (op->opcode == SpvOpStore) return arg ? NO_VALUE : type_of(m, op->args[1]);
  bool needs_pointee = op->opcode == SpvOpArrayLength || op->opcode == SpvOpImageTexelPointer ||
                       op_interpolates(op) || op_may(op, OP_READS_POINTEES | OP_WRITES_POINTEES);
  return needs_pointee && !op_may(op, OP_CALLS) ? type_pointee(m, type_of(m, op->args[arg]))
                                                : NO_VALUE;
}

// glslang passes an image to a parameter of another format. It is loaded as what it is, and a copy
// has the type that was claimed. An op that only looks at the image goes past that copy.
static bool load_true_handle(const Legalizer *l, Node *load) {
  Module *m = l->m;
  Value pointer = pointer_before_casts(l, load->args[0]), claimed = type_of(m, load->result);
  Value type = type_pointee(m, type_of(m, pointer));
  if (SAME(type, claimed) || opcode_of(m, type) != SpvOpTypeImage ||
      opcode_of(m, claimed) != SpvOpTypeImage)
    return false;
  Builder b = builder_before(m, load);
  node_set_inst(m, load, (Inst){SpvOpCopyObject, VALUES(build_load(&b, pointer)), NO_WORDS});
  return true;
}

static bool use_true_handle(Module *m, Node *op) {
  const Node *copy = def_of(m, node_arg(op, 0));
  Value type = type_of(m, copy->result);
  if (copy->opcode != SpvOpCopyObject || opcode_of(m, type) != SpvOpTypeImage ||
      SAME(type, type_of(m, copy->args[0])) || type_is_handle(m, type_of(m, op->result)))
    return false;
  node_set_arg(m, op, 0, copy->args[0]);
  return true;
}

static bool sink_into(const Legalizer *l, Node *op) {
  Module *m = l->m;
  PointerChain chain;
  if (op_is_chain(m, op, &chain)) return sink_through_chain(l, op, &chain);
  if (op_is(op, OP_LIFETIME) && type_is_lowered(l, type_of(m, op->args[0]))) {
    node_remove(m, op);
    return true;
  }
  if (op->opcode == SpvOpLoad ? load_true_handle(l, op) : use_true_handle(m, op)) return true;
  Value original = op_is_cast(op) ? pointer_before_casts(l, op->result) : op->result;
  if (!SAME(original, op->result) && SAME(type_of(m, original), type_of(m, op->result))) {
    node_replace(m, op, original);
    return true;
  }
  bool changed = false;
  for (uint32_t i = 0; i < op->arg_count; i++) {
    Value pointer = typed_as(l, op->args[i], accessed_type(m, op, i));
    if (SAME(pointer, op->args[i])) continue;
    node_set_arg(m, op, i, pointer);
    changed = true;
  }
  return changed;
}

bool function_sink_casts(Legalizer *l, Node *function) {
  const Region *body = first_region(l->m, function);
  bool changed = false;
  FOR_TREE (l->m, node, body) {
    node_resolve(l->m, node);
    if (node->kind == NODE_OP && !op_is_debug(node)) changed |= sink_into(l, node);
  }
  return changed;
}
