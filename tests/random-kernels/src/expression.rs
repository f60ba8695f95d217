//! Expressions of a given type.

use crate::{Type, Writer};

pub const INTEGERS: &[Type] =
    &["i8", "i16", "i32", "i64", "isize", "u8", "u16", "u32", "u32", "u64", "usize", "usize"];
pub const OTHERS: &[Type] =
    &["f32", "bool", "[u32; 3]", "[u32; 7]", "(u8, i64)", "Pair", "Option<u32>", "UInt4"];

impl Writer {
    /// A variable of this type, or a part of one.
    pub fn place(&mut self, ty: Type, mutable: bool) -> Option<String> {
        let index = self.small();
        let usable = self.variables.iter().filter(|variable| variable.mutable || !mutable);
        let places = Vec::from_iter(usable.filter_map(|variable| {
            let part = match (variable.ty, ty) {
                (whole, _) if whole == ty => String::new(),
                ("[u32; 3]", "u32") => format!("[{index} % 3]"),
                ("[u32; 7]", "u32") => format!("[{index} % 7]"),
                ("UInt4", "u32") => format!("[{index} & 3]"),
                ("(u8, i64)", "u8") => ".0".to_owned(),
                ("(u8, i64)", "i64") => ".1".to_owned(),
                ("Pair", "u32") => ".a".to_owned(),
                ("Pair", "i32") => ".b".to_owned(),
                _ => return None,
            };
            Some(format!("{}{part}", variable.name))
        }));
        (!places.is_empty()).then(|| self.pick(&places))
    }

    /// A `usize` below 8.
    pub fn small(&mut self) -> String {
        match self.below(6) {
            0 => format!("{}usize", self.below(8)),
            1 => "n".to_owned(),
            2 => format!("(i % {})", 1 + self.below(8)),
            3.. if !self.counters.is_empty() => self.pick(&self.counters.clone()),
            _ => "((h >> 40) as usize & 7)".to_owned(),
        }
    }

    /// An index that is inside `xs`, unless that is short.
    fn index(&mut self, depth: usize) -> String {
        let (a, b) = (self.small(), self.small());
        match self.below(8) {
            0 => format!("i + {a}"),
            1 => format!("i + 3 * {a} + {b}"),
            2 => format!("70 - i - {a}"),
            3 => format!("(i + {a}) / 2"),
            4 => format!("i.saturating_sub({a})"),
            5 => format!("{}.min(xs.len() - 1)", self.value("usize", depth)),
            6 => format!("{} as usize / 4", self.value("u8", depth)),
            _ => format!("{} % xs.len()", self.value("usize", depth)),
        }
    }

    fn literal(&mut self, ty: Type) -> String {
        let power = 1u64 << self.pick(&[7, 8, 15, 16, 31, 32, 63]);
        let (small, any) = (self.rng.u64(..10), self.rng.u64(..));
        let bits = self.pick(&[small, small, small, small.wrapping_neg(), power, power - 1, any]);
        format!("({bits}u64 as {ty})")
    }

    /// An expression that changes nothing and never jumps, as in a closure that captures by reference.
    pub fn pure(&mut self, parameters: &[(&str, Type)], ty: Type, depth: usize) -> String {
        self.scoped(|this| {
            this.variables.iter_mut().for_each(|variable| variable.mutable = false);
            parameters.iter().for_each(|(name, ty)| this.declare(name, ty, false));
            this.value(ty, depth)
        })
    }

    pub fn value(&mut self, ty: Type, depth: usize) -> String {
        if (depth == 0 || self.below(5) == 0)
            && self.below(6) != 0
            && let Some(place) = self.place(ty, false)
        {
            return place;
        }
        let inner = depth.saturating_sub(1);
        match self.below(16) {
            _ if depth == 0 => self.leaf(ty),
            0 => {
                let (test, a, b) =
                    (self.value("bool", inner), self.value(ty, inner), self.value(ty, 0));
                format!("(if {test} {{ {a} }} else {{ {b} }})")
            }
            1 => {
                let (subject, guard) = (self.value("u8", inner), self.pure(&[], "bool", 0));
                let [a, b, c] = [inner, 0, 0].map(|depth| self.value(ty, depth));
                format!("(match {subject} {{ 0 | 3 => {a}, 1..=130 if {guard} => {b}, _ => {c} }})")
            }
            2 if let Some(place) = self.place("u32", true) => {
                format!("({{ {place} ^= {}; {} }})", self.value("u32", 0), self.value(ty, inner))
            }
            _ if INTEGERS.contains(&ty) => self.integer(ty, inner),
            _ => self.other(ty, inner),
        }
    }

