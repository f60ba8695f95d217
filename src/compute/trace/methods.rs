//! The methods of numbers by name, for safe kernels. Each is the method of [`Expr`].

use super::{
    primitive::{Float, Integer, Number, Signed},
    recorder::{self, Handle, Trace},
    traced::Traced,
    value::Expr,
};
use crate::compute::ir::{Id, Kind, Node, Op};

/// What a traced computation does: its first nodes are its inputs.
pub(crate) struct Fragment {
    pub nodes: Vec<Node>,
    pub results: Vec<Id>,
}

/// The inputs of a [`Fragment`] in the making.
pub(crate) struct Inputs(std::vec::IntoIter<Handle>);

impl Inputs {
    /// `None` if the next input is missing or has another type.
    pub(crate) fn next<T: super::Primitive>(&mut self) -> Option<Expr<T>> {
        self.0.next().filter(|handle| handle.kind == T::KIND).map(Expr::new)
    }
}

/// The numbers that a traced value is made of.
pub(crate) struct Outputs(Vec<Handle>);

impl<V: Traced> From<V> for Outputs {
    fn from(value: V) -> Self {
        let mut handles = Vec::new();
        value.for_each_field(&mut |_, handle| handles.push(handle));
        Self(handles)
    }
}

impl Fragment {
    pub(crate) fn trace(
        inputs: &[Kind],
        compute: impl FnOnce(&mut Inputs) -> Option<Outputs>,
    ) -> Option<Self> {
        let trace = Trace::begin();
        let inputs = Vec::from_iter(inputs.iter().map(|&kind| recorder::parameter(kind, "", None)));
        let results = compute(&mut Inputs(inputs.into_iter()))?;
        let results = results.0.iter().map(|handle| handle.node()).collect();
        Some(Self { nodes: trace.finish().ok()?.nodes.clone(), results })
    }

    /// A call of the method `name` on the first input.
    pub(crate) fn method(name: &str, inputs: &[Kind]) -> Option<Self> {
        let tables: &[Table] = match inputs.first()? {
            Kind::Bool => &[],
            Kind::I8 => &[number::<i8>, integer::<i8>, signed::<i8>],
            Kind::I16 => &[number::<i16>, integer::<i16>, signed::<i16>],
            Kind::I32 => &[number::<i32>, integer::<i32>, signed::<i32>],
            Kind::I64 => &[number::<i64>, integer::<i64>, signed::<i64>],
            Kind::U8 => &[number::<u8>, integer::<u8>, unsigned::<u8, i8>],
            Kind::U16 => &[number::<u16>, integer::<u16>, unsigned::<u16, i16>],
            Kind::U32 => &[number::<u32>, integer::<u32>, unsigned::<u32, i32>],
            Kind::U64 => &[number::<u64>, integer::<u64>, unsigned::<u64, i64>],
            Kind::F32 => &[number::<f32>, float::<f32>, signed::<f32>],
            Kind::F64 => &[number::<f64>, float::<f64>, signed::<f64>],
        };
        Self::trace(inputs, |inputs| tables.iter().find_map(|table| table(name, inputs)))
    }
}

type Table = fn(&str, &mut Inputs) -> Option<Outputs>;

/// Each entry is a method of `Expr` and the types of its other inputs, or else its own body. `T` is
/// the receiver's type, and a table may name a second integer type.
macro_rules! methods {
    ($($table:ident<$bound:ident $(, $other:ident)?> { $($name:ident($($input:ident: $ty:ty),*) $(= |$x:ident| $body:expr)?,)* })*) => {
        $(fn $table<T: $bound $(, $other: Integer)?>(name: &str, inputs: &mut Inputs) -> Option<Outputs> {
            Some(match name {
                $(stringify!($name) => {
                    let receiver = inputs.next::<T>()?;
                    $(let $input = inputs.next::<$ty>()?;)*
                    methods!(@call receiver.$name($($input),*) $(|$x| $body)?).into()
                })*
                _ => return None,
            })
        })*

        pub(crate) const NUMBER_METHODS: &[&str] = &[$($(stringify!($name)),*),*];
    };
    (@call $receiver:ident.$name:ident($($input:ident),*)) => { $receiver.$name($($input),*) };
    (@call $receiver:ident.$name:ident($($input:ident),*) |$x:ident| $body:expr) => {{
        let $x = $receiver;
        $body
    }};
}

