#include <cstdio>
#include <optional>
#include <variant>
static std::optional<int> half(int n) { if (n % 2) return {}; return n / 2; }
int main() {
  std::variant<int, double> all[] = {4, 2.5, 7};
  for (auto &v : all)
    try { std::printf("%d\n", half(std::get<int>(v)).value()); } catch (const std::exception &e) { std::puts(e.what()); }
}
