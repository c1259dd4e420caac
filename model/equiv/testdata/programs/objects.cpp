// Classes, references and exceptions, without the standard library.
struct Guard { int *count; explicit Guard(int *c) : count(c) { ++*count; } ~Guard() { --*count; } };
struct Shape { virtual int area() const = 0; virtual ~Shape() {} };
struct Square : Shape { int side; explicit Square(int s) : side(s) {} int area() const override { return side * side; } };
struct Text { char *data; long size; Text(); Text(const Text &); ~Text(); };
struct Maybe { bool has; int value; };
struct Error { int code; };
enum class Kind : unsigned char { a, b, c };
template <class T> struct Owner { T *p; ~Owner() { delete p; } };
template <class T> const T &least(const T &a, const T &b) { return b < a ? b : a; }
void work(int);
void use(Text);
int start();
int started = start();

int guarded(int *count, int x) { Guard g(count); work(x); return *count; }
int caught(int x) { try { work(x); } catch (Error &e) { return e.code; } catch (...) { return -1; } return 0; }
static int positive(int x) { if (x < 0) throw Error{x}; return x; }
int local(int x) { try { return positive(x); } catch (const Error &e) { return e.code / 2; } }
int thrown(int x) { return positive(x) + started; }
int area(const Shape &s) { return s.area() + s.area(); }
int square(int x) { Owner<Shape> o{new Square(x & 255)}; return o.p->area(); }
Shape *create(int x) { return new Square(x); }
void pass(const Text &t) { Text copy = t; use(copy); }
Text build(int x) { Text t; work(x); return t; }
Maybe half(int x) { Maybe m; m.has = x % 2 == 0; if (m.has) m.value = x / 2; return m; }
int either(const Maybe &m, int &other) { return m.has ? m.value : other; }
int smallest(int a, const int &b, int c) { return least(least(a, b), c); }
int once() { static int value = start(); return value++; }
void quiet(int x) noexcept { work(x); }
int weight(Kind k, bool &flag) { switch (k) { case Kind::a: return 3; case Kind::b: return flag; case Kind::c: return 9; } return 0; }
int array(int n) { int *p = new int[4](); p[n & 3] = n; int r = p[0] + p[3]; delete[] p; return r; }
