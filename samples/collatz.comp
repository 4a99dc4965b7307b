#version 450
// Replaces each number in a buffer with the steps that its Collatz sequence takes to reach 1.

layout(local_size_x = 1) in;
layout(set = 0, binding = 0) buffer Numbers { uint numbers[]; } data;

void main() {
  uint n = data.numbers[gl_GlobalInvocationID.x];
  if (n == 0) return;

  uint steps = 0;
  while (n != 1) {
    if (n % 2 == 0) {
      n /= 2;
    } else {
      n = 3 * n + 1;
    }
    steps++;
  }
  data.numbers[gl_GlobalInvocationID.x] = steps;
}
