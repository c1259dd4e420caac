#include <cstdio>
#include <string>
static bool balanced(const std::string &s) {
  std::string open;
  for (char c : s)
    if (c == '(' || c == '[') open.push_back(c == '(' ? ')' : ']');
    else if (open.empty() || open.back() != c) return false;
    else open.pop_back();
  return open.empty();
}
int main() { for (auto s : {"([])", "(]", "(((((((((((((((((())))))))))))))))))"}) std::printf("%d\n", balanced(s)); }
