// The public questions about uniformity, which take an analysis of the whole module.
#include "ir/analysis/cache.h"
#include "ir/analysis/uniformity.h"
#include "ir/api/accept.h"
#include "ir/api/handles.h"

_Static_assert((int)SPVT_UNIFORM_IN_QUAD == (int)UNIFORM_IN_QUAD &&
                   (int)SPVT_DIVERGENT == (int)DIVERGENT,
               "the public levels are those of the analysis");

static void analyze_again(Module *m, const Node *unused, void *answer) {
  (void)unused;
  Uniformity **known = answer;
  if (*known) uniformity_free(*known);
  *known = NULL; // the analysis may fail
  *known = uniformity_analyze(m);
}

// Under a hold, any answer will do that is no older than the hold.
static const Uniformity *current_uniformity(Module *m, bool is_held) {
  static const Analysis analysis = {ANALYSIS_UNIFORMITY, sizeof(Uniformity *), analyze_again};
  const Editor *editor = m->editor;
  const CachedAnswer *last = m->analyses ? &m->analyses->answers[ANALYSIS_UNIFORMITY] : NULL;
  if (is_held && last && last->holds && last->revision >= editor->generation + editor->hold.edits)
    return *(Uniformity **)last->answer;
  module_accept_edits(m);
  return *(Uniformity **)analysis_ask(m, &analysis, NULL, editor->generation + editor->edits);
}

spvt_uniformity spvt_value_uniformity(spvt_module *m, spvt_value value) {
  volatile UniformityLevel level = UNIFORMITY_UNKNOWN;
  QUESTION(m) {
    if (value.id) {
      Value asked = need_operand(m, value);
      level =
          value_divergence(current_uniformity(m, asked.id < m->editor->hold.values), asked).level;
    }
  }
  return (spvt_uniformity)level;
}

spvt_uniformity spvt_arg_uniformity(spvt_module *m, spvt_node node, size_t index) {
  volatile UniformityLevel level = UNIFORMITY_UNKNOWN;
  QUESTION(m) {
    Node *user = node.id ? need_node(m, node) : NULL;
    if (user && index < user->arg_count) {
      node_resolve(m, user);
      const AnalysisHold *hold = &m->editor->hold;
      bool is_held = node.id < hold->nodes && user->args[index].id < hold->values;
      level = arg_divergence(current_uniformity(m, is_held), user, (uint32_t)index).level;
    }
  }
  return (spvt_uniformity)level;
}

spvt_uniformity spvt_control_uniformity(spvt_module *m, spvt_node node) {
  volatile UniformityLevel level = UNIFORMITY_UNKNOWN;
  QUESTION(m) {
    const Node *asked = node.id ? need_node(m, node) : NULL;
    if (asked && !node_is_global(asked))
      level =
          control_divergence(current_uniformity(m, node.id < m->editor->hold.nodes), asked).level;
  }
  return (spvt_uniformity)level;
}
