#include <cstdio>
#include <map>
int main() {
  std::map<char, int> counts;
  for (const char *p = "mississippi river"; *p; p++) counts[*p]++;
  for (auto [letter, n] : counts) std::printf("%c%d", letter, n);
  try { counts.at('z'); } catch (const std::exception &e) { std::puts(e.what()); }
}
