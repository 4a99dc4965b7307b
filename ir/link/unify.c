// Finds declarations that mean the same.
//
// Without cycles, hashing each declaration after its operands finds all duplicates in one walk.
// Recursive types, and types whose names differ, are compared in pairs by Hopcroft and Karp's
// algorithm: assume that two are equal, join them in a union-find, and go on to their operands.
// Each step joins two classes, so all comparisons that succeed take near-linear time together.
#include "ir/core/attrs.h"
#include "ir/core/edit.h"
#include "ir/core/globals.h"
#include "ir/core/types.h"
#include "ir/link/linker.h"

#include <stdlib.h>

enum { MAX_FAILED_GUESSES = 64 }; // comparisons that fail are wasted; duplicates do no harm

// ---- Decorations as sets ----

static int compare_words(const void *a, const void *b) {
  return (*(const uint32_t *)a > *(const uint32_t *)b) -
         (*(const uint32_t *)a < *(const uint32_t *)b);
}

// Equal for values with the same attributes in any order. Each one is interned by itself first.
static uint32_t attrs_key(Module *m, Value value, bool with_names) {
  WordVec ids = {0}, one = {0};
  FOR_ATTRS (m, attr, value_at(m, value)->attrs) {
    bool is_name = attr.opcode == SpvOpName || attr.opcode == SpvOpMemberName;
    if ((is_name && !with_names) || attr.opcode == SpvOpTypeForwardPointer) continue;
    one.count = 0;
    attrs_add(m, &one, attr);
    for (uint32_t i = 0; i < attr.args.count; i++)
      one.at[ATTR_HEAD + i] = value_resolve(m, attr.args.at[i]).id;
    PUSH(m, ids, words_intern(m, WORDS_OF(one)));
  }
  if (ids.count) qsort(ids.at, ids.count, sizeof *ids.at, compare_words);
  uint32_t key = ids.count ? words_intern(m, WORDS_OF(ids)) : 0;
  VEC_FREE(ids);
  VEC_FREE(one);
  return key;
}

// The rest of a long declaration follows it in instructions of its own, which no key covers.
static bool is_structural(const Module *m, const Node *node) {
  return node->result.id && !global_is_continued(m, node) &&
         (spv_instruction(node->opcode)->flags & (SPV_IS_TYPE | SPV_IS_CONSTANT));
}

// A cycle must keep a pointer that may be used before its declaration.
static void merge_into(Module *m, Node *duplicate, Node *kept) {
  if (type_is_forward_pointer(m, duplicate->result)) {
    Inst forward = {SpvOpTypeForwardPointer, NO_VALUES, WORDS(node_literal(kept, 0))};
    value_set_attrs(m, kept->result, attrs_with(m, value_at(m, kept->result)->attrs, forward));
    global_stop_sharing(kept);
  }
  node_replace(m, duplicate, kept->result);
}

// ---- Comparing in pairs ----

static Value find_class(IdMap *parents, Value value) {
  uint32_t root = value.id;
  while (idmap_get(parents, root)) root = idmap_get(parents, root);
  for (uint32_t id = value.id, next; id != root; id = next) {
    next = idmap_get(parents, id);
    idmap_set(parents, id, root);
  }
  return (Value){root};
}

static bool agree_but_for_operands(Module *m, const Node *a, const Node *b) {
  return is_structural(m, a) && is_structural(m, b) && a->opcode == b->opcode &&
         a->arg_count == b->arg_count && words_equal(node_literals(a), node_literals(b)) &&
         attrs_key(m, a->result, false) == attrs_key(m, b->result, false);
}

// The earlier declaration stands for a class.
static bool join_classes(Module *m, IdMap *parents, ValueVec *pending) {
  Value first = find_class(parents, value_resolve(m, POP(*pending)));
  Value second = find_class(parents, value_resolve(m, POP(*pending)));
  if (SAME(first, second)) return true;
  const Node *a = def_of(m, first), *b = def_of(m, second);
  if (!agree_but_for_operands(m, a, b)) return false;
  bool a_is_earlier = a->self.id < b->self.id;
  idmap_set(parents, (a_is_earlier ? second : first).id, (a_is_earlier ? first : second).id);
  APPEND(m, *pending, VALUES(type_of(m, first), type_of(m, second)).at, 2);
  for (uint32_t i = 0; i < a->arg_count; i++)
    APPEND(m, *pending, VALUES(a->args[i], b->args[i]).at, 2);
  return true;
}

