// C whose IR has many kinds of instruction and constant. It needs no headers.
typedef int v4 __attribute__((vector_size(16)));
typedef float f4 __attribute__((vector_size(16)));
struct bits { unsigned a : 3; int b : 9; unsigned long long c : 40; };
struct __attribute__((packed)) record { char tag; double x; struct record *next; int cells[3][2]; };
struct big { long w[8]; };
union either { float f; unsigned u; };

int printf(const char *, ...);
extern int outside __attribute__((weak));
_Thread_local int per_thread = 3;
static struct record table[2] = {{'a', 0.1, &table[1], {{1, 2}}}, {'\n', -1e300, 0}};
int *inner = &table[1].cells[2][1];
const char *words[] = {"one\ttwo", "\"q\"\\", "żółć"};
int counter;
extern int counter_alias __attribute__((alias("counter")));

int sum(int n, ...) {
  __builtin_va_list ap;
  __builtin_va_start(ap, n);
  int s = 0;
  while (n--) s += __builtin_va_arg(ap, int);
  __builtin_va_end(ap);
  return s;
}

int threaded(const unsigned char *code) {
  static void *ops[] = {&&inc, &&dbl, &&halt};
  void *volatile last = &&halt;
  int acc = 0;
  goto *ops[*code++];
inc: acc++; goto *ops[*code++];
dbl: acc *= 2; if (acc > 99) goto *last; goto *ops[*code++];
halt: return acc;
}

int assembly(int x) {
  int y;
  __asm__ volatile("lea 1(%1), %0 # ; }" : "=r"(y) : "r"(x) : "memory");
  __asm__ goto("test %0, %0\n\tjz %l1" : : "r"(y) : : zero);
  return y;
zero:
  return -1;
}

int atomics(int *p, _Atomic float *f) {
  int old = __atomic_load_n(p, __ATOMIC_ACQUIRE);
  while (!__atomic_compare_exchange_n(p, &old, old + 1, 1, __ATOMIC_SEQ_CST, __ATOMIC_RELAXED)) {}
  __atomic_thread_fence(__ATOMIC_SEQ_CST);
  __atomic_store_n(p, 2, __ATOMIC_RELEASE);
  *f += 1;
  return __atomic_fetch_add(p, 2, __ATOMIC_ACQ_REL) + __atomic_fetch_xor(p, 1, __ATOMIC_RELAXED);
}

v4 vectors(v4 a, f4 b, int i) {
  v4 m = (a > 3) & (b < 0.5f);
  m[i & 3] = a[1];
  return __builtin_shufflevector(m, __builtin_convertvector(-b, v4), 0, 5, 2, 7);
}

void saxpy(float *restrict y, const float *x, int n) {
  for (int i = 0; i < n; i++) y[i] += x[i] > 0 ? 2 * x[i] : 1;
}

struct big by_value(struct big b, struct bits *s) {
  s->b += s->a;
  b.w[s->a] = s->c;
  return b;
}

long double wide(__int128 n, _Complex double z, _Float16 h, int __attribute__((address_space(256))) *far) {
  long r;
  if (__builtin_mul_overflow((long)n, 3L, &r)) __builtin_trap();
  return n / ((__int128)-5 << 70) + __real__(z * z) + (h + (_Float16)1.5) + 1.25L + far[r];
}

int control(int n, union either e) {
  int vla[n];
  for (int i = 0; i < n; i++) {
    switch (__builtin_expect(i % 7, 1)) {
    case 0: case 3: case 4: vla[i] = e.u; break;
    case 1: vla[i] = printf("%s", words[i % 3]);
    case 2: continue;
    default: if (&outside) return per_thread;
    }
  }
  return vla[n / 2] + sum(2, n, table[n].tag);
}
