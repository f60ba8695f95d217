//! Statements: declarations, assignments, branches, loops and jumps.

use crate::{
    Type, Writer,
    expression::{INTEGERS, OTHERS},
};

/// Folds a value into the hash.
fn observe(value: &str, ty: Type) -> String {
    let word = match ty {
        "f32" => format!("{value} as i64 as u64"),
        "[u32; 3]" | "[u32; 7]" | "UInt4" => {
            format!("{value}.iter().fold(0u64, |all, &one| all.rotate_left(9) ^ one as u64)")
        }
        "(u8, i64)" => format!("{value}.0 as u64 ^ {value}.1 as u64"),
        "Pair" => format!("{value}.a as u64 ^ ({value}.b as u64) << 20"),
        "Option<u32>" => format!("{value}.unwrap_or(77) as u64"),
        _ => format!("{value} as u64"),
    };
    format!("h = (h ^ ({word})).wrapping_mul(0x9e3779b97f4a7c15).rotate_left(23);\n")
}

impl Writer {
    /// Statements, and then the hashing of what they declared.
    pub fn block(&mut self, statements: usize, depth: usize) -> String {
        self.scoped(|this| {
            let outer = this.variables.len();
            let body = String::from_iter((0..statements).map(|_| this.statement(depth) + "\n"));
            body + &String::from_iter(
                this.variables[outer..].iter().map(|v| observe(&v.name, v.ty)),
            )
        })
    }

    fn any_type(&mut self) -> Type {
        let types = self.pick(&[INTEGERS, OTHERS]);
        self.pick(types)
    }

    fn statement(&mut self, depth: usize) -> String {
        let (name, ty) = (self.name(), self.any_type());
        match self.below(if depth == 0 { 10 } else { 17 }) {
            0..=3 => {
                let (value, mutable) = (self.value(ty, 2), self.below(4) != 0);
                self.declare(&name, ty, mutable);
                format!("let {} {name}: {ty} = {value};", if mutable { "mut" } else { "" })
            }
            4..=6 => {
                let whole = self.pick(&self.variables.clone()).ty;
                let ty = self.pick(&[whole, whole, "u32"]);
                let Some(place) = self.place(ty, true) else { return self.statement(depth) };
                let operator = if INTEGERS.contains(&ty) { self.pick(&["=", "^="]) } else { "=" };
                format!("{place} {operator} {};", self.value(ty, 2))
            }
            7 => format!("if {} {{ {}; }}", self.rare(), self.jump()),
            8 => self.array_statement(&name),
            9 => {
                let (index, jump) = (self.small(), self.jump());
                self.declare(&name, "u32", false);
                format!("let Some(&{name}) = xs.get(2 * i + {index}) else {{ {jump} }};")
            }
            10 => {
                let test = self.value("bool", 2);
                format!(
                    "if {test} {{\n{}}} else {{\n{}}}",
                    self.block(2, depth - 1),
                    self.block(1, depth - 1)
                )
            }
            11 => {
                let (first, option) = (self.value("bool", 0), self.value("Option<u32>", 1));
                let then = self.scoped(|this| {
                    this.declare(&name, "u32", false);
                    format!("{} {{\n{}}}", this.value("bool", 1), this.block(2, depth - 1))
                });
                let otherwise = self.block(1, depth - 1);
                format!(
                    "if {first} && let Some({name}) = {option} && {then} else {{\n{otherwise}}}"
                )
            }
            12 => self.scoped(|this| {
                this.jumps.push(format!("break '{name}"));
                format!("'{name}: {{\n{}}}", this.block(3, depth - 1))
            }),
            _ => self.scoped(|this| this.repeat(&name, depth - 1)),
        }
    }

    /// A condition that seldom holds, so that most work-items get past a jump.
    fn rare(&mut self) -> String {
        format!("{} == 3 && {}", self.small(), self.value("bool", 1))
    }

    fn jump(&mut self) -> String {
        self.pick(&self.jumps.clone())
    }

    /// Changes an array through a reference.
    fn array_statement(&mut self, name: &str) -> String {
        let (ty, len) = self.pick(&[("[u32; 3]", 3), ("[u32; 7]", 7)]);
        let (a, b, start) = (self.small(), self.small(), self.value(ty, 0));
        self.declare(name, ty, true);
        let change = match self.below(if len == 3 { 3 } else { 4 }) {
            0 => format!("{name}.swap({a} % {len}, {b} % {len});"),
            1 => format!("for (one, x) in {name}.iter_mut().zip(&xs[i..]) {{ *one ^= *x; }}"),
            2 => format!("{{ let one = &mut {name}[{a} % {len}]; *one = !*one; }}"),
            _ => format!("for one in &mut {name}[{a} / 2..] {{ *one = one.wrapping_add(5); }}"),
        };
        format!("let mut {name} = {start}; {change}")
    }

    /// A loop of at most 8 iterations.
    fn repeat(&mut self, name: &str, depth: usize) -> String {
        let (a, b, item) = (self.small(), self.small(), self.name());
        let (before, header) = match self.below(7) {
            0 | 1 => (String::new(), format!("for {name} in 0..{a} {{")),
            2 => (String::new(), format!("for {name} in ({a} / 2..={b}).rev() {{")),
            3 => {
                let items = self.items();
                self.declare(&item, "u32", false);
                (String::new(), format!("for ({name}, {item}) in {items}.enumerate() {{"))
            }
            4 => {
                self.declare(&item, "i8", false);
                let items = format!("(-120i8..{a} as i8 * 18).step_by(40)");
                (String::new(), format!("for ({item}, {name}) in {items}.zip(0usize..) {{"))
            }
            5 => (
                format!("let mut {name} = {a};"),
                format!("while {name} > 0 && {} {{ {name} -= 1;", self.value("bool", 1)),
            ),
            _ => (
                format!("let mut {name} = 0usize;"),
                format!("loop {{ if {name} >= {a} {{ break; }} {name} += 1;"),
            ),
        };
        self.counters.push(name.to_owned());
        self.declare(name, "usize", false);
        self.jumps.extend([format!("break '{name}"), format!("continue '{name}")]);
        format!("{before} '{name}: {header}\n{}{}}}", observe(name, "usize"), self.block(3, depth))
    }
}
