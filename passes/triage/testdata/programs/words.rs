extern "C" { fn printf(format: *const u8, ...) -> i32; }
fn show(n: i64) { unsafe { printf(b"%ld\n\0".as_ptr(), n); } }
fn main() {
    let mut out = String::new();
    for c in std::hint::black_box("grün ist 42").chars().rev().filter(|c| *c != ' ') { out.push(c.to_ascii_uppercase()) }
    show(out.len() as i64);
    show(out.as_str().cmp("24TS") as i64);
}
