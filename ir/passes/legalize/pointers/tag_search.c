// Builds an access once for each object that its pointer may refer to, under a search by tag:
//
//   Load (tag, offset)   ->   if tag < tag of b { load from a } else { load from b }
#include "ir/core/diagnostic.h"
#include "ir/passes/legalize/expressions.h"
#include "ir/passes/legalize/pointers/pointers.h"

#include <stdlib.h>

typedef struct {
  const RawObject *object;
  OffsetSet offsets;
} AccessedObject;

typedef struct {
  AccessBuilder a;
  Module *m;
  Node *op;
  uint32_t arg;
  const RawAccess *access;
  RawAddress address;
  VEC(AccessedObject) objects;
  Value result_type; // none if the op gives no value
} Dispatcher;

// ---- In one object ----

static ObjectPart whole_object(const Dispatcher *d, Builder *b, AccessedObject accessed) {
  const RawObject *object = accessed.object;
  ObjectPart part = {object, object->type, accessed.offsets,
                     false,  object->root, d->address.offset};
  if (offsets_are_constant(part.offsets)) part.offset = (ByteOffset){.constant = part.offsets.low};
  if (type_is_block_array(d->m, type_pointee(d->m, type_of(d->m, object->root)))) {
    Value index = build_word_by(b, SpvOpISub, d->address.tag, object->tag);
    part.pointer = build_member_chain(d->a.p, b, object, object->root, index, object->type);
  }
  return part;
}

static Node *copy_op_at(const Dispatcher *d, Builder *b, Value pointer) {
  Node *copy = build_copy(b, d->op);
  node_set_arg(d->m, copy, d->arg, pointer);
  return copy;
}

static bool atomic_only_moves_bits(const Node *op) {
  return op->opcode == SpvOpAtomicLoad || op->opcode == SpvOpAtomicStore ||
         op->opcode == SpvOpAtomicExchange;
}

// An integer may have the other signedness than the op says. It is the opcode that counts.
static Value build_atomic(Dispatcher *d, Builder *b, ObjectPart part) {
  Module *m = d->m;
  Value type = d->access->type;
  bool has_same_bits = type_width(m, part.type) == type_width(m, type) && part_is(&part, part.type);
  if (!has_same_bits ||
      (opcode_of(m, part.type) != opcode_of(m, type) && !atomic_only_moves_bits(d->op))) {
    d->a.problem = "this atomic is not on a whole number of its own type";
    return const_undef(m, d->result_type.id ? type : type_bool(m));
  }
  Node *copy = copy_op_at(d, b, part.pointer);
  Builder before = builder_before(m, copy);
  for (uint32_t i = atomic_first_value(copy); i < copy->arg_count; i++)
    node_set_arg(m, copy, i, build_bitcast(&before, part.type, copy->args[i]));
  if (!copy->result.id) return NO_VALUE;
  value_set_type(m, copy->result, part.type);
  return build_bitcast(b, type, copy->result);
}

// In a buffer that has become words, the elements are counted from the words.
static Value build_length(Dispatcher *d, Builder *b, ObjectPart whole) {
  Module *m = d->m;
  Value type = d->access->type;
  IndexStep array, element;
  if (part_is(&whole, type))
    return build_op(b, SpvOpArrayLength, d->result_type, VALUES(whole.pointer),
                    node_literals(d->op));
  if (!whole.object->is_replaced || extent_of(d->a.p->l, whole.type) != FAR_OFFSET ||
      !member_at(d->a.p->l, type, node_literal(d->op, 0), &array) ||
      !member_at(d->a.p->l, array.type, 0, &element) || !element.stride) {
    d->a.problem = "this asks for the length of something that is no buffer of this type";
    return const_undef(m, d->result_type);
  }
  Value words = build_op(b, SpvOpArrayLength, type_word(m), VALUES(whole.pointer), WORDS(0));
  Value start = offset_in_units(b, part_shift(whole, array.offset).offset, 1);
  Value bytes = build_word(b, SpvOpISub, build_word_by(b, SpvOpIMul, words, 4), start);
  return build_resize(b, d->result_type,
                      build_word_by(b, SpvOpUDiv, bytes, (uint32_t)element.stride), false);
}

static Value access_object(Dispatcher *d, Builder *b, AccessedObject accessed) {
  const PointerLowering *p = d->a.p;
  Value type = d->access->type;
  check_growth(p->l, d->op);
  ObjectPart part = whole_object(d, b, accessed);
  // No other invocation sees such memory, so it takes no part in the memory model.
  d->a.operands = (AccessOperands){d->access->operands.mask, 0, d->access->operands.scope};
  if (storage_is_own(part.object->storage))
    d->a.operands = (AccessOperands){.mask = d->a.operands.mask & SpvMemoryAccessVolatileMask};
  switch (d->access->kind) {
  case ACCESS_LOAD: return part_load(&d->a, b, part, type);
  case ACCESS_STORE: part_store(&d->a, b, part, type, d->op->args[1]); return NO_VALUE;
  case ACCESS_LENGTH: return build_length(d, b, part);
  default: break;
  }
  part = part_narrow(p, b, part, type, extent_of(p->l, type));
  if (d->access->kind == ACCESS_ATOMIC) return build_atomic(d, b, part);
  if (!part_is(&part, type)) d->a.problem = "this needs a pointer to a member of just this type";
  return copy_op_at(d, b, part.pointer)->result;
}

