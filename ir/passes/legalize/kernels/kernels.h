// Kernels become compute shaders.
//
// That takes two steps around the lowering of pointers. The first makes a naive shader of the
// kernel: its arguments become variables, to which the code keeps its raw pointers. The second
// drops the rest of OpenCL's dialect, whose rules of layout were needed until then.
#pragma once

#include "ir/passes/legalize/legalize.h"

// Whether an enumerant needs a capability that only kernels have.
bool only_kernels_have(const SpvKind *kind, uint32_t number);

// ---- kernel_plan.c: how a host finds a kernel's arguments ----

enum { SIZE_SPEC_IDS = 3 }; // specialization constants 0, 1 and 2 are the workgroup size

typedef enum {
  ARGUMENT_BUFFER,
  ARGUMENT_PUSH_CONSTANT,
  ARGUMENT_LOCAL,
  ARGUMENT_UNSUPPORTED, // an image, a pipe or the like. It is an error to use one
} ArgumentKind;

typedef struct {
  ArgumentKind kind;
  Value parameter;
  Value type;       // of a push constant's value, or of a local array's element; none for bytes
  uint32_t size;    // of that type
  uint32_t offset;  // of a push constant
  uint32_t spec_id; // of a local array's length
  bool is_in_words; // a push constant's type needs a capability or a layout, so words stand for it
  bool is_read_only;
} KernelArgument;

typedef struct {
  Node *entry_point;
  const Node *required_size; // its LocalSize, or null
  KernelArgument *at;
  uint32_t count;
} KernelPlan;

typedef VEC(KernelPlan) KernelPlans;

static inline const char *kernel_name(const KernelPlan *plan) {
  return (const char *)(node_literals(plan->entry_point).at + 1);
}

// A plan for each Kernel entry point, in temporary memory.
KernelPlans plan_kernels(Module *m);

// ---- kernel_entries.c ----

// Gives each kernel an entry point without parameters. Returns the workgroup size as a vec3<u32>:
// a constant, or a Private variable if the kernels differ in it.
Value replace_kernel_entries(Legalizer *l);

// ---- kernel_built_ins.c ----

typedef struct {
  Module *m;
  Value workgroup_size;
  PairMap inputs; // built-in -> its new variable
} BuiltInMapper;

void replace_built_ins(BuiltInMapper *mapper);

// In lanes of 32 bits. None for one that Vulkan cannot tell, such as the number of dimensions.
Value build_built_in(BuiltInMapper *mapper, Builder *b, uint32_t built_in);

// ---- group_copies.c ----

void function_replace_group_copies(BuiltInMapper *mapper, Node *function);

// ---- recipes.c ----

// The scalar result of a function of OpenCL.std, or of an op that only kernels have.
typedef struct {
  const char *name;
  const char *result;
  const char *stored; // what it stores through its last operand, or null
} Recipe;

const Recipe *find_recipe(const char *name);

// None if the operands do not suit the text.
Value build_recipe(Builder *b, Value glsl, const char *text, Value type, Values operands);

// Whether the text is one op, which takes vectors as well.
bool recipe_is_one_op(const char *text);

// ---- saturation.c ----

// A conversion that saturates or names its rounding. None if that is impossible.
bool op_is_special_conversion(const Module *m, const Node *op);
Value build_conversion(Builder *b, Value glsl, const Node *op, Value type, Value operand);

// ---- library_calls.c ----

// `glsl` is the import of GLSL.std.450.
void function_replace_library_calls(Legalizer *l, Node *function, Value glsl);

// ---- synchronization.c ----

LegalizeStep function_translate_synchronization;

// ---- wide_vectors.c ----

LegalizeStep function_split_vector_ops;

// The others are aligned unlike arrays, so they must stay until pointers are lowered.
void module_replace_vector_types(Module *m, bool only_of_pointers);
