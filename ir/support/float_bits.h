// IEEE 754 numbers of 16, 32 or 64 bits, to and from the host's double.
#pragma once

#include <stdint.h>

double float_decode(uint64_t bits, uint32_t width);

// Rounds to nearest, ties to even. It computes with integers, so it needs no particular float
// environment.
uint64_t float_encode(double number, uint32_t width);

// These two replace round() and fma(), which mingw-w64 gets wrong in some cases. The second
// computes a * b + c, rounded once to a float of that width. If the result is too large for the
// width, float_encode() turns it into infinity.
double round_away(double x);
double fused_multiply_add(double a, double b, double c, uint32_t width);

// Unlike nearbyint(), this does not depend on the host's rounding mode.
double round_to_even(double x);
