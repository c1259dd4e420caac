extern "C" { fn printf(format: *const u8, ...) -> i32; }
fn show(n: i64) { unsafe { printf(b"%ld\n\0".as_ptr(), n); } }
fn main() {
    for x in std::hint::black_box([-1e30f64, -3.7, 255.9, 1e10, f64::NAN]) {
        show(x as u8 as i64 + (x as i32).saturating_mul(3) as i64 + (x as u64).rotate_left(7).count_ones() as i64);
    }
}
