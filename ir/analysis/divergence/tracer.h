// Builds the graph of spread.h, in one walk over each function, callees first.
//
//   trace_control.c  branches, exits and the values that jumps pass
//   trace_memory.c   the variables that each invocation has for itself
//   trace_ops.c      ops, and the members of composites
//   trace_calls.c    functions and their calls
//   origins.c        the sources of divergence
#pragma once

#include "ir/analysis/divergence/spread.h"
#include "ir/analysis/dominance.h"

// A struct or vector with up to this many members has a vertex for each, in a value or a variable.
enum { MAX_PARTS = 16 };

// With a count of 1, the one vertex stands for every member.
typedef struct {
  Vertex at[MAX_PARTS];
  uint32_t count;
} PartVertices;

static inline Vertex part_at(const PartVertices *parts, uint32_t index) {
  return parts->at[parts->count > 1 ? index : 0];
}

// The variables that a pointer may lead into: a run of Tracing.variables, which is empty if the
// content is not followed.
typedef struct {
  uint32_t first, count;
  bool is_exact; // it points to all of them, and to nothing more
} Pointees;

// What callers need to know of a function's parameter.
typedef struct {
  Vertex value;
  Pointees pointees;
  bool is_written;
} TracedParameter;

typedef struct {
  const Node *node;
  Vertex entry; // the control flow at its calls
  Vertex result;
  Vertex aborting; // whether some invocations abort in it and others do not
  bool may_abort;
  uint32_t first_parameter;
} TracedFunction;

// The control flow at a node, since the start of its function.
typedef struct {
  uint32_t function;
  Vertex control;
} TracedNode;

struct Uniformity {
  Spread spread;
  VEC(TracedFunction) functions; // these two are counted from 1
  VEC(TracedNode) places;
  IdMap *place_of;   // by node
  IdMap *vertex_of;  // by value
  PairMap late_uses; // (node, value) -> its vertex there, where that is not the value's own
};

// Which of the frames that have already ended can make a value divergent.
typedef enum {
  ENDED_LOOPS, // for a value that all invocations here have computed: only its iteration can differ
  ENDED_ALL,   // for a value that some invocations may have skipped
  ENDED_KINDS,
} EndedKind;

// A frame is a piece of code whose end jumps can go to: a control node, a loop's body, a case that
// falls through, the function, or the whole invocation. Invocations that enter a frame together
// reconverge at its end, unless they leave for a frame further out. A frame has a higher number
// than those around it.
typedef struct {
  uint32_t parent;
  bool is_open;
  Vertex before;      // the control flow at its start, since the start of the function
  Vertex within;      // the control flow where the walk is, since the start of the frame
  Vertex parting;     // whether invocations reach its end by different paths
  uint32_t arrivals;  // how many such paths there are
  Vertex leaving;     // whether some leave for a frame further out, and others do not
  uint32_t outermost; // of the frames that jumps from within go to
  struct {
    uint32_t up;    // once it has ended: a frame around it,
    Vertex parting; // and the partings of those from this one up to there
  } ended[ENDED_KINDS];
} ControlFrame;

enum { INVOCATION_FRAME, FUNCTION_FRAME };

// A variable that each invocation has for itself, or what a parameter points to, or a part of
// either.
typedef struct {
  Vertex always;       // part of every load; all that there is to a global variable
  Vertex initial;      // before any store
  Vertex stored;       // of a parameter: all that its function may write
  uint32_t last_store; // in Tracing.stores
  bool is_global, escapes;
} TracedVariable;

// One store, or several that have been joined into one.
typedef struct {
  Vertex value;
  uint32_t frame;
  uint32_t time;    // how many frames had begun
  uint32_t stretch; // see dominance.h; 0 for joined stores, which hide no earlier one
  uint32_t earlier; // to the same variable
} TracedStore;

// What a loop's later iterations find in a variable.
typedef struct {
  uint32_t variable;
  Vertex vertex;
} CarriedContent;

typedef struct {
  uint32_t frame;
  VEC(CarriedContent) carried;
} OpenLoop;

