extern "C" { fn printf(format: *const u8, ...) -> i32; }
fn show(n: i64) { unsafe { printf(b"%ld\n\0".as_ptr(), n); } }
use std::collections::VecDeque;
fn main() {
    let mut steps = [-1i64; 20];
    let mut queue = VecDeque::from([1usize]);
    steps[1] = 0;
    while let Some(n) = queue.pop_front() {
        for m in [n * 2 % 20, (n + 3) % 20] { if steps[m] < 0 { steps[m] = steps[n] + 1; queue.push_back(m) } }
    }
    show(*steps.iter().max().unwrap());
}
