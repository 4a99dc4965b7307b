// A patience diff with a bounded number of rounds.
//
// A gap is a range of entries that are not paired yet. Each round pairs the equal entries at both
// ends of a gap, and then the longest ordered run of entries whose key is rare in it. The gaps
// between those go to the next round, which may use a looser key. A narrow gap gets an optimal
// alignment.
#include "print/diff/align.h"

enum {
  NARROW = 48,        // table cells for each entry of a gap
  RARE = 32,          // how often a key may come on the side that has it least
  ROUNDS_PER_KEY = 3, // the last of them may also pair common keys
};

typedef struct {
  uint32_t a, a_end, b, b_end;
} Gap;

typedef struct {
  Module *m;
  const Entry *a, *b;
  uint32_t last_equal;
  PairVec *pairs;
  WordVec table;
} Aligner;

static void add_pair(Aligner *s, uint32_t a, uint32_t b) {
  PUSH(s->m, *s->pairs, (Pair){s->a[a].line, s->b[b].line});
}

static bool share_key(const Aligner *s, uint32_t a, uint32_t b, uint32_t key) {
  return s->a[a].keys[key] && s->a[a].keys[key] == s->b[b].keys[key];
}

static bool are_alike(const Aligner *s, uint32_t a, uint32_t b, uint32_t key) {
  return share_key(s, a, b, key) || memcmp(s->a[a].keys, s->b[b].keys, sizeof s->a[a].keys) == 0;
}

static Gap trim(Aligner *s, Gap g, uint32_t key) {
  while (g.a < g.a_end && g.b < g.b_end && are_alike(s, g.a, g.b, key)) add_pair(s, g.a++, g.b++);
  while (g.a < g.a_end && g.b < g.b_end && are_alike(s, g.a_end - 1, g.b_end - 1, key))
    add_pair(s, --g.a_end, --g.b_end);
  return g;
}

// ---- Narrow gaps ----

static uint32_t score(const Aligner *s, uint32_t a, uint32_t b) {
  uint32_t sum = 0;
  for (uint32_t key = 0; key < KEY_COUNT; key++)
    sum += share_key(s, a, b, key) * (key <= s->last_equal ? 8U : 1U);
  return sum;
}

// table[i][j] is the best score for the entries from i and from j on.
static void align_narrow(Aligner *s, Gap g) {
  size_t rows = g.a_end - g.a;
  size_t width = g.b_end - g.b + 1;
  RESERVE(s->m, s->table, (rows + 1) * width);
  uint32_t *table = memset(s->table.at, 0, (rows + 1) * width * sizeof *table);
  for (uint32_t a = g.a_end; a-- > g.a;) {
    for (uint32_t b = g.b_end; b-- > g.b;) {
      uint32_t *cell = &table[(a - g.a) * width + (b - g.b)];
      uint32_t paired = cell[width + 1] + score(s, a, b);
      *cell = MAX(paired, MAX(cell[1], cell[width]));
    }
  }
  for (uint32_t a = g.a, b = g.b; a < g.a_end && b < g.b_end;) {
    const uint32_t *cell = &table[(a - g.a) * width + (b - g.b)];
    uint32_t gain = score(s, a, b);
    if (gain && *cell == cell[width + 1] + gain)
      add_pair(s, a++, b++);
    else if (*cell == cell[width])
      a++;
    else
      b++;
  }
}

// ---- Wide gaps ----

typedef struct {
  uint32_t in_a, in_b;
  uint32_t first, taken; // of its members
} Bucket;

static Bucket *bucket_of(Module *m, PairMap *index, Bucket *buckets, uint32_t key) {
  uint32_t *slot = pairmap_at(m, index, key, 0);
  if (!*slot) *slot = index->entries.count;
  return &buckets[*slot - 1];
}

// The indices of the gap's entries in b, sorted into their buckets.
static uint32_t *fill_buckets(Aligner *s, Gap g, uint32_t key, PairMap *index, Bucket *buckets) {
  Module *m = s->m;
  uint32_t *members = TEMP(m, uint32_t, g.b_end - g.b);
  for (uint32_t a = g.a; a < g.a_end; a++) bucket_of(m, index, buckets, s->a[a].keys[key])->in_a++;
  for (uint32_t b = g.b; b < g.b_end; b++) bucket_of(m, index, buckets, s->b[b].keys[key])->in_b++;
  for (uint32_t i = 0, end = 0; i < index->entries.count; i++)
    buckets[i].first = end += buckets[i].in_b;
  for (uint32_t b = g.b_end; b-- > g.b;)
    members[--bucket_of(m, index, buckets, s->b[b].keys[key])->first] = b;
  return members;
}

