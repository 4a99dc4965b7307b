// Finds a type for each object from the accesses to it. The first of these that suits them all:
//
//   1. the type that it was declared with
//   2. an aggregate type that its address is cast to
//   3. a struct of the scalars that are accessed, if all are at constant offsets
//   4. an array of the one scalar or vector that is accessed
//   5. an array of words
//
// This only decides how good the code is. reinterpret.c can access anything in an object of any
// type.
#include "ir/analysis/aliasing.h"
#include "ir/passes/legalize/expressions.h"
#include "ir/passes/legalize/pointers/pointers.h"

enum {
  WORD = 4,
  MAX_STRUCT_WORDS = 32,
  MAX_PIECES = 1 << 12, // of one access. One with more suits nothing but words
};

typedef struct {
  RawAccessKind kind;
  Value type;
  OffsetSet offsets;
  uint32_t earlier; // the access to the same object before it, or 0
} NotedAccess;

typedef struct {
  PointerLowering *p;
  Legalizer *l;
  Module *m;
  VEC(NotedAccess) accesses; // counted from 1
  uint32_t pieces_left;
} TypeChooser;

#define FOR_ACCESSES(c, access, object)                                                            \
  for (const NotedAccess *access = &(c)->accesses.at[(object)->last_access];                       \
       access != (c)->accesses.at; access = &(c)->accesses.at[access->earlier])

// ---- Accesses ----

RawAccess access_through(const PointerLowering *p, const Node *op, uint32_t arg) {
  const Module *m = p->m;
  Value pointee = type_pointee(m, type_of(m, op->args[arg]));
  PointerChain chain;
  if (op->kind != NODE_OP || op_is_debug(op) || op_is_chain(m, op, &chain) || op_is_cast(op))
    return (RawAccess){.kind = ACCESS_NONE};
  if (op_is(op, OP_ATOMIC) && !arg) {
    Value value = op->result.id ? op->result : op->args[op->arg_count - 1];
    return (RawAccess){
        ACCESS_ATOMIC, type_of(m, value), {.alignment = type_width(m, type_of(m, value)) / 8}};
  }
  switch (op->opcode) {
  case SpvOpLoad:
    return (RawAccess){ACCESS_LOAD, type_of(m, op->result), access_operands(op, false)};
  case SpvOpStore:
    if (arg) return (RawAccess){.kind = ACCESS_NONE};
    return (RawAccess){ACCESS_STORE, type_of(m, op->args[1]), access_operands(op, true)};
  case SpvOpArrayLength: return (RawAccess){ACCESS_LENGTH, pointee, {0}};
  case OP_UNTYPED_ARRAY_LENGTH: return (RawAccess){ACCESS_LENGTH, op->args[0], {0}};
  case SpvOpFunctionCall:
    if (idmap_get(p->lowered_functions, op->args[0].id)) return (RawAccess){.kind = ACCESS_NONE};
    break;
  case SpvOpVariable:
  case SpvOpSelect:
  case SpvOpCompositeConstruct:
  case SpvOpCompositeInsert:
  case SpvOpPtrEqual:
  case SpvOpPtrNotEqual:
  case SpvOpPtrDiff:
  case SpvOpGenericPtrMemSemantics:
  case SpvOpGenericCastToPtrExplicit: return (RawAccess){.kind = ACCESS_NONE};
  default: break;
  }
  return (RawAccess){ACCESS_OTHER, pointee, {0}};
}

OffsetSet access_offsets(const PointerLowering *p, const RawAccess *access,
                         const Referent *referent) {
  int64_t extent = extent_of(p->l, object_of(p, referent)->declared);
  int64_t size = (int64_t)footprint_of(p->l, access->type).size;
  OffsetSet offsets =
      offsets_within(referent->offsets, 0, extent == FAR_OFFSET ? FAR_OFFSET : extent - size);
  return offsets_are_empty(offsets) ? offsets
                                    : offsets_aligned(offsets, access->operands.alignment);
}

// LLVM lets an index run over from one inner array into the next, and any front end may name the
// end of an array.
static bool stays_in_members(const TypeChooser *c, const Node *chain) {
  Module *m = c->m;
  Value type = type_pointee(m, type_of(m, chain->args[0]));
  int64_t whole = extent_of(c->l, object_of(c->p, first_referent(c->p, chain->args[0]))->type);
  FOR_EACH (const Value, index, values_from(node_args(chain), 1)) {
    OffsetSet values = offsets_of_index(m, *index);
    bool is_open = !type_member_count(m, type) && extent_of(c->l, type);
    bool is_inside = values.low >= 0 && values.high < type_member_count(m, type);
    bool is_promised =
        !is_constant(m, *index) && (!c->l->is_physical || extent_of(c->l, type) == whole);
    if (!is_open && !is_inside && !is_promised) return false;
    type = chain_member_type(m, type, (Values){index, 1});
    if (type_is_zero_sized(c->l, type)) return false;
  }
  Value result = type_of(m, chain->result), base = type_of(m, chain->args[0]);
  return SAME(type_pointee(m, result), type) &&
         type_storage_class(m, result) == type_storage_class(m, base);
}

