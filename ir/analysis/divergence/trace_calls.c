// Follows divergence through calls.
//
// A function is traced once, however often it is called. Each of its parameters has a bit, and so
// has each part of what a parameter points to. The bits are propagated through the function, and
// those that reach a result say which arguments that result depends on at each call.
#include "ir/analysis/divergence/tracer.h"
#include "ir/core/types.h"

enum { PARAMETER_BITS = 64 }; // the last one stands for all that are left

// ---- The callee ----

typedef struct {
  uint32_t next_bit;
  UniformityLevel level; // of what unknown callers give
} ParameterSeed;

static Vertex parameter_vertex(Tracing *t, ParameterSeed *seed) {
  Vertex vertex = vertex_create(t->spread);
  VertexData *data = &t->spread->vertices.at[vertex];
  NodeId function = current_function(t)->node->self;
  data->parameters = UINT64_C(1) << seed->next_bit;
  // As if it came through a call, so that it does not reach the results of the known ones.
  data->given = (Divergence){seed->level, .source = function, .call = function};
  seed->next_bit += seed->next_bit < PARAMETER_BITS - 1;
  return vertex;
}

static bool points_to_own_memory(const Module *m, Value value) {
  Space space = spv_storage_class(type_storage_class(m, type_of(m, value)))->space;
  return space == SPACE_FUNCTION || space == SPACE_PRIVATE || space == SPACE_OUTPUT;
}

static void begin_parameter(Tracing *t, Value input, ParameterSeed *seed) {
  TracedParameter parameter = {.value = parameter_vertex(t, seed)};
  idmap_set(t->out->vertex_of, input.id, parameter.value);
  if (points_to_own_memory(t->m, input)) parameter.pointees = pointees_begin(t, input);
  for (uint32_t i = 0; i < parameter.pointees.count; i++)
    t->variables.at[parameter.pointees.first + i].initial = parameter_vertex(t, seed);
  PUSH(t->m, t->parameters, parameter);
}

static void end_parameter(Tracing *t, TracedParameter *parameter) {
  for (uint32_t i = 0; i < parameter->pointees.count; i++) {
    TracedVariable *part = &t->variables.at[parameter->pointees.first + i];
    parameter->is_written |= part->last_store != 0;
    part->stored = variable_stored(t, parameter->pointees.first + i);
  }
}

void trace_function(Tracing *t, const Node *function, bool has_unknown_callers) {
  ParameterSeed seed = {.level = has_unknown_callers ? UNIFORMITY_UNKNOWN : UNIFORM_IN_DRAW};
  Vertex entry = vertex_source(t->spread, seed.level, function);
  uint32_t first = t->parameters.count;
  PUSH(t->m, t->out->functions, (TracedFunction){function, entry, .first_parameter = first});
  FOR_EACH (const Value, input, region_inputs(first_region(t->m, function)))
    begin_parameter(t, *input, &seed);
  trace_body(t);
  for (uint32_t i = first; i < t->parameters.count; i++) end_parameter(t, &t->parameters.at[i]);
  spread_parameters(t->spread, entry);
  pairmap_free(&t->carried);
  idmap_set(t->function_of, function->result.id, t->out->functions.count - 1);
}

// ---- The call ----

typedef struct {
  const Node *node;
  Vertex given[PARAMETER_BITS];
  uint32_t next_bit;
} TracedCall;

// Call in the order in which the callee has handed out its bits.
static void give(Tracing *t, TracedCall *call, Vertex from, Vertex parameter) {
  vertex_connect(t->spread, from, parameter, ARC_INTO_CALL, call->node);
  call->given[call->next_bit] = vertex_join(t->spread, call->given[call->next_bit], from);
  call->next_bit += call->next_bit < PARAMETER_BITS - 1;
}

// What a vertex of the callee is for this call. `via` is what to blame for the arguments' part.
static Vertex take(Tracing *t, const TracedCall *call, Vertex in_callee, const Node *via) {
  if (!in_callee) return 0;
  Vertex here = vertex_create(t->spread);
  vertex_connect(t->spread, in_callee, here, ARC_OUT_OF_CALL, NULL);
  uint64_t bits = t->spread->vertices.at[in_callee].parameters;
  for (uint32_t bit = 0; bits; bit++, bits >>= 1) {
    if (bits & 1) vertex_connect(t->spread, call->given[bit], here, ARC_LOCAL, via);
  }
  return here;
}

static void give_argument(Tracing *t, TracedCall *call, Value argument, TracedParameter parameter) {
  Pointees inside = parameter.pointees;
  give(t, call, trace_use(t, call->node, argument), parameter.value);
  if (!inside.count) {
    pointees_escape(t, argument, call->node);
    return;
  }
  PartVertices content = parts_fit(t, memory_read(t, call->node, argument), inside.count);
  for (uint32_t i = 0; i < inside.count; i++) {
    TracedVariable part = t->variables.at[inside.first + i];
    give(t, call, part_at(&content, i), part.initial);
    if (part.escapes) pointees_escape(t, argument, call->node);
  }
}

static void take_stores(Tracing *t, const TracedCall *call, Value argument, Pointees inside) {
  PartVertices stored = {.count = inside.count};
  for (uint32_t i = 0; i < inside.count; i++)
    stored.at[i] = take(t, call, t->variables.at[inside.first + i].stored, NULL);
  Vertex address = trace_use(t, call->node, argument);
  for (uint32_t i = 0; i < inside.count; i++)
    stored.at[i] = vertex_join(t->spread, stored.at[i], address);
  memory_write(t, argument, stored, false);
}

// The callee took its parameters to point to different variables. That is wrong if it writes
// through one, and another leads to the same.
static void escape_aliased(Tracing *t, const Node *call, const TracedParameter *parameters) {
  enum { GIVEN = 1, WRITTEN = 2 };
  IdMap *seen = idmap_take(t->m); // by variable
  for (uint32_t i = 1; i < call->arg_count; i++) {
    Pointees pointees = pointees_behind(t, call->args[i]);
    for (uint32_t part = pointees.first; part < pointees.first + pointees.count; part++) {
      uint32_t before = idmap_get(seen, part);
      uint32_t now = before | GIVEN | (parameters[i - 1].is_written ? WRITTEN : 0);
      if (before && (now & WRITTEN)) pointees_escape(t, call->args[i], call);
      idmap_set(seen, part, now);
    }
  }
  idmap_return(seen);
}

void trace_call(Tracing *t, const Node *call, const TracedFunction *callee) {
  TracedCall traced = {.node = call};
  Values arguments = values_from(node_args(call), 1);
  const TracedParameter *parameters = &t->parameters.at[callee->first_parameter];
  vertex_connect(t->spread, t->control, callee->entry, ARC_INTO_CALL, call);
  vertex_connect(t->spread, current_function(t)->entry, callee->entry, ARC_INTO_CALL, call);
  escape_aliased(t, call, parameters);
  for (uint32_t i = 0; i < arguments.count; i++)
    give_argument(t, &traced, arguments.at[i], parameters[i]);
  for (uint32_t i = 0; i < arguments.count; i++) {
    if (parameters[i].is_written) take_stores(t, &traced, arguments.at[i], parameters[i].pointees);
  }
  trace_define(t, call->result, take(t, &traced, callee->result, NULL));
  if (callee->may_abort) trace_abort_in_call(t, take(t, &traced, callee->aborting, call));
}
