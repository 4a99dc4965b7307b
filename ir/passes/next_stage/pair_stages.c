// Finds which stage of a module comes before the next stage's module, and which inputs the stages
// that may follow it declare and read.
#include "ir/analysis/facts.h"
#include "ir/core/diagnostic.h"
#include "ir/passes/next_stage/next_stage.h"

static uint32_t stages_after(uint32_t stage) {
  switch (stage) {
  case STAGE_VERT: return STAGE_TESC | STAGE_TESE | STAGE_GEOM | STAGE_FRAG;
  case STAGE_TESC: return STAGE_TESE;
  case STAGE_TESE: return STAGE_GEOM | STAGE_FRAG;
  case STAGE_GEOM:
  case STAGE_MESH: return STAGE_FRAG;
  case STAGE_TASK: return STAGE_MESH;
  default: return 0;
  }
}

static uint32_t stages_of_module(const Module *m) {
  uint32_t stages = 0;
  FOR_NODES (m, node, m->header) {
    if (node->opcode == SpvOpEntryPoint) stages |= stage_of_model(node_literal(node, 0));
  }
  return stages;
}

void next_stages_survey(Module *next, NextStages *survey) {
  survey->name = *next->input.name ? next->input.name : "the next stage";
  survey->has_imports = module_facts(next)->has_imports;
  survey->stages = stages_of_module(next);
  for (uint32_t i = 0; i < GRAPHICS_STAGES; i++) {
    if (!(survey->stages >> i & 1)) continue;
    Traffic inputs = traffic_survey(next, 1U << i, SpvStorageClassInput);
    survey->demands[i] = (StageDemand){inputs.declared, inputs.read};
    traffic_free(&inputs);
  }
}

static const char *describe_any_stages(Module *m, uint32_t stages) {
  return stages ? stages_in_words(m, stages) : "no entry point";
}

static uint32_t find_producer(Module *m, const NextStages *next) {
  uint32_t own = stages_of_module(m), producers = 0;
  for (uint32_t i = 0; i < GRAPHICS_STAGES; i++) {
    if (stages_after(1U << i) & next->stages) producers |= own & 1U << i;
  }
  if (!producers)
    fail(m, "%s is no next stage for this module: it has %s, and this has %s", next->name,
         describe_any_stages(m, next->stages), describe_any_stages(m, own));
  if (producers & (producers - 1))
    fail(m, "%s could follow the %s of this module; pick one entry point first", next->name,
         stages_in_words(m, producers));
  return producers;
}

StagePair stages_pair(Module *m, const NextStages *next) {
  if (next->has_imports)
    fail(m, "%s has imports, which may read any input; link it first", next->name);
  if (module_facts(m)->has_imports || module_facts(m)->has_exports)
    fail(m, "other code may read the outputs of a module with imports or exports; link it first");
  StagePair pair = {.stage = find_producer(m, next)};
  pair.followers = stages_after(pair.stage) & next->stages;
  for (uint32_t i = 0; i < GRAPHICS_STAGES; i++) {
    if (!(pair.followers >> i & 1)) continue;
    slots_unite(&pair.demand.declared, &next->demands[i].declared);
    slots_unite(&pair.demand.read, &next->demands[i].read);
  }
  // The rasterizer reads the built-ins. It never sees those that go to any other stage.
  if (pair.followers & STAGE_FRAG) pair.demand.read.built_ins = UINT32_MAX;
  pair.demand.declared.built_ins = UINT32_MAX;
  return pair;
}