static void note_plain(TypeChooser *c, const Node *op) {
  const Module *m = c->m;
  if (!idmap_get(c->p->is_plain, node_arg(op, 0).id)) return;
  bool is_copy =
      op->opcode == SpvOpCopyObject && SAME(type_of(m, op->result), type_of(m, op->args[0]));
  if (is_copy || (is_access_chain(op) && stays_in_members(c, op)))
    idmap_set(c->p->is_plain, op->result.id, true);
}

static void note_access(TypeChooser *c, const Node *function, Value pointer, RawAccess access) {
  PointerLowering *p = c->p;
  FOR_REFERENTS(p, referent, pointer) {
    RawObject *object = object_of(p, referent);
    OffsetSet offsets = access_offsets(p, &access, referent);
    if (referent->object < FIRST_OBJECT || offsets_are_empty(offsets)) continue;
    object->is_raw |= !idmap_get(p->is_plain, pointer.id);
    object->is_pinned |= access.kind == ACCESS_OTHER;
    // No shader is recursive, so a variable that another function must reach can be Private.
    if (object->storage == SpvStorageClassFunction && !SAME(object->function, function->result) &&
        spv_is_variable(opcode_of(c->m, object->root))) {
      object->storage = SpvStorageClassPrivate;
      object->is_replaced = true;
    }
    PUSH(c->m, c->accesses, (NotedAccess){access.kind, access.type, offsets, object->last_access});
    object->last_access = c->accesses.count - 1;
  }
}

static void note_view(TypeChooser *c, const Node *op) {
  PointerChain chain = {node_arg(op, 0), type_pointee(c->m, type_of(c->m, op->result)), {0}, {0}};
  if (!op_is_cast(op) && !op_is_chain(c->m, op, &chain)) return;
  RawObject *object = &c->p->objects.at[idmap_get(c->p->object_of, chain.base.id)];
  if (object->root.id && !SAME(chain.pointee, object->type) &&
      footprint_of(c->l, chain.pointee).size > footprint_of(c->l, object->view).size)
    object->view = chain.pointee;
}

static void survey_function(TypeChooser *c, const Node *function) {
  const Region *body = first_region(c->m, function);
  FOR_TREE (c->m, op, body) {
    note_plain(c, op);
    note_view(c, op);
    for (uint32_t i = 0; i < op->arg_count; i++) {
      if (!is_lowered_pointer(c->p, op->args[i])) continue;
      RawAccess access = access_through(c->p, op, i);
      if (access.kind != ACCESS_NONE) note_access(c, function, op->args[i], access);
    }
  }
}

// ---- The pieces of accesses ----

typedef enum {
  FITS_NOT,
  FITS_AS_BITS, // with bitcasts, shifts and masks, but with no branch
  FITS_EXACTLY,
} TypeFit;

// Is given an access and then its members, and says how well each fits. Those of an aggregate are
// only asked about if it does not fit as a whole.
typedef TypeFit PieceJudge(TypeChooser *c, const NotedAccess *piece, void *context);

static TypeFit judge_pieces(TypeChooser *c, NotedAccess piece, PieceJudge *judge, void *context) {
  int64_t extent = extent_of(c->l, piece.type);
  if (!extent) return FITS_EXACTLY;
  if (!c->pieces_left) return FITS_NOT;
  c->pieces_left--;
  TypeFit fit = judge(c, &piece, context);
  uint32_t count = type_member_count(c->m, piece.type);
  if (fit || !count || extent == FAR_OFFSET) return fit;
  NotedAccess whole = piece;
  IndexStep member;
  fit = FITS_EXACTLY;
  for (uint32_t i = 0; fit && i < count && member_at(c->l, whole.type, i, &member); i++) {
    // The elements of a long array are one piece, with all their offsets.
    bool is_long = member.stride && count > MAX_STRUCT_WORDS;
    OffsetSet places = {0, member.stride * (count - 1), 0, member.stride};
    piece.type = member.type;
    piece.offsets = offsets_add(whole.offsets, is_long ? places : offsets_exactly(member.offset));
    TypeFit member_fit = judge_pieces(c, piece, judge, context);
    fit = MIN(fit, member_fit);
    if (is_long) break;
  }
  return fit;
}

