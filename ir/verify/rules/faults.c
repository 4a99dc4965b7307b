// Makes the message of a fault: its cause, the line of IR, the source line and the calls.
#include "ir/analysis/references.h"
#include "ir/core/trail.h"
#include "ir/verify/rules/validator.h"

static bool will_report(const Validator *v) {
  return v->request->speller && !v->is_faulted && v->fault_count < SPVT_MAX_FAULTS;
}

static const Node *enclosing_function(const Module *m, const Node *node) {
  while (node && node->kind != NODE_FUNCTION) node = region_owner(m, node_parent(m, node));
  return node;
}

static const Node *first_reference(Module *m, Value source, Value target) {
  FOR_EACH (const Reference, reference, references_of(module_references(m), source)) {
    if (SAME(reference->target, target)) return reference->user;
  }
  return NULL;
}

// The node's origin, with the shortest chain of calls by which the entry point reaches it.
static uint32_t origin_with_calls(Validator *v) {
  Module *m = v->m;
  uint32_t origin = v->node->origin;
  const Node *function = v->entry ? enclosing_function(m, v->node) : NULL;
  if (!function) return origin;
  for (Value callee = function->result;;) {
    Value caller = {idmap_get(v->entry->reached, callee.id)};
    if (SAME(caller, callee) || !caller.id) return origin_via_call(m, origin, callee, NULL);
    origin = origin_via_call(m, origin, callee, first_reference(m, caller, callee));
    callee = caller;
  }
}

static void report_fault(Validator *v, spvt_severity severity, const char *format, va_list args) {
  const char *cause = format_list(v->m, format, args);
  if (!v->node) {
    report(v->m, severity, (Spot){0}, "%s", cause);
    return;
  }
  Spot spot = node_spot(v->node);
  spot.origin = origin_with_calls(v);
  report(v->m, severity, spot, "%s%s", cause, quote_node(v->m, v->request->speller, v->node));
}

void fault(Validator *v, const char *format, ...) {
  if (will_report(v)) {
    va_list args;
    va_start(args, format);
    report_fault(v, v->request->severity, format, args);
    va_end(args);
  }
  v->fault_count += !v->is_faulted;
  v->is_faulted = true;
}

void caution(Validator *v, const char *format, ...) {
  if (!will_report(v) || v->caution_count++ >= SPVT_MAX_FAULTS) return;
  va_list args;
  va_start(args, format);
  report_fault(v, SPVT_WARNING, format, args);
  va_end(args);
}

const char *spell(Validator *v, Value global) {
  if (!will_report(v)) return "";
  if (!global.id || !value_is_global(v->m, global)) return describe_value(v->m, global);
  return v->request->speller->value(v->request->speller->context, global);
}

void fault_type(Validator *v, const char *subject, const char *wanted, Value type) {
  fault(v, "%s must be %s, not %s", subject, wanted, spell(v, type));
}

void expect_type(Validator *v, const char *subject, Value type, Value wanted) {
  if (!SAME(type, wanted)) fault_type(v, subject, spell(v, wanted), type);
}

const char *name_operand(Validator *v, const RuledOp *op, uint32_t index) {
  return will_report(v) ? format_text(v->m, "operand %u of %s", index + 1, op->entry->name) : "";
}

const char *name_result(Validator *v, const RuledOp *op) {
  return will_report(v) ? format_text(v->m, "the result of %s", op->entry->name) : "";
}

const char *name_enumerant(const SpvKind *kind, uint32_t number) {
  const SpvEntry *entry = spv_find_number(&kind->enumerants, number);
  return entry ? entry->name : "an unknown one";
}
