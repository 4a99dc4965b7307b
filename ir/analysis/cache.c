#include "ir/analysis/cache.h"

void *analysis_compute(Module *m, const Analysis *analysis, const Node *function,
                       uint64_t revision) {
  if (!m->analyses) m->analyses = TEMP(m, Analyses, 1);
  CachedAnswer *cached = &m->analyses->answers[analysis->kind];
  void *answer = cached->answer ? cached->answer : temp_alloc(m, 1, analysis->answer_size);
  *cached = (CachedAnswer){answer, function, revision, false};
  analysis->compute(m, function, answer);
  cached->holds = true;
  return answer;
}
