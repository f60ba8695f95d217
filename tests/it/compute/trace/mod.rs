/// `(first, (second, (third, last)))`, as an expression or a pattern.
macro_rules! nested {
    ($last:tt) => { $last };
    ($first:tt $($rest:tt)+) => { ($first, nested!($($rest)+)) };
}

mod division;
mod expressions;
mod loops;
mod maths;