methods! {
    number<Number> {
        min(y: T), max(y: T), clamp(y: T, z: T), rem_euclid(y: T), div_euclid(y: T),
    }
    signed<Signed> {
        abs(), signum(),
    }
    integer<Integer> {
        wrapping_add(y: T), wrapping_sub(y: T), wrapping_mul(y: T), saturating_add(y: T),
        saturating_sub(y: T), abs_diff(y: T), pow(n: u32), count_ones(), count_zeros(),
        leading_zeros(), trailing_zeros(), rotate_left(n: u32), rotate_right(n: u32),
        wrapping_div(y: T) = |x| x / y,
        wrapping_rem(y: T) = |x| x % y,
        wrapping_div_euclid(y: T) = |x| x.div_euclid(y),
        wrapping_rem_euclid(y: T) = |x| x.rem_euclid(y),
        wrapping_neg() = |x| Expr::zero() - x,
        wrapping_abs() = |x| x.abs_diff(Expr::zero()).cast::<T>(),
        wrapping_pow(n: u32) = |x| x.pow(n),
        wrapping_shl(n: u32) = |x| x << n,
        wrapping_shr(n: u32) = |x| x >> n,
        wrapping_add_unsigned(y: T::Unsigned) = |x| x + y.cast::<T>(),
        wrapping_sub_unsigned(y: T::Unsigned) = |x| x - y.cast::<T>(),
        checked_add(y: T) = |x| checked(x, x + y, y.lt(Expr::zero())),
        checked_sub(y: T) = |x| checked(x, x - y, y.gt(Expr::zero())),
        unsigned_abs() = |x| x.abs_diff(Expr::zero()),
        ilog2() = |x| Expr::literal(T::KIND.bits() - 1) - x.leading_zeros(),
        swap_bytes() = |x| swap_groups(x, 8),
        reverse_bits() = |x| swap_groups(x, 1),
    }
    unsigned<Integer, S> {
        wrapping_add_signed(y: S) = |x| x + y.cast::<T>(),
        wrapping_sub_signed(y: S) = |x| x - y.cast::<T>(),
        saturating_add_signed(y: S) = |x| x.saturate(x + y.cast::<T>(), y.lt(Expr::zero())),
        checked_add_signed(y: S) = |x| checked(x, x + y.cast::<T>(), y.lt(Expr::zero())),
        div_ceil(y: T) = |x| x / y + (x % y).ne(Expr::zero()).cast::<T>(),
        is_multiple_of(y: T) = |x| (x % y).eq(Expr::zero()),
        is_power_of_two() = |x| x.count_ones().eq(Expr::literal(1)),
    }
    float<Float> {
        floor(), ceil(), round(), round_ties_even(), trunc(), fract(), sqrt(), cbrt(), exp(), exp2(),
        exp_m1(), ln(), log2(), log10(), ln_1p(), log(y: T), sin(), cos(), tan(), sin_cos(), asin(),
        acos(), atan(), atan2(y: T), sinh(), cosh(), tanh(), asinh(), acosh(), atanh(), powf(y: T),
        powi(n: i32), hypot(y: T), copysign(y: T), mul_add(y: T, z: T), recip(), to_degrees(),
        to_radians(), is_nan(), is_infinite(), is_finite(), is_sign_negative(), is_sign_positive(),
        to_bits(),
        rsqrt() = |x| x.unary::<T>(Op::Rsqrt),
    }
}

/// The parts of an option: whether `result` did not wrap around on its way from `start`, and itself.
fn checked<T: Integer>(
    start: Expr<T>,
    result: Expr<T>,
    downward: Expr<bool>,
) -> (Expr<bool>, Expr<T>) {
    (!start.wraps(result, downward), result)
}

/// Reverses the order of the groups of `width` bits, by swapping ever larger neighbours.
fn swap_groups<T: Integer>(value: Expr<T>, width: u32) -> Expr<T> {
    let widths = (width.ilog2()..T::KIND.bits().ilog2()).map(|power| 1u32 << power);
    let swap = |bits: Expr<T::Unsigned>, width: u32| {
        let mask = Expr::literal(<T::Unsigned as super::Primitive>::from_word(
            u64::MAX / ((1 << width) + 1),
        ));
        let width = Expr::literal(width);
        (bits & mask) << width | (bits >> width) & mask
    };
    widths.fold(value.cast(), swap).cast()
}
