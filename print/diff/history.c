#include "print/diff/history.h"

#include "ir/api/jobs.h"

// Grows a lasting vector with zeros, so that it has this index.
#define COVER(m, vec, index)                                                                       \
  do {                                                                                             \
    if ((index) < (vec).count) break;                                                              \
    RESERVE(m, vec, (index) + 1 - (vec).count);                                                    \
    memset((vec).at + (vec).count, 0, ((index) + 1 - (vec).count) * sizeof *(vec).at);             \
    (vec).count = (index) + 1;                                                                     \
    temp_keep(m, (vec).at);                                                                        \
  } while (0)

bool history_follows(const ModuleHistory *history, const Module *module) {
  // A new module may have the address of one that was destroyed.
  return history->module == module && module->editor->is_reported &&
         module->values.count >= history->names.count;
}

bool history_is_behind(const ModuleHistory *history) {
  Revisions now = history->module->revisions;
  return now.code != history->revisions.code || now.declarations != history->revisions.declarations;
}

// ---- Names ----

// Notes the name of each value that a draft defines. The first version takes the draft's own tags.
static void give_names(ModuleHistory *history, Module *owner, const Listing *draft, bool is_first) {
  const Module *m = history->module;
  COVER(owner, history->names, m->values.count - 1);
  Value last_global = NO_VALUE;
  FOR_EACH (const Span, span, draft->spans) {
    if (!span->defines || !span_is_value(span)) continue;
    bool is_global = span->style == STYLE_GLOBAL;
    if (is_global) last_global = (Value){span->id};
    GivenName now = {shown_name(m, (Value){span->id}), is_global ? NO_VALUE : last_global, 0};
    GivenName *given = &history->names.at[span->id];
    if (given->tag && SAME(given->name, now.name) && SAME(given->function, now.function)) continue;
    uint32_t slot = 2 * now.name.id + is_global;
    COVER(owner, history->highest_tags, slot);
    uint32_t *highest = &history->highest_tags.at[slot];
    now.tag = is_first ? draft->tags[span->id] : *highest + 1;
    *highest = MAX(*highest, now.tag);
    *given = now;
  }
}

// ---- Versions ----

typedef struct {
  const ModuleHistory *names_from; // null for the names that printing gives
  Listing listing;
} ListingJob;

static void make_listing(Module *m, void *context) {
  ListingJob *job = context;
  ListingOptions options = {.with_spans = true, .without_unused = true};
  if (job->names_from) {
    options.tags = TEMP(m, uint32_t, m->values.count);
    for (uint32_t value = 0; value < job->names_from->names.count; value++)
      options.tags[value] = job->names_from->names.at[value].tag;
  }
  job->listing = listing_make(m, options);
  listing_keep(m, &job->listing);
}

static void version_free(Version *version) {
  listing_free(&version->listing);
  outline_free(&version->outline);
  temp_free(version->origins);
}

// The listing is copied, since the report may outlive the module.
static void push_version(ModuleHistory *history, Module *owner, const Listing *listing) {
  Version *versions = history->versions;
  version_free(&versions[OLD]);
  versions[OLD] = versions[NEW];
  versions[OLD].outline.listing = &versions[OLD].listing;

  Version *version = &versions[NEW];
  *version = (Version){.listing.module = listing->module};
  APPEND(owner, version->listing.text, listing->text.at, listing->text.count);
  APPEND(owner, version->listing.spans, listing->spans.at, listing->spans.count);
  APPEND(owner, version->listing.lines, listing->lines.at, listing->lines.count);
  listing_keep(owner, &version->listing);
  version->outline = outline_make(owner, &version->listing);
  outline_keep(owner, &version->outline);
  version->origins = TEMP(owner, uint32_t, listing_line_count(listing));
  temp_keep(owner, version->origins);
  history->revisions = history->module->revisions;
  history->module->editor->is_reported = true;
}

// A draft shows which values need a name.
static spvt_status take_version(ModuleHistory *history, Module *owner, bool is_first) {
  ListingJob job = {0};
  spvt_status status = module_read(history->module, make_listing, &job);
  if (status != SPVT_OK) return status;
  give_names(history, owner, &job.listing, is_first);
  if (!is_first) {
    listing_free(&job.listing);
    job.names_from = history;
    status = module_read(history->module, make_listing, &job);
    if (status != SPVT_OK) return status;
  }
  push_version(history, owner, &job.listing);
  listing_free(&job.listing);
  return SPVT_OK;
}

// For each node, the line that its text starts in, plus 1.
static IdMap *first_lines(Module *owner, const Listing *listing) {
  IdMap *lines = idmap_take(owner);
  for (uint32_t i = 0; i < listing_line_count(listing); i++) {
    const Line *line = &listing->lines.at[i];
    if (line->kind == LINE_CODE && line->node.id && !idmap_get(lines, line->node.id))
      idmap_set(lines, line->node.id, i + 1);
  }
  return lines;
}

spvt_status history_begin(ModuleHistory *history, Module *owner, Module *module) {
  history->module = module;
  history->names.count = history->highest_tags.count = 0;
  spvt_status status = take_version(history, owner, true);
  if (status != SPVT_OK) {
    history->module = NULL;
    return status;
  }
  Version *first = &history->versions[NEW];
  IdMap *lines = first_lines(owner, &first->listing);
  FOR_EACH (const uint32_t, node, lines->keys)
    first->origins[idmap_get(lines, *node) - 1] = idmap_get(lines, *node);
  idmap_return(lines);
  return SPVT_OK;
}

spvt_status history_advance(ModuleHistory *history, Module *owner) {
  return take_version(history, owner, false);
}

// ---- Fates ----

// Where an instruction went whose node is gone: a pass may have made it anew, with the same result
// or the same text. Counted from 1, and 0 for nowhere.
static uint32_t remade_line(const ModuleHistory *history, const Row *row) {
  const Version *new = &history->versions[NEW];
  const Span *result = line_definition(&history->versions[OLD].listing, row->lines[OLD] - 1);
  uint32_t line = row->differs ? 0 : row->lines[NEW];
  if (result && new->outline.def_line[result->id]) line = new->outline.def_line[result->id] + 1;
  return line && !new->origins[line - 1] ? line : 0;
}

FateVec history_trace(ModuleHistory *history, const Comparison *c) {
  const Version *old = &history->versions[OLD];
  Version *new = &history->versions[NEW];
  IdMap *new_lines = first_lines(c->m, &new->listing);
  for (uint32_t i = 0; i < listing_line_count(&old->listing); i++) {
    uint32_t line = idmap_get(new_lines, old->listing.lines.at[i].node.id);
    if (line && old->origins[i]) new->origins[line - 1] = old->origins[i];
  }
  FateVec fates = {0};
  FOR_EACH (const Row, row, c->rows) {
    uint32_t before = row->lines[OLD];
    uint32_t origin = before ? old->origins[before - 1] : 0;
    if (!origin) continue;
    uint32_t after = idmap_get(new_lines, old->listing.lines.at[before - 1].node.id);
    if (!after) after = remade_line(history, row);
    if (after) new->origins[after - 1] = origin;
    if (!after || lines_differ(c, before - 1, after - 1))
      PUSH(c->m, fates, (Fate){origin, before, !after});
  }
  idmap_return(new_lines);
  return fates;
}
