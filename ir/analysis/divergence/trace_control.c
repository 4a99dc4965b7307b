// Follows divergence through control flow.
//
// A branch on a divergent condition separates the invocations. They reconverge at the end of the
// frame that they jump to (see ControlFrame in tracer.h). Up to that point the control flow is
// divergent. After it, a value is divergent if it depends on the path taken, as a phi does.
#include "ir/analysis/divergence/tracer.h"

// A jump across more frames counts all branches since the start of the function.
enum { MAX_FRAMES_CROSSED = 16 };

static ControlFrame *frame_at(const Tracing *t, uint32_t frame) {
  return &t->frames.at[frame];
}

static void set_control_within(Tracing *t, Vertex within) {
  ControlFrame *frame = frame_at(t, t->frame);
  frame->within = within;
  t->control = vertex_join(t->spread, frame->before, within);
}

static void add_control(Tracing *t, Vertex more) {
  if (more) set_control_within(t, vertex_join(t->spread, frame_at(t, t->frame)->within, more));
}

// ---- Frames ----

static void frame_open(Tracing *t, RegionId end) {
  uint32_t number = t->frames.count;
  PUSH(t->m, t->frames,
       (ControlFrame){t->frame, .is_open = true, .before = t->control, .outermost = number});
  t->frame = number;
  if (end.id) idmap_set(t->frame_until, end.id, number);
}

static void note_leaving(Tracing *t, Vertex leaving, uint32_t target) {
  ControlFrame *frame = frame_at(t, t->frame);
  if (target >= t->frame) return;
  frame->leaving = vertex_join(t->spread, frame->leaving, leaving);
  frame->outermost = MIN(frame->outermost, target);
}

// Returns whether those who reach its end have come different ways, or at different times.
static Vertex frame_close(Tracing *t, bool is_loop) {
  ControlFrame *frame = frame_at(t, t->frame);
  Vertex parting = is_loop || frame->arrivals > 1 ? frame->parting : 0;
  Vertex iterations = is_loop ? vertex_join(t->spread, parting, frame->leaving) : 0;
  frame->is_open = false;
  frame->ended[ENDED_LOOPS].up = frame->ended[ENDED_ALL].up = frame->parent;
  frame->ended[ENDED_LOOPS].parting = iterations;
  frame->ended[ENDED_ALL].parting = is_loop ? iterations : parting;
  t->frame = frame->parent;
  t->control = frame->before;
  add_control(t, frame->leaving);
  note_leaving(t, frame_at(t, t->frame)->within, frame->outermost);
  return parting;
}

// Shortens the way for the next time, as in a union-find.
Vertex parted_since(Tracing *t, uint32_t *frame, EndedKind kind) {
  ControlFrame *first = frame_at(t, *frame);
  if (first->is_open) return 0;
  Vertex further_out = parted_since(t, &first->ended[kind].up, kind);
  first->ended[kind].parting = vertex_join(t->spread, first->ended[kind].parting, further_out);
  *frame = first->ended[kind].up;
  return first->ended[kind].parting;
}

static Vertex control_since(Tracing *t, uint32_t target) {
  Vertex control = 0;
  uint32_t frame = t->frame;
  for (int crossed = 0; crossed < MAX_FRAMES_CROSSED; crossed++) {
    control = vertex_join(t->spread, control, frame_at(t, frame)->within);
    if (frame == target) return control;
    frame = frame_at(t, frame)->parent;
  }
  return t->control;
}

// Some or all invocations go to the end of a frame. `exit` is null unless it is a terminator.
static void leave_for(Tracing *t, uint32_t target, const Node *exit) {
  ControlFrame *end = frame_at(t, target);
  Vertex way = control_since(t, target);
  end->parting = vertex_join(t->spread, end->parting,
                             target == INVOCATION_FRAME ? vertex_via(t->spread, way, exit) : way);
  // One jump out of a loop is as many ways as there are iterations.
  end->arrivals += t->loops.count && LAST(t->loops).frame > target ? 2 : 1;
  if (target < t->frame)
    note_leaving(t, vertex_via(t->spread, frame_at(t, t->frame)->within, exit), target);
}

void trace_abort_in_call(Tracing *t, Vertex aborting) {
  add_control(t, aborting);
  leave_for(t, INVOCATION_FRAME, NULL);
}

// ---- Values ----

void trace_define(Tracing *t, Value value, Vertex vertex) {
  if (!value.id || !vertex) return;
  idmap_set(t->out->vertex_of, value.id, vertex);
  idmap_set(t->frame_of, value.id, t->frame);
}

Vertex parted_since_definition(Tracing *t, Value value) {
  // A value with no vertex is the same in every iteration too.
  if (!idmap_get(t->out->vertex_of, value.id)) return 0;
  uint32_t frame = idmap_get(t->frame_of, value.id);
  return parted_since(t, &frame, ENDED_LOOPS);
}

Vertex trace_use(Tracing *t, const Node *user, Value value) {
  Vertex vertex = idmap_get(t->out->vertex_of, value.id);
  Vertex iterations = parted_since_definition(t, value);
  if (!iterations) return vertex;
  vertex = vertex_join(t->spread, vertex, iterations);
  *pairmap_at(t->m, &t->out->late_uses, user->self.id, value.id) = vertex;
  return vertex;
}

static Vertex hand_over(Tracing *t, const Node *user, Value value) {
  pointees_escape(t, value, user);
  return trace_use(t, user, value);
}

