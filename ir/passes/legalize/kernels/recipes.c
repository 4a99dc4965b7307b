// The functions of OpenCL.std, as expressions over core ops and GLSL.std.450.
//
// A recipe is in prefix notation. Its words are:
//
//   a b c              the operands
//   FAdd Exp2 ...      a core op or a function of GLSL.std.450, followed by its operands
//   copysign ...       another recipe, or one of the primitives in this file
//   0.5 width top ...  a constant, of the type of the operand before it or else of the result
//
// A recipe of one op alone applies that to all the operands.
#include "ir/passes/legalize/expressions.h"
#include "ir/passes/legalize/kernels/kernels.h"
#include "ir/support/float_bits.h"

#include <math.h>
#include <spirv/unified1/GLSL.std.450.h>

#define PI "3.141592653589793"

// clang-format off
static const Recipe recipes[] = {
    // Floats
    {"acos", "Acos", NULL},   {"acosh", "Acosh", NULL}, {"asin", "Asin", NULL},
    {"asinh", "Asinh", NULL}, {"atan", "Atan", NULL},   {"atan2", "Atan2", NULL},
    {"atanh", "Atanh", NULL}, {"ceil", "Ceil", NULL},   {"cos", "Cos", NULL},
    {"cosh", "Cosh", NULL},   {"exp", "Exp", NULL},     {"exp2", "Exp2", NULL},
    {"fabs", "FAbs", NULL},   {"floor", "Floor", NULL}, {"fma", "Fma", NULL},
    {"fmax", "NMax", NULL},   {"fmin", "NMin", NULL},   {"fmod", "FRem", NULL},
    {"log", "Log", NULL},     {"log2", "Log2", NULL},   {"mad", "Fma", NULL},
    {"powr", "Pow", NULL},    {"sin", "Sin", NULL},     {"sinh", "Sinh", NULL},
    {"sqrt", "Sqrt", NULL},   {"tan", "Tan", NULL},     {"tanh", "Tanh", NULL},
    {"trunc", "Trunc", NULL}, {"divide", "FDiv", NULL}, {"mix", "FMix", NULL},
    {"step", "Step", NULL},   {"fclamp", "NClamp", NULL},
    {"rint", "RoundEven", NULL},        {"rsqrt", "InverseSqrt", NULL},
    {"degrees", "Degrees", NULL},       {"radians", "Radians", NULL},
    {"fmax_common", "FMax", NULL},      {"fmin_common", "FMin", NULL},
    {"smoothstep", "SmoothStep", NULL}, {"ldexp", "Ldexp a b", NULL},
    {"recip", "FDiv 1 a", NULL},
    {"acospi", "FDiv Acos a " PI, NULL},
    {"asinpi", "FDiv Asin a " PI, NULL},
    {"atanpi", "FDiv Atan a " PI, NULL},
    {"atan2pi", "FDiv Atan2 a b " PI, NULL},
    {"to_radians", "FMul FSub a FMul 2 RoundEven FMul a 0.5 " PI, NULL},
    {"cospi", "Cos to_radians a", NULL},
    {"sinpi", "Sin to_radians a", NULL},
    {"tanpi", "Tan to_radians a", NULL},
    {"exp10", "Exp2 FMul a 3.321928094887362", NULL},
    {"log10", "FMul Log2 a 0.3010299956639812", NULL},
    // Near 0, the first terms of their series are better than the plain forms.
    {"expm1", "Select FOrdLessThan FAbs a 0.01 FMul a Fma a Fma a 0.16666666666666666 0.5 1 "
              "FSub Exp a 1", NULL},
    {"log1p", "Select FOrdLessThan FAbs a 0.01 FMul a Fma a Fma a 0.3333333333333333 -0.5 1 "
              "Log FAdd a 1", NULL},
    // Polynomials that were fitted at Chebyshev nodes, to the precision of a float: erf(x) / x in
    // x^2 up to 1, and erfc(x) exp(x^2) / t in t = 2 / (2 + x).
    {"erf_over_x", "Fma a Fma a Fma a Fma a Fma a Fma a 7.87587507e-05 -0.000801686429 "
                   "0.00518908742 -0.026854212 0.112835947 -0.376126267 1.12837917", NULL},
    {"scaled_erfc", "FMul a Fma a Fma a Fma a Fma a Fma a Fma a Fma a Fma a Fma a 0.0174617485 "
                    "-0.149686442 0.486789893 -0.741037219 0.47489558 -0.124030559 0.233335383 "
                    "0.237211594 0.283001592 0.282058422", NULL},
    {"erfc_of_size", "FMul Exp FNegate FMul a a scaled_erfc FDiv 2 FAdd FAbs a 2", NULL},
    {"erf", "Select FOrdLessThan FAbs a 1 FMul a erf_over_x FMul a a copysign FSub 1 erfc_of_size a a", NULL},
    {"reflect_erfc", "Select FOrdLessThan a 0 FSub 2 b b", NULL},
    {"erfc", "reflect_erfc a erfc_of_size a", NULL},
    {"copysign", "float BitwiseOr BitwiseAnd bits a top BitwiseAnd bits b bottom", NULL},
    {"sign", "Select IsNan a 0 Select FOrdEqual a 0 a FSign a", NULL},
    {"round", "Select FOrdGreaterThanEqual FAbs FSub a Trunc a 0.5 FAdd Trunc a FSign a Trunc a", NULL},
    {"fdim", "Select FOrdLessThanEqual a b 0 FSub a b", NULL},
    {"maxmag", "Select FOrdGreaterThan FAbs a FAbs b a Select FOrdLessThan FAbs a FAbs b b NMax a b", NULL},
    {"minmag", "Select FOrdLessThan FAbs a FAbs b a Select FOrdGreaterThan FAbs a FAbs b b NMin a b", NULL},
    {"hypot_in_order", "Select FOrdEqual a 0 0 FMul a Sqrt Fma FDiv b a FDiv b a 1", NULL},
    {"hypot", "hypot_in_order FMax FAbs a FAbs b FMin FAbs a FAbs b", NULL},
    // Pow takes no base below 0, and no power of 0 that is not positive.
    {"pow_of_size", "Select FOrdEqual a 0 Select FOrdLessThan b 0 inf 0 Pow FAbs a b", NULL},
    {"sign_of_power", "Select FUnordNotEqual Trunc a a nan Select FOrdEqual Fract FMul a 0.5 0 1 -1", NULL},
    {"pow", "Select FOrdEqual b 0 1 FMul Select FOrdLessThan a 0 sign_of_power b 1 pow_of_size a b", NULL},
    {"pown", "pow a to_float b", NULL},
    {"rootn", "FMul pow_of_size a FDiv 1 to_float b "
              "Select FOrdLessThan a 0 Select IEqual BitwiseAnd b 1 0 nan -1 1", NULL},
    {"cbrt", "copysign pow_of_size a 0.3333333333333333 a", NULL},
    {"remainder", "Fma FNegate RoundEven FDiv a b b a", NULL},
    {"ilogb", "Select FOrdEqual a 0 bottom Select IsFinite a ISub exponent a 1 top", NULL},
    {"logb", "Select FOrdEqual a 0 FNegate inf Select IsFinite a to_float ISub exponent a 1 FAbs a", NULL},
    {"nan", "FAbs nan", NULL},
    {"step_toward", "float IAdd bits a Select LogicalEqual FOrdLessThan a b FOrdGreaterThan a 0 1 ones", NULL},
    {"nextafter", "Select Unordered a b FAdd a b Select FOrdEqual a b b "
                  "Select FOrdEqual a 0 copysign least b step_toward a b", NULL},
    {"fract", "Select IsNan a a Select IsInf a 0 FMin FSub a Floor a below_one", "Floor a"},
    {"modf", "copysign Select IsInf a 0 FSub a Trunc a a", "Trunc a"},
    {"sincos", "Sin a", "Cos a"},
    {"frexp", "Select IsFinite a mantissa a a", "Select IsFinite a exponent a 0"},
    {"remquo", "remainder a b", "to_int FRem RoundEven FDiv a b 128"},

    // Integers
    {"s_abs", "SAbs", NULL},     {"u_abs", "CopyObject", NULL}, {"s_clamp", "SClamp", NULL},
    {"u_clamp", "UClamp", NULL}, {"s_max", "SMax", NULL},       {"u_max", "UMax", NULL},
    {"s_min", "SMin", NULL},     {"u_min", "UMin", NULL},       {"s_mul24", "IMul", NULL},
    {"u_mul24", "IMul", NULL},
    {"s_mad24", "IAdd IMul a b c", NULL},
    {"u_mad24", "IAdd IMul a b c", NULL},
    {"s_abs_diff", "ISub SMax a b SMin a b", NULL},
    {"u_abs_diff", "ISub UMax a b UMin a b", NULL},
    {"s_hadd", "IAdd BitwiseAnd a b ShiftRightArithmetic BitwiseXor a b 1", NULL},
    {"u_hadd", "IAdd BitwiseAnd a b ShiftRightLogical BitwiseXor a b 1", NULL},
    {"s_rhadd", "ISub BitwiseOr a b ShiftRightArithmetic BitwiseXor a b 1", NULL},
    {"u_rhadd", "ISub BitwiseOr a b ShiftRightLogical BitwiseXor a b 1", NULL},
    {"limit_toward", "Select SLessThan a 0 bottom top", NULL},
    {"s_add_sat", "Select SLessThan BitwiseAnd BitwiseXor a IAdd a b BitwiseXor b IAdd a b 0 "
                  "limit_toward a IAdd a b", NULL},
    {"s_sub_sat", "Select SLessThan BitwiseAnd BitwiseXor a b BitwiseXor a ISub a b 0 "
                  "limit_toward a ISub a b", NULL},
    {"u_add_sat", "IAdd a UMin b Not a", NULL},
    {"u_sub_sat", "ISub a UMin a b", NULL},
    {"s_mul_hi", "signed_high a b", NULL},
    {"u_mul_hi", "unsigned_high a b", NULL},
    {"s_mad_hi", "IAdd signed_high a b c", NULL},
    {"u_mad_hi", "IAdd unsigned_high a b c", NULL},
    {"signs", "ShiftRightArithmetic a ISub width 1", NULL},
    {"saturate_pair", "Select IEqual a signs b b limit_toward a", NULL},
    {"s_mad_sat", "saturate_pair IAdd IAdd signed_high a b signs c Select ULessThan IAdd IMul a b c c 1 0 "
                  "IAdd IMul a b c", NULL},
    {"u_mad_sat", "Select IEqual unsigned_high a b 0 u_add_sat IMul a b c ones", NULL},
    {"rotate", "BitwiseOr ShiftLeftLogical a BitwiseAnd b ISub width 1 "
               "ShiftRightLogical a BitwiseAnd SNegate b ISub width 1", NULL},
    {"s_upsample", "u_upsample a b", NULL},
    {"u_upsample", "BitwiseOr ShiftLeftLogical widen a UDiv width 2 widen b", NULL},
    {"popcount", "count_bits a", NULL},
    {"clz", "ISub ISub width 1 highest_bit a", NULL},
    {"ctz", "count_bits BitwiseAnd Not a ISub a 1", NULL},

    // Either
    {"bitselect", "float BitwiseOr BitwiseAnd bits a Not bits c BitwiseAnd bits b bits c", NULL},
    {"select", "Select IEqual c 0 a b", NULL},
    {"select_lanes", "Select SLessThan c 0 b a", NULL},

    // Core ops
    {"IsFinite", "FOrdLessThan FAbs a inf", NULL},
    {"IsNormal", "LogicalAnd IsFinite a FOrdGreaterThanEqual FAbs a least_normal", NULL},
    {"SignBitSet", "SLessThan bits a 0", NULL},
    {"LessOrGreater", "FOrdNotEqual a b", NULL},
    {"Ordered", "LogicalNot Unordered a b", NULL},
    {"Unordered", "LogicalOr IsNan a IsNan b", NULL},
    {"BitCount", "widen count_bits a", NULL},
};
// clang-format on

