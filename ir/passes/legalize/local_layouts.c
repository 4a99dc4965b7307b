// Takes offsets and strides off the types of local memory, where Vulkan does not allow them.
//
// A front end has one type for a struct, in a buffer or not. If no other memory needs the layout,
// the type just loses it. Otherwise local memory gets a bare twin of the type, and values are
// converted where they are loaded and stored.
#include "ir/core/attrs.h"
#include "ir/core/diagnostic.h"
#include "ir/core/globals.h"
#include "ir/passes/legalize/expressions.h"
#include "ir/passes/legalize/legalize.h"

enum { IN_LOCAL_MEMORY = 1, IN_OTHER_MEMORY = 2 };
enum { MAX_DEPTH = 255 }; // of nested structs: SPIR-V's limit

typedef struct {
  Legalizer *l;
  Module *m;
  IdMap *places; // by type
  IdMap *twins;  // of types and of constants
  bool changed;
} LayoutStripper;

// ---- Types ----

static bool forbids_layout(Module *m, uint32_t storage) {
  if (storage == SpvStorageClassWorkgroup)
    return !module_has_capability(m, SpvCapabilityWorkgroupMemoryExplicitLayoutKHR);
  return storage_is_own(storage) && m->version > SPIRV_1_4;
}

static bool is_layout(Inst attr) {
  if (attr.opcode != SpvOpDecorate && attr.opcode != SpvOpMemberDecorate) return false;
  switch (attr.literals.at[attr.opcode == SpvOpMemberDecorate]) {
  case SpvDecorationOffset:
  case SpvDecorationArrayStride:
  case SpvDecorationMatrixStride:
  case SpvDecorationRowMajor:
  case SpvDecorationColMajor:
  case SpvDecorationBlock:
  case SpvDecorationBufferBlock: return true;
  default: return false;
  }
}

static Attrs without_layout(Module *m, Value type) {
  WordVec list = {0};
  FOR_ATTRS (m, attr, value_at(m, type)->attrs) {
    if (!is_layout(attr)) attrs_add(m, &list, attr);
  }
  Attrs attrs = attrs_intern(m, &list);
  VEC_FREE(list);
  return attrs;
}

static void add_place(LayoutStripper *s, Value type, uint32_t places) {
  idmap_set(s->places, type.id, idmap_get(s->places, type.id) | places);
}

// A pointer can be declared before its pointee, but an aggregate always follows its members.
static void find_places(LayoutStripper *s) {
  Module *m = s->m;
  FOR_NODES (m, node, m->globals) {
    if (node->opcode != SpvOpTypePointer) continue;
    bool is_local = forbids_layout(m, node_literal(node, 0));
    add_place(s, node->args[0], is_local ? IN_LOCAL_MEMORY : IN_OTHER_MEMORY);
    if (is_local) add_place(s, node->result, IN_LOCAL_MEMORY);
  }
  FOR_NODES_REVERSED (m, node, m->globals) {
    FOR_EACH (const Value, member, node_args(node)) {
      if (op_is(node, OP_DATA) && type_is(m, *member, OP_DATA))
        add_place(s, *member, idmap_get(s->places, node->result.id));
    }
  }
}

static Value twin_of(const LayoutStripper *s, Value value) {
  return idmap_get(s->twins, value.id) ? (Value){idmap_get(s->twins, value.id)} : value;
}

static void strip_type(LayoutStripper *s, Node *type) {
  Module *m = s->m;
  uint32_t places = idmap_get(s->places, type->result.id);
  if (!(places & IN_LOCAL_MEMORY)) return;
  Attrs bare = without_layout(m, type->result);
  ValueVec members = {0};
  FOR_EACH (const Value, member, node_args(type)) PUSH(m, members, twin_of(s, *member));
  Inst inst = {type->opcode, VALUES_OF(members), node_literals(type)};
  bool has_twins = !inst_equal(inst, node_inst(type));
  bool has_layout = !SAME(bare, value_at(m, type->result)->attrs);
  Value stripped = type->result;
  if (type->opcode == SpvOpTypePointer && has_twins) {
    node_set_inst(m, type, inst);
  } else if (has_twins || (has_layout && (places & IN_OTHER_MEMORY))) {
    stripped = global_declare(m, inst, NO_VALUE, NO_VALUE, true)->result;
    value_at(m, stripped)->name = value_at(m, type->result)->name;
    idmap_set(s->twins, type->result.id, stripped.id);
  }
  value_set_attrs(m, stripped, bare);
  s->changed |= has_twins || has_layout;
  VEC_FREE(members);
}

