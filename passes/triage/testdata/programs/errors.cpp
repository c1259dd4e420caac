#include <cstdio>
#include <stdexcept>
#include <vector>
struct Late : std::runtime_error { int by; Late(int n) : runtime_error("late"), by(n) {} };
struct Note { const char *text; ~Note() { std::puts(text); } };
static int risky(int n) {
  Note note{"left"};
  if (n == 0) throw Late(7);
  if (n == 1) throw std::invalid_argument("one");
  return std::vector<int>(3, 8).at(n);
}
int main() {
  for (int n = 0; n < 4; n++)
    try { std::printf("%d\n", risky(n)); }
    catch (const Late &e) { std::printf("%s by %d\n", e.what(), e.by); }
    catch (const std::exception &e) { std::puts(e.what()); }
}
