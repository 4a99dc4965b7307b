// Comparing two modules line by line.
//
//   snapshot.c     copies a module, and sorts the parts whose order means nothing
//   fingerprint.c  hashes its items
//   match*.c       decide which items and values of the two modules correspond
//   compare.c      prints the old module with the names of the new one, and pairs the lines
//   hunks.c        cuts the result into hunks
//   unified.c, side_by_side.c   show them
//
// The pass report (pass_report.c, history.c) compares versions of one module instead.
#pragma once

#include "print/diff/match.h"
#include "print/html/render.h"

// A copy of a module, which owns its listing.
typedef struct {
  Module *copy;
  ListingOptions options;
  Listing listing;
} Snapshot;

// What is left out of a snapshot. Each level implies those before it.
typedef enum { WITH_ALL, WITHOUT_UNUSED, WITHOUT_DEBUG } Detail;

// Whether a snapshot shows the IR as it is, or as it comes back from SPIR-V.
typedef enum { AS_IT_IS, AS_LIFTED } SnapshotView;

// A failure is reported in `m`. The snapshot must be dropped in any case.
spvt_status snapshot_take(Snapshot *snapshot, Module *m, Detail detail, SnapshotView view);
void snapshot_drop(Snapshot *snapshot);

// Repeats in `m` the error with which a job on one of its copies ended.
spvt_status forward_failure(Module *m, const Module *copy, spvt_status status);

enum { OLD, NEW };

typedef struct {
  uint32_t lines[2]; // counted from 1; 0 where a side has none
  uint32_t part;     // the same for the rows of one function, and 0 outside functions
  bool differs;
} Row;

typedef struct {
  Module *m;
  Listing old;     // with the names of the new module
  bool shares_ids; // the sides are versions of one module
  Side sides[2];
  VEC(Row) rows;
  uint32_t changed[2]; // how many lines are removed, and added
} Comparison;

// Must run in a job on the old snapshot's copy, from which it allocates.
void compare(Comparison *c, const Snapshot *old, const Snapshot *new);

// Compares two versions of one module, in which each value has the same name.
void compare_versions(Comparison *c, Module *m, const Outline *old, const Outline *new);

static inline const Listing *side_listing(const Comparison *c, int side) {
  return c->sides[side].outline.listing;
}

// Whether two lines, counted from 0, differ in more than indentation.
bool lines_differ(const Comparison *c, uint32_t old, uint32_t new);

// Finds the rows of the next hunk behind `hunk`, which starts as zero.
bool next_hunk(const Comparison *c, uint32_t context, Range *hunk);

// Adds the name of the function or declaration that has a hunk's first change, if it has a name.
void add_hunk_subject(Output *out, const Comparison *c, Range hunk);

// Adds that name and the nodes around the change.
void add_hunk_title(Output *out, const Comparison *c, Range hunk);

// The words in which a row's two lines differ.
void find_changed_words(const Comparison *c, const Row *row, RangeVec marks[2]);

// ---- unified.c ----

typedef struct {
  const char *names[2];
  uint32_t context;
  bool is_colored;
} DiffStyle;

void render_unified(Output *out, const Comparison *c, DiffStyle style);
void render_stat(Output *out, const Comparison *c, DiffStyle style);

// ---- side_by_side.c ----

void render_side_by_side(Output *out, const Comparison *c, DiffStyle style);

// Adds the field "hunks" to a page's data.
void page_add_hunks(Output *out, const Comparison *c, uint32_t context);