bool types_unify(Module *m, Value a, Value b) {
  IdMap *parents = idmap_take(m);
  ValueVec pending = {0}; // pairs
  APPEND(m, pending, VALUES(a, b).at, 2);
  bool are_equal = true;
  while (are_equal && pending.count) are_equal = join_classes(m, parents, &pending);
  for (uint32_t i = 0; are_equal && i < parents->keys.count; i++) {
    Value duplicate = {parents->keys.at[i]};
    merge_into(m, def_of(m, duplicate), def_of(m, find_class(parents, duplicate)));
  }
  VEC_FREE(pending);
  idmap_return(parents);
  return are_equal;
}

bool variables_unify(Module *m, Node *kept, Node *duplicate) {
  if (kept->opcode != duplicate->opcode || variable_initializer(kept).id ||
      variable_initializer(duplicate).id ||
      attrs_key(m, kept->result, false) != attrs_key(m, duplicate->result, false) ||
      !types_unify(m, variable_type(m, kept), variable_type(m, duplicate)) ||
      !types_unify(m, type_of(m, kept->result), type_of(m, duplicate->result)))
    return false;
  node_replace(m, duplicate, kept->result);
  return true;
}

// ---- Hashing ----

// Two of these that are declared alike are one and the same to the host, and an entry point may
// have only one of each built-in, location and push constant block.
static bool is_host_variable(const Module *m, const Node *node) {
  if (!spv_is_variable(node->opcode) || variable_initializer(node).id ||
      value_decoration(m, node->result, SpvDecorationLinkageAttributes, NULL))
    return false;
  uint32_t storage = node_literal(node, 0);
  Value type = variable_type(m, node);
  if (storage == SpvStorageClassInput || storage == SpvStorageClassOutput)
    return value_decoration(m, node->result, SpvDecorationBuiltIn, NULL) ||
           value_decoration(m, node->result, SpvDecorationLocation, NULL) ||
           value_decoration(m, type, SpvDecorationBlock, NULL);
  return storage == SpvStorageClassPushConstant ||
         value_decoration(m, node->result, SpvDecorationBinding, NULL);
}

// Names tell types and constants apart, since reflection shows them. A type that is declared once
// has to merge whatever its name, and does so here, so that what is made of it can follow.
static uint32_t declaration_key(Module *m, const Node *node, bool with_args, WordVec *words) {
  bool with_names = !spv_is_variable(node->opcode) && !opcode_is_declared_once(node->opcode);
  const uint32_t head[] = {
      node->opcode, node->arg_count, value_resolve(m, type_of(m, node->result)).id,
      with_names ? value_at(m, node->result)->name.id : 0, attrs_key(m, node->result, with_names)};
  words->count = 0;
  APPEND(m, *words, head, LENGTH(head));
  APPEND(m, *words, node_literals(node).at, node->literal_count);
  for (uint32_t i = 0; with_args && i < node->arg_count; i++)
    PUSH(m, *words, value_resolve(m, node->args[i]).id);
  return words_intern(m, WORDS_OF(*words));
}

// Forward pointers to types that look alike are likely to be equal.
static void share_recursive_types(Module *m, WordVec *words) {
  IdMap *first_with = idmap_take(m);
  ValueVec pointers = {0};
  FOR_NODES (m, node, m->globals) {
    if (node->opcode == SpvOpTypePointer && type_is_forward_pointer(m, node->result))
      PUSH(m, pointers, node->result);
  }
  IdMap *key_of = idmap_take(m); // many pointers may lead to one large struct
  for (uint32_t i = 0, failures = 0; i < pointers.count && failures < MAX_FAILED_GUESSES; i++) {
    Value pointee = type_pointee(m, pointers.at[i]);
    if (!idmap_get(key_of, pointee.id))
      idmap_set(key_of, pointee.id, declaration_key(m, def_of(m, pointee), false, words));
    uint32_t key = idmap_get(key_of, pointee.id);
    if (idmap_get(first_with, key))
      failures += !types_unify(m, (Value){idmap_get(first_with, key)}, pointers.at[i]);
    else
      idmap_set(first_with, key, pointers.at[i].id);
  }
  idmap_return(key_of);
  VEC_FREE(pointers);
  idmap_return(first_with);
}

void module_share_duplicates(Module *m) {
  WordVec words = {0};
  share_recursive_types(m, &words);
  IdMap *first_with = idmap_take(m);
  FOR_NODES (m, node, m->globals) {
    if (!is_structural(m, node) && !is_host_variable(m, node)) continue;
    uint32_t key = declaration_key(m, node, true, &words);
    Node *first = node_at(m, (NodeId){idmap_get(first_with, key)});
    if (first)
      merge_into(m, node, first);
    else
      idmap_set(first_with, key, node->self.id);
  }
  idmap_return(first_with);
  VEC_FREE(words);
  globals_reintern(m);
}
