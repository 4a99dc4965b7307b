// The public questions about uniformity. The analysis lives in temporary memory, so its answers are
// copied into tables that last from call to call.
#include "ir/analysis/uniformity.h"
#include "ir/api/handles.h"

_Static_assert((int)SPVT_UNIFORM_IN_QUAD == (int)UNIFORM_IN_QUAD &&
                   (int)SPVT_DIVERGENT == (int)DIVERGENT,
               "the public levels are those of the analysis");

typedef struct {
  uint32_t first, count; // in `levels`: the node's control flow, and then each of its args
} NodeLevels;

typedef struct UniformityAnswers {
  VEC(uint8_t) values; // by id, as is the next
  VEC(NodeLevels) nodes;
  VEC(uint8_t) levels;
  uint64_t generation;
} UniformityAnswers;

static void note_node(Module *m, UniformityAnswers *answers, const Uniformity *uniformity,
                      const Node *node) {
  answers->nodes.at[node->self.id] = (NodeLevels){answers->levels.count, node->arg_count + 1};
  PUSH(m, answers->levels, (uint8_t)control_divergence(uniformity, node).level);
  for (uint32_t i = 0; i < node->arg_count; i++)
    PUSH(m, answers->levels, (uint8_t)arg_divergence(uniformity, node, i).level);
}

static void analyze_job(Module *m, void *unused) {
  (void)unused;
  catch_up(m);
  Uniformity *uniformity = uniformity_analyze(m);
  UniformityAnswers answers = {.generation = m->editor->generation};
  for (uint32_t id = 0; id < m->values.count; id++)
    PUSH(m, answers.values, (uint8_t)value_divergence(uniformity, (Value){id}).level);
  for (uint32_t id = 0; id < m->nodes.count; id++) PUSH(m, answers.nodes, (NodeLevels){0});
  FOR_FUNCTIONS (m, function) {
    FOR_TREE (m, node, first_region(m, function)) note_node(m, &answers, uniformity, node);
  }
  uniformity_free(uniformity);

  if (!m->editor->uniformity) m->editor->uniformity = LASTING(m, UniformityAnswers);
  UniformityAnswers *kept = m->editor->uniformity;
  void *old[] = {kept->values.at, kept->nodes.at, kept->levels.at};
  void *fresh[] = {answers.values.at, answers.nodes.at, answers.levels.at};
  for (size_t i = 0; i < LENGTH(old); i++) {
    temp_free(old[i]);
    temp_keep(m, fresh[i]);
  }
  *kept = answers;
}

spvt_status spvt_analyze_uniformity(spvt_module *module) {
  return module_read(module, analyze_job, NULL);
}

// Null if there are none, or a pass has run since. Call it after a find_ function, which catches
// up.
static const UniformityAnswers *current_answers(const Module *m) {
  const UniformityAnswers *answers = m->editor->uniformity;
  return answers && answers->generation == m->editor->generation ? answers : NULL;
}

spvt_uniformity spvt_value_uniformity(spvt_module *m, spvt_value value) {
  bool exists = find_value(m, value, __func__)->type.id;
  const UniformityAnswers *answers = exists ? current_answers(m) : NULL;
  if (!answers || value.id >= answers->values.count) return SPVT_UNIFORMITY_UNKNOWN;
  return (spvt_uniformity)answers->values.at[value.id];
}

static spvt_uniformity node_level(const Module *m, const Node *node, size_t index) {
  const UniformityAnswers *answers = node->self.id ? current_answers(m) : NULL;
  if (!answers || node->self.id >= answers->nodes.count) return SPVT_UNIFORMITY_UNKNOWN;
  NodeLevels levels = answers->nodes.at[node->self.id];
  if (index >= levels.count) return SPVT_UNIFORMITY_UNKNOWN;
  return (spvt_uniformity)answers->levels.at[levels.first + index];
}

spvt_uniformity spvt_control_uniformity(spvt_module *m, spvt_node node) {
  return node_level(m, find_node(m, node, __func__), 0);
}

spvt_uniformity spvt_arg_uniformity(spvt_module *m, spvt_node node, size_t index) {
  const Node *user = find_node(m, node, __func__);
  return index < user->arg_count ? node_level(m, user, index + 1) : SPVT_UNIFORMITY_UNKNOWN;
}
