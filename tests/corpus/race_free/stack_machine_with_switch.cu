// verdict: right
// launch: --grid 2 --block 50 --args zeros:100,24
// bytes: exact
// The stack is private, and neighbouring threads write different bytes of the same word.

enum Op { Push, Add, Multiply, Swap, Shift, Negate };

__constant__ Op program[8] = {Push, Add, Push, Multiply, Shift, Push, Swap, Negate};

__global__ void interpret(unsigned char* out, int steps) {
  unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  unsigned stack[8], top = 0;
  for (int k = 0; k < 8; k++) stack[k] = i * 7 + k;
  for (int pc = 0; pc < steps; pc++) {
    unsigned a = stack[top % 8], b = stack[(top + 7) % 8];
    switch (program[(pc + i) % 8]) {
      case Push:
        stack[++top % 8] = pc + i;
        break;
      case Add:
        stack[--top % 8] = a + b;
        break;
      case Multiply:
        stack[--top % 8] = a * b + 1;
        break;
      case Swap:
        stack[top % 8] = b, stack[(top + 7) % 8] = a;
        break;
      case Shift:
        stack[top % 8] = a >> 1;
        break;
      default:
        stack[top % 8] = 0u - a;
    }
  }
  out[i] = stack[top % 8] % 251;
}
