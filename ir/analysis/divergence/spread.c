#include "ir/analysis/divergence/spread.h"

#define FOR_ARCS(s, arc, from)                                                                     \
  for (const Arc *arc = &(s)->arcs.at[(s)->vertices.at[from].last_arc]; arc->to;                   \
       arc = &(s)->arcs.at[arc->next])

void spread_begin(Spread *s, Module *m) {
  *s = (Spread){.m = m};
  vertex_create(s);
  PUSH(m, s->arcs, (Arc){0});
}

void spread_end(Spread *s) {
  VEC_FREE(s->vertices);
  VEC_FREE(s->arcs);
}

Vertex vertex_create(Spread *s) {
  PUSH(s->m, s->vertices, (VertexData){0});
  return s->vertices.count - 1;
}

void vertex_connect(Spread *s, Vertex from, Vertex to, ArcKind kind, const Node *via) {
  if (!from || !to) return;
  PUSH(s->m, s->arcs,
       (Arc){to, s->vertices.at[from].last_arc, via ? via->self : (NodeId){0}, kind});
  s->vertices.at[from].last_arc = s->arcs.count - 1;
}

void vertex_raise(Spread *s, Vertex vertex, UniformityLevel level, const Node *source) {
  Divergence *own = &s->vertices.at[vertex].own;
  if (level > own->level) *own = (Divergence){.level = level, .source = source->self};
}

Vertex vertex_source(Spread *s, UniformityLevel level, const Node *source) {
  Vertex vertex = vertex_create(s);
  vertex_raise(s, vertex, level, source);
  return vertex;
}

Vertex vertex_via(Spread *s, Vertex from, const Node *via) {
  if (!from) return 0;
  Vertex vertex = vertex_create(s);
  vertex_connect(s, from, vertex, ARC_LOCAL, via);
  return vertex;
}

Vertex vertex_join(Spread *s, Vertex a, Vertex b) {
  if (!a || !b || a == b) return a ? a : b;
  Vertex both = vertex_via(s, a, NULL);
  vertex_connect(s, b, both, ARC_LOCAL, NULL);
  return both;
}

Vertex vertex_capped(Spread *s, Vertex from, const Node *op) {
  Vertex vertex = vertex_via(s, from, NULL);
  if (!vertex) return 0;
  s->vertices.at[vertex].is_capped = true;
  s->vertices.at[vertex].own.source = op->self;
  return vertex;
}

// A vertex is looked at again only when it has gained one of its 64 bits.
void spread_parameters(Spread *s, Vertex first) {
  WordVec queue = {0};
  for (Vertex vertex = first; vertex < s->vertices.count; vertex++) {
    if (s->vertices.at[vertex].parameters) PUSH(s->m, queue, vertex);
  }
  for (uint32_t i = 0; i < queue.count; i++) {
    uint64_t bits = s->vertices.at[queue.at[i]].parameters;
    FOR_ARCS(s, arc, queue.at[i]) {
      VertexData *to = &s->vertices.at[arc->to];
      if (arc->kind != ARC_LOCAL || !(bits & ~to->parameters)) continue;
      if (to->is_capped) { // a bit cannot say "but no worse than", so this assumes that worst
        to->own.level = UNIFORM_IN_SUBGROUP;
        continue;
      }
      to->parameters |= bits;
      PUSH(s->m, queue, arc->to);
    }
  }
  VEC_FREE(queue);
}

static Divergence across(const Spread *s, const Arc *arc, Divergence divergence) {
  const Node *via = node_at(s->m, arc->via);
  if (arc->kind != ARC_LOCAL) {
    divergence.call = arc->via;
  } else if (via && node_is_terminator(via)) {
    if (!divergence.exit.id) divergence.exit = arc->via;
  } else if (via) {
    divergence.branch = arc->via;
    divergence.exit = (NodeId){0};
  }
  if (s->vertices.at[arc->to].is_capped)
    divergence.level = MIN(divergence.level, UNIFORM_IN_SUBGROUP);
  return divergence;
}

// Returns whether the arc's end got worse.
static bool follow_arc(Spread *s, const Arc *arc, Divergence from) {
  if (from.level == UNIFORM_IN_DRAW || (from.call.id && arc->kind == ARC_OUT_OF_CALL)) return false;
  Divergence arriving = across(s, arc, from);
  VertexData *to = &s->vertices.at[arc->to];
  Divergence *slot = arriving.call.id ? &to->given : &to->own;
  if (arriving.level <= MAX(slot->level, to->own.level)) return false;
  *slot = arriving;
  return true;
}

// Breadth first, so that the reasons are short ones. A vertex can get worse only a few times.
void spread_divergence(Spread *s) {
  WordVec queue = {0};
  for (Vertex vertex = 1; vertex < s->vertices.count; vertex++) {
    if (vertex_divergence(s, vertex).level != UNIFORM_IN_DRAW) PUSH(s->m, queue, vertex);
  }
  for (uint32_t i = 0; i < queue.count; i++) {
    const VertexData *from = &s->vertices.at[queue.at[i]];
    FOR_ARCS(s, arc, queue.at[i]) {
      bool is_worse = follow_arc(s, arc, from->own);
      if (follow_arc(s, arc, from->given) || is_worse) PUSH(s->m, queue, arc->to);
    }
  }
  VEC_FREE(queue);
}