// ---- Values ----

static void twin_constant(LayoutStripper *s, const Node *constant) {
  Module *m = s->m;
  Value type = type_of(m, constant->result);
  if (!idmap_get(s->twins, type.id) || constant->opcode == SpvOpSpecConstantOp) return;
  ValueVec members = {0};
  FOR_EACH (const Value, member, node_args(constant)) PUSH(m, members, twin_of(s, *member));
  Inst inst = {constant->opcode, VALUES_OF(members), node_literals(constant)};
  idmap_set(s->twins, constant->result.id,
            global_declare(m, inst, twin_of(s, type), NO_VALUE, false)->result.id);
  VEC_FREE(members);
}

static Value convert(LayoutStripper *s, Builder *b, Value type, Value value, uint32_t depth) {
  Module *m = s->m;
  if (SAME(type_of(m, value), type)) return value;
  if (m->version >= SPIRV_1_4) return build_op(b, SpvOpCopyLogical, type, VALUES(value), NO_WORDS);
  uint32_t count = type_member_count(m, type);
  if (!count || depth == MAX_DEPTH)
    fail_on(m, b->before, "this value can only change its layout from SPIR-V 1.4 on");
  ValueVec members = {0};
  for (uint32_t i = 0; i < count; i++) {
    check_growth(s->l, b->before);
    Value member = convert(s, b, type_member(m, type, i), build_extract(b, value, i), depth + 1);
    PUSH(m, members, member);
  }
  Value whole = build_op(b, SpvOpCompositeConstruct, type, VALUES_OF(members), NO_WORDS);
  VEC_FREE(members);
  return whole;
}

static Value pointee_of(const Module *m, Value pointer) {
  return type_pointee(m, type_of(m, pointer));
}

static bool is_twin(const LayoutStripper *s, Value twin, Value type) {
  return twin.id && idmap_get(s->twins, type.id) == twin.id;
}

static void convert_at(LayoutStripper *s, Node *op) {
  Module *m = s->m;
  Builder b = builder_before(m, op);
  Value first = pointee_of(m, node_arg(op, 0)), second = pointee_of(m, node_arg(op, 1));
  if (op->opcode == SpvOpVariable && op->arg_count &&
      is_twin(s, pointee_of(m, op->result), type_of(m, op->args[0]))) {
    node_set_arg(m, op, 0, twin_of(s, op->args[0]));
  } else if (op->opcode == SpvOpCopyMemory &&
             (is_twin(s, first, second) || is_twin(s, second, first))) {
    copy_become_load_and_store(m, op);
    node_set_arg(m, op, 1, convert(s, &b, first, op->args[1], 0));
  } else if (op->opcode == SpvOpStore && is_twin(s, first, type_of(m, op->args[1]))) {
    node_set_arg(m, op, 1, convert(s, &b, first, op->args[1], 0));
  } else if (op->opcode == SpvOpLoad && is_twin(s, first, type_of(m, op->result))) {
    Value loaded = build_copy(&b, op)->result;
    value_set_type(m, loaded, first);
    node_replace(m, op, convert(s, &b, type_of(m, op->result), loaded, 0));
  }
}

bool module_strip_local_layouts(Legalizer *l) {
  Module *m = l->m;
  LayoutStripper s = {l, m, idmap_take(m), idmap_take(m), false};
  find_places(&s);
  FOR_NODES (m, node, m->globals) {
    if (op_is(node, OP_DATA)) strip_type(&s, node);
    if (is_constant(m, node->result) || node->opcode == SpvOpSpecConstantComposite)
      twin_constant(&s, node);
  }
  FOR_NODES (m, node, m->globals) {
    if (node->opcode == SpvOpTypePointer) strip_type(&s, node);
  }
  if (s.changed) {
    FOR_NODES (m, node, m->globals) convert_at(&s, node);
    FOR_FUNCTIONS (m, function) {
      const Region *body = first_region(m, function);
      FOR_TREE (m, node, body) convert_at(&s, node);
    }
    module_sort_declarations(m);
    globals_reintern(m);
  }
  idmap_return(s.twins);
  idmap_return(s.places);
  return s.changed;
}
