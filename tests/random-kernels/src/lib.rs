//! Writes random safe kernels while the tests compile, so that the test binary needs no compiler.
//!
//! The only panics in them are for indices and ranges of the input `xs`, and floats hold only what
//! every device computes exactly.

mod expression;
mod group;
mod statement;

use proc_macro::TokenStream;

/// `cases!(seed, items, groups)` gives an array of `Case`s: that many kernels of each kind.
#[proc_macro]
pub fn cases(input: TokenStream) -> TokenStream {
    let input = input.to_string();
    let numbers = Vec::from_iter(input.split(',').map(|number| number.trim().parse::<u64>()));
    let [Ok(seed), Ok(items), Ok(groups)] = numbers[..] else { panic!("expected three numbers") };
    let cases = String::from_iter((0..items + groups).map(|number| {
        let mut writer = Writer::new(seed << 16 | number);
        let source =
            if number < items { writer.item_kernel() } else { writer.group_kernel(number) };
        format!(
            "{{ {source}
                Case {{
                    source: {source:?},
                    host,
                    device: |queue, range, out, xs, n| random(queue, range, out, xs, n),
                }}
            }},"
        )
    }));
    format!("[{cases}]").parse().expect("the source is Rust")
}

/// A type, as it is written.
type Type = &'static str;

/// Anything that has a name, such as `v1` or `(*total)`.
#[derive(Clone)]
struct Variable {
    name: String,
    ty: Type,
    mutable: bool,
}

struct Writer {
    rng: fastrand::Rng,
    variables: Vec<Variable>,
    /// The counters of the open loops, which are below 8.
    counters: Vec<String>,
    /// The jumps that can be written here.
    jumps: Vec<String>,
    /// How many more calls of `helper` may be written.
    calls: usize,
    names: usize,
}

impl Writer {
    fn new(seed: u64) -> Self {
        let rng = fastrand::Rng::with_seed(seed);
        Self { rng, variables: vec![], counters: vec![], jumps: vec![], calls: 0, names: 0 }
    }

    fn below(&mut self, limit: usize) -> usize {
        self.rng.u32(..limit as u32) as usize
    }

    fn pick<T: Clone>(&mut self, choices: &[T]) -> T {
        choices[self.below(choices.len())].clone()
    }

    fn name(&mut self) -> String {
        self.names += 1;
        format!("v{}", self.names)
    }

    fn declare(&mut self, name: &str, ty: Type, mutable: bool) {
        self.variables.push(Variable { name: name.to_owned(), ty, mutable });
    }

    /// Forgets afterwards what `write` declares.
    fn scoped(&mut self, write: impl FnOnce(&mut Self) -> String) -> String {
        let outer = (self.variables.clone(), self.counters.clone(), self.jumps.clone());
        let text = write(self);
        (self.variables, self.counters, self.jumps) = outer;
        text
    }

    /// A function that folds all that it computes into the hash `h`, and returns that.
    fn function(&mut self, name: &str, statements: usize, depth: usize) -> String {
        self.scoped(|this| {
            this.declare("(*total)", "u32", true);
            this.declare("i", "usize", false);
            this.declare("n", "usize", false);
            this.jumps.push("return h".to_owned());
            let body = this.block(statements, depth);
            format!(
                "#[safecl::device]
                fn {name}(total: &mut u32, i: usize, xs: &[u32], n: usize) -> u64 {{
                    let mut h = 1u64;\n{body}\nh
                }}\n"
            )
        })
    }

    fn item_kernel(&mut self) -> String {
        let helper = self.function("helper", 3, 1);
        self.calls = 2;
        let body = self.function("body", 8, 2);
        format!(
            "{helper}{body}
            #[safecl::kernel]
            fn random(item: Item, out: Out<u64>, xs: &[u32], n: usize) {{
                let mut total = xs.get(item.index()).copied().unwrap_or(7);
                out.set(body(&mut total, item.index(), xs, n) ^ total as u64);
            }}
            fn host(range: usize, xs: &[u32], n: usize) -> Vec<u64> {{
                Vec::from_iter((0..range).map(|i| {{
                    let mut total = xs.get(i).copied().unwrap_or(7);
                    body(&mut total, i, xs, n) ^ total as u64
                }}))
            }}"
        )
    }
}
