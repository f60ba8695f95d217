//! Calls. The language is closed: a call reaches only a built-in or a function marked for the device.

use proc_macro2::TokenStream;
use quote::{format_ident, quote, quote_spanned};
use syn::{
    Expr, ExprLit, ExprPath, Ident, Lit, Macro, PathArguments, Result, Token, parse_quote,
    parse_quote_spanned, punctuated::Punctuated, spanned::Spanned,
};

use crate::{
    body::{Body, located, replace_with_call},
    refuse,
};

/// Whether a path's segment names a type, going by the naming convention.
fn is_type(name: &Ident) -> bool {
    let name = name.to_string();
    let is_number = |bits| bits == "size" || str::parse::<u8>(bits).is_ok();
    name.starts_with(char::is_uppercase)
        || name.strip_prefix(['i', 'u', 'f']).is_some_and(is_number)
}

impl Body {
    pub fn call(&mut self, expr: &mut Expr) -> Result<TokenStream> {
        let Expr::Call(call) = expr else { unreachable!("the caller matched a call") };
        let mut callee = &*call.func;
        while let Expr::Group(inner) = callee {
            callee = &inner.expr;
        }
        let Expr::Path(ExprPath { qself: None, path, .. }) = callee.clone() else {
            return refuse(callee, "a call of this form", "call a function by its name");
        };
        let arguments = self.all(&mut call.args)?;
        let names = Vec::from_iter(path.segments.iter().map(|segment| &segment.ident));
        let tree = match names[..] {
            [name] if name == "Some" => quote!(Expr::Some(#arguments)),
            [name] if let Some(closure) = self.scopes.closure(name) => {
                quote!(Expr::CallClosure(&Expr::Variable(#closure), #arguments))
            }
            [.., module, name] if module == "array" && name == "from_fn" => {
                let generics = &path.segments[names.len() - 1].arguments;
                *call.func = parse_quote!(::core::array::from_fn #generics);
                self.associated(expr, name, arguments)
            }
            [.., ty, name] if is_type(ty) => {
                let segments = path.segments.iter().take(names.len() - 1);
                let root = path.leading_colon;
                self.declarations.extend(
                    quote_spanned!(ty.span()=> __safecl::built_in_type::<#root #(#segments)::*>();),
                );
                self.associated(expr, name, arguments)
            }
            _ => {
                let (index, values) = (self.callees.len(), call.args.clone());
                let callee = self.helper(path.clone());
                replace_with_call(expr, quote!(#callee.get().call), quote!(#values));
                quote!(Expr::Call(#index, #arguments))
            }
        };
        Ok(located(path.span(), tree))
    }

    /// Declares a variable whose type is the struct that stands for the helper function at `path`.
    fn helper(&mut self, mut path: syn::Path) -> Ident {
        let span = path.span();
        let last = path.segments.last_mut().expect("a path has a segment");
        let generics = std::mem::replace(&mut last.arguments, PathArguments::None);
        let name = format_ident!("__callee{}", self.callees.len(), span = span);
        // Importing a host function brings in no type, and so leaves the outer `__Callee` in sight.
        self.declarations.extend(quote_spanned! {span=>
            let #name = {
                use ::safecl::compute::private::HostFunction as __Callee;
                {
                    use #path as __Callee;
                    ::safecl::compute::private::callee(__Callee #generics::MARKER)
                }
            };
        });
        self.callees.push(name.clone());
        name
    }

    fn associated(&mut self, expr: &mut Expr, name: &Ident, arguments: TokenStream) -> TokenStream {
        self.require_built_in(name);
        let (name, ty) = (name.to_string(), self.infer_type(expr));
        quote!(Expr::Associated { name: #name, arguments: #arguments, ty: #ty })
    }

    pub fn method_call(&mut self, expr: &mut Expr) -> Result<TokenStream> {
        let Expr::MethodCall(call) = expr else { unreachable!("the caller matched a method call") };
        let (method, name) = (call.method.clone(), call.method.to_string());
        self.require_built_in(&method);
        if let Some(last) = call.args.last_mut() {
            self.name_to_closure(&name, last);
        }
        let (receiver, arguments) = (self.expr(&mut call.receiver)?, self.all(&mut call.args)?);
        let ty = match &*name {
            // Their arguments do not tell the type of their result.
            "cast" | "into" | "sum" => Some(self.infer_type(expr)),
            // Arrays have these too, with another meaning than vectors. So do references.
            "min" | "max" => Some(self.infer_type_with(quote!(typed_referent), expr)),
            _ => None,
        };
        let ty = match ty {
            Some(ty) => quote!(::core::option::Option::Some(#ty)),
            None => quote!(::core::option::Option::None),
        };
        let tree = quote!(Expr::Method { receiver: &#receiver, name: #name, arguments: #arguments, ty: #ty });
        Ok(located(method.span(), tree))
    }

    /// A function is no value in a kernel, so a method that takes one gets a closure that calls it.
    fn name_to_closure(&mut self, method: &str, argument: &mut Expr) {
        let Expr::Path(function) = argument else { return };
        let span = function.span();
        let parameters = match method {
            "map" | "map_or" | "is_some_and" => quote_spanned!(span=> __first),
            "fold" | "reduce" | "scan" | "exclusive_scan" => {
                quote_spanned!(span=> __first, __second)
            }
            _ => return,
        };
        if function.path.get_ident().and_then(|name| self.scopes.variable(name)).is_none() {
            *argument = parse_quote_spanned!(span=> |#parameters| #function(#parameters));
        }
    }

    fn require_built_in(&mut self, name: &Ident) {
        let text = name.to_string();
        let message = format!(
            "`{text}` cannot be called in a kernel, as it is host code; \
             write it as a free function marked `#[safecl::device]`"
        );
        self.declarations.extend(quote_spanned! {name.span()=>
            const _: () = ::core::assert!(::safecl::compute::private::is_built_in(#text), #message);
        });
    }

    /// `assert!`, `panic!` and their kin, with a plain message at most.
    pub fn macro_call(&mut self, call: &mut Macro) -> Result<TokenStream> {
        let name = call.path.get_ident().map(Ident::to_string).unwrap_or_default();
        let (conditions, mut message) = match &*name {
            "assert" => (1, "assertion failed".to_owned()),
            "panic" => (0, "explicit panic".to_owned()),
            "unreachable" => (0, "entered unreachable code".to_owned()),
            _ => {
                return refuse(
                    &call.path,
                    "this macro",
                    "there are `assert!` and its kin, `matches!`, `panic!` and `unreachable!`",
                );
            }
        };
        let mut inputs = call.parse_body_with(Punctuated::<Expr, Token![,]>::parse_terminated)?;
        match Vec::from_iter(inputs.iter().skip(conditions))[..] {
            [] => {}
            [Expr::Lit(ExprLit { lit: Lit::Str(text), .. })] if !text.value().contains('{') => {
                message = text.value();
            }
            _ => return refuse(&inputs, "a formatted message", "give plain text"),
        }
        let tree = match inputs.first_mut() {
            Some(condition) if conditions == 1 => {
                let condition = self.expr(condition)?;
                quote!(Expr::Assert(&#condition, #message))
            }
            _ => quote!(Expr::Panic(#message)),
        };
        call.tokens = quote!(#inputs);
        Ok(located(call.path.span(), tree))
    }
}
