// Input for the mutation test: cleanups, nested handlers, switches, loops, a tail call and an asm goto.
struct Guard { ~Guard() noexcept(false); };
int work(int);

int nested(int n) {
  int sum = 0;
  for (int i = 0; i < n; i++) {
    try {
      Guard a;
      sum += work(i);
      try { Guard b; sum += work(sum); } catch (int e) { Guard c; sum = work(e); }
    } catch (float) {
      try { sum -= work(1); } catch (...) { break; }
    } catch (...) { sum = work(sum); }
  }
  return sum;
}

int cases(int n, int k) {
  while (n-- > 0) {
    switch (work(n)) {
    case 1: case 5: case 90: k = work(k); break;
    case 2: case 77: case 300: continue;
    case 3: k += 2;
    case 40: k = work(k + 1); break;
    }
    k ^= work(k);
  }
  return k;
}

#ifndef __wasm__
int tail(int n) {
  if (n > 3) [[clang::musttail]] return work(n);
  return work(n) + 1;
}

int jumps(int n) {
  int out;
  asm goto("" : "=r"(out) : "r"(n) : : odd);
  return work(out);
odd:
  return work(out + 1) + 2;
}
#endif
