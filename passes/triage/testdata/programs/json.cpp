#include <cstdio>
#include <nlohmann/json.hpp>
int main() {
  auto j = nlohmann::json::parse(R"({"name": "fir", "sizes": [1, 2.5, -3], "old": null})");
  j["sizes"].push_back(true);
  j.erase("old");
  std::puts(j.dump().c_str());
  try { j.at("height"); } catch (const std::exception &e) { std::puts(e.what()); }
}