enum { MAX_OPERANDS = 3 };

typedef struct {
  const char *at;
  size_t length;
} RecipeWord;

typedef struct {
  Builder *b;
  Value glsl;
  const char *rest;
  Value result_type;
  Values operands;
} RecipeReader;

static bool word_is(RecipeWord word, const char *text) {
  return strlen(text) == word.length && memcmp(text, word.at, word.length) == 0;
}

static RecipeWord next_word(const char **text) {
  RecipeWord word = {*text, strcspn(*text, " ")};
  *text += word.length + (word.at[word.length] == ' ');
  return word;
}

static const Recipe *recipe_named(RecipeWord name) {
  for (size_t i = 0; i < LENGTH(recipes); i++) {
    if (word_is(name, recipes[i].name)) return &recipes[i];
  }
  return NULL;
}

// The fast variants are the same here.
const Recipe *find_recipe(const char *name) {
  static const char *const prefixes[] = {"half_", "native_"};
  for (size_t i = 0; i < LENGTH(prefixes); i++) {
    if (strncmp(name, prefixes[i], strlen(prefixes[i])) == 0) name += strlen(prefixes[i]);
  }
  return recipe_named((RecipeWord){name, strlen(name)});
}

bool recipe_is_one_op(const char *text) {
  return !strchr(text, ' ');
}

