//! The items that a kernel and a helper function expand to.
//!
//! Both get a struct of the function's own name and generics. Types and functions have separate
//! namespaces, so whatever imports the function imports the struct too.

use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, format_ident, quote, quote_spanned};
use syn::{
    Expr, FnArg, GenericParam, Generics, Ident, ItemFn, Pat, PatType, Result, ReturnType, Safety,
    Type, ext::IdentExt, parse::Parser, parse_quote, spanned::Spanned,
};

use crate::{
    body::{describe, optional},
    refuse,
};

pub fn helper(options: TokenStream, function: &ItemFn) -> Result<TokenStream> {
    if !options.is_empty() {
        return Err(syn::Error::new_spanned(options, "`#[safecl::device]` takes no options"));
    }
    let ItemFn { vis, sig, .. } = function;
    let (name, output) = (&sig.ident, &sig.output);
    let types = parameters(function)?.into_iter().map(|parameter| &parameter.ty);
    let generics = without_lifetimes(&sig.generics);
    let (declared, used, bounds) = generics.split_for_impl();
    let lifetimes = sig.generics.lifetimes();
    let companion = companion(function, &generics, quote!(#[doc(hidden)]))?;
    let names = (0..sig.inputs.len()).map(|index| format_ident!("_{index}"));
    Ok(quote! {
        #[allow(unused_braces)]
        #function
        #companion

        #[allow(warnings, unused, clippy::all, clippy::pedantic)]
        impl #declared #name #used #bounds {
            #[doc(hidden)]
            #vis fn call<#(#lifetimes),*>(self, #(#names: #types),*) #output {
                ::core::unreachable!("only the types of this call are used")
            }
        }

        impl #declared ::safecl::compute::private::HelperFunction for #name #used #bounds {
            type Checked = Self;
        }
    })
}

