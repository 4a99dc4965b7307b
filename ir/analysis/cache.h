// The cache in which each analysis keeps its answer until an edit makes it stale.
//
// Each analysis has its own accessor, such as function_uses(). That computes the answer, unless the
// module's Revisions show that the cached one still holds. The answer is a snapshot: a pass may go
// on using it while it edits, until the same analysis is next asked for. Only one function's answer
// is kept, since passes finish one function before they start the next.
#pragma once

#include "ir/core/ir.h"

typedef enum {
  ANALYSIS_FACTS,
  ANALYSIS_EDGES,
  ANALYSIS_POSITIONS,
  ANALYSIS_DOMINATORS,
  ANALYSIS_USES,
  ANALYSIS_LOOPS,
  ANALYSIS_REFERENCES,
  ANALYSIS_LAYOUTS,
  ANALYSIS_UNIFORMITY,
  ANALYSIS_COUNT,
} AnalysisKind;

typedef struct {
  AnalysisKind kind;
  size_t answer_size;
  // `answer` is zeroed the first time. After that it is the last answer, whose storage can be
  // reused.
  void (*compute)(Module *m, const Node *function, void *answer);
} Analysis;

typedef struct {
  void *answer;
  const Node *function; // null for an answer about the whole module
  uint64_t revision;
  bool holds;
} CachedAnswer;

typedef struct Analyses {
  CachedAnswer answers[ANALYSIS_COUNT];
} Analyses;

void *analysis_compute(Module *m, const Analysis *analysis, const Node *function,
                       uint64_t revision);

// `revision` is a count that grows with each edit that can change the answer.
static inline void *analysis_ask(Module *m, const Analysis *analysis, const Node *function,
                                 uint64_t revision) {
  const CachedAnswer *cached = m->analyses ? &m->analyses->answers[analysis->kind] : NULL;
  if (cached && cached->holds && cached->revision == revision && cached->function == function)
    return cached->answer;
  return analysis_compute(m, analysis, function, revision);
}
