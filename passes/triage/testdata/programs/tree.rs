extern "C" { fn printf(format: *const u8, ...) -> i32; }
fn show(n: i64) { unsafe { printf(b"%ld\n\0".as_ptr(), n); } }
enum Expr { Number(i64), Add(Box<Expr>, Box<Expr>), Divide(Box<Expr>, Box<Expr>) }
fn eval(e: &Expr) -> Option<i64> {
    match e { Expr::Number(n) => Some(*n), Expr::Add(a, b) => eval(a)?.checked_add(eval(b)?), Expr::Divide(a, b) => eval(a)?.checked_div(eval(b)?) }
}
fn main() {
    for n in 0..3 {
        let sum = Expr::Add(Box::new(Expr::Number(40)), Box::new(Expr::Number(n)));
        show(eval(&Expr::Divide(Box::new(sum), Box::new(Expr::Number(n)))).unwrap_or(-1));
    }
}
