// Lowering raw pointers. A pointer is an object and a byte offset:
//
//   %p = Bitcast %pair : ptr<u8>            (pair, 0)
//   %q = PtrAccessChain %p, 4               (pair, 4)
//   %r = Select %c, %q, %other              (c ? pair : other, c ? 4 : 0)
//
// An object is a variable. Where the code cannot tell which one is meant, a number says so as it
// runs: the object's *tag*. The work has four steps.
//
//   referents.c      finds the objects that each pointer may refer to, and at which offsets
//   object_types.c   gives each object a type that suits all accesses to it
//   lower_ops.c      turns ops on pointers into arithmetic on tags and offsets (addresses.c)
//   tag_search.c     lifts each access back to access chains into the type of each object
//                    (parts.c, reinterpret.c)
//
// A pointer is *plain* if it is a variable, or a legal access chain into one. Plain pointers into
// an object that keeps its type stay as they are.
#pragma once

#include "ir/passes/legalize/legalize.h"
#include "ir/passes/legalize/pointers/offset_sets.h"

// ---- in_bytes.c: reading ops and types ----

// How far a chain's element moves it for each 1. False if that is not known.
bool chain_stride(Legalizer *l, const PointerChain *chain, int64_t *stride);

// One index of a chain, in bytes: `offset + index * stride`.
typedef struct {
  Value type; // of the member
  int64_t offset, stride;
} IndexStep;

// False if the layout is not known, or the index selects no member.
bool index_step(Legalizer *l, Value composite, Value index, IndexStep *step);

// A matrix counts as densely packed here, since a pointer's type does not tell its stride.
Footprint footprint_of(Legalizer *l, Value type);
bool member_at(Legalizer *l, Value composite, uint64_t index, IndexStep *member);

// The size of a type, or FAR_OFFSET where it has no end that is known.
int64_t extent_of(Legalizer *l, Value type);

// The same without the padding that gives a kernel's vector of three lanes the size of four.
int64_t filled_extent_of(Legalizer *l, Value type);

// An array of blocks. Its elements are separate memories, so each has a tag of its own.
bool type_is_block_array(const Module *m, Value type);

typedef enum {
  CONTENT_NARROW = 1 << 0, // 8- or 16-bit integers
  CONTENT_BOOL = 1 << 1,
  CONTENT_PADDING = 1 << 2,
  CONTENT_OPAQUE = 1 << 3,     // something that is no bits, such as a handle
  CONTENT_ODD_MATRIX = 1 << 4, // one that is not densely packed by columns
} TypeContent;

// Whether a type has any of these anywhere in it.
bool type_contains(Legalizer *l, Value type, uint32_t contents);

// The memory operands of a load or store, or of one side of a copy.
typedef struct {
  uint32_t mask; // without Aligned
  uint32_t alignment;
  Value scope; // for MakePointerAvailable or MakePointerVisible
} AccessOperands;

AccessOperands access_operands(const Node *op, bool is_store);
Value build_load_as(Builder *b, Value type, Value pointer, AccessOperands operands);
void build_store_as(Builder *b, Value pointer, Value value, AccessOperands operands);

// ---- casts.c ----

bool module_make_casts_explicit(Legalizer *l);
LegalizeStep function_sink_casts;

// What a pointer was before its casts.
Value pointer_before_casts(const Legalizer *l, Value pointer);

// ---- copies.c ----

LegalizeStep function_expand_fixed_copies;

// Expands all copies in a function, also those whose size is only known as it runs.
void function_expand_all_copies(Legalizer *l, Node *function);

// ---- referents.c: what pointers refer to ----

// The first objects are none that could be accessed.
enum {
  NULL_OBJECT,    // null, and dangling pointers that are made from constants
  FOREIGN_OBJECT, // an address from outside the module
  EXPOSED_OBJECT, // in numbers only: any of the objects that too many others were mixed with
  FIRST_OBJECT,
};

typedef struct {
  Value root;     // a variable, or a pointer whose origin is not known, such as a parameter
  Value function; // that has the root; none for a global
  Value declared; // the type of its content; for an array of blocks, of one block
  Value type;     // the same, or the one that it gets
  Value view;     // an aggregate type that its address is cast to, if any
  uint32_t storage;
  uint32_t tag, tag_count;
  uint32_t last_access; // see object_types.c
  bool is_read_only;
  bool is_non_uniform;
  bool is_encoded;  // its address gets into a number or into memory
  bool is_raw;      // some access to it is not plain
  bool is_pinned;   // it must keep its type
  bool is_replaced; // it gets another type or storage class
} RawObject;

