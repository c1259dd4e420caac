#include <cstdio>
#include <list>
int main() {
  std::list<int> a{5, 1, 4}, b{9, 2}, none;
  a.splice(++a.begin(), b);
  a.reverse();
  a.pop_front();
  none.swap(a);
  for (int x : none) std::printf("%d ", x);
  std::printf("%zu\n", a.size());
}
