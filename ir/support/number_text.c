// Floats get the fewest digits that read back to the same bits. The C library does the rounding,
// but never sees a decimal point, whose spelling depends on the locale.
#include "ir/support/number_text.h"

#include "ir/support/bits.h"
#include "ir/support/float_bits.h"

#include <stdio.h>
#include <stdlib.h>

enum { MAX_DIGITS = 800, MAX_EXPONENT = 99999 };

NumberType number_type(char kind, uint64_t width) {
  bool is_spelled = kind == 'f' ? width == 16 || width == 32 || width == 64
                                : (kind == 'u' || kind == 'i') && width >= 1 && width <= 64;
  return is_spelled ? (NumberType){kind, (uint32_t)width} : (NumberType){0};
}

NumberType number_type_named(const char *text, size_t length) {
  uint64_t width = 0;
  if (length < 2 || length > 3 || !read_number(text + 1, length - 1, NUMBER_U32, &width))
    return (NumberType){0};
  return number_type(text[0], width);
}

// ---- The bits of floats ----

static uint64_t sign_bit(uint32_t width) {
  return UINT64_C(1) << (width - 1);
}

static uint64_t quiet_bit(uint32_t width) {
  return UINT64_C(1) << (width == 16 ? 9 : width == 32 ? 22 : 51);
}

static uint64_t infinity_bits(uint32_t width) {
  return sign_bit(width) - 2 * quiet_bit(width);
}

bool number_is_finite(NumberType type, uint64_t bits) {
  return type.kind != 'f' || (bits & ~sign_bit(type.width)) < infinity_bits(type.width);
}

// The digits, as an integer, times ten to the exponent.
typedef struct {
  char digits[MAX_DIGITS + NUMBER_SIZE];
  int count, exponent;
} Decimal;

static uint64_t decimal_bits(Decimal *d, uint32_t width) {
  (void)snprintf(d->digits + d->count, NUMBER_SIZE, "e%d", d->exponent);
  return float_encode(width == 32 ? strtof(d->digits, NULL) : strtod(d->digits, NULL), width);
}

static void find_shortest(Decimal *d, uint64_t bits, uint32_t width) {
  // Any decimal of the first precision survives in such a float, so fewer digits show as zeros.
  for (int precision = width == 16 ? 3 : width == 32 ? 6 : 15; precision <= 17; precision++) {
    char text[NUMBER_SIZE];
    (void)snprintf(text, sizeof text, "%.*e", precision - 1, float_decode(bits, width));
    const char *c = text;
    for (d->count = 0; *c != 'e'; c++) {
      if (is_digit(*c)) d->digits[d->count++] = *c;
    }
    d->exponent = (int)strtol(c + 1, NULL, 10) - (d->count - 1);
    if (decimal_bits(d, width) == bits) break;
  }
  for (; d->count > 1 && d->digits[d->count - 1] == '0'; d->count--) d->exponent++;
}

// ---- Writing ----

size_t format_decimal(char *out, uint64_t number) {
  size_t length = 1;
  for (uint64_t tenth = number / 10, power = 1; power <= tenth; power *= 10) length++;
  for (size_t i = length; i--; number /= 10) out[i] = (char)('0' + number % 10);
  return length;
}

size_t format_hex(char *out, uint64_t number) {
  size_t length = 3;
  for (uint64_t rest = number; rest >= 16; rest /= 16) length++;
  out[0] = '0';
  out[1] = 'x';
  for (size_t i = length; i-- > 2; number /= 16) out[i] = hex_digit(number % 16);
  return length;
}

static size_t format_magnitude(char *out, uint64_t bits, uint32_t width) {
  Decimal d;
  find_shortest(&d, bits, width);
  int point = d.count + d.exponent; // how many digits stand before it
  int power = point < -4 || point > 10 ? point - 1 : 0;
  point -= power;
  size_t length = 0;
  for (int i = MIN(point - 1, 0); i < MAX(d.count, point + 1); i++) {
    if (i == point) out[length++] = '.';
    out[length++] = (char)(i >= 0 && i < d.count ? d.digits[i] : '0');
  }
  if (!power) return length;
  out[length++] = 'e';
  if (power < 0) out[length++] = '-';
  return length + format_decimal(out + length, (uint64_t)abs(power));
}

