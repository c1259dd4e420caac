// Numbers and text through std::cout, under its flags.
#include <iomanip>
#include <iostream>
#include <string>

struct Point { int x, y; };
std::ostream &operator<<(std::ostream &out, const Point &p) { return out << '(' << p.x << ", " << p.y << ')'; }

int main() {
  std::ios::sync_with_stdio(false);
  std::cout << Point{1, -2} << ' ' << std::string("text") << ' ' << 7u << ' ' << -5L << ' ' << (1ULL << 63) << std::endl;
  std::cout << true << std::boolalpha << false << (short)-3 << (unsigned char)'u' << std::flush << '\n';
  std::cout << std::hex << 255 << ' ' << -1 << ' ' << (short)-1 << std::showbase << std::uppercase << ' ' << 254 << ' ' << 0;
  std::cout << std::oct << ' ' << 8 << std::dec << std::nouppercase << std::showpos << ' ' << 3 << ' ' << 3u << std::noshowpos << '\n';
  std::cout << 3.25 << ' ' << 1e10 << ' ' << 1.0f / 3 << ' ' << std::setprecision(2) << 123.456 << ' ' << std::fixed << 2.675;
  std::cout << ' ' << std::scientific << 1234.5 << ' ' << std::hexfloat << 0.75 << std::defaultfloat << std::showpoint << ' ' << 2.0 << '\n';
  std::cout << std::setw(5) << 42 << std::setfill('0') << std::internal << std::setw(6) << -42 << std::left << std::setw(4) << "ab";
  std::cout << std::setw(3) << 'c' << "|\n";
  std::cout.write("written", 5).put('\n');
}
