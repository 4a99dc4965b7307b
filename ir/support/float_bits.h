// IEEE 754 numbers of 16, 32 or 64 bits, to and from the host's double.
#pragma once

#include <stdint.h>

double float_decode(uint64_t bits, uint32_t width);

// Rounds to nearest, ties to even. It computes with integers, so it needs no particular float
// environment.
uint64_t float_encode(double number, uint32_t width);

// Unlike nearbyint(), this does not depend on the host's rounding mode.
double round_to_even(double x);
