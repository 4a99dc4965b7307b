// The parts of the pass `legalize`. legalize.c says how they work together.
//
// A type is *restricted* if logical addressing lets no phi, select or variable hold it: most
// pointers, images, samplers, and aggregates with any of these in them.
#pragma once

#include "ir/analysis/facts.h"
#include "ir/analysis/layout.h"
#include "ir/analysis/references.h"
#include "ir/core/builder.h"
#include "ir/passes/manager.h"

enum {
  MAX_CHOICES = 1024,     // elements of an array of handles that an index may choose among
  MAX_SPLIT_MEMBERS = 32, // of a whole load or store that split-aggregates takes
};

// Which restricted types the rules look at.
typedef enum {
  RESTRICT_POINTERS,
  RESTRICT_ALL_POINTERS, // also those that VariablePointers allows
  RESTRICT_POINTERS_AND_HANDLES,
} Restriction;

typedef struct {
  PassManager *pm;
  Module *m;
  PassObserver *observer; // of the run, also while hide_from_observer() is in force
  size_t node_limit;      // on the growth of the module
  size_t inlining_limit;  // past so many nodes, pointers are passed as addresses
  IdMap *lowered;         // the functions in which a pointer has become an address

  Restriction restriction;
  IdMap *traits;        // of types, see rules.c
  bool allows_handles;  // in variables, phis and structs
  bool lowers_pointers; // they are logical, or must become so
  bool is_physical;     // the module has physical addressing, which must become logical
  bool is_kernel;       // and it is in OpenCL's dialect
  bool keeps_untyped;   // untyped pointers are left as they are

  // While pointers are lowered. Declaring types does not make these stale.
  LayoutRules layout_rules;
  Layouts layouts;
  IdMap *contents;

  PairMap blamed; // see blame()
  VEC(const char *) blames;
} Legalizer;

// A step that works on one function, and returns whether it changed anything.
typedef bool LegalizeStep(Legalizer *l, Node *function);

// ---- rounds.c: running steps ----

// Sets of functions hold the ids of their nodes.
bool run_step(Legalizer *l, LegalizeStep *step, const IdMap *functions);
bool run_step_on_all(Legalizer *l, LegalizeStep *step);

// Folds, and removes dead code.
bool tidy_functions(Legalizer *l, const IdMap *functions);

// Turns variables into values, also where that takes a restricted phi.
bool promote_all_variables(Legalizer *l, const IdMap *functions);

// Inlines the illegal calls and gives the functions that have work left to `mend`, until nothing
// changes. Returns whether anything did.
typedef bool MendFunctions(Legalizer *l, const IdMap *functions);
bool run_rounds(Legalizer *l, MendFunctions *mend, int max_rounds);

// Inlines the calls of functions whose values are in the set.
bool inline_functions(Legalizer *l, const IdMap *callees);

bool function_drop_debug_uses(Legalizer *l, Node *function);

// Some steps leave types wrong for a later one to mend. No observer is shown the passes between.
static inline void hide_from_observer(const Legalizer *l) {
  l->pm->observer = NULL;
}

static inline void show_to_observer(const Legalizer *l) {
  l->pm->observer = l->observer;
}

static inline bool growth_is_over(const Legalizer *l) {
  return l->m->nodes.count > l->node_limit;
}

// Fails if the module has outgrown its limit.
void check_growth(const Legalizer *l, const Node *cause);

// ---- rules.c: what is legal ----

void rules_begin(Legalizer *l);

// Call after types have changed, too.
void rules_restrict(Legalizer *l, Restriction restriction);

bool type_is_restricted(const Legalizer *l, Value type);

static inline bool value_is_restricted(const Legalizer *l, Value value) {
  return type_is_restricted(l, type_of(l->m, value));
}

// Whether a type is a pointer of the kind that pointers/ can lower, or has one in it.
bool type_is_lowered(const Legalizer *l, Value type);
bool type_holds_pointer(const Legalizer *l, Value type);

// An array of length 0, which SPIR-V does not allow, or an aggregate of nothing else.
bool type_is_zero_sized(const Legalizer *l, Value type);

