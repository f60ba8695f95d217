//! What [`closure!`](crate::closure) expands to: a traced closure that records one call.
//!
//! The body is translated at its first call, as a kernel is. After that, a call costs the same
//! however long the body.

#![allow(missing_docs, missing_debug_implementations, reason = "hidden from users")]

use std::marker::PhantomData;

use self::sealed::{Argument, List};
use super::{
    lower::{Lowered, Refusal, lower_closure},
    signature::InputType,
    syntax::Instance,
    translate::Memo,
    value::{Value, sealed::Value as _},
};
use crate::{
    compute::{
        ir::{Callee, Kind},
        trace::{Arguments, Expr, IntoTraced, Stored, Table, Traceable, for_tuples, kinds},
    },
    error::AlgorithmError,
};

mod sealed {
    use super::{Arguments, InputType};

    pub trait Argument {
        fn describe() -> Result<InputType, String>;
        fn pass(self, arguments: &mut Arguments);
    }

    /// `(first, (second, ()))`, and so on.
    pub trait List {
        fn describe(types: &mut Vec<InputType>) -> Result<(), String>;
        fn pass(self, arguments: &mut Arguments);
    }
}

impl List for () {
    fn describe(_: &mut Vec<InputType>) -> Result<(), String> {
        Ok(())
    }

    fn pass(self, _: &mut Arguments) {}
}

impl<A: Argument, Rest: List> List for (A, Rest) {
    fn describe(types: &mut Vec<InputType>) -> Result<(), String> {
        types.push(A::describe()?);
        Rest::describe(types)
    }

    fn pass(self, arguments: &mut Arguments) {
        self.0.pass(arguments);
        self.1.pass(arguments);
    }
}

/// What an algorithm gives a closure.
#[diagnostic::on_unimplemented(
    message = "`closure!` cannot take an argument of type `{Self}`",
    note = "it is for the closures of chains, reductions and scans"
)]
pub trait Item: Argument {
    /// What the body sees.
    type Plain;
}

impl<V: Stored<Host: Value>> Item for V {
    type Plain = V::Host;
}

impl<V: Stored<Host: Value>> Argument for V {
    fn describe() -> Result<InputType, String> {
        V::Host::device_type().map(InputType::Value)
    }

    fn pass(self, arguments: &mut Arguments) {
        let mut count = 0;
        V::Host::for_each_zero(&mut |_, _| count += 1);
        arguments.pass(self, count);
    }
}

impl Item for Expr<bool> {
    type Plain = bool;
}

impl Argument for Expr<bool> {
    fn describe() -> Result<InputType, String> {
        bool::device_type().map(InputType::Value)
    }

    fn pass(self, arguments: &mut Arguments) {
        arguments.pass(self, 1);
    }
}

impl<T: Traceable + Value> Item for Table<T> {
    type Plain = &'static [T];
}

impl<T: Traceable + Value> Argument for Table<T> {
    fn describe() -> Result<InputType, String> {
        T::device_type().map(InputType::Table)
    }

    fn pass(self, arguments: &mut Arguments) {
        arguments.pass_table(self);
    }
}

macro_rules! tuples {
    ($(($($part:ident $index:tt),*))*) => {$(
        impl<$($part: Item),*> Item for ($($part,)*) {
            type Plain = ($($part::Plain,)*);
        }

        impl<$($part: Argument),*> Argument for ($($part,)*) {
            fn describe() -> Result<InputType, String> {
                Ok(InputType::Tuple(vec![$($part::describe()?),*]))
            }

            fn pass(self, arguments: &mut Arguments) {
                $(self.$index.pass(arguments);)*
            }
        }
    )*};
}

for_tuples!(tuples);

pub fn plain<T: Item>(_: &T) -> PhantomData<T::Plain> {
    PhantomData
}

/// A variable of the host. `Via` tells a value from a reference to one.
#[diagnostic::on_unimplemented(
    message = "a closure on the device cannot capture a value of type `{Self}`",
    note = "it can capture numbers, `bool`, vectors, structs from `element_struct!`, and arrays, tuples and options of them; pass a buffer through `with`"
)]
pub trait Capture<Via> {
    type Value: Value;
    const IS_REFERENCE: bool;

    fn value(&self) -> &Self::Value;
}

#[diagnostic::do_not_recommend]
impl<T: Value> Capture<()> for T {
    type Value = T;
    const IS_REFERENCE: bool = false;

    fn value(&self) -> &T {
        self
    }
}

#[diagnostic::do_not_recommend]
impl<T: Value> Capture<&()> for &T {
    type Value = T;
    const IS_REFERENCE: bool = true;

    fn value(&self) -> &T {
        self
    }
}

struct Captured<'a, T, Via>(&'a T, PhantomData<Via>);

impl<T: Capture<Via>, Via> Argument for Captured<'_, T, Via> {
    fn describe() -> Result<InputType, String> {
        let value = InputType::Value(T::Value::device_type()?);
        Ok(if T::IS_REFERENCE { InputType::Reference(value.into()) } else { value })
    }

    fn pass(self, arguments: &mut Arguments) {
        self.0.value().for_each_word(&mut |word, _| arguments.capture(word));
    }
}

pub fn capture<T: Capture<Via>, Via>(variable: &T) -> impl Argument {
    Captured(variable, PhantomData)
}

/// The translations of one closure in the source: one for each choice of generics.
pub struct Closures {
    translations: Memo<usize, Callee>,
    /// Whether a bad index is reported with its value.
    debug: bool,
}

impl Closures {
    pub const fn new(debug: bool) -> Self {
        Self { translations: Memo::new(), debug }
    }

    /// `inputs` are the captured values, and then the items.
    pub fn call<L: List, R: IntoTraced, D: Fn() -> Instance>(
        &'static self,
        _result: PhantomData<R>,
        describe: D,
        inputs: L,
    ) -> R::Traced {
        let mut arguments = Arguments::default();
        inputs.pass(&mut arguments);

        // The types need not be `'static`, so they have no `TypeId`. Two instances of a function
        // share an address only if they do the same.
        let translate: fn(&Self, &D, usize) -> _ = Self::translate::<L, R, D>;
        let callee = self.translations.get_or_make(translate as usize, || {
            translate(self, &describe, arguments.captured_words())
        });
        arguments.call(callee)
    }

    #[cold]
    fn translate<L: List, R: IntoTraced, D: Fn() -> Instance>(
        &self,
        describe: &D,
        captured_words: usize,
    ) -> Result<Callee, AlgorithmError> {
        let mut inputs = Vec::new();
        let inputs = L::describe(&mut inputs).map(|()| inputs);
        self.translate_instance(describe(), inputs, captured_words, &kinds::<R::Traced>()).map_err(
            |Refusal { file, line, message }| AlgorithmError::Untranslatable {
                file,
                line,
                reason: message,
            },
        )
    }

    fn translate_instance(
        &self,
        instance: Instance,
        inputs: Result<Vec<InputType>, String>,
        captured_words: usize,
        results: &[Kind],
    ) -> Result<Callee, Refusal> {
        let syntax = instance.syntax;
        let inputs = inputs.map_err(|reason| syntax.refusal(reason))?;
        syntax.translate_with(|| {
            let Lowered { kernel, sites, .. } =
                lower_closure(instance, &inputs, results, self.debug)?;
            let (kernel, first_site) = syntax.finish(&kernel, &sites)?;
            let lines = sites.iter().map(|site| site.line).collect();
            Ok(Callee::new(kernel.with_reciprocals(captured_words, usize::MAX), lines, first_site))
        })
    }
}