static TypeFit judge_accesses(TypeChooser *c, const RawObject *object, PieceJudge *judge,
                              void *context) {
  TypeFit worst = FITS_EXACTLY;
  FOR_ACCESSES(c, access, object) {
    c->pieces_left = MAX_PIECES;
    TypeFit fit = judge_pieces(c, *access, judge, context);
    if (!fit) return fit;
    worst = MIN(worst, fit);
  }
  return worst;
}

// ---- 1 and 2: a given type ----

static bool is_host_typed(const TypeChooser *c, const RawObject *object) {
  return !(spv_storage_class(object->storage)->properties & STORAGE_INTERNAL) && !c->l->is_physical;
}

static TypeFit fit_in_object(TypeChooser *c, const NotedAccess *piece, void *context) {
  const Module *m = c->m;
  const RawObject *object = context;
  ObjectPart part = {object, object->type, .offsets = piece->offsets};
  part = part_narrow(c->p, NULL, part, piece->type, extent_of(c->l, piece->type));
  // Narrow integers in memory would need capabilities that the code may do without.
  if (!is_host_typed(c, object) &&
      (part.has_divided || type_contains(c->l, object->type, CONTENT_NARROW)))
    return FITS_NOT;
  if (part_is(&part, piece->type)) return FITS_EXACTLY;
  int64_t size = scalar_size(c->l, piece->type);
  if (!size || opcode_of(m, part.type) == SpvOpTypeBool) return FITS_NOT;
  bool is_same_kind = opcode_of(m, part.type) == opcode_of(m, piece->type);
  if (scalar_size(c->l, part.type) == size)
    return piece->kind != ACCESS_ATOMIC || is_same_kind ? FITS_AS_BITS : FITS_NOT;
  Value word = type_is(m, part.type, OP_SEQUENCE) ? type_member(m, part.type, 0) : part.type;
  bool is_in_words = opcode_of(m, word) == SpvOpTypeInt && type_width(m, word) == 32 &&
                     footprint_of(c->l, part.type).stride <= WORD &&
                     filled_extent_of(c->l, part.type) == extent_of(c->l, part.type);
  return is_in_words && piece->kind != ACCESS_ATOMIC ? FITS_AS_BITS : FITS_NOT;
}

static TypeFit fit_of_type(TypeChooser *c, const RawObject *object, Value type) {
  RawObject retyped = *object;
  retyped.type = type;
  return judge_accesses(c, object, fit_in_object, &retyped);
}

static bool can_take_view(TypeChooser *c, const RawObject *object) {
  int64_t extent = extent_of(c->l, object->view);
  return storage_is_own(object->storage) && extent == extent_of(c->l, object->type) &&
         extent < FAR_OFFSET &&
         !type_contains(c->l, object->view, CONTENT_OPAQUE | CONTENT_ODD_MATRIX) &&
         fit_of_type(c, object, object->view) == FITS_EXACTLY;
}

// ---- 3: a struct of scalars ----

// For each word, the scalar that starts there. One of two words is in both.
typedef struct {
  Value at[MAX_STRUCT_WORDS];
} WordTypes;

static void claim_words(TypeChooser *c, WordTypes *words, int64_t first, int64_t last) {
  if (scalar_size(c->l, words->at[first]) > WORD) first &= ~1;
  if (scalar_size(c->l, words->at[last]) > WORD) last |= 1;
  for (int64_t i = first; i <= last; i++) words->at[i] = type_word(c->m);
}

static TypeFit place_in_struct(TypeChooser *c, const NotedAccess *piece, void *context) {
  WordTypes *words = context;
  int64_t size = scalar_size(c->l, piece->type), offset = piece->offsets.low;
  if (!size || !offsets_are_constant(piece->offsets) || piece->kind == ACCESS_ATOMIC)
    return FITS_NOT;
  int64_t first = offset / WORD, last = (offset + size - 1) / WORD;
  bool agrees = size >= WORD && offset % size == 0;
  for (int64_t i = first; i <= last; i++)
    agrees &= !words->at[i].id || SAME(words->at[i], piece->type);
  if (agrees)
    words->at[first] = words->at[last] = piece->type;
  else
    claim_words(c, words, first, last);
  return FITS_EXACTLY;
}

static Value struct_of_accesses(TypeChooser *c, const RawObject *object) {
  Module *m = c->m;
  int64_t extent = extent_of(c->l, object->type);
  WordTypes words = {0};
  if (!storage_is_own(object->storage) || extent > WORD * MAX_STRUCT_WORDS ||
      !judge_accesses(c, object, place_in_struct, &words))
    return NO_VALUE;
  Value members[MAX_STRUCT_WORDS] = {0};
  uint32_t count = 0;
  bool is_uniform = true;
  for (int64_t offset = 0; offset < extent; offset += scalar_size(c->l, members[count++])) {
    members[count] = words.at[offset / WORD].id ? words.at[offset / WORD] : type_word(m);
    is_uniform &= SAME(members[count], members[0]);
  }
  if (is_uniform) return count == 1 ? members[0] : type_array(m, members[0], const_u32(m, count));
  return declare_global(m, SpvOpTypeStruct, NO_VALUE, (Values){members, count}, NO_WORDS);
}

