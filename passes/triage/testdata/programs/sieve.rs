extern "C" { fn printf(format: *const u8, ...) -> i32; }
fn show(n: i64) { unsafe { printf(b"%ld\n\0".as_ptr(), n); } }
fn main() {
    let mut is_prime = vec![true; 60];
    let mut primes = Vec::new();
    for i in 2..is_prime.len() {
        if is_prime[i] { primes.push(i as i64); for j in (i * i..60).step_by(i) { is_prime[j] = false } }
    }
    show(primes.iter().sum());
}
