// Functions that call the outside.
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct point { int x, y; char c; };
struct big { long v[6]; };
extern int level;
int seen;
static int hidden = 3;
void note(int), fill(int *), look(const struct point *), take(struct big), keep(void *), release(void *);
struct big make(int);
int pure(const int *) __attribute__((pure));
int constant(int) __attribute__((const));
_Noreturn void die(const char *);
void *get(size_t) __attribute__((malloc, alloc_size(1)));
void *aligned(void) __attribute__((assume_aligned(32), returns_nonnull));
void leaf(void) __attribute__((leaf, nothrow));

int around(int *p) { *p = 1; seen = 2; hidden++; note(level); return *p + seen + hidden; }
int out(void) { int x; fill(&x); return x + 1; }
int twice(void) { int x = 1, y = 2; keep(&x); x = 5; note(y); return x + y; }
void show(int a) { struct point p = {a, a + 1}; look(&p); p.x++; look(&p); }
void forward(int a) { struct big b = make(a); struct big c = b; take(c); }
struct big relay(int a) { struct big b = make(a); b.v[2] = a; return b; }
void into(struct big *p) { *p = make(1); }
int hoist(const int *p, int n) { int s = 0; for (int i = 0; i < (n & 7); i++) s += pure(p) + constant(n); return s; }
int checked(int a, int b) { if (!b) die("zero"); return a / b; }
int each(int *p, int n, int (*f)(int, void *), void *data) { int s = 0; for (int i = 0; i < n; i++) s += f(p[i], data); return s; }
static int add(int x, void *data) { return *(int *)data += x; }
int sum(int *p, int n) { int s = 0; each(p, n & 3, add, &s); return s; }
static int sum_all(int n, ...) { va_list ap; va_start(ap, n); int s = 0; while (n--) s += va_arg(ap, int); va_end(ap); return s; }
int three(int a) { return sum_all(3, a, 2, a >> 1); }
void say(const char *s, int n) { printf("%s\n", s); note(n); printf("x"); printf("%d\n", n); }
int fresh(int *q) { int *p = get(16); *p = 1; *q = 2; int r = *p; release(p); return r; }
long sized(void) { char *p = get(24); return __builtin_dynamic_object_size(p, 0) > 0; }
int low(void) { return (long)aligned() & 15; }
int scopes(int c) { if (c) { int a[4]; fill(a); return a[1]; } else { int b[4]; fill(b); return b[2]; } }
int unshared(int *restrict p) { *p = 1; note(0); return *p; }
int after_leaf(void) { hidden = 4; leaf(); return hidden; }
void merged(int c, int x) { if (c) note(x + 1); else note(x - 1); }
char *duplicate(const char *s) { size_t n = strlen(s) + 1; char *p = malloc(n); return p ? memcpy(p, s, n) : 0; }