// Function and Private memory, which no other invocation sees.
static inline bool storage_is_own(uint32_t storage) {
  return storage == SpvStorageClassFunction || storage == SpvStorageClassPrivate;
}

// Undef, or a null pointer. No legal op can tell these from any other restricted value.
bool value_is_unusable(const Module *m, Value value);

// Whether a pointer leads to Function or Private memory that holds something restricted.
bool points_to_restricted_local(const Legalizer *l, Value pointer);

// Whether an op is debug info that would keep something illegal in the module.
bool describes_what_must_go(const Legalizer *l, const Node *op);

// These say what is wrong, or give null.
const char *call_problem(const Legalizer *l, const Node *call);
const char *node_problem(const Legalizer *l, const Node *node);

// Whether any node has a problem, or wants a constant.
bool function_has_work(const Legalizer *l, const Node *function);

// ---- errors.c ----

CycleVisitor fail_on_recursion;

// Notes why an op could not be made legal, for the case that it is still there in the end.
void blame(Legalizer *l, const Node *op, const char *problem);

// Reports each problem that is left, with the calls that lead there, and fails if there is any.
void fail_on_problems(Legalizer *l);

// ---- pointers/: see pointers.h ----

bool module_lower_pointers(Legalizer *l);

// Any kind of access chain, typed or not.
typedef struct {
  Value base;
  Value pointee; // the type that the indices select from
  Value element; // the offset of a PtrAccessChain, or none
  Values indices;
} PointerChain;

bool op_is_chain(const Module *m, const Node *op, PointerChain *chain);

// Whether an op gives the address in its first arg another type, a number's included.
bool op_is_cast(const Node *op);

// The type of the member that indices select, or none.
Value chain_member_type(const Module *m, Value type, Values indices);

// The pointer itself if it has the type.
Value build_pointer_cast(Builder *b, Value type, Value pointer);

// A Block whose one member is an array: a runtime array if the length is none.
Value declare_block_of_array(Module *m, Value element, Value length, uint32_t stride);

// ---- handles/: see descriptors.h ----

bool module_legalize_handles(Legalizer *l);

// InterpolateAtCentroid, InterpolateAtSample and InterpolateAtOffset.
bool op_interpolates(const Node *op);

// Whether an op would be valid for more drivers if an operand of it were constant.
bool op_wants_constant(const Module *m, const Node *op);

// ---- kernels/: see kernels.h ----

void kernels_begin(Legalizer *l);
void kernels_end(Legalizer *l);

// Removes all capabilities and extensions, so that just those which the shader needs come back.
void kernels_drop_features(Module *m);

// What is wrong with an op of a kernel that is left, or null.
const char *kernel_problem(const Legalizer *l, const Node *op);

// ---- atomics.c ----

// The index of the first operand that an atomic computes with.
uint32_t atomic_first_value(const Node *atomic);

// Vulkan has no atomics on an invocation's own memory. There they become loads and stores.
bool function_unshare_atomics(Legalizer *l, Node *function);

// ---- member_phis.c ----

// A vector of integers of another width than 32 bits.
bool type_has_odd_lanes(const Module *m, Value type);
LegalizeStep function_split_member_phis;

// ---- widths/: see shadows.h ----

LegalizeStep function_narrow_integers;

// ---- requirements.c ----

// Kernel, Addresses, and those that imply either.
bool capability_is_for_kernels(uint32_t capability);
bool module_declare_requirements(Module *m);

// ---- One file each ----

bool module_return_from_aborts(Legalizer *l);
bool module_remove_zero_sized(Legalizer *l);
bool module_strip_local_layouts(Legalizer *l);

// ---- leftovers.c ----

// What a module needs before legalization. A resource that it never needed is the host's business.
typedef struct {
  IdMap *resources;
  uint32_t capabilities;
} Needs;

Needs needs_gather(const Legalizer *l);

// Removes dead globals, and those of `before` that are needed no more. Frees `before`.
bool module_remove_leftovers(Module *m, Needs before);
