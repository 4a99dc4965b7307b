#include "lower/structurize/graph.h"

Graph graph_reversed(Module *m, const Graph *graph) {
  uint32_t count = graph_size(graph);
  uint32_t edges = graph->targets.count;
  // Counts land two places up, so that filling in leaves each start where it belongs.
  uint32_t *start = TEMP(m, uint32_t, count + 2);
  uint32_t *targets = TEMP(m, uint32_t, edges);
  for (uint32_t e = 0; e < edges; e++) start[graph->targets.at[e] + 2]++;
  for (uint32_t v = 2; v < count + 2; v++) start[v] += start[v - 1];
  for (uint32_t v = 0; v < count; v++) {
    FOR_EACH (const uint32_t, to, graph_neighbours(graph, v)) targets[start[*to + 1]++] = v;
  }
  return (Graph){{start, count + 1, count + 2}, {targets, edges, edges}};
}

void graph_free(Graph *graph) {
  VEC_FREE(graph->start);
  VEC_FREE(graph->targets);
}

// A reached vertex, by its preorder number from 1. All fields but `vertex` are such numbers.
typedef struct {
  uint32_t vertex, parent, semi, idom;
  uint32_t ancestor, best; // the forest of evaluate()
  uint32_t bucket;    // a list: those whose semidominator this is, until it is itself put in one
  uint32_t next_edge; // during the search
} Visit;

typedef struct {
  Visit *visits;
  uint32_t *number; // by vertex; 0 if not reached
  uint32_t count;
} Search;

static uint32_t visit(Search *s, const Graph *graph, uint32_t vertex, uint32_t parent) {
  uint32_t n = s->number[vertex] = ++s->count;
  s->visits[n] =
      (Visit){vertex, parent, .semi = n, .best = n, .next_edge = graph->start.at[vertex]};
  return n;
}

// Fills `postorder` as well.
static void search(Search *s, const Graph *graph, uint32_t root, uint32_t *postorder) {
  for (uint32_t n = visit(s, graph, root, 0); n;) {
    Visit *current = &s->visits[n];
    if (current->next_edge == graph->start.at[current->vertex + 1]) {
      *postorder++ = current->vertex;
      n = current->parent;
      continue;
    }
    uint32_t to = graph->targets.at[current->next_edge++];
    if (!s->number[to]) n = visit(s, graph, to, n);
  }
}

// The vertex with the least semidominator on the forest path above n. The path is turned around on
// the way up, which is how the way down finds it.
static uint32_t evaluate(Visit *visits, uint32_t n) {
  uint32_t below = 0;
  uint32_t top = n;
  while (visits[visits[top].ancestor].ancestor) {
    uint32_t above = visits[top].ancestor;
    visits[top].ancestor = below;
    below = top;
    top = above;
  }
  while (below) {
    Visit *current = &visits[below];
    uint32_t next = current->ancestor;
    if (visits[visits[top].best].semi < visits[current->best].semi)
      current->best = visits[top].best;
    current->ancestor = visits[top].ancestor;
    top = below;
    below = next;
  }
  return visits[n].best;
}

// Each bucket is emptied when its owner comes up, so one field serves as head and as link.
static void empty_bucket(Visit *visits, uint32_t owner) {
  for (uint32_t n = visits[owner].bucket; n; n = visits[n].bucket) {
    uint32_t best = evaluate(visits, n);
    visits[n].idom = visits[best].semi < owner ? best : owner;
  }
}

static void find_idoms(const Search *s, const Graph *predecessors) {
  Visit *visits = s->visits;
  for (uint32_t n = s->count; n > 1; n--) {
    Visit *current = &visits[n];
    empty_bucket(visits, n);
    FOR_EACH (const uint32_t, from, graph_neighbours(predecessors, current->vertex)) {
      if (!s->number[*from]) continue;
      uint32_t semi = visits[evaluate(visits, s->number[*from])].semi;
      current->semi = MIN(current->semi, semi);
    }
    current->bucket = visits[current->semi].bucket;
    visits[current->semi].bucket = n;
    current->ancestor = current->parent;
  }
  empty_bucket(visits, 1);
  for (uint32_t n = 2; n <= s->count; n++) {
    if (visits[n].idom != visits[n].semi) visits[n].idom = visits[visits[n].idom].idom;
  }
}

// A dominator comes before its children in `order`: sum sizes upward, then hand out intervals.
static void number_tree(Dominators *d) {
  DomVertex *vertices = d->vertices;
  for (uint32_t i = d->reached; i-- > 0;) {
    DomVertex *vertex = &vertices[d->order[i]];
    vertex->start++;
    if (i) vertices[vertex->idom].start += vertex->start;
  }
  for (uint32_t i = 0; i < d->reached; i++) {
    DomVertex *vertex = &vertices[d->order[i]];
    uint32_t size = vertex->start;
    vertex->start = i ? vertices[vertex->idom].end : 0;
    vertex->end = vertex->start + 1;
    if (i) vertices[vertex->idom].end += size;
  }
}

Dominators dominators_compute(Module *m, const Graph *graph, uint32_t root) {
  uint32_t count = graph_size(graph);
  Dominators d = {TEMP(m, DomVertex, count), TEMP(m, uint32_t, count), 0};
  Search s = {TEMP(m, Visit, count + 1), TEMP(m, uint32_t, count), 0};
  search(&s, graph, root, d.order);
  d.reached = s.count;
  for (uint32_t low = 0, high = s.count - 1; low < high; low++, high--) {
    uint32_t vertex = d.order[low];
    d.order[low] = d.order[high];
    d.order[high] = vertex;
  }
  Graph predecessors = graph_reversed(m, graph);
  find_idoms(&s, &predecessors);
  graph_free(&predecessors);

  for (uint32_t v = 0; v < count; v++) {
    uint32_t idom = s.visits[s.number[v]].idom;
    d.vertices[v] =
        (DomVertex){.rank = NO_VERTEX, .idom = idom ? s.visits[idom].vertex : NO_VERTEX};
  }
  for (uint32_t i = 0; i < d.reached; i++) d.vertices[d.order[i]].rank = i;
  number_tree(&d);
  temp_free(s.visits);
  temp_free(s.number);
  return d;
}

void dominators_free(Dominators *dominators) {
  temp_free(dominators->vertices);
  temp_free(dominators->order);
  *dominators = (Dominators){0};
}