// ---- Among objects ----

// An op that needs its neighbours, and has no effect, runs for every object and outside the search.
static Value search(Dispatcher *d, Builder *b, uint32_t low, uint32_t high) {
  if (high - low == 1) {
    Value result = access_object(d, b, d->objects.at[low]);
    return d->result_type.id ? result : NO_VALUE;
  }
  uint32_t middle = (low + high) / 2;
  Value border = const_u32(d->m, d->objects.at[middle].object->tag);
  Value is_low = build_test(b, SpvOpULessThan, d->address.tag, border);
  if (op_may(d->op, OP_CONVERGENT) && !op_may(d->op, OP_WRITES)) {
    Value lower = search(d, b, low, middle), upper = search(d, b, middle, high);
    TwoWays ways = ways_begin(b, is_low);
    return ways_end(&ways, lower, upper);
  }
  TwoWays ways = ways_begin(b, is_low);
  Value lower = search(d, &ways.then, low, middle);
  return ways_end(&ways, lower, search(d, &ways.otherwise, middle, high));
}

static const char *referent_problem(const Dispatcher *d, const Node *function,
                                    const Referent *referent) {
  const Module *m = d->m;
  const RawObject *object = object_of(d->a.p, referent);
  if (referent->object == FOREIGN_OBJECT)
    return "this uses an address that comes from outside the module, and not from a variable";
  if (referent->is_lost) return "this pointer has stepped through a type whose size is not known";
  if (referent->is_cast && type_contains(d->a.p->l, object->type, CONTENT_ODD_MATRIX))
    return "this casts memory with a matrix that is padded or row-major";
  bool is_at_hand = spv_is_variable(opcode_of(m, object->root)) ||
                    SAME(value_at(m, object->root)->region, function->regions);
  return is_at_hand ? NULL : "this pointer may come from an op or a caller that is not understood";
}

static int compare_tags(const void *left, const void *right) {
  uint32_t a = ((const AccessedObject *)left)->object->tag;
  uint32_t b = ((const AccessedObject *)right)->object->tag;
  return (a > b) - (a < b);
}

// An access that would be undefined in some object is not to that one.
static void gather_objects(Dispatcher *d, const Node *function) {
  const PointerLowering *p = d->a.p;
  bool writes = d->access->kind == ACCESS_STORE || d->access->kind == ACCESS_ATOMIC;
  const char *mismatch = NULL;
  bool is_out_of_bounds = false;
  FOR_REFERENTS(p, referent, d->op->args[d->arg]) {
    if (referent->object == NULL_OBJECT) continue;
    if (!d->a.problem) d->a.problem = referent_problem(d, function, referent);
    AccessedObject accessed = {object_of(p, referent), access_offsets(p, d->access, referent)};
    if (writes && accessed.object->is_read_only)
      mismatch = "this writes to memory that may only be read";
    else if (type_is_handle(d->m, accessed.object->type) && !type_is_handle(d->m, d->access->type))
      mismatch = "this takes a handle for something else";
    else if (offsets_are_empty(accessed.offsets))
      is_out_of_bounds = true;
    else
      PUSH(d->m, d->objects, accessed);
  }
  if (d->objects.count) {
    qsort(d->objects.at, d->objects.count, sizeof *d->objects.at, compare_tags);
  } else if (!d->a.problem) {
    d->a.problem = mismatch;
    if (is_out_of_bounds && !mismatch)
      report(d->m, SPVT_WARNING, node_spot(d->op), "this access is always out of bounds");
  }
}

const char *dispatch_access(const PointerLowering *p, Node *function, Node *op, uint32_t arg,
                            const RawAccess *access, RawAddress address, Value *result) {
  Module *m = p->m;
  Dispatcher d = {{.p = p, .op = op}, m, op, arg, access, .address = address};
  Value type = stored_type(p, type_of(m, op->result));
  if (opcode_of(m, type) != SpvOpTypeVoid) d.result_type = type;
  *result = d.result_type.id ? const_undef(m, type) : NO_VALUE;
  if (access->kind <= ACCESS_STORE && !extent_of(p->l, access->type)) return NULL;
  gather_objects(&d, function);
  if (d.objects.count && !d.a.problem) {
    // In a scope, which can go as a whole if the access turns out to be impossible.
    Builder b = builder_before(m, op);
    Node *scope = build_scope(&b);
    Builder inside = builder_in(&b, first_region(m, scope));
    *result = search(&d, &inside, 0, d.objects.count);
    if (!d.a.problem && inside.region->first.id)
      nodes_move(m, node_at(m, inside.region->first), NULL, b.region, op);
    node_remove(m, scope);
  }
  VEC_FREE(d.objects);
  return d.a.problem;
}
