// What lowering changes outside functions: the types and initializers of objects, and the pointers
// in aggregate types and constants.
#include "ir/core/globals.h"
#include "ir/passes/legalize/expressions.h"
#include "ir/passes/legalize/pointers/pointers.h"

enum { MAX_INITIALIZER_BYTES = 4 * (MAX_INSTRUCTION_WORDS - 4) };

// ---- Arrays in place of objects ----

static Value specialized(Module *m, uint32_t opcode, Value left, uint32_t right) {
  return declare_global(m, SpvOpSpecConstantOp, type_word(m), VALUES(left, const_u32(m, right)),
                        WORDS(opcode));
}

// None for a runtime array.
static Value length_in_elements(Legalizer *l, Value type, uint32_t size) {
  Module *m = l->m;
  int64_t extent = extent_of(l, type);
  if (extent < FAR_OFFSET) return const_u32(m, (uint32_t)((extent + size - 1) / size));
  if (opcode_of(m, type) != SpvOpTypeArray) return NO_VALUE;
  Value length = def_of(m, type)->args[1];
  uint32_t stride = (uint32_t)footprint_of(l, type).stride;
  if (stride == size) return length;
  Value bytes = specialized(m, SpvOpIMul, length, stride);
  return specialized(m, SpvOpUDiv, specialized(m, SpvOpIAdd, bytes, size - 1), size);
}

// The one member stands for all the old ones. It promises what they all did, and asks for what any
// of them asked for.
static Attrs block_attrs(Module *m, Value old) {
  static const uint32_t promises[] = {SpvDecorationNonWritable, SpvDecorationNonReadable};
  uint32_t kind = value_decoration(m, old, SpvDecorationBufferBlock, NULL)
                      ? SpvDecorationBufferBlock
                      : SpvDecorationBlock;
  Attrs attrs = attrs_with(m, (Attrs){0}, (Inst){SpvOpDecorate, NO_VALUES, WORDS(kind)});
  attrs = attrs_with(m, attrs,
                     (Inst){SpvOpMemberDecorate, NO_VALUES, WORDS(0, SpvDecorationOffset, 0)});
  uint32_t counts[LENGTH(promises)] = {0};
  FOR_ATTRS (m, attr, value_at(m, old)->attrs) {
    if (attr.opcode != SpvOpMemberDecorate) continue;
    uint32_t decoration = attr.literals.at[1];
    bool is_kept = spv_decoration_properties(decoration) & DECORATION_VOLATILE;
    for (size_t i = 0; i < LENGTH(promises); i++)
      is_kept |= decoration == promises[i] && ++counts[i] == type_member_count(m, old);
    if (is_kept)
      attrs = attrs_with(m, attrs, (Inst){SpvOpMemberDecorate, NO_VALUES, WORDS(0, decoration)});
  }
  return attrs;
}

Value array_in_place_of(const PointerLowering *p, const RawObject *object, Value element) {
  Module *m = p->m;
  uint32_t size = (uint32_t)extent_of(p->l, element);
  Value length = length_in_elements(p->l, object->declared, size);
  if (spv_storage_class(object->storage)->properties & STORAGE_INTERNAL)
    return type_array(m, element, length);
  Value block = declare_block_of_array(m, element, length, size);
  value_at(m, block)->name = value_at(m, object->declared)->name;
  value_set_attrs(m, block, block_attrs(m, object->declared));
  return block;
}

Value declare_block_of_array(Module *m, Value element, Value length, uint32_t stride) {
  Value array = length.id
                    ? declare_global(m, SpvOpTypeArray, NO_VALUE, VALUES(element, length), NO_WORDS)
                    : declare_global(m, SpvOpTypeRuntimeArray, NO_VALUE, VALUES(element), NO_WORDS);
  value_decorate(m, array, WORDS(SpvDecorationArrayStride, stride));
  Value block = declare_global(m, SpvOpTypeStruct, NO_VALUE, VALUES(array), NO_WORDS);
  value_set_attrs(m, block, block_attrs(m, NO_VALUE));
  return block;
}

// ---- Constants as bytes ----

// False if a part is not known before specialization. The bytes start as zeros, and may be null.
static bool write_bytes(const PointerLowering *p, Value constant, uint8_t *bytes, int64_t offset) {
  Module *m = p->m;
  const Node *def = def_of(m, encoded_constant(p, constant));
  Value type = type_of(m, def->result);
  int64_t size = extent_of(p->l, type);
  uint64_t bits = def->opcode == SpvOpConstantTrue;
  if (!size || def->opcode == SpvOpConstantNull || def->opcode == SpvOpUndef) return true;
  if (def->opcode == SpvOpConstantComposite || def->opcode == SpvOpSpecConstantComposite) {
    IndexStep member;
    bool is_known = def->arg_count == type_member_count(m, type);
    for (uint32_t i = 0; is_known && i < def->arg_count; i++)
      is_known = member_at(p->l, type, i, &member) &&
                 extent_of(p->l, type_of(m, def->args[i])) == extent_of(p->l, member.type) &&
                 write_bytes(p, def->args[i], bytes, offset + member.offset);
    return is_known;
  }
  if (!is_constant(m, def->result) || size > 8) return false;
  const_get_scalar(m, def->result, &bits);
  for (int64_t i = 0; bytes && i < size; i++) bytes[offset + i] = (uint8_t)(bits >> 8 * i);
  return true;
}