enum { ANY_SLOT = -1 };

// "The value may hold, at byte `slot`, a pointer into this object at one of these offsets."
typedef struct {
  uint32_t object;
  int64_t slot;
  OffsetSet offsets;
  int64_t slack;  // it may be this much further, at the end of an array, but is then not accessed
  bool is_cast;   // it may not point to what its type says
  bool is_lost;   // it has stepped through a type without a layout
  bool is_number; // it has been an integer since it was last a pointer
  uint8_t changes;
  uint32_t holder, next;
} Referent;

// All the offsets that the pointer can have, whether or not it is accessed there.
OffsetSet referent_reach(const Referent *referent);

typedef struct {
  Legalizer *l;
  Module *m;
  const IdMap *lowered_functions; // those whose pointer parameters and results become addresses

  VEC(RawObject) objects;
  IdMap *object_of;        // root -> index
  VEC(Referent) referents; // counted from 1
  IdMap *first_referent;   // by value
  IdMap *is_plain;         // by pointer

  // An address that must fit in 32 bits has its tag above so many bits of offset. Otherwise this is
  // 0, and an address is two words: the offset, then the tag.
  uint32_t packed_offset_bits;
  uint32_t buffer_scope; // of the atomics that store a part of a word in a buffer
  Value address_type;    // what stands for a pointer in memory and in aggregates
  IdMap *evaluated;      // a SpecConstantOp on addresses -> the plain constant with its bits
} PointerLowering;

void find_referents(PointerLowering *p);

static inline const Referent *referent_at(const PointerLowering *p, uint32_t number) {
  return number ? &p->referents.at[number] : NULL;
}

static inline const Referent *first_referent(const PointerLowering *p, Value value) {
  return referent_at(p, idmap_get(p->first_referent, value.id));
}

#define FOR_REFERENTS(p, referent, value)                                                          \
  for (const Referent *referent = first_referent(p, value); referent;                              \
       referent = referent_at(p, referent->next))

static inline RawObject *object_of(const PointerLowering *p, const Referent *referent) {
  return &p->objects.at[referent->object];
}

// A function has the type of its result, but is no pointer.
static inline bool is_lowered_pointer(const PointerLowering *p, Value value) {
  return type_is_lowered(p->l, type_of(p->m, value)) && def_of(p->m, value)->kind != NODE_FUNCTION;
}

// Whether a pointer is still there after lowering.
static inline bool pointer_stays(const PointerLowering *p, Value pointer) {
  return idmap_get(p->is_plain, pointer.id) &&
         !object_of(p, first_referent(p, pointer))->is_replaced;
}

// ---- object_types.c ----

typedef enum {
  ACCESS_NONE, // the op only hands the pointer on, or computes with it
  ACCESS_LOAD,
  ACCESS_STORE,
  ACCESS_ATOMIC,
  ACCESS_LENGTH,
  ACCESS_OTHER, // it needs a logical pointer to just the type that it names
} RawAccessKind;

// What an op does with the memory behind one of its args.
typedef struct {
  RawAccessKind kind;
  Value type;
  AccessOperands operands;
} RawAccess;

RawAccess access_through(const PointerLowering *p, const Node *op, uint32_t arg);

// The offsets at which the access can be within the object. There may be none.
OffsetSet access_offsets(const PointerLowering *p, const RawAccess *access,
                         const Referent *referent);

// How many bytes a scalar has, or 0 for any other type. Pointers and bools are scalars.
int64_t scalar_size(Legalizer *l, Value type);

void choose_object_types(PointerLowering *p);

// ---- constant_addresses.c ----

// A copy of a SpecConstantOp, to look at only. If it names a cast or a chain, it is that op.
Node constant_as_op(const Module *m, const Node *constant);

void evaluate_constant_addresses(PointerLowering *p);

// What stands for a constant or a variable within a constant: its bits if it is an address, and
// else itself.
Value encoded_constant(const PointerLowering *p, Value value);

// ---- redeclare.c ----

// Whether the object's initializer, if it has one, can be written as a constant of any other type.
bool initializer_is_portable(const PointerLowering *p, const RawObject *object);

// An array of these elements that is as large as the object, in a block if the object is one.
Value array_in_place_of(const PointerLowering *p, const RawObject *object, Value element);

