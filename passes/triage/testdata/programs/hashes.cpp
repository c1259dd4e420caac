#include <cstdio>
#include <string_view>
#include <unordered_map>
int main() {
  std::unordered_map<std::string_view, int> m;
  std::string_view text = "the quick brown fox jumps";
  for (size_t i = 0; i < 16; i++) m[text.substr(i, 1 + i % 10)] += i;
  for (auto &[key, n] : m) std::printf("%.*s=%d;", (int)key.size(), key.data(), n);
  std::printf("%zu\n", m.bucket_count());
}