static Value read_bytes(const PointerLowering *p, Value type, const uint8_t *bytes) {
  Module *m = p->m;
  type = stored_type(p, type);
  int64_t size = scalar_size(p->l, type);
  if (!extent_of(p->l, type)) return const_null(m, type);
  if (size) {
    uint64_t bits = 0;
    for (int64_t i = 0; i < size; i++) bits |= (uint64_t)bytes[i] << 8 * i;
    return type_width(m, type) ? const_scalar(m, type, bits) : const_bool(m, bits);
  }
  ValueVec members = {0};
  IndexStep member;
  while (members.count < type_member_count(m, type) &&
         member_at(p->l, type, members.count, &member)) {
    Value value = read_bytes(p, member.type, bytes + member.offset);
    PUSH(m, members, value);
  }
  Value whole = const_composite(m, type, VALUES_OF(members));
  VEC_FREE(members);
  return whole;
}

bool initializer_is_portable(const PointerLowering *p, const RawObject *object) {
  Module *m = p->m;
  Value initial = variable_initializer(def_of(m, object->root));
  if (!initial.id || opcode_of(m, initial) == SpvOpConstantNull) return true;
  int64_t extent = extent_of(p->l, object->declared);
  return extent <= MAX_INITIALIZER_BYTES && extent_of(p->l, type_of(m, initial)) == extent &&
         write_bytes(p, initial, NULL, 0);
}

static Value new_initializer(const PointerLowering *p, const RawObject *object) {
  Module *m = p->m;
  Value initial = variable_initializer(def_of(m, object->root));
  if (!initial.id || SAME(object->type, object->declared)) return encoded_constant(p, initial);
  if (opcode_of(m, initial) == SpvOpConstantNull)
    return const_null(m, stored_type(p, object->type));
  int64_t size = MAX(extent_of(p->l, object->type), extent_of(p->l, object->declared));
  uint8_t *bytes = TEMP(m, uint8_t, (size_t)size);
  write_bytes(p, initial, bytes, 0);
  Value constant = read_bytes(p, object->type, bytes);
  temp_free(bytes);
  return constant;
}

// ---- Declarations ----

// The variable keeps its id, and with that its name, its binding and its place in interfaces.
static void redeclare_object(const PointerLowering *p, const RawObject *object, Value initial) {
  Module *m = p->m;
  Node *variable = def_of(m, object->root);
  Value type = stored_type(p, object->type);
  const Node *old = def_of(m, variable_type(m, variable));
  if (type_is_block_array(m, old->result)) {
    Values args = {(Value[]){type, node_arg(old, 1)}, old->arg_count};
    type = declare_global(m, old->opcode, NO_VALUE, args, NO_WORDS);
  }
  value_set_type(m, object->root, type_pointer(m, object->storage, type));
  if (object->storage != node_literal(variable, 0)) {
    // It must still start anew at each call of its function.
    Builder b = builder_before(m, variable);
    if (initial.id) build_store(&b, object->root, initial);
    initial = NO_VALUE;
    nodes_move(m, variable, node_at(m, variable->next), m->globals, NULL);
    variable->place = (Attrs){0};
  }
  node_set_inst(m, variable,
                (Inst){SpvOpVariable, {&initial, initial.id != 0}, WORDS(object->storage)});
}

// All aggregates with pointers in them change alike, so that they can change in place. A pointer
// takes as many bytes as its address, and no member moves.
static void redeclare_in_place(const PointerLowering *p, Node *node) {
  Module *m = p->m;
  bool holds_members = op_is(node, OP_DATA | OP_POINTER);
  bool holds_values = node->opcode == SpvOpConstantComposite ||
                      node->opcode == SpvOpSpecConstantComposite || node->opcode == SpvOpVariable ||
                      node->opcode == SpvOpSpecConstantOp;
  if (idmap_get(p->evaluated, node->result.id)) return;
  for (uint32_t i = 0; i < node->arg_count && (holds_members || holds_values); i++) {
    Value arg = node->args[i];
    if (node->opcode == SpvOpSpecConstantOp && is_lowered_pointer(p, arg)) continue;
    arg = holds_members ? stored_type(p, arg) : encoded_constant(p, arg);
    if (!SAME(arg, node->args[i])) node_set_arg(m, node, i, arg);
  }
  if (type_is_lowered(p->l, node->result) && type_is_forward_pointer(m, node->result))
    value_set_attrs(m, node->result, (Attrs){0});
}

void redeclare_objects(PointerLowering *p) {
  Module *m = p->m;
  Value *initializers = TEMP(m, Value, p->objects.count);
  for (uint32_t i = FIRST_OBJECT; i < p->objects.count; i++) {
    if (p->objects.at[i].is_replaced) initializers[i] = new_initializer(p, &p->objects.at[i]);
  }
  for (uint32_t i = FIRST_OBJECT; i < p->objects.count; i++) {
    const RawObject *object = &p->objects.at[i];
    if (object->is_replaced)
      redeclare_object(p, object, initializers[i]);
    else if (object->function.id && opcode_of(m, object->root) == SpvOpVariable)
      redeclare_in_place(p, def_of(m, object->root));
  }
  temp_free(initializers);
  FOR_NODES (m, node, m->globals) redeclare_in_place(p, node);
  module_sort_declarations(m);
  globals_reintern(m);
}
