#include <cstdio>
#include <string>
int main() {
  std::string s = "one two", t(3, '-');
  s += " three four five";
  s.insert(3, t).replace(0, 2, s.c_str() + 10, 5).erase(8, 2);
  t = s.substr(s.rfind(' ') + 1) + std::to_string(s.find("four"));
  s.swap(t);
  s.resize(9, '!');
  s.reserve(20);
  std::printf("%s|%s|%zu %zu %d\n", s.c_str(), t.c_str(), s.capacity(), t.find_first_not_of("thre"), s.compare(t) < 0);
}