// 0 for a word that names no operand.
static uint32_t operand_number(RecipeWord word) {
  return word.length == 1 && *word.at >= 'a' && *word.at <= 'c' ? (uint32_t)(*word.at - 'a' + 1)
                                                                : 0;
}

static uint32_t operands_used(const char *text) {
  uint32_t count = 0;
  while (*text) {
    uint32_t number = operand_number(next_word(&text));
    count = MAX(count, number);
  }
  return count;
}

// ---- Constants ----

static bool read_constant(RecipeWord word, uint32_t width, bool is_float, uint64_t *bits) {
  uint64_t sign = UINT64_C(1) << (width - 1), one = is_float ? float_encode(1, width) : 1;
  const struct {
    const char *name;
    uint64_t bits;
  } named[] = {
      {"width", width},       {"ones", UINT64_MAX},
      {"top", sign - 1},      {"bottom", sign},
      {"least", 1},           {"least_normal", one & -one},
      {"below_one", one - 1}, {"inf", is_float ? float_encode(INFINITY, width) : 0},
      {"nan", sign - 1},
  };
  for (size_t i = 0; i < LENGTH(named); i++) {
    *bits = named[i].bits;
    if (word_is(word, named[i].name)) return true;
  }
  return (is_digit(*word.at) || *word.at == '-') &&
         read_number(word.at, word.length, (NumberType){is_float ? 'f' : 'i', width}, bits);
}

