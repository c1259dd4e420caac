#include <cstdio>
struct Shape { virtual ~Shape() {} virtual int area() const = 0; };
struct Named { const char *name = "named"; virtual ~Named() {} };
struct Square : virtual Shape, Named { int side = 3; int area() const override { return side * side; } };
struct alignas(64) Dot : Shape { int area() const override { return 0; } };
struct Log { int n = 0; Log() { std::puts("open"); } ~Log() { std::printf("%d seen\n", n); } };
static Log &log() { static Log l; return l; }
int main() {
  Shape *all[] = {new Square, new Dot};
  for (Shape *s : all) {
    log().n++;
    auto *named = dynamic_cast<Named *>(s);
    std::printf("%d %s\n", s->area(), named ? named->name : "-");
    delete s;
  }
}