// Offers all pairs with a rare key, and if asked the n-th with the n-th for a common one. For one
// entry of a they come last first, so that a rising run takes at most one of them.
static PairVec find_candidates(Aligner *s, Gap g, uint32_t key, bool takes_common) {
  Module *m = s->m;
  PairMap index = {0};
  Bucket *buckets = TEMP(m, Bucket, g.a_end - g.a + g.b_end - g.b);
  uint32_t *members = fill_buckets(s, g, key, &index, buckets);
  PairVec candidates = {0};
  for (uint32_t a = g.a; a < g.a_end; a++) {
    if (!s->a[a].keys[key]) continue;
    Bucket *bucket = bucket_of(m, &index, buckets, s->a[a].keys[key]);
    const uint32_t *others = members + bucket->first;
    if (MIN(bucket->in_a, bucket->in_b) <= RARE) {
      for (uint32_t i = bucket->in_b; i--;) PUSH(m, candidates, (Pair){a, others[i]});
    } else if (takes_common && bucket->taken < bucket->in_b) {
      PUSH(m, candidates, (Pair){a, others[bucket->taken++]});
    }
  }
  pairmap_free(&index);
  temp_free(buckets);
  temp_free(members);
  return candidates;
}

// Keeps the longest run of pairs in which b rises.
static void keep_ordered(Module *m, PairVec *pairs) {
  uint32_t *tails = TEMP(m, uint32_t, pairs->count); // the best last pair for each length
  uint32_t *before = TEMP(m, uint32_t, pairs->count);
  uint32_t length = 0;
  for (uint32_t i = 0; i < pairs->count; i++) {
    uint32_t low = 0;
    for (uint32_t high = length; low < high;) {
      uint32_t middle = (low + high) / 2;
      if (pairs->at[tails[middle]].b < pairs->at[i].b)
        low = middle + 1;
      else
        high = middle;
    }
    before[i] = low ? tails[low - 1] : 0;
    tails[low] = i;
    length = MAX(length, low + 1);
  }
  for (uint32_t i = length; i > 1; i--) tails[i - 2] = before[tails[i - 1]];
  for (uint32_t i = 0; i < length; i++) pairs->at[i] = pairs->at[tails[i]];
  pairs->count = length;
  temp_free(tails);
  temp_free(before);
}

static bool is_narrow(Gap g) {
  uint64_t rows = g.a_end - g.a;
  uint64_t columns = g.b_end - g.b;
  return rows * columns <= NARROW * (rows + columns);
}

static void align_gap(Aligner *s, Gap g, uint32_t round) {
  uint32_t key = round / ROUNDS_PER_KEY;
  if (!round || (key < KEY_COUNT && !is_narrow(g))) g = trim(s, g, key);
  if (g.a == g.a_end || g.b == g.b_end) return;
  if (is_narrow(g)) align_narrow(s, g);
  if (is_narrow(g) || key == KEY_COUNT) return;

  bool takes_common = key == s->last_equal && round % ROUNDS_PER_KEY == ROUNDS_PER_KEY - 1;
  PairVec anchors = find_candidates(s, g, key, takes_common);
  if (anchors.count) keep_ordered(s->m, &anchors);
  // Without an anchor, the same search would find none again.
  bool is_stuck = !anchors.count && key != s->last_equal;
  uint32_t next = is_stuck ? (key + 1) * ROUNDS_PER_KEY : round + 1;
  FOR_EACH (const Pair, anchor, anchors) {
    align_gap(s, (Gap){g.a, anchor->a, g.b, anchor->b}, next);
    add_pair(s, anchor->a, anchor->b);
    g.a = anchor->a + 1;
    g.b = anchor->b + 1;
  }
  VEC_FREE(anchors);
  align_gap(s, g, next);
}

void align(Module *m, Entries a, Entries b, uint32_t last_equal, PairVec *pairs) {
  Aligner s = {m, a.at, b.at, last_equal, pairs, {0}};
  align_gap(&s, (Gap){0, a.count, 0, b.count}, 0);
  VEC_FREE(s.table);
}