// The inputs of a loop's body have their vertices already, since the repeat comes after their uses.
static void hand_on(Tracing *t, const Node *user, Values values, const Region *target) {
  for (uint32_t i = 0; i < target->input_count; i++) {
    Value input = target->inputs[i];
    Vertex given = hand_over(t, user, values.at[i]), known = idmap_get(t->out->vertex_of, input.id);
    if (target->kind == REGION_BODY)
      vertex_connect(t->spread, given, known, ARC_LOCAL, NULL);
    else
      trace_define(t, input, vertex_join(t->spread, known, given));
  }
}

static void enter_region(Tracing *t, const Region *region, Vertex parting) {
  dominance_enter(&t->dominance, region);
  FOR_EACH (const Value, input, region_inputs(region))
    trace_define(t, *input,
                 vertex_join(t->spread, idmap_get(t->out->vertex_of, input->id), parting));
}

// ---- Nodes ----

static void trace_nodes(Tracing *t, const Region *region);

static Vertex branch_condition(Tracing *t, const Node *branch) {
  return vertex_via(t->spread, trace_use(t, branch, branch->args[0]), branch);
}

static void trace_jump(Tracing *t, const Node *jump) {
  const Region *target = jump_target(t->m, jump);
  if (jump->kind == NODE_JUMP_IF) add_control(t, branch_condition(t, jump));
  hand_on(t, jump, jump_values(jump), target);
  if (target->kind == REGION_BODY) return;
  leave_for(t, idmap_get(t->frame_until, target->self.id), jump->kind == NODE_JUMP ? jump : NULL);
}

static void trace_return(Tracing *t, const Node *node) {
  TracedFunction *function = current_function(t);
  function->result =
      vertex_join(t->spread, function->result, hand_over(t, node, node_arg(node, 0)));
  leave_for(t, FUNCTION_FRAME, node);
}

static void trace_loop(Tracing *t, const Node *loop) {
  const Region *body = first_region(t->m, loop), *continuing = second_region(t->m, loop);
  FOR_EACH (const Value, input, region_inputs(body))
    trace_define(t, *input, vertex_create(t->spread));
  hand_on(t, loop, node_args(loop), body);
  Vertex thinned = vertex_create(t->spread); // whether some have left in earlier iterations
  set_control_within(t, thinned);
  PUSH(t->m, t->loops, (OpenLoop){.frame = t->frame});

  enter_region(t, body, 0);
  frame_open(t, continuing->self);
  trace_nodes(t, body);
  enter_region(t, continuing, frame_close(t, false));
  trace_nodes(t, continuing);

  vertex_connect(t->spread, frame_at(t, t->frame)->within, thinned, ARC_LOCAL, NULL);
  variables_repeat(t);
  t->loops.count--;
}

// The arms of an if, a switch or a scope.
static void trace_arms(Tracing *t, const Node *node) {
  Vertex condition = node->kind == NODE_SCOPE ? 0 : branch_condition(t, node);
  Vertex fallen = 0; // whether some fall into this case, and others do not
  Values entering = values_from(node_args(node), 1);
  FOR_REGIONS (t->m, arm, node) {
    hand_on(t, node, entering, arm);
    entering = values_from(entering, arm->input_count);
    set_control_within(t, vertex_join(t->spread, condition, fallen));
    enter_region(t, arm, fallen);
    bool falls_through = node_goes_to(region_terminator(t->m, arm), arm->next);
    if (falls_through) {
      frame_open(t, arm->next);
      frame_at(t, t->frame)->parting = frame_at(t, frame_at(t, t->frame)->parent)->within;
      frame_at(t, t->frame)->arrivals = 1; // straight from the switch
    }
    trace_nodes(t, arm);
    fallen = falls_through ? frame_close(t, false) : 0;
  }
}

static void trace_control_node(Tracing *t, const Node *node) {
  frame_open(t, node->merge);
  if (node->kind == NODE_LOOP)
    trace_loop(t, node);
  else
    trace_arms(t, node);
  enter_region(t, node_merge(t->m, node), frame_close(t, node->kind == NODE_LOOP));
}

static void note_place(Tracing *t, const Node *node) {
  Uniformity *out = t->out;
  TracedNode place = {out->functions.count - 1, t->control};
  if (LAST(out->places).function != place.function || LAST(out->places).control != place.control)
    PUSH(t->m, out->places, place);
  idmap_set(out->place_of, node->self.id, out->places.count - 1);
}

static void trace_nodes(Tracing *t, const Region *region) {
  FOR_NODES (t->m, node, region) {
    note_place(t, node);
    if (node->kind == NODE_OP) trace_op(t, node);
    if (node_is_jump(node)) trace_jump(t, node);
    if (node->kind == NODE_RETURN) trace_return(t, node);
    if (node->kind == NODE_ABORT) leave_for(t, INVOCATION_FRAME, node);
    dominance_step(&t->dominance, node);
    if (node_is_control(node)) trace_control_node(t, node);
  }
}

void trace_body(Tracing *t) {
  TracedFunction *function = current_function(t);
  const Region *body = first_region(t->m, function->node);
  t->frames.count = t->frame = t->control = 0;
  frame_open(t, (RegionId){0}); // INVOCATION_FRAME
  frame_open(t, (RegionId){0}); // FUNCTION_FRAME
  dominance_begin(&t->dominance, t->m);
  dominance_enter(&t->dominance, body);
  trace_nodes(t, body);
  dominance_end(&t->dominance);
  function->result = vertex_join(t->spread, function->result, frame_close(t, false));
  function->aborting = frame_at(t, INVOCATION_FRAME)->parting;
  function->may_abort = frame_at(t, INVOCATION_FRAME)->arrivals != 0;
}
