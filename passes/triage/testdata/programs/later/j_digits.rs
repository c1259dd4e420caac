extern "C" { fn printf(format: *const u8, ...) -> i32; }
fn show(n: i64) { unsafe { printf(b"%ld\n\0".as_ptr(), n); } }
fn main() {
    for text in std::hint::black_box(["12", "-7", "x"]) { show(text.parse::<i64>().map(|n| n.pow(3)).unwrap_or(0)) }
}
