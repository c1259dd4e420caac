#include <assert.h>
#include <stdio.h>
enum { PUSH, ADD, MUL, DUP, OVER, SWAP, JNZ, SHOW, HALT };
static const char *name(int op) { switch (op) { case PUSH: return "push"; case ADD: return "add"; case MUL: return "mul"; case DUP: return "dup"; default: return "other"; } }
int main(void) {
  static const int code[] = {PUSH, 1, PUSH, 5, SWAP, OVER, MUL, SHOW, SWAP, PUSH, -1, ADD, DUP, JNZ, 4, HALT};
  long stack[8], *top = stack, t;
  for (int pc = 0; code[pc] != HALT;) {
    assert(top < stack + 7);
    switch (code[pc++]) {
    case PUSH: *top++ = code[pc++]; break;
    case ADD: top--; top[-1] += *top; break;
    case MUL: top--; top[-1] *= *top; break;
    case DUP: *top = top[-1]; top++; break;
    case OVER: *top = top[-2]; top++; break;
    case SWAP: t = top[-1]; top[-1] = top[-2]; top[-2] = t; break;
    case JNZ: pc = *--top ? code[pc] : pc + 1; break;
    case SHOW: printf("%s %ld\n", name(top[-1] % 7), top[-1]);
    }
  }
}
