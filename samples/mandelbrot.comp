#version 450
// Draws the Mandelbrot set as text, one character for each invocation. docs/tutorial.md uses it.

layout(local_size_x = 48) in;
layout(set = 0, binding = 0) buffer Picture { uint characters[]; } picture;

const uint LIMIT = 32;
const uint NEWLINE = 10, SPACE = 32, STAR = 42, DOT = 46;

uint escape_time(vec2 c) {
  vec2 z = vec2(0.0);
  uint n = 0;
  while (n < LIMIT && dot(z, z) <= 4.0) {
    z = vec2(z.x * z.x - z.y * z.y, 2.0 * z.x * z.y) + c;
    n++;
  }
  return n;
}

void main() {
  uvec2 at = gl_GlobalInvocationID.xy;
  uint n = escape_time(vec2(at) * vec2(0.0625, 0.2) - vec2(2.125, 1.0));
  uint shade = n == LIMIT ? STAR : n > 4 ? DOT : SPACE;
  picture.characters[at.y * 48 + at.x] = at.x == 47 ? NEWLINE : shade;
}
