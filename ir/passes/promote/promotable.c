// Decides which uses of a pointer still allow its variable to be promoted.
#include "ir/analysis/aliasing.h"
#include "ir/core/attrs.h"
#include "ir/core/constants.h"
#include "ir/passes/promote/promoter.h"

bool op_derives_pointer(const Node *op) {
  return is_access_chain(op) || op->opcode == SpvOpCopyObject || op->opcode == SpvOpBitcast ||
         op->opcode == SpvOpPtrAccessChain || op->opcode == SpvOpInBoundsPtrAccessChain;
}

Values member_indices(const Node *op) {
  return values_from(node_args(op), is_access_chain(op) ? 1 : 2);
}

static bool selects_fixed_part(const Module *m, const Node *op) {
  uint64_t index = 0;
  if (!is_access_chain(op) && op->arg_count > 1 &&
      (!const_get_int(m, op->args[1], &index) || index))
    return false;
  Value type = type_pointee(m, type_of(m, op->args[0]));
  FOR_EACH (const Value, step, member_indices(op)) {
    if (!const_get_int(m, *step, &index) || index >= type_member_count(m, type)) return false;
    type = type_member(m, type, (uint32_t)index);
  }
  return SAME(type, type_pointee(m, type_of(m, op->result)));
}

bool use_is_promotable(Module *m, const Node *user, uint32_t index) {
  Value pointee = type_pointee(m, type_of(m, user->args[index]));
  // A lifetime marker may take the variable as bytes. Nothing else is followed through a cast.
  if (op_is(user, OP_LIFETIME)) return true;
  if (opcode_of(m, user->args[index]) == SpvOpBitcast) return false;
  if (value_is_decorated(m, user->result, DECORATION_UNKNOWN)) return false;
  switch (user->opcode) {
  case SpvOpBitcast: return type_pointee(m, type_of(m, user->result)).id;
  case SpvOpLoad:
    return !index && SAME(type_of(m, user->result), pointee) && access_is_plain(m, user);
  case SpvOpStore:
    return !index && SAME(type_of(m, user->args[1]), pointee) && access_is_plain(m, user);
  case SpvOpCopyMemory:
    return !user->literal_count && !pointer_is_volatile(m, user->args[index]) &&
           SAME(type_pointee(m, type_of(m, user->args[!index])), pointee);
  default: return !index && op_derives_pointer(user) && selects_fixed_part(m, user);
  }
}
