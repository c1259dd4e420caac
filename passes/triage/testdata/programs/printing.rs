// Values through println! and format!, with the traits that the library defines and derives.
use std::collections::BTreeMap;
use std::fmt::{self, Write};

#[derive(Debug)]
#[allow(dead_code)]
enum Shape { Dot, Pair(i8, char), Box { width: f32, name: &'static str } }

struct Celsius(f64);

impl fmt::Display for Celsius {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result { write!(f, "{:.1}°C", self.0) }
}

fn main() {
    let shapes = vec![Shape::Dot, Shape::Pair(-1, '\''), Shape::Box { width: 2.0, name: "a\n\"b\"" }];
    println!("{:?}\n{:#?}", shapes, shapes);
    let (width, n) = (7, std::hint::black_box(-255i32));
    println!("{n:>width$}|{n:<6}|{n:*^8}|{n:+06}|{:#x}|{:#010b}|{:X}|{:o}|{0}", 255u8, 5u16, n, 8u64);
    println!("{} {} {:?} {:?} {:?} {:8.3} {}", 0.1f32, 1e21, 1e21, 1.5e-7, -0.0, 2.0f64 / 3.0, f64::INFINITY);
    println!("{} {} {:5}|{:.2}|{:?}", i128::MIN, u64::MAX, true, "héllo", (1, Some(()), [0u8; 0]));
    let mut text = format!("{}", Celsius(21.55)) + &Celsius(-3.0).to_string();
    write!(text, " {:3}", text.len()).unwrap();
    println!("{text} {:?}", BTreeMap::from([(1, "one"), (2, "two")]));
    println!("done");
}