// ---- 4 and 5: an array ----

typedef struct {
  Value type;
  bool takes_vectors;
} CommonElement;

static TypeFit agree_on_element(TypeChooser *c, const NotedAccess *piece, void *context) {
  CommonElement *element = context;
  Shape shape;
  bool is_vector = type_shape(c->m, piece->type, &shape) && shape.lanes > 1;
  bool is_whole = element->takes_vectors ? is_vector && (shape.lanes == 2 || shape.lanes == 4)
                                         : scalar_size(c->l, piece->type) != 0;
  if (!is_whole || type_contains(c->l, piece->type, CONTENT_NARROW | CONTENT_BOOL) ||
      offsets_alignment(piece->offsets) < extent_of(c->l, piece->type))
    return FITS_NOT;
  if (!element->type.id) element->type = piece->type;
  return SAME(element->type, piece->type) ? FITS_EXACTLY : FITS_NOT;
}

static Value common_element(TypeChooser *c, const RawObject *object) {
  CommonElement vector = {NO_VALUE, true}, scalar = {NO_VALUE, false};
  if (judge_accesses(c, object, agree_on_element, &vector)) return vector.type;
  return judge_accesses(c, object, agree_on_element, &scalar) ? scalar.type : NO_VALUE;
}

// An atomic on floats or on 64 bits cannot be made of words, but words can be made of those.
static Value word_element(TypeChooser *c, const RawObject *object) {
  FOR_ACCESSES(c, access, object) {
    int64_t size = scalar_size(c->l, access->type);
    if (access->kind == ACCESS_ATOMIC &&
        (size > WORD || (size == WORD && opcode_of(c->m, access->type) == SpvOpTypeFloat)))
      return access->type;
  }
  return type_word(c->m);
}

// ---- Choosing ----

static bool may_retype(TypeChooser *c, const RawObject *object) {
  Module *m = c->m;
  if (object->is_pinned || !extent_of(c->l, object->type) ||
      type_contains(c->l, object->type, CONTENT_OPAQUE | CONTENT_ODD_MATRIX) ||
      value_is_decorated(m, object->root, DECORATION_UNKNOWN) ||
      value_decoration(m, object->root, SpvDecorationLinkageAttributes, NULL) ||
      !initializer_is_portable(c->p, object))
    return false;
  if (object->storage == SpvStorageClassStorageBuffer ||
      value_decoration(m, object->type, SpvDecorationBufferBlock, NULL))
    return true;
  // Workgroup blocks lie over each other. A length that is not known must be the outermost one.
  const Node *type = def_of(m, object->type);
  bool has_size = extent_of(c->l, object->type) < FAR_OFFSET ||
                  (type->opcode == SpvOpTypeArray && extent_of(c->l, type->args[0]) < FAR_OFFSET &&
                   SAME(type_of(m, type->args[1]), type_word(m)));
  return (spv_storage_class(object->storage)->properties & STORAGE_INTERNAL) && has_size &&
         !value_decoration(m, object->type, SpvDecorationBlock, NULL);
}

static Value choose_type(TypeChooser *c, const RawObject *object) {
  TypeFit declared = fit_of_type(c, object, object->type);
  if (declared >= (is_host_typed(c, object) ? FITS_AS_BITS : FITS_EXACTLY)) return object->type;
  if (can_take_view(c, object)) return object->view;
  Value type = struct_of_accesses(c, object);
  if (type.id) return type;
  Value element = common_element(c, object);
  if (!element.id && declared) return object->type;
  return array_in_place_of(c->p, object, element.id ? element : word_element(c, object));
}

void choose_object_types(PointerLowering *p) {
  Module *m = p->m;
  TypeChooser c = {.p = p, .l = p->l, .m = m};
  PUSH(m, c.accesses, (NotedAccess){0});
  FOR_EACH (const uint32_t, root, p->object_of->keys) idmap_set(p->is_plain, *root, true);
  FOR_FUNCTIONS (m, function) survey_function(&c, function);
  FOR_EACH (RawObject, object, p->objects) {
    object->is_raw |= p->l->is_physical && type_contains(p->l, object->type, CONTENT_NARROW);
    if (!object->is_raw || !object->last_access || !may_retype(&c, object)) continue;
    Value type = choose_type(&c, object);
    object->is_replaced |= !SAME(type, object->type);
    object->type = type;
  }
  VEC_FREE(c.accesses);
}