// ---- Primitives ----

static Value build_glsl(const RecipeReader *r, uint32_t number, Value type, Values operands) {
  Value args[MAX_OPERANDS + 1] = {r->glsl};
  copy_array(args, 1, operands.at, operands.count, sizeof *args);
  return build_op(r->b, SpvOpExtInst, type, (Values){args, operands.count + 1}, WORDS(number));
}

static Value build_frexp(const RecipeReader *r, Value x, uint32_t member) {
  Module *m = r->b->m;
  Value type = declare_pair(m, type_of(m, x), type_word(m));
  return build_extract(r->b, build_glsl(r, GLSLstd450FrexpStruct, type, VALUES(x)), member);
}

// Vulkan counts and finds bits in 32-bit integers only. The highest bit of 0 is -1.
static Value build_bit_query(const RecipeReader *r, Value x, bool counts) {
  Builder *b = r->b;
  Value type = type_of(b->m, x), word = type_word(b->m), answers[2] = {0}, words[2];
  uint32_t count = build_words_of(b, x, words);
  for (uint32_t i = 0; i < count; i++)
    answers[i] = counts ? build_folded(b, SpvOpBitCount, word, VALUES(words[i]))
                        : build_glsl(r, GLSLstd450FindUMsb, word, VALUES(words[i]));
  if (count == 2 && counts) answers[0] = build_word(b, SpvOpIAdd, answers[0], answers[1]);
  if (count == 2 && !counts) {
    Value is_low = build_test(b, SpvOpIEqual, words[1], const_u32(b->m, 0));
    answers[0] = build_select(b, is_low, answers[0], build_word_by(b, SpvOpIAdd, answers[1], 32));
  }
  return build_resize(b, type, answers[0], true);
}

static Value read_value(RecipeReader *r, Value constant_type);

