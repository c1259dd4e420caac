// Functions as a library has them: any caller may pass them anything.
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

struct node { struct node *next; int key; char tag; };
struct bits { unsigned a : 3; int b : 7; unsigned c : 13; _Bool d : 1; };
union pun { float f; uint32_t u; unsigned char bytes[4]; };
struct big { long v[5]; char c; };
struct __attribute__((packed)) wire { char kind; uint32_t length; uint16_t sum; };
struct vec { int *data; size_t size, room; };
int total;
static int calls;
volatile int port;

void axpy(int *restrict y, const int *restrict x, int a, int n) { for (int i = 0; i < n; i++) y[i] += a * x[i]; }
void shift(short *to, const short *from, int n) { for (int i = 0; i < n; i++) to[i] = from[i] >> 1; }
void clear(char *p, size_t n) { while (n--) *p++ = 0; }
int typed(int *p, float *q) { *p = 1; *q = 2; return *p; }
void accumulate(const int *p, int n) { for (int i = 0; i < n; i++) total += p[i]; }
struct node *reverse(struct node *p) {
  struct node *done = 0;
  while (p) { struct node *next = p->next; p->next = done; done = p; p = next; }
  return done;
}
struct node *push(struct node *p, int key) {
  struct node *n = malloc(sizeof *n);
  if (!n) return p;
  n->next = p; n->key = key;
  return n;
}
void drop(struct node *p) { while (p) { struct node *next = p->next; free(p); p = next; } }
int scratch(int x) { int *p = malloc(8); if (!p) return -1; p[1] = x; x = p[1] + 1; free(p); return x; }
int *zeros(void) { int *p = malloc(64); if (p) memset(p, 0, 64); return p; }
void setbits(struct bits *p, int x) { p->a = x; p->b = x >> 3; p->d = x & 64; }
struct bits makebits(int x) { struct bits b; b.a = x; b.c = x * 3; return b; }
uint32_t punned(float f) { union pun p; p.f = f; p.bytes[0] ^= 1; return p.u; }
struct big bump(struct big b, int i) { b.v[i & 3]++; return b; }
void swap(struct big *a, struct big *b) { struct big t = *a; *a = *b; *b = t; }
uint32_t length(const struct wire *w) { return w->kind ? w->length + w->sum : 0; }
uint32_t little(const unsigned char *p) { return p[0] | p[1] << 8 | p[2] << 16 | (uint32_t)p[3] << 24; }
int poll(int n) { int s = 0; for (int i = 0; i < (n & 7); i++) { port = i; s += port; } return s; }
int next_id(void) { return ++calls; }
void reset_ids(int x) { if (x) calls = 0; }
void *align_up(void *p) { return (void *)(((uintptr_t)p + 15) & ~(uintptr_t)15); }
ptrdiff_t span(const int *p, const int *end) { const int *q = p; while (q < end && *q) q++; return q - p; }
int maybe(int c, int x) { int r; if (c) r = x; return c ? r : 0; }
const char *name(unsigned k) { switch (k) { case 0: return "zero"; case 1: return "one"; case 2: return "two"; case 3: return "three"; } return 0; }
int append(struct vec *v, int x) {
  if (v->size == v->room) {
    int *p = realloc(v->data, (2 * v->room + 1) * sizeof x);
    if (!p) return 0;
    v->data = p; v->room = 2 * v->room + 1;
  }
  v->data[v->size++] = x;
  return 1;
}
