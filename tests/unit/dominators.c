// Dominators of random graphs, against their definition.
#include "ir/api/jobs.h"
#include "ir/core/diagnostic.h"
#include "lower/structurize/graph.h"

#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

enum { GRAPHS = 2000, MAX_VERTICES = 14, MAX_EDGES_OUT = 3 };

static uint32_t next_random(uint64_t *state, uint32_t bound) {
  *state = *state * 6364136223846793005U + 1442695040888963407U;
  return (uint32_t)(*state >> 33) % bound;
}

// The vertices that the root reaches without passing `avoided`, as bits.
static uint32_t reached_without(const Graph *graph, uint32_t avoided) {
  uint32_t reached = avoided != 0;
  for (uint32_t round = 0; round < graph_size(graph); round++) {
    for (uint32_t v = 0; v < graph_size(graph); v++) {
      if (!(reached >> v & 1)) continue;
      FOR_EACH (const uint32_t, to, graph_neighbours(graph, v))
        reached |= (uint32_t)(*to != avoided) << *to;
    }
  }
  return reached;
}

static void compare_with_definition(Module *m, void *seed) {
  Graph graph = {0};
  uint32_t count = 1 + next_random(seed, MAX_VERTICES);
  for (uint32_t v = 0; v < count; v++) {
    graph_add_vertex(m, &graph);
    for (uint32_t edges = next_random(seed, MAX_EDGES_OUT + 1); edges > 0; edges--)
      graph_add_edge(m, &graph, next_random(seed, count));
  }
  Dominators dominators = dominators_compute(m, &graph, 0);
  uint32_t reached = reached_without(&graph, NO_VERTEX);
  for (uint32_t a = 0; a < count; a++) {
    uint32_t cut_off = reached & ~reached_without(&graph, a);
    for (uint32_t b = 0; b < count; b++)
      assert_int_equal(dominates(&dominators, a, b), cut_off >> b & 1);
  }
}

static void random_graphs_meet_the_definition(void **state) {
  (void)state;
  Module *m = spvt_module_create();
  uint64_t seed = 1;
  for (int i = 0; i < GRAPHS; i++)
    assert_int_equal(module_read(m, compare_with_definition, &seed), SPVT_OK);
  spvt_module_destroy(m);
}

int main(void) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(random_graphs_meet_the_definition)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