pub fn kernel(options: TokenStream, function: &ItemFn) -> Result<TokenStream> {
    let [group, halo] = sizes(options)?;
    let ItemFn { attrs, vis, sig, block, .. } = function;
    let name = &sig.ident;
    if let ReturnType::Type(_, returned) = &sig.output {
        return refuse(returned, "a return type", "write the results to an `Out` parameter");
    }
    if let Some(lifetime) = sig.generics.lifetimes().next() {
        return refuse(lifetime, "a lifetime parameter", "leave it out");
    }
    let parameters = parameters(function)?;
    let Some(first) = parameters.first() else {
        let message = "a kernel's first parameter must be an `Item` or a `Group`";
        return Err(syn::Error::new(sig.paren_token.span.join(), message));
    };

    let private = quote!(::safecl::compute::private);
    let names = Vec::from_iter(parameters.iter().enumerate().map(argument_name));
    let labels = names.iter().map(|name| name.unraw().to_string());
    let types = Vec::from_iter(parameters.iter().map(|parameter| with_static(&parameter.ty)));
    let arguments = types.iter().map(|ty| argument_type(ty, &sig.generics));
    let (first_type, first_name) = (&first.ty, &names[0]);
    let list = types[1..].iter().rfold(quote!(()), |rest, ty| quote!((#ty, #rest)));
    let values = names[1..].iter().rfold(quote!(()), |rest, name| quote!((#name, #rest)));

    let (declared, used, bounds) = sig.generics.split_for_impl();
    let summary = format!("Gives the OpenCL C of the kernel [`{name}()`].");
    let companion = companion(function, &sig.generics, quote!(#[doc = #summary]))?;
    let queue = Ident::new("queue", Span::mixed_site());
    // A generic kernel's sizes are checked where it is used, which `cargo check` does not do.
    let check = sig.generics.params.is_empty().then(|| {
        quote_spanned!(name.span()=> const _: () = ::safecl::compute::private::check_sizes::<#name>();)
    });
    Ok(quote! {
        #check

        #(#attrs)*
        #[allow(clippy::too_many_arguments, clippy::missing_errors_doc, clippy::used_underscore_binding)]
        #vis fn #name #declared (#queue: &::safecl::Queue, #(#names: #arguments),*)
            -> ::safecl::Result<()> #bounds
        {
            {
                #[allow(dead_code, unused_braces, clippy::needless_pass_by_value)]
                #sig #block
            }
            #private::launch::<#name #used>(#queue, #first_name, #values)
        }

        #companion

        #[allow(dead_code, clippy::missing_errors_doc)]
        impl #declared #name #used #bounds {
            /// The OpenCL C that the kernel becomes on this queue.
            #vis fn source(queue: &::safecl::Queue) -> ::safecl::Result<::std::string::String> {
                #private::source::<Self>(queue)
            }
        }

        #[allow(warnings)]
        impl #declared #private::KernelFunction for #name #used #bounds {
            type WorkItem = #first_type;
            type Parameters = #list;
            const NAMES: &'static [&'static str] = &[#(#labels),*];
            const GROUP: ::core::option::Option<&'static [usize]> = #group;
            const HALO: ::core::option::Option<&'static [usize]> = #halo;
            const DEBUG: bool = ::core::cfg!(debug_assertions);

            fn translations() -> &'static #private::Translations {
                static TRANSLATIONS: #private::Translations = #private::Translations::new();
                &TRANSLATIONS
            }
        }
    })
}

/// The struct that stands for the function, and describes its body.
fn companion(function: &ItemFn, generics: &Generics, docs: TokenStream) -> Result<TokenStream> {
    let (vis, name) = (&function.vis, &function.sig.ident);
    let (declared, used, bounds) = generics.split_for_impl();
    let types = generics.type_params().map(|parameter| &parameter.ident);
    let description = describe(function, &parameters(function)?)?;
    Ok(quote! {
        #docs
        #[allow(non_camel_case_types, missing_debug_implementations, dead_code)]
        #vis struct #name #declared #bounds {
            generics: ::core::marker::PhantomData<fn() -> (#(#types,)*)>,
        }

        #[allow(dead_code)]
        impl #declared #name #used #bounds {
            // A path to a constant, unlike a type, may leave the generics to be inferred.
            #[doc(hidden)]
            #vis const MARKER: ::core::marker::PhantomData<Self> = ::core::marker::PhantomData;
        }

        #[allow(warnings, unused, clippy::all, clippy::pedantic)]
        impl #declared ::safecl::compute::private::Described for #name #used #bounds {
            fn describe() -> ::safecl::compute::private::Instance {
                #description
            }
        }
    })
}

fn parameters(function: &ItemFn) -> Result<Vec<&PatType>> {
    let sig = &function.sig;
    if let Some(word) = sig.asyncness {
        return refuse(word, "`async`", "");
    }
    if !matches!(sig.safety, Safety::Default) {
        return refuse(&sig.safety, "`unsafe`", "");
    }
    let typed = sig.inputs.iter().map(|input| match input {
        FnArg::Typed(parameter) if parameter.attrs.is_empty() => Ok(parameter),
        FnArg::Typed(parameter) => refuse(parameter, "an attribute on a parameter", ""),
        FnArg::Receiver(receiver) => refuse(receiver, "a method", "make it a free function"),
    });
    typed.collect()
}

/// Reads the options `group` and `halo`, each as `[16, 16]` or as `256`.
fn sizes(options: TokenStream) -> Result<[TokenStream; 2]> {
    let mut sizes = [None, None];
    let parser = syn::meta::parser(|option| {
        let Some(position) = ["group", "halo"].iter().position(|name| option.path.is_ident(name))
        else {
            return Err(
                option.error("the options are `group` and `halo`, as in `group = [16, 16]`")
            );
        };
        sizes[position] = Some(match option.value()?.parse()? {
            Expr::Array(sizes) => sizes.into_token_stream(),
            size => quote!([#size]),
        });
        Ok(())
    });
    parser.parse2(options).map(|()| sizes.map(optional))
}

fn without_lifetimes(generics: &Generics) -> Generics {
    let kept = generics.params.iter().filter(|one| !matches!(one, GenericParam::Lifetime(_)));
    Generics { params: kept.cloned().collect(), ..generics.clone() }
}

fn argument_name((index, parameter): (usize, &&PatType)) -> Ident {
    match &*parameter.pat {
        Pat::Ident(binding) => binding.ident.clone(),
        _ => format_ident!("argument{index}"),
    }
}

fn with_static(ty: &Type) -> Type {
    match ty {
        Type::Group(group) => with_static(&group.elem),
        Type::Reference(reference) => {
            let lifetime = Some(parse_quote!('static));
            Type::Reference(syn::TypeReference { lifetime, ..reference.clone() })
        }
        _ => ty.clone(),
    }
}

/// What the host passes for a parameter. A bare `T` stays so, which lets rustc infer it.
fn argument_type(ty: &Type, generics: &Generics) -> TokenStream {
    match ty {
        Type::Path(named) if generics.type_params().any(|t| named.path.is_ident(&t.ident)) => {
            quote!(#ty)
        }
        _ => quote_spanned!(ty.span()=> <#ty as ::safecl::compute::Parameter>::Argument<'_>),
    }
}
