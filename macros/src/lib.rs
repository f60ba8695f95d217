//! The attributes of `safecl`'s safe kernels, its `closure!`, and its list of embedded files. Use
//! them through that crate.
//!
//! The attributes and `closure!` know syntax only. Each keeps the function as it was written, so
//! that rustc checks it, and adds two things:
//!
//! - the function's syntax tree, as static data, which `safecl` translates to OpenCL C;
//! - a copy of the body that is type-checked but never run. From it rustc infers the type of each
//!   literal and the generics of each call, which the tree alone cannot tell.

mod body;
mod call;
mod closure;
mod embed;
mod expression;
mod function;
mod pattern;
mod scope;
mod shorthand;

use proc_macro::TokenStream;
use quote::quote;
use syn::ItemFn;

#[proc_macro_attribute]
pub fn kernel(options: TokenStream, item: TokenStream) -> TokenStream {
    expand(item, |item| function::kernel(options.into(), item))
}

#[proc_macro_attribute]
pub fn device(options: TokenStream, item: TokenStream) -> TokenStream {
    expand(item, |item| function::helper(options.into(), item))
}

#[proc_macro]
pub fn closure(input: TokenStream) -> TokenStream {
    let expanded =
        syn::parse2(shorthand::with_visible_brackets(input.into())).and_then(closure::expand);
    expanded.unwrap_or_else(syn::Error::into_compile_error).into()
}

#[proc_macro]
pub fn embedded_files(folder: TokenStream) -> TokenStream {
    let files = syn::parse(folder).and_then(|folder| embed::files(&folder));
    files.unwrap_or_else(syn::Error::into_compile_error).into()
}

fn expand(
    item: TokenStream,
    expand: impl FnOnce(&ItemFn) -> syn::Result<proc_macro2::TokenStream>,
) -> TokenStream {
    let tokens = shorthand::with_visible_brackets(item.clone().into());
    let expanded = syn::parse2(tokens).and_then(|function| expand(&function));
    // The item stays after an error, so that editors still see it.
    let keep = |error: syn::Error| {
        let (error, item) = (error.into_compile_error(), proc_macro2::TokenStream::from(item));
        quote!(#error #item)
    };
    expanded.unwrap_or_else(keep).into()
}

/// The error for syntax that has no meaning on a device. `what` is the subject of a sentence.
fn refuse<T>(tokens: impl quote::ToTokens, what: &str, advice: &str) -> syn::Result<T> {
    let separator = if advice.is_empty() { "" } else { "; " };
    let message = format!("{what} cannot be used in a kernel{separator}{advice}");
    Err(syn::Error::new_spanned(tokens, message))
}