// Gives replaced objects their new types, and puts addresses for pointers in all declarations.
void redeclare_objects(PointerLowering *p);

// ---- addresses.c: tags and offsets as values ----

// `constant + scale * index` bytes. Offsets keep this form for as long as they can, so that the
// index of an element comes out without a division.
typedef struct {
  int64_t constant, scale;
  Value index; // of 32 bits, or none if the scale is 0
} ByteOffset;

typedef struct {
  Value tag;
  ByteOffset offset;
} RawAddress;

void assign_tags(PointerLowering *p);

ByteOffset offset_add(Builder *b, ByteOffset offset, Value index, int64_t stride);

// The greatest number of bytes of which the offset is a multiple by its form, or 0 for offset 0.
int64_t offset_unit(ByteOffset offset);

// The offset divided by `unit` and rounded down: as a 32-bit index of either signedness, or a u32.
Value offset_as_index(Builder *b, ByteOffset offset, int64_t unit);
Value offset_in_units(Builder *b, ByteOffset offset, int64_t unit);

ByteOffset offset_modulo(Builder *b, ByteOffset offset, int64_t divisor);

// The address of a root, or of a constant pointer.
RawAddress address_of_root(const PointerLowering *p, Value pointer);

RawAddress address_after_chain(Legalizer *l, Builder *b, RawAddress address,
                               const PointerChain *chain);

// To and from `address_type`.
Value address_encode(const PointerLowering *p, Builder *b, RawAddress address);
RawAddress address_decode(const PointerLowering *p, Builder *b, Value encoded);

// To and from an integer, or a vector of two.
Value address_to_number(const PointerLowering *p, Builder *b, RawAddress address, Value type);
RawAddress address_from_number(const PointerLowering *p, Builder *b, Value number);

// The type itself, or `address_type` for a pointer.
Value stored_type(const PointerLowering *p, Value type);

// ---- parts.c: finding the member at an offset ----

// A member of an object, and where an access starts within it.
typedef struct {
  const RawObject *object;
  Value type;
  OffsetSet offsets;
  bool has_divided; // an index on the way here takes a division with a remainder
  // Only where code is built:
  Value pointer;
  ByteOffset offset;
} ObjectPart;

// Steps down to the innermost member that is sure to hold all `size` bytes of an access, but stops
// at one of the `wanted` type. Builds the access chains, unless `b` is null.
ObjectPart part_narrow(const PointerLowering *p, Builder *b, ObjectPart part, Value wanted,
                       int64_t size);

ObjectPart part_shift(ObjectPart part, int64_t distance);

// Whether the access is to just this part, as the type that it has.
static inline bool part_is(const ObjectPart *part, Value type) {
  return SAME(part->type, type) && offsets_equal(part->offsets, offsets_exactly(0));
}

// A member of a struct together with the padding behind it.
typedef struct {
  uint32_t index;
  Value type; // none for padding before the first member
  int64_t start, end;
} MemberSlot;

MemberSlot slot_at(Legalizer *l, Value type, int64_t offset);

// One step down to where the access starts, whether or not it ends there too.
ObjectPart part_enter_slot(const PointerLowering *p, Builder *b, ObjectPart part, MemberSlot slot);
ObjectPart part_enter_element(const PointerLowering *p, Builder *b, ObjectPart part);

// A pointer to a member of what `base` points to in an object.
Value build_member_chain(const PointerLowering *p, Builder *b, const RawObject *object, Value base,
                         Value index, Value member);

// ---- reinterpret.c ----

// An access in the making. If it turns out to be impossible, `problem` says why.
typedef struct {
  const PointerLowering *p;
  const Node *op; // for diagnostics
  AccessOperands operands;
  const char *problem;
} AccessBuilder;

Value part_load(AccessBuilder *a, Builder *b, ObjectPart part, Value type);

// `type` is that of the value before lowering.
void part_store(AccessBuilder *a, Builder *b, ObjectPart part, Value type, Value value);

// ---- tag_search.c ----

// Builds what an op does through its arg, once for each object that the address may be in. Gives
// the result, if the op has one; a pointer comes encoded. Returns why that is impossible, or null.
const char *dispatch_access(const PointerLowering *p, Node *function, Node *op, uint32_t arg,
                            const RawAccess *access, RawAddress address, Value *result);

// ---- lower_ops.c ----

// Returns whether the function had any pointer that does not stay.
bool function_lower_pointers(const PointerLowering *p, Node *function);
