#include <algorithm>
#include <cstdio>
#include <numeric>
#include <vector>
int main() {
  std::vector<int> v;
  for (int i = 0; i < 12; i++) v.push_back(i * 7 % 10);
  v.erase(std::remove_if(v.begin(), v.end(), [](int x) { return x % 3 == 0; }), v.end());
  std::reverse(v.begin(), v.end());
  std::printf("%d %d\n", std::accumulate(v.begin(), v.end(), 0), *std::max_element(v.begin(), v.end()));
}