// None if the word is no primitive.
static Value read_primitive(RecipeReader *r, RecipeWord word, Value constant_type) {
  Builder *b = r->b;
  Module *m = b->m;
  Value first = type_of(m, r->operands.at[0]), integer = type_int(m, type_width(m, first), false);
  if (word_is(word, "bits")) return build_bitcast(b, integer, read_value(r, first));
  if (word_is(word, "float")) return build_bitcast(b, first, read_value(r, integer));
  if (word_is(word, "widen")) return build_resize(b, r->result_type, read_value(r, first), false);
  if (word_is(word, "to_float"))
    return build_folded(b, SpvOpConvertSToF, first, VALUES(read_value(r, type_word(m))));
  if (word_is(word, "to_int"))
    return build_folded(b, SpvOpConvertFToS, type_word(m), VALUES(read_value(r, first)));
  if (word_is(word, "mantissa") || word_is(word, "exponent"))
    return build_frexp(r, read_value(r, first), word_is(word, "exponent"));
  if (word_is(word, "count_bits") || word_is(word, "highest_bit"))
    return build_bit_query(r, read_value(r, first), word_is(word, "count_bits"));
  if (!word_is(word, "signed_high") && !word_is(word, "unsigned_high")) return NO_VALUE;
  Value x = read_value(r, constant_type);
  return build_high_half(b, x, read_value(r, constant_type), word_is(word, "signed_high"));
}

// ---- Reading ----

static Values read_operands(RecipeReader *r, Value *operands, uint32_t count, Value constant_type) {
  const Module *m = r->b->m;
  for (uint32_t i = 0; i < count; i++) {
    operands[i] = read_value(r, constant_type);
    if (type_width(m, type_of(m, operands[i]))) constant_type = type_of(m, operands[i]);
  }
  return (Values){operands, count};
}

static const SpvEntry *find_glsl(RecipeWord word) {
  return spv_find_name(&spv_sets[SPV_SET_GLSL].instructions, word.at, word.length);
}

static const SpvEntry *find_op(RecipeWord word) {
  return find_glsl(word) ? find_glsl(word) : spv_find_name(&spv_core, word.at, word.length);
}

static uint32_t operand_count(const SpvEntry *entry) {
  uint32_t count = 0;
  while (entry->operands[count].kind) count++;
  return count;
}

static Value apply_op(const RecipeReader *r, RecipeWord word, Values operands) {
  Module *m = r->b->m;
  const SpvEntry *entry = find_op(word);
  Value type = type_of(m, operands.at[word_is(word, "Select")]);
  if (find_glsl(word)) return build_glsl(r, entry->number, type, operands);
  bool tests = entry->opposite || entry->number == SpvOpIsNan || entry->number == SpvOpIsInf;
  return build_folded(r->b, entry->number, tests ? type_bool(m) : type, operands);
}

static Value read_value(RecipeReader *r, Value constant_type) {
  Module *m = r->b->m;
  RecipeWord word = next_word(&r->rest);
  if (operand_number(word)) return r->operands.at[operand_number(word) - 1];
  if (!type_width(m, constant_type)) constant_type = type_of(m, r->operands.at[0]);
  uint64_t bits = 0;
  bool is_float = opcode_of(m, constant_type) == SpvOpTypeFloat;
  if (read_constant(word, type_width(m, constant_type), is_float, &bits))
    return const_scalar(m, constant_type, bits);
  Value primitive = read_primitive(r, word, constant_type), storage[MAX_OPERANDS];
  if (primitive.id) return primitive;
  const Recipe *recipe = recipe_named(word);
  if (!recipe) {
    if (!find_op(word)) return const_undef(m, constant_type); // a fraction, for an integer
    return apply_op(r, word,
                    read_operands(r, storage, operand_count(find_op(word)), constant_type));
  }
  Values operands = read_operands(r, storage, operands_used(recipe->result), constant_type);
  return read_value(&(RecipeReader){r->b, r->glsl, recipe->result, constant_type, operands},
                    constant_type);
}

Value build_recipe(Builder *b, Value glsl, const char *text, Value type, Values operands) {
  RecipeReader r = {b, glsl, text, type, operands};
  Shape shape;
  FOR_EACH (const Value, operand, operands) {
    if (!type_shape(b->m, type_of(b->m, *operand), &shape) || shape.width < 8) return NO_VALUE;
  }
  if (!operands.count || operands.count < operands_used(text) || !type_shape(b->m, type, &shape))
    return NO_VALUE;
  if (!recipe_is_one_op(text)) return read_value(&r, type);
  RecipeWord word = next_word(&text);
  return operands.count == operand_count(find_op(word)) ? apply_op(&r, word, operands) : NO_VALUE;
}