static size_t format_float(char *out, NumberType type, uint64_t bits) {
  uint64_t magnitude = bits & ~sign_bit(type.width);
  uint64_t infinity = infinity_bits(type.width);
  if (magnitude > infinity && magnitude != (infinity | quiet_bit(type.width)))
    return format_hex(out, bits);
  size_t length = 0;
  if (magnitude != bits) out[length++] = '-';
  if (magnitude < infinity) return length + format_magnitude(out + length, magnitude, type.width);
  copy_array(out, length, magnitude == infinity ? "inf" : "nan", 3, 1);
  return length + 3;
}

static bool looks_like_mask(uint64_t number) {
  uint32_t plain_digits = 0;
  for (uint64_t rest = number; rest; rest /= 16) plain_digits += rest % 16 == 0 || rest % 16 == 15;
  bool repeats = number > UINT16_MAX && (uint16_t)number == (uint16_t)(number >> 16);
  return (plain_digits >= 4 || repeats) && number % 1000 != 0;
}

size_t format_number(char *out, NumberType type, uint64_t bits) {
  if (type.kind == 'f') return format_float(out, type, bits);
  if (type.kind == 'i' && (bits & sign_bit(type.width))) {
    out[0] = '-';
    return 1 + format_decimal(out + 1, 0 - sign_extend(bits, type.width));
  }
  return looks_like_mask(bits) ? format_hex(out, bits) : format_decimal(out, bits);
}

// ---- Reading ----

static bool read_digits(const char *c, const char *end, uint32_t base, uint64_t *number) {
  *number = 0;
  if (c == end) return false;
  for (; c < end; c++) {
    uint32_t digit = digit_value(*c);
    if (digit >= base || (*number >> 56 && *number > (UINT64_MAX - digit) / base)) return false;
    *number = *number * base + digit;
  }
  return true;
}

static bool read_decimal(const char *c, const char *end, Decimal *d) {
  bool has_point = false;
  d->count = d->exponent = 0;
  for (; c < end && *c != 'e' && *c != 'E'; c++) {
    if (*c == '.' && !has_point) {
      has_point = true;
      continue;
    }
    if (!is_digit(*c) || d->count == MAX_DIGITS) return false;
    d->digits[d->count++] = *c;
    d->exponent -= has_point;
  }
  if (c++ == end) return d->count > 0;
  bool is_negative = c < end && *c == '-';
  c += is_negative || (c < end && *c == '+');
  uint64_t power = 0;
  if (!read_digits(c, end, 10, &power) || power > MAX_EXPONENT) return false;
  d->exponent += is_negative ? -(int)power : (int)power;
  return d->count > 0;
}

static bool read_magnitude(const char *c, const char *end, uint32_t width, uint64_t *bits) {
  bool is_nan = end - c == 3 && memcmp(c, "nan", 3) == 0;
  if (is_nan || (end - c == 3 && memcmp(c, "inf", 3) == 0)) {
    *bits = infinity_bits(width) | (is_nan ? quiet_bit(width) : 0);
    return true;
  }
  Decimal d;
  if (!read_decimal(c, end, &d)) return false;
  *bits = decimal_bits(&d, width);
  return *bits < infinity_bits(width);
}

bool read_number(const char *text, size_t length, NumberType type, uint64_t *bits) {
  const char *end = text + length;
  if (length > 2 && text[0] == '0' && (text[1] == 'x' || text[1] == 'X'))
    return read_digits(text + 2, end, 16, bits) && truncate_bits(*bits, type.width) == *bits;
  bool is_negative = length && *text == '-';
  if (type.kind == 'f') {
    if (!read_magnitude(text + is_negative, end, type.width, bits)) return false;
    if (is_negative) *bits |= sign_bit(type.width);
    return true;
  }
  if (!read_digits(text + is_negative, end, 10, bits)) return false;
  if (type.kind == 'u') return !is_negative && truncate_bits(*bits, type.width) == *bits;
  if (*bits > sign_bit(type.width) - !is_negative) return false;
  if (is_negative) *bits = truncate_bits(0 - *bits, type.width);
  return true;
}
