// C++ whose IR has exceptions, virtual calls, templates and comdats. It needs no headers.
void work(int);
struct Guard { int n; Guard(int n) : n(n) { work(n); } ~Guard() { work(-n); } };
struct Shape { virtual ~Shape() {} virtual double area() const = 0; };
struct Named { virtual const char *name() { return "?"; } };
struct Square : Shape, virtual Named {
  double side = 2;
  double area() const override { return side * side; }
  const char *name() override { return "square"; }
};
template <class A, class B> struct Pair { A first; B second; };
template <class F> auto twice(F f, int x) { return f(f(x)); }
Guard global(1);

Pair<long, double> measure(Shape *s, double (Shape::*how)() const) {
  static Guard once(2);
  return {dynamic_cast<Square *>(s) != nullptr, (s->*how)()};
}

int attempt(int n) {
  for (int i = 0; i < n; i++) {
    Guard g(i);
    try {
      Shape *s = new Square;
      if (measure(s, &Shape::area).second > i) throw i;
      delete s;
    } catch (int e) {
      if (e > 3) break;
      continue;
    } catch (...) {
      work(0);
      throw;
    }
  }
  return twice([n](int x) noexcept { work(x); return x * n; }, 3);
}
