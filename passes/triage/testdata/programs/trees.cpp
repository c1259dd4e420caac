#include <cstdio>
#include <set>
int main() {
  std::set<int> s;
  for (int i = 0; i < 40; i++) s.insert(i * 17 % 41);
  for (int i = 0; i < 30; i++) s.erase(s.find(i * 17 % 41 * 1));
  for (auto it = s.end(); it != s.begin();) std::printf("%d ", *--it);
  while (!s.empty()) { std::printf("%d ", *s.begin()); s.erase(s.begin()); }
  std::puts("done");
}
