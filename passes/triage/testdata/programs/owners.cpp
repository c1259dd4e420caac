#include <cstdio>
#include <functional>
#include <memory>
struct Node { int value; std::unique_ptr<Node> next; };
int main() {
  std::unique_ptr<Node> head;
  for (int i = 0; i < 4; i++) head.reset(new Node{i, std::move(head)});
  int total = 0;
  std::function<void(int)> add = [&](int x) { total = total * 10 + x; }, none;
  for (Node *n = head.get(); n; n = n->next.get()) add(n->value);
  try { none(1); } catch (const std::bad_function_call &) { std::printf("%d\n", total); }
}
