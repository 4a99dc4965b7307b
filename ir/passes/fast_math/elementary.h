// Elementary functions that give the same bits on every host, which the C library's do not. They
// use only the operations that IEEE 754 rounds correctly, and are accurate to about 13 digits,
// twice as many as a 32-bit float has. Outside their domains they give a NaN.
#pragma once

#define PI 3.14159265358979323846
#define LN_2 0.69314718055994530942

double elementary_exp2(double x);
double elementary_log2(double x);

// For arguments of up to 10,000 radians.
double elementary_sin(double x);
double elementary_cos(double x);

double elementary_atan2(double y, double x);
