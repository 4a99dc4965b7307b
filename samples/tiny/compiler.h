// Tiny, a language whose only type is the 32-bit unsigned integer.
//
//   file       = { "import" signature ";" | signature "{" { statement } "}" }
//   signature  = "fn" NAME "(" [ ["&"] NAME { "," ["&"] NAME } ] ")"     & passes by reference
//   statement  = "var" NAME "=" expression ";"
//              | "ref" NAME "=" NAME ";"                                 a reference to a variable
//              | NAME "->" NAME ";"                                      re-points a reference
//              | NAME "=" expression ";"  |  call ";"  |  "return" expression ";"
//              | NAME ":"  |  ["if" expression] "goto" NAME ";"
//   expression = operand { ("==" | "<" | "+" | "-" | "*" | "/" | "%") operand }, as in C
//   operand    = NUMBER | NAME | call | "(" expression ")"
//   call       = NAME "(" [ expression { "," expression } ] ")"
//
// A function returns 0 if it runs off its end. All are exported, and `main(id)` is the program.
#pragma once

#include <spvt/spvt.h>

// Compiles one file into an empty module. An error in the source ends the program.
void compile(spvt_module *m, const char *path, const char *source);

// Adds the compute shader that sets word `id` of the buffer at set 0, binding 0 to `program(id)`,
// with one workgroup for each word.
void add_kernel(spvt_module *m, spvt_value program);