    fn leaf(&mut self, ty: Type) -> String {
        match self.below(4) {
            _ if ty == "bool" => format!("(h & {} == 0)", 1u64 << self.below(40)),
            _ if ty == "f32" => "(h as i8 as f32)".to_owned(),
            _ if !INTEGERS.contains(&ty) => self.other(ty, 0),
            0 => self.literal(ty),
            1 => format!("({} as {ty})", self.small()),
            2 => format!("((h >> 9) as {ty})"),
            _ => {
                let numbers = self.variables.iter().filter(|one| INTEGERS.contains(&one.ty));
                let names = Vec::from_iter(numbers.map(|one| one.name.clone()));
                format!("({} as {ty})", self.pick(&names))
            }
        }
    }

    fn integer(&mut self, ty: Type, depth: usize) -> String {
        let (a, other) = (self.value(ty, depth), self.pick(INTEGERS));
        let from = |text: String| format!("({text} as {ty})");
        match self.below(18) {
            0..=3 => {
                let methods = ["wrapping_add", "wrapping_sub", "wrapping_mul", "min", "max"];
                let method =
                    self.pick(&[&methods[..], &["saturating_add", "saturating_sub"]].concat());
                format!("{a}.{method}({})", self.value(ty, depth))
            }
            4 => format!("({a} {} {})", self.pick(&["&", "|", "^"]), self.value(ty, depth)),
            5 => {
                let method = self.pick(&["wrapping_div", "wrapping_rem"]);
                format!("{a}.{method}({} | 1)", self.value(ty, depth))
            }
            6 => format!("({a} {} {})", self.pick(&["/", "%", ">>", "<<"]), 1 + self.below(7)),
            7 => {
                let method = self.pick(&["wrapping_shl", "wrapping_shr", "rotate_left"]);
                format!("{a}.{method}({})", self.value("u32", 0))
            }
            8 => {
                let methods =
                    ["count_ones", "leading_zeros", "trailing_zeros", "wrapping_neg", "swap_bytes"];
                from(format!("{a}.{}()", self.pick(&methods)))
            }
            9 => from(format!("{a}.abs_diff(!{})", self.value(ty, 0))),
            10 => from(self.value(other, depth + 1)),
            11 => {
                let source = self.pick(&["f32", "bool"]);
                from(self.value(source, depth + 1))
            }
            12..=14 => from(format!("xs[{}]", self.index(0))),
            15 => {
                let (option, default) = (self.value("Option<u32>", depth), self.value("u32", 0));
                let name = self.name();
                let mapped = self.pure(&[(&name, "u32")], "u32", depth);
                from(match self.below(2) {
                    0 => format!("{option}.unwrap_or({default})"),
                    _ => format!("{option}.map_or({default}, |{name}| {mapped})"),
                })
            }
            16 => {
                let (items, total, item) = (self.items(), self.name(), self.name());
                let step = self.pure(&[(&total, ty), (&item, "u32")], ty, 1);
                format!("{items}.fold({a}, |{total}, {item}| {total}.rotate_left(3) ^ {step})")
            }
            _ if self.calls > 0
                && let Some(place) =
                    self.variables.iter().rfind(|v| v.mutable && v.ty == "u32") =>
            {
                let place = place.name.clone();
                self.calls -= 1;
                from(format!("helper(&mut {place}, i, &xs[n / 4..], n)"))
            }
            _ => format!("{a}.clamp(3, 100)"),
        }
    }

