#include <stdio.h>
#define WIDE __attribute__((noinline, target("avx2")))
WIDE static void keep(int *restrict to, const int *restrict from, const int *restrict on, int n) {
  for (int i = 0; i < n; i++) if (on[i] > 0) to[i] = from[i] * 2;
}
WIDE static int greatest(const int *a, int n) { int m = 0; for (int i = 0; i < n; i++) m = a[i] > m ? a[i] : m; return m; }
int main(void) {
  int to[45] = {0}, from[45], on[45];
  for (int i = 0; i < 45; i++) { from[i] = i * 7 % 31; on[i] = i % 3 - 1; }
  for (volatile int n = 5; n <= 45; n += 20) { keep(to, from, on, n); printf("%d\n", greatest(to, n)); }
}
