extern "C" { fn printf(format: *const u8, ...) -> i32; }
fn show(n: i64) { unsafe { printf(b"%ld\n\0".as_ptr(), n); } }
use std::{cell::Cell, rc::Rc};
trait Step { fn apply(&self, x: i64) -> i64; }
struct Scale(i64);
struct Count(Rc<Cell<i64>>);
impl Step for Scale { fn apply(&self, x: i64) -> i64 { x * self.0 } }
impl Step for Count { fn apply(&self, x: i64) -> i64 { self.0.set(self.0.get() + 1); x + 1 } }
fn main() {
    let calls = Rc::new(Cell::new(0));
    let steps: [Box<dyn Step>; 2] = [Box::new(Scale(3)), Box::new(Count(calls.clone()))];
    show(steps.iter().cycle().take(7).fold(1, |x, s| s.apply(x)));
    show(calls.get());
}