typedef struct {
  Module *m;
  Uniformity *out;
  Spread *spread;
  IdMap *function_of; // value -> its index in out->functions, once it is traced
  VEC(TracedParameter) parameters;

  Dominance dominance;
  VEC(ControlFrame) frames;
  VEC(OpenLoop) loops;
  uint32_t frame;
  Vertex control;     // where the walk is, since the start of the function
  IdMap *frame_of;    // value -> where it is defined
  IdMap *frame_until; // region -> the frame that a jump to it ends

  WordVec parts;   // lists of vertices, each preceded by its length
  IdMap *parts_of; // value -> where its run starts

  VEC(TracedVariable) variables; // these three are counted from 1
  VEC(TracedStore) stores;
  VEC(Pointees) pointees;
  IdMap *pointees_of; // by pointer
  PairMap carried;    // (the loop's frame, variable) -> its vertex

  PairMap flat_members;  // (struct, member) -> whether a primitive has one value for it
  uint32_t single_lanes; // a bit for each dimension in which every workgroup has the size 1
} Tracing;

static inline TracedFunction *current_function(const Tracing *t) {
  return &LAST(t->out->functions);
}

// ---- trace_control.c ----

// Walks the current function, whose parameters are defined. All its frames have ended afterwards.
void trace_body(Tracing *t);

void trace_define(Tracing *t, Value value, Vertex vertex);
Vertex trace_use(Tracing *t, const Node *user, Value value);

// Whether invocations have left a loop around a value's definition at different times.
Vertex parted_since_definition(Tracing *t, Value value);

// A call in which invocations may abort.
void trace_abort_in_call(Tracing *t, Vertex aborting);

// Whether invocations have diverged in the ended frames, from this one outwards. Moves `frame` to
// the first one that has not ended.
Vertex parted_since(Tracing *t, uint32_t *frame, EndedKind kind);

// ---- trace_memory.c ----

// Starts to track the content of a variable or parameter.
Pointees pointees_begin(Tracing *t, Value root);
Pointees pointees_behind(Tracing *t, Value pointer);

// Follows the result of a chain or a cast too, if its base is followed.
void pointees_derive(Tracing *t, const Node *op, Value base);

// Stops tracking what a value points to, if anything, because `user` lets other code reach it.
void pointees_escape(Tracing *t, Value pointer, const Node *user);

// A read and a write through any pointer. A write that `replaces` hides earlier ones, if the
// pointer is exact.
PartVertices memory_read(Tracing *t, const Node *op, Value pointer);
void memory_write(Tracing *t, Value pointer, PartVertices value, bool replaces);

// All that the function has stored, once it is walked.
Vertex variable_stored(Tracing *t, uint32_t variable);

// Connects the stores in the innermost loop to the loads of its next iteration.
void variables_repeat(Tracing *t);

// ---- trace_ops.c ----

void trace_op(Tracing *t, const Node *op);

// How many parts a type is followed in, at least 1.
uint32_t type_part_count(const Module *m, Value type);

Vertex parts_join(Tracing *t, const PartVertices *parts);

// The parts as they are if there are `count` of them, and else joined into one.
PartVertices parts_fit(Tracing *t, PartVertices parts, uint32_t count);

// ---- trace_calls.c ----

void trace_function(Tracing *t, const Node *function, bool has_unknown_callers);
void trace_call(Tracing *t, const Node *call, const TracedFunction *callee);

// ---- origins.c ----

uint32_t find_single_lanes(const Module *m);

// How divergent the content of untracked memory is, when all invocations read the same address.
// `member` selects a member of the pointee, or is ALL_MEMBERS.
UniformityLevel memory_level(Tracing *t, Value pointer, uint32_t member);

#define ALL_MEMBERS UINT32_MAX

typedef enum {
  OPERANDS_COUNT,
  OPERANDS_CAPPED, // they count, but a subgroup gets one result
  OPERANDS_IGNORED,
} OperandRole;

typedef struct {
  UniformityLevel level; // even with uniform operands
  OperandRole operands;
} OpOrigin;

OpOrigin op_origin(Module *m, const Node *op);
