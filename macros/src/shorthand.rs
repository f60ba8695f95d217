//! Parts of the standard library that a kernel can use, as they stand for simpler Rust.

use proc_macro2::{Delimiter, Group, Spacing, Span, TokenStream, TokenTree};
use quote::{quote, quote_spanned};
use syn::{Expr, Macro, Result, Token, punctuated::Punctuated, spanned::Spanned};

/// What `expr` stands for, if it is such a shorthand.
pub fn written_out(expr: &Expr) -> Result<Option<Expr>> {
    let tokens = match expr {
        Expr::Macro(call) => macro_call(&call.mac)?,
        Expr::MethodCall(call) if call.method == "expect" => {
            let (option, message) = (&call.receiver, &call.args);
            Some(quote_spanned! {call.method.span()=> {
                let __option = #option;
                assert!(__option.is_some(), #message);
                __option.unwrap()
            }})
        }
        Expr::Call(call) if call.args.len() == 2 && is_swap(&call.func) => {
            let (first, second) = (&call.args[0], &call.args[1]);
            Some(quote_spanned! {call.func.span()=> {
                let (__first, __second) = (&mut *(#first), &mut *(#second));
                (*__first, *__second) = (*__second, *__first);
            }})
        }
        _ => None,
    };
    tokens.map(syn::parse2).transpose()
}

fn is_swap(function: &Expr) -> bool {
    let Expr::Path(function) = function else { return false };
    let names = function.path.segments.iter().map(|segment| segment.ident.to_string());
    ["mem::swap", "std::mem::swap", "core::mem::swap"].contains(&&*Vec::from_iter(names).join("::"))
}

fn macro_call(call: &Macro) -> Result<Option<TokenStream>> {
    let Some(name) = call.path.get_ident() else { return Ok(None) };
    let (span, inputs) = (name.span(), &call.tokens);
    Ok(Some(match &*name.to_string() {
        kind @ ("assert_eq" | "assert_ne") => {
            let inputs = call.parse_body_with(Punctuated::<Expr, Token![,]>::parse_terminated)?;
            let inputs = Vec::from_iter(inputs);
            let [left, right, message @ ..] = &inputs[..] else { return Ok(None) };
            let operator = if kind == "assert_eq" { quote!(==) } else { quote!(!=) };
            quote_spanned!(span=> assert!((#left) #operator (#right) #(, #message)*))
        }
        kind @ ("debug_assert" | "debug_assert_eq" | "debug_assert_ne") => {
            let always = syn::Ident::new(&kind["debug_".len()..], span);
            quote_spanned!(span=> if const { ::core::cfg!(debug_assertions) } { #always!(#inputs); })
        }
        "matches" => call.parse_body_with(|input: syn::parse::ParseStream<'_>| {
            let (value, _) = (input.parse::<Expr>()?, input.parse::<Token![,]>()?);
            let mut arm = Vec::from_iter(input.parse::<TokenStream>()?);
            arm.pop_if(|last| matches!(last, TokenTree::Punct(comma) if comma.as_char() == ','));
            Ok(quote_spanned!(span=> match (#value) { #(#arm)* => true, _ => false }))
        })?,
        _ => return Ok(None),
    }))
}

/// Puts parentheses around the expressions that `macro_rules!` has pasted in. rustc forgets their
/// invisible brackets once they pass through an attribute, and would read `$sum * 2` as `a + b * 2`.
pub fn with_visible_brackets(tokens: TokenStream) -> TokenStream {
    let (mut tokens, mut result) = (tokens.into_iter().peekable(), TokenStream::new());
    while let Some(mut token) = tokens.next() {
        if let TokenTree::Group(group) = &token {
            let is_receiver = matches!(tokens.peek(), Some(TokenTree::Punct(dot))
                if dot.as_char() == '.' && dot.spacing() == Spacing::Alone);
            let is_loose = group.delimiter() == Delimiter::None
                && match syn::parse2(group.stream()) {
                    Ok(Expr::Binary(_) | Expr::Cast(_) | Expr::Range(_)) => true,
                    Ok(Expr::Unary(_) | Expr::Reference(_) | Expr::Lit(_)) => is_receiver,
                    _ => false,
                };
            let delimiter = if is_loose { Delimiter::Parenthesis } else { group.delimiter() };
            let mut visible = Group::new(delimiter, with_visible_brackets(group.stream()));
            // Lints pass over the parentheses that belong to the attribute.
            visible.set_span(if is_loose {
                Span::call_site().located_at(group.span())
            } else {
                group.span()
            });
            token = visible.into();
        }
        result.extend([token]);
    }
    result
}
