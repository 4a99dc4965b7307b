// Resolves symbols: chooses one definition for each, and replaces its imports and other copies by
// that definition.
#include "ir/core/attrs.h"
#include "ir/core/edit.h"
#include "ir/core/globals.h"
#include "ir/link/linker.h"

typedef struct {
  Node *node;
  Str name;
  uint32_t linkage;
} LinkSymbol;

typedef VEC(LinkSymbol) Symbols;

static void collect_symbols(Module *m, const Region *region, Symbols *symbols) {
  FOR_NODES (m, node, region) {
    Words linkage;
    if (!value_decoration(m, node->result, SpvDecorationLinkageAttributes, &linkage)) continue;
    const char *name = (const char *)linkage.at;
    PUSH(m, *symbols, (LinkSymbol){node, str_intern(m, name, strlen(name)), LAST(linkage)});
  }
}

// An export wins over a link-once definition, and that over an import.
static int strength(const LinkSymbol *symbol) {
  return symbol->linkage == SpvLinkageTypeExport ? 2 : symbol->linkage != SpvLinkageTypeImport;
}

// ---- Matching types ----

static const char *function_mismatch(Module *m, const Node *a, const Node *b) {
  if (types_unify(m, a->args[0], b->args[0])) return NULL;
  const Node *first = def_of(m, a->args[0]), *second = def_of(m, b->args[0]);
  if (first->arg_count != second->arg_count)
    return format_text(m, "they have %u and %u parameters", first->arg_count - 1,
                       second->arg_count - 1);
  uint32_t index = 0;
  while (index < first->arg_count && types_unify(m, first->args[index], second->args[index]))
    index++;
  if (index == first->arg_count) return "their types differ in decorations";
  return index ? format_text(m, "the types of parameter %u differ", index)
               : "their return types differ";
}

// Why one cannot stand for the other, or null.
static const char *mismatch(Module *m, const Node *a, const Node *b) {
  if (a->kind != b->kind) return "only one of them is a function";
  if (a->kind == NODE_FUNCTION) return function_mismatch(m, a, b);
  if (a->opcode != b->opcode || !spv_is_variable(a->opcode)) return "they are not both variables";
  if (node_literal(a, 0) != node_literal(b, 0)) return "their storage classes differ";
  bool has_data_type = a->opcode == OP_UNTYPED_VARIABLE && a->arg_count && b->arg_count;
  bool agree = types_unify(m, type_of(m, a->result), type_of(m, b->result)) &&
               (!has_data_type || types_unify(m, a->args[0], b->args[0]));
  return agree ? NULL : "their types differ";
}

// ---- Resolving ----

static void resolve(Linker *l, const LinkSymbol *symbol, const LinkSymbol *chosen) {
  Module *m = l->m;
  const char *name = str_text(m, symbol->name);
  if (symbol->linkage == SpvLinkageTypeExport) {
    link_error(l, symbol->node, "the symbol '%s' is exported by both %s and %s", name,
               file_of(l, chosen->node), file_of(l, symbol->node));
    return;
  }
  const char *problem = mismatch(m, symbol->node, chosen->node);
  if (problem)
    link_error(l, symbol->node, "the symbol '%s' in %s does not match the one in %s: %s", name,
               file_of(l, symbol->node), file_of(l, chosen->node), problem);
  else
    node_replace(m, symbol->node, chosen->node->result);
}

static void report_missing(Linker *l, const LinkSymbol *symbol) {
  enum { MAX_NAMED_FILES = 4 };
  Module *m = l->m;
  uint32_t importer = idmap_get(l->input_of, symbol->node->self.id);
  const char *others = NULL;
  for (uint32_t i = 0; i < l->input_count && l->input_count <= MAX_NAMED_FILES + 1; i++) {
    if (i != importer)
      others = others ? format_text(m, "%s or %s", others, input_name(l, i)) : input_name(l, i);
  }
  link_error(l, symbol->node, "the symbol '%s' is imported by %s, but not exported by %s",
             str_text(m, symbol->name), input_name(l, importer), others ? others : "any input");
}

// Returns whether the symbol keeps its linkage. A kernel imports its built-ins from the driver.
static bool settle_chosen(Linker *l, const LinkSymbol *symbol) {
  Value value = symbol->node->result;
  if (symbol->linkage == SpvLinkageTypeImport) {
    if (!(l->flags & SPVT_LINK_PARTIAL) &&
        !value_decoration(l->m, value, SpvDecorationBuiltIn, NULL))
      report_missing(l, symbol);
    return true;
  }
  if (l->flags & SPVT_LINK_LIBRARY) return true;
  value_undecorate(l->m, value, SpvDecorationLinkageAttributes);
  return false;
}

// SPIR-V asks for an entry point or this capability.
static void drop_linkage_capability(Linker *l) {
  bool has_entry_point = false;
  FOR_NODES (l->m, node, l->m->header) {
    has_entry_point |= spv_section(node->opcode) == SECTION_ENTRY_POINTS;
    if (node->opcode == SpvOpCapability && node_literal(node, 0) == SpvCapabilityLinkage)
      node_remove(l->m, node);
  }
  FOR_NODES (l->m, node, l->m->functions) has_entry_point |= node->opcode == OP_GRAPH_ENTRY_POINT;
  if (!has_entry_point && !l->errors)
    fail(l->m, "no input has an entry point, so the result can only be linked as a library");
}

void link_resolve_symbols(Linker *l) {
  Module *m = l->m;
  Symbols symbols = {0};
  collect_symbols(m, m->globals, &symbols);
  collect_symbols(m, m->functions, &symbols);
  IdMap *chosen = idmap_take(m); // name -> index + 1
  for (uint32_t i = 0; i < symbols.count; i++) {
    uint32_t best = idmap_get(chosen, symbols.at[i].name.id);
    if (!best || strength(&symbols.at[i]) > strength(&symbols.at[best - 1]))
      idmap_set(chosen, symbols.at[i].name.id, i + 1);
  }
  bool keeps_linkage = l->flags & SPVT_LINK_LIBRARY;
  FOR_EACH (LinkSymbol, symbol, symbols) {
    const LinkSymbol *best = &symbols.at[idmap_get(chosen, symbol->name.id) - 1];
    if (symbol == best)
      keeps_linkage |= settle_chosen(l, symbol);
    else
      resolve(l, symbol, best);
  }
  if (!keeps_linkage) drop_linkage_capability(l);
  idmap_return(chosen);
  VEC_FREE(symbols);
}
