//! `closure!`: the closure of an algorithm, in ordinary syntax.
//!
//! It expands to a closure over traced values, in which the user's own stands twice: as it was
//! written, and as the copy. Neither runs. Markers tie their types to those of the traced values.

use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, format_ident, quote, quote_spanned};
use syn::{Expr, ExprClosure, Ident, Result, UnOp, ext::IdentExt, spanned::Spanned};

use crate::{body::Body, refuse};

/// A variable of the host, or a part of one such as `self.scale`.
pub struct Capture {
    place: Expr,
    root: Ident,
    variable: usize,
}

/// The variable in which a place lies, if only fields and `*` lead there.
fn root(place: &Expr) -> Option<&Ident> {
    match place {
        Expr::Path(named) if named.qself.is_none() => named.path.get_ident(),
        Expr::Field(field) => root(&field.base),
        Expr::Unary(unary) if matches!(unary.op, UnOp::Deref(_)) => root(&unary.expr),
        Expr::Paren(inner) => root(&inner.expr),
        Expr::Group(inner) => root(&inner.expr),
        _ => None,
    }
}

impl Body {
    /// The variable that stands for `expr`, if that is captured. Only rustc can tell a variable from
    /// a constant, so this follows the naming convention.
    pub fn capture(&mut self, expr: &Expr) -> Option<usize> {
        let name = root(expr).filter(|_| self.scopes.can_capture)?;
        if name.unraw().to_string().starts_with(char::is_uppercase)
            || self.scopes.variable(name).is_some()
        {
            return None;
        }
        let text = |place: &Expr| place.to_token_stream().to_string();
        let variable = match self.captures.iter().find(|known| text(&known.place) == text(expr)) {
            Some(known) => known.variable,
            None => {
                let variable = self.scopes.new_variable();
                self.captures.push(Capture { place: expr.clone(), root: name.clone(), variable });
                variable
            }
        };
        if let Some(first) = self.captures.iter().position(|known| known.root == *name)
            && name != "self"
        {
            self.scopes.confirm(name, self.captures[first].variable);
        }
        Some(variable)
    }

    /// Brings the captured variables into the scope of the hygiene check.
    fn declare_captures(&mut self) {
        // The first of each name comes last, and so hides the others.
        let named = self.captures.iter().rev().filter(|capture| capture.root != "self");
        let bindings = named.map(|Capture { root, variable, .. }| quote!(let #root = #variable;));
        let uses = &self.scopes.hygiene_check;
        self.scopes.hygiene_check = quote!(#(#bindings)* #uses);
    }
}

pub fn expand(input: Expr) -> Result<TokenStream> {
    let mut original = match input {
        Expr::Group(inner) => return expand(*inner.expr),
        Expr::Closure(closure) => closure,
        other => {
            let message = "expected a closure, as in `closure!(|x| x < 0)`";
            return Err(syn::Error::new_spanned(other, message));
        }
    };
    if let Some(word) = original.asyncness {
        return refuse(word, "`async`", "");
    }
    let moves = original.capture.take();
    let own = |name: &str| Ident::new(name, Span::mixed_site());
    let numbered =
        |stem: &str| Vec::from_iter((0..original.inputs.len()).map(|k| own(&format!("{stem}{k}"))));
    let (items, markers, result) = (numbered("item"), numbered("marker"), own("result"));
    let generics = Vec::from_iter((0..items.len()).map(|k| format_ident!("__Item{k}")));
    let check = |closure: TokenStream| quote!(__check(#(#markers,)* #result, #closure););
    let (description, captured) = describe(original.clone(), &check)?;

    let private = quote!(::safecl::compute::private);
    let captured = captured.iter().map(|Capture { place, .. }| {
        quote_spanned!(place.span()=> ::safecl::compute::private::capture(&#place))
    });
    let inputs = captured.chain(items.iter().map(ToTokens::to_token_stream));
    let inputs = inputs.rfold(quote!(()), |rest, input| quote!((#input, #rest)));
    let (original, describe) = (check(original.into_token_stream()), own("describe"));
    let marker = quote!(::core::marker::PhantomData);
    Ok(quote! {
        #moves |#(#items),*| {
            fn __check<#(#generics,)* __Result>(
                #(_: #marker<#generics>,)*
                _: #marker<__Result>,
                _: impl ::core::ops::Fn(#(#generics),*) -> __Result,
            ) {}
            static __CLOSURES: #private::Closures =
                #private::Closures::new(::core::cfg!(debug_assertions));

            #(let #markers = #private::plain(&#items);)*
            let #result = #marker;
            #[allow(clippy::redundant_closure)]
            #original
            #[allow(warnings, unused, clippy::all, clippy::pedantic)]
            let #describe = || { #description };
            __CLOSURES.call(#result, #describe, #inputs)
        }
    })
}

/// Statements that give the closure's `Instance`, whose first parameters are the captured values.
fn describe(
    mut closure: ExprClosure,
    check: &dyn Fn(TokenStream) -> TokenStream,
) -> Result<(TokenStream, Vec<Capture>)> {
    let name = Ident::new("closure", closure.span());
    let mut body = Body::default();
    body.scopes.can_capture = true;
    if let Expr::Block(block) = &mut *closure.body {
        body.take_items(&mut block.block);
    }
    let (own, tree) = body.closure_parts(&mut closure)?;
    body.declare_captures();

    let captures = std::mem::take(&mut body.captures);
    let parameters = captures.iter().map(|Capture { root, variable, .. }| {
        let name = root.unraw().to_string();
        quote!(Pattern::Bind { variable: #variable, name: #name, mutable: false, pattern: &Pattern::Any })
    });
    let parameters = Vec::from_iter(parameters.chain(own));
    // rustc checks no borrows in what cannot be reached, and so reports none twice.
    let reached = &closure.body;
    *closure.body = Expr::Verbatim(quote!({ loop {}; #reached }));
    let copy = check(closure.into_token_stream());
    Ok((body.into_instance(&name, &parameters, tree, copy), captures))
}
