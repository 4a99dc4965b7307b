// Addresses in constant data, such as a table of strings, or a slice of a static array.
//
// LLVM writes these as a SpecConstantOp on a variable. With constant operands, that is a constant
// tag and a constant offset.
#include "ir/passes/legalize/expressions.h"
#include "ir/passes/legalize/pointers/pointers.h"

typedef struct {
  PointerLowering *p;
  VEC(RawAddress) addresses;
  IdMap *address_of; // a SpecConstantOp that gives a pointer -> index + 1
} AddressEvaluator;

Node constant_as_op(const Module *m, const Node *constant) {
  Node op = *constant;
  op.opcode = (uint16_t)node_literal(constant, 0);
  op.literal_count = 0;
  PointerChain chain;
  return op_is_cast(&op) || op_is_chain(m, &op, &chain) ? op : *constant;
}

static Value constant_address(const PointerLowering *p, RawAddress address, Value type) {
  Module *m = p->m;
  uint64_t tag = 0, offset = (uint32_t)address.offset.constant;
  const_get_int(m, address.tag, &tag);
  uint64_t bits = p->packed_offset_bits ? (uint32_t)((tag << p->packed_offset_bits) + offset)
                                        : tag << 32 | offset;
  if (type_width(m, type)) return const_scalar(m, type, truncate_bits(bits, type_width(m, type)));
  return const_composite(
      m, type, VALUES(const_u32(m, (uint32_t)bits), const_u32(m, (uint32_t)(bits >> 32))));
}

static bool find_address(const AddressEvaluator *e, Value value, RawAddress *address) {
  const PointerLowering *p = e->p;
  uint32_t number = idmap_get(e->address_of, value.id);
  uint64_t bits = 0;
  if (number) {
    *address = e->addresses.at[number - 1];
  } else if (const_get_int(p->m, value, &bits)) {
    *address = (RawAddress){const_u32(p->m, 0), {.constant = (uint32_t)bits}};
  } else if (is_lowered_pointer(p, value) && opcode_of(p->m, value) != SpvOpSpecConstantOp) {
    *address = address_of_root(p, value);
  } else {
    return false;
  }
  return true;
}

static bool has_constant_indices(const Module *m, const PointerChain *chain) {
  uint64_t bits = 0;
  FOR_EACH (const Value, index, chain->indices) {
    if (!const_get_int(m, *index, &bits)) return false;
  }
  return !chain->element.id || const_get_int(m, chain->element, &bits);
}

static void evaluate(AddressEvaluator *e, const Node *op) {
  PointerLowering *p = e->p;
  Module *m = p->m;
  Builder nowhere = {.m = m};
  PointerChain chain;
  RawAddress address;
  bool is_chain = op_is_chain(m, op, &chain);
  if (is_chain ? !has_constant_indices(m, &chain) : !op_is_cast(op)) return;
  if (!find_address(e, is_chain ? chain.base : op->args[0], &address)) return;
  if (is_chain) address = address_after_chain(p->l, &nowhere, address, &chain);
  Value type = type_of(m, op->result);
  if (type_is_lowered(p->l, type)) {
    PUSH(m, e->addresses, address);
    idmap_set(e->address_of, op->result.id, e->addresses.count);
  } else if (op->opcode != SpvOpConvertPtrToU || opcode_of(m, type) != SpvOpTypeInt ||
             type_width(m, type) > 64) {
    return;
  }
  idmap_set(p->evaluated, op->result.id, constant_address(p, address, stored_type(p, type)).id);
}

void evaluate_constant_addresses(PointerLowering *p) {
  AddressEvaluator e = {p, .address_of = idmap_take(p->m)};
  FOR_NODES (p->m, node, p->m->globals) {
    if (node->opcode != SpvOpSpecConstantOp) continue;
    Node op = constant_as_op(p->m, node);
    evaluate(&e, &op);
  }
  VEC_FREE(e.addresses);
  idmap_return(e.address_of);
}

Value encoded_constant(const PointerLowering *p, Value value) {
  if (idmap_get(p->evaluated, value.id)) return (Value){idmap_get(p->evaluated, value.id)};
  if (!is_lowered_pointer(p, value) || opcode_of(p->m, value) == SpvOpSpecConstantOp) return value;
  return constant_address(p, address_of_root(p, value), p->address_type);
}
