// Where the parts of a type lie in memory: sizes, alignments, offsets and strides.
#pragma once

#include "ir/analysis/facts.h"

// No known type is larger, so a sum of a few sizes or offsets cannot overflow.
#define MAX_TYPE_BYTES (UINT64_C(1) << 48)

typedef enum {
  // As Offset, ArrayStride, MatrixStride and RowMajor say. Where one is missing, the part follows
  // the one before it as in the scalar block layout.
  LAYOUT_EXPLICIT,
  // OpenCL's rules, whatever those decorations say: a vector is aligned to its size, which for
  // three lanes is that of four, and a struct is padded as in C unless it is CPacked.
  LAYOUT_NATURAL,
} LayoutRules;

// A type together with how it is laid out in memory. The type alone is not enough: a matrix gets
// its stride and order from the struct that holds it, and its columns get them from the matrix. So
// start from a variable's type, as in `(LaidType){type, LAYOUT_EXPLICIT}`, and reach its parts
// through layout_member().
typedef struct {
  Value type;
  LayoutRules rules;
  uint32_t matrix_stride; // 0 for none
  bool is_row_major;
} LaidType;

typedef enum {
  FOOTPRINT_UNKNOWN = 1 << 0, // void, a type that is not understood, or too large: all else is 0
  // It has a runtime array, or one whose length is a specialization constant. The size counts none
  // of that array's elements.
  FOOTPRINT_UNSIZED = 1 << 1,
  // It has a part to which SPIR-V gives no size. A bool then counts as one byte, and a handle or a
  // logical pointer as eight.
  FOOTPRINT_ABSTRACT = 1 << 2,
  FOOTPRINT_UNDECORATED = 1 << 3, // the explicit layout lacks an offset or a stride somewhere
} FootprintFlag;

typedef struct {
  uint64_t size;               // explicit: up to the last byte that is used. Natural: C's sizeof
  uint64_t stride;             // from one member of an array, matrix or vector to the next
  uint32_t alignment;          // explicit: Vulkan's scalar alignment. Natural: C's alignof
  uint32_t base_alignment;     // Vulkan's, as in std430
  uint32_t extended_alignment; // Vulkan's, as in std140
  uint32_t depth;              // of nesting, 0 for a scalar: lets a walk bound its recursion
  uint32_t flags;
} Footprint;

typedef struct {
  LaidType laid;
  uint64_t offset; // from the start of the composite
} LaidMember;

typedef struct {
  Footprint footprint;
  uint32_t first_member; // of a struct, in Layouts.members
} LayoutRecord;

// The answers so far. Each is worked out when it is first asked for.
typedef struct {
  Module *m;
  // Null, or the values to assume for specialization constants, and the lengths of opaque types
  // that are to be laid out like arrays. The table from module_layouts() has none. To give some,
  // make your own, as in `(Layouts){.m = m, .lengths = lengths}`.
  const IdMap *lengths;
  PairMap index[2]; // by rules: type and matrix layout -> 1 + its index in `records`
  VEC(LayoutRecord) records;
  VEC(LaidMember) members;
} Layouts;

Layouts *module_layouts(Module *m);

// Natural in a kernel, and explicit in a shader.
LayoutRules module_layout_rules(Module *m);

Footprint layout_footprint(Layouts *layouts, LaidType laid);

// False if the layout is unknown, or the type has no such member. An array, a matrix or a vector
// answers past its end too, up to MAX_TYPE_BYTES.
bool layout_member(Layouts *layouts, LaidType composite, uint64_t index, LaidMember *member);

// How far OpPtrAccessChain moves a pointer of this type for each element: its ArrayStride, or else
// the stride that an array of the pointee would have. False if that is unknown.
bool layout_pointer_stride(Layouts *layouts, Value pointer, LaidType pointee, uint64_t *stride);

// `alignment` may be any number but 0.
static inline uint64_t align_up(uint64_t offset, uint64_t alignment) {
  return (offset + alignment - 1) / alignment * alignment;
}
