// Nested loops, a call cycle, a dead argument, a pointer argument that can be
// promoted, and a string that looks like a banner.
extern int puts(const char *);
int g[16];
static int odd(unsigned n);
static int even(unsigned n) { return n == 0 ? 1 : odd(n - 1); }
static int odd(unsigned n) { return n == 0 ? 0 : even(n - 1); }
static int dead(int a, int b) { return a * 3; }
__attribute__((noinline)) static int peek(const int *p) { return *p + g[1]; }

int nest(int n, int m) {
  int s = 0;
  for (int i = 0; i < n; i++) {
    for (int j = 0; j < m; j++) {
      if (g[j & 15] == i) goto out;
      s += g[j & 15] * n;
    }
    if (m > 4) s++;
  }
out:
  for (int k = 0; k < 3; k++) s += k;
  return s + dead(s, 2) + peek(&s);
}

int größe(int x) {
  switch (x) {
  case 1: return even(x + g[0]);
  case 2: puts("*** IR Dump After x ***");
  default: return 7;
  }
}
