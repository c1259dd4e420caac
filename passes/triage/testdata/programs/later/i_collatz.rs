extern "C" { fn printf(format: *const u8, ...) -> i32; }
fn show(n: i64) { unsafe { printf(b"%ld\n\0".as_ptr(), n); } }
fn main() {
    let chain: Vec<u32> = std::iter::successors(Some(std::hint::black_box(7u32)), |&n| (n > 1).then(|| if n % 2 == 0 { n / 2 } else { 3 * n + 1 })).collect();
    show(chain.windows(2).filter(|w| w[1] > w[0]).count() as i64);
}