    /// An iterator of at most 8 `u32`s, which borrows only `xs`.
    pub fn items(&mut self) -> String {
        let (a, b) = (self.small(), self.small());
        let source = match self.below(6) {
            0 => format!("xs[i..i + {a}].iter().copied()"),
            1 => format!("xs[{a}..][..={b}].iter().copied()"),
            2 => format!("xs.iter().skip(i + {a}).take({b}).copied()"),
            3 => format!("(u32::MAX - {a} as u32..=u32::MAX)"),
            4 => format!("({a} as u32..{b} as u32)"),
            _ => {
                let array = self.pick(&["[u32; 3]", "[u32; 7]"]);
                format!("{}.into_iter()", self.value(array, 0))
            }
        };
        match self.below(5) {
            0 => format!("{source}.rev()"),
            1 => format!("{source}.step_by({b} + 1)"),
            2 => format!("{source}.skip({b} / 2)"),
            _ => source,
        }
    }

    fn other(&mut self, ty: Type, depth: usize) -> String {
        let list = |this: &mut Self, count: usize| {
            Vec::from_iter((0..count).map(|k| this.value("u32", if k == 0 { depth } else { 0 })))
                .join(", ")
        };
        match (ty, self.below(4)) {
            ("bool", 0) => {
                let (a, b) = (self.value(ty, depth), self.value(ty, depth));
                format!("({a} {} !{b})", self.pick(&["&&", "||", "&&", "||", "^"]))
            }
            ("bool", 1) => {
                let compared = self.pick(OTHERS);
                let compared = if compared == "Pair" { "Option<u32>" } else { compared };
                format!("({} == {})", self.pure(&[], compared, 0), self.pure(&[], compared, 0))
            }
            ("bool", _) => {
                let compared = self.pick(INTEGERS);
                let (a, b) = (self.value(compared, depth), self.value(compared, 0));
                format!("({a} {} {b})", self.pick(&["<", "<=", ">", ">=", "!="]))
            }
            // Whole numbers never come near the subnormals, which a device may flush.
            ("f32", 0) => {
                let source = self.pick(INTEGERS);
                format!("({} as f32)", self.value(source, depth))
            }
            ("f32", 1) => {
                let method = self.pick(&["floor", "ceil", "round", "trunc", "round_ties_even"]);
                format!("({} * 0.25).{method}()", self.value(ty, depth))
            }
            ("f32", 2) => format!("(-{}).max({}.abs())", self.value(ty, depth), self.value(ty, 0)),
            ("f32", _) => {
                let (a, b) = (self.value(ty, depth), self.value(ty, depth));
                format!("({a} {} {b})", self.pick(&["+", "-", "*"]))
            }
            ("[u32; 3]", _) => format!("[{}]", list(self, 3)),
            ("[u32; 7]", 0) => "TABLE".to_owned(),
            ("[u32; 7]", 1) => format!("[{}; 7]", list(self, 1)),
            ("[u32; 7]", 2) => format!("TABLE.map(|entry| entry ^ {})", self.pure(&[], "u32", 0)),
            ("[u32; 7]", _) => format!("[{}, 4, 5, 6, 7]", list(self, 3)),
            ("(u8, i64)", _) => format!("({}, {})", self.value("u8", depth), self.value("i64", 0)),
            ("Pair", 0) => format!("(Pair {{ a: {}, ..{} }})", list(self, 1), self.value(ty, 0)),
            ("Pair", _) => {
                format!("(Pair {{ b: {}, a: {} }})", self.value("i32", 0), list(self, 1))
            }
            ("Option<u32>", 0) => format!("xs.get({}).copied()", self.value("usize", depth)),
            ("Option<u32>", 1) => format!("xs.get(i.wrapping_sub({})).copied()", self.small()),
            ("Option<u32>", _) => format!("{}.then_some({})", self.value("bool", 0), list(self, 1)),
            (_, 0) => format!("({} / 3).max(UInt4::splat({}))", self.value(ty, 0), list(self, 1)),
            _ => format!("UInt4::new([{}])", list(self, 4)),
        }
    }
}
