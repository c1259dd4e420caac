// Pointers, structs, globals, the heap, calls through pointers and loops that vectorize.
#include <stdint.h>
int printf(const char *, ...);
void *malloc(unsigned long);
void free(void *);

struct point { char tag; long x; short y[3]; };
struct flags { unsigned low : 3, middle : 7; int high : 5; };
struct node { struct node *next; unsigned value; };
unsigned histogram[8], calls = 3;
static const uint8_t table[] = {3, 1, 4, 1, 5, 9, 2, 6};

unsigned sum(const unsigned *w, uint8_t n) { unsigned s = 0; for (int i = 0; i < n % 40; i++) s += w[i] * 3; return s; }
int greatest(const int *w, uint8_t n) { int m = -9; for (int i = 0; i < n % 40; i++) if (w[i] > m) m = w[i]; return m; }
void scale(unsigned *to, const unsigned *from, uint8_t n) { for (int i = 0; i < n % 40; i++) to[i] = from[i] << 1 ^ i; }
void clear(char *p, uint8_t n) { for (int i = 0; i < n % 20; i++) p[i] = 0; }
void sort(unsigned *w, uint8_t n) {
  for (int i = 1; i < n % 8; i++)
    for (int j = i; j > 0 && w[j - 1] > w[j]; j--) { unsigned t = w[j]; w[j] = w[j - 1]; w[j - 1] = t; }
}
int find(const unsigned *w, unsigned key) { for (int i = 0; i < 6; i++) if (w[i] == key) return i; return -1; }
void tally(unsigned x) { calls++; do histogram[table[x & 7] & 7]++; while (x >>= 5); }
static struct point moved(struct point p, int by) { p.x += by; p.y[by & 1] = by; return p; }
long travel(int a, short b) { struct point p = {'p', a, {b, 2, 3}}, q = moved(p, b); return p.x + q.x + q.y[0] + q.y[1] + q.tag; }
int fields(unsigned x) { struct flags f; f.low = x; f.high = x >> 4; return f.low ? f.high : -f.low; }
uint32_t pun(float x) { union { float f; uint8_t b[4]; } u = {x}; return u.b[3] << 8 | u.b[2]; }
unsigned length(const struct node *n) { unsigned k = 0; for (; n && k < 9; n = n->next) k += 1 + (n->value & 1); return k; }
unsigned chain(uint8_t n) {
  struct node *head = 0;
  for (unsigned i = 0; i < n % 6; i++) { struct node *fresh = malloc(sizeof *fresh); fresh->next = head; fresh->value = i * n; head = fresh; }
  unsigned k = length(head);
  while (head) { struct node *next = head->next; free(head); head = next; }
  return k;
}
static unsigned twice(unsigned x) { return 2 * x; }
static unsigned square(unsigned x) { return x * x; }
unsigned dispatch(unsigned x) { static unsigned (*const ops[])(unsigned) = {twice, square}; return ops[x & 1](x); }
unsigned local(unsigned x) { unsigned a[9] = {0}; for (int i = 0; i < 9; i++) a[(x + i) % 9] += i * x; return a[x % 7]; }
unsigned atomic(unsigned *p, unsigned x) { unsigned old = __atomic_fetch_add(p, x, 5); __atomic_compare_exchange_n(p, &x, 7, 0, 5, 5); return old + x; }
void greet(int n) { if (n & 1) printf("odd\n"); else printf("%c", '.'); }

int main(void) {
  unsigned w[40], v[40] = {0}, x = 7;
  for (int round = 0; round < 24; round++) {
    for (int i = 0; i < 40; i++) w[i] = (x = x * 1664525 + 1013904223) >> 28;
    scale(v, w, x >> 9); sort(w, x >> 5); clear((char *)v, x >> 11); tally(x); greet(x >> 7);
    printf("%u %d %d %ld %d %u\n", sum(v, x >> 3), greatest((int *)v, x >> 6), find(w, 5), travel(x, x >> 20), fields(x >> 8), pun(round / 3.0f));
    printf("%u %u %u %u %u %u %u\n", chain(x >> 4), dispatch(x >> 2), local(x >> 9), atomic(w, w[1]), w[0], histogram[round & 7], calls);
  }
  return 0;
}
