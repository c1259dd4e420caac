// Slices, options and enumerations.
#![crate_type = "lib"]
pub enum Op { Add(u32), Neg, Pair(u8, u16) }
extern "C" { fn note(x: u32) -> u32; }
#[no_mangle] pub fn sum(a: &[u32]) -> u32 { a.iter().fold(0, |s, x| s.wrapping_add(*x)) }
#[no_mangle] pub fn at(a: &[u16], i: usize) -> u16 { a[i] }
#[no_mangle] pub fn first(a: &[u8]) -> Option<u8> { a.first().copied() }
#[no_mangle] pub fn apply(op: &Op, x: u32) -> Option<u32> {
    match op { Op::Add(n) => x.checked_add(*n), Op::Neg => None, Op::Pair(a, b) => Some(*a as u32 + *b as u32) }
}
#[no_mangle] pub fn exchange(a: &mut (u8, u32), b: &mut (u8, u32)) { core::mem::swap(a, b) }
#[no_mangle] pub fn boxed(x: u64) -> Box<u64> { Box::new(x) }
#[no_mangle] pub fn unbox(b: Option<Box<u32>>) -> u32 { b.map_or(0, |b| *b) }
#[no_mangle] pub fn divide(a: i32, b: i32) -> Result<i32, bool> { a.checked_div(b).ok_or(b == 0) }
#[no_mangle] pub fn each(a: &mut [u32; 3], f: &dyn Fn(u32) -> u32) { for x in a { *x = f(unsafe { note(*x) }) } }
