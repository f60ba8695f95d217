//! A function's body: its blocks and statements, and the code that describes it at run time.
//!
//! Each method of [`Body`] returns the syntax tree of its argument, and changes that argument into
//! the copy from which rustc infers types.

use proc_macro2::{Delimiter, Group, Ident, Span, TokenStream};
use quote::{ToTokens, format_ident, quote, quote_spanned};
use syn::{
    Attribute, Block, Expr, ExprMacro, ItemFn, Local, PatType, Result, Stmt, Type, ext::IdentExt,
    spanned::Spanned,
};

use crate::{
    closure::Capture,
    pattern::Position,
    refuse,
    scope::{Scopes, TargetKind},
};

#[derive(Default)]
pub struct Body {
    pub scopes: Scopes,
    /// Statements that come before the copy. They declare the variables whose types it settles.
    pub declarations: TokenStream,
    constants: Vec<TokenStream>,
    types: Vec<Ident>,
    pub callees: Vec<Ident>,
    /// In the closure of an algorithm, what it takes from the host so far.
    pub captures: Vec<Capture>,
}

/// The statements of `Described::describe`.
pub fn describe(function: &ItemFn, parameters: &[&PatType]) -> Result<TokenStream> {
    let mut block = (*function.block).clone();
    let mut body = Body::default();
    body.take_items(&mut block);
    let mut patterns = Vec::from_iter(parameters.iter().map(|one| (*one.pat).clone()));
    let trees: Vec<_> =
        (patterns.iter_mut().map(|one| body.bind(one, Position::Let))).collect::<Result<_>>()?;
    let label = body.scopes.push_target(TargetKind::Function, None)?;
    let tree = body.block(&mut block)?;

    let parameter_types = parameters.iter().map(|one| nameable(&one.ty).map(erase_lifetimes));
    let parameter_types: Vec<_> = parameter_types.collect::<Result<_>>()?;
    let output = match &function.sig.output {
        syn::ReturnType::Default => quote!(-> ()),
        output => erase_lifetimes(output.to_token_stream()),
    };
    let copy = quote! {
        let _ = || #output {
            // rustc checks no borrows in what cannot be reached, and so reports none twice.
            loop {}
            #(let #patterns: #parameter_types = __safecl::any();)*
            #block
        };
    };
    Ok(body.into_instance(
        &function.sig.ident,
        &trees,
        quote!(Expr::Labelled(#label, &#tree)),
        copy,
    ))
}

impl Body {
    /// Constants are read outside the copy, so the items that they may name move out too.
    pub fn take_items(&mut self, block: &mut Block) {
        let items = block.stmts.extract_if(.., |one| matches!(one, Stmt::Item(_)));
        self.declarations.extend(items.map(ToTokens::into_token_stream));
    }

    /// Statements that hold the `copy` of a function, and evaluate to its `Instance`.
    pub fn into_instance(
        self,
        name: &Ident,
        parameters: &[TokenStream],
        tree: TokenStream,
        copy: TokenStream,
    ) -> TokenStream {
        let Self { scopes, declarations, constants, types, callees, .. } = self;
        let Scopes { variable_count, hygiene_check, .. } = scopes;
        let (file, line) = (quote_spanned!(name.span()=> ::core::file!()), line(name.span()));
        let name = name.unraw().to_string();
        quote! {
            use ::safecl::compute::private as __safecl;
            const _: () = { #hygiene_check };
            #declarations
            #copy
            static __SYNTAX: __safecl::Function = {
                use ::safecl::compute::private::{BinaryOp, Expr, Pattern};
                __safecl::Function {
                    name: #name,
                    file: #file,
                    line: #line,
                    variables: #variable_count,
                    parameters: &[#(#parameters),*],
                    body: #tree,
                }
            };
            __safecl::Instance {
                syntax: &__SYNTAX,
                constants: ::std::vec![#(#constants),*],
                types: ::std::vec![#(__safecl::type_of(#types)),*],
                callees: ::std::vec![#(__safecl::describer(#callees)),*],
            }
        }
    }
}

/// The type of a parameter as a variable can have it, with a trait object for `impl Fn`.
fn nameable(ty: &Type) -> Result<TokenStream> {
    match ty {
        Type::Reference(reference) => {
            let (mutability, inner) = (reference.mutability, nameable(&reference.elem)?);
            Ok(if let Type::ImplTrait(_) = *reference.elem {
                quote!(&#mutability #inner)
            } else {
                quote!(#ty)
            })
        }
        Type::ImplTrait(bounds) => {
            let bound = bounds.bounds.first().to_token_stream();
            match bound.clone().into_iter().next().map(|name| name.to_string()).as_deref() {
                Some("Fn") => Ok(quote!(&dyn #bound)),
                Some("FnMut" | "FnOnce") => Ok(quote!(::std::boxed::Box<dyn #bound>)),
                _ => refuse(
                    ty,
                    "`impl` of anything but a closure",
                    "name the type as a generic parameter",
                ),
            }
        }
        _ => Ok(quote!(#ty)),
    }
}

/// The copy is a closure, which cannot declare lifetimes. The original has them checked.
fn erase_lifetimes(tokens: TokenStream) -> TokenStream {
    let mut after_quote = false;
    let erase = |token| {
        let is_lifetime = after_quote;
        after_quote = matches!(&token, proc_macro2::TokenTree::Punct(p) if p.as_char() == '\'');
        match token {
            proc_macro2::TokenTree::Ident(name) if is_lifetime && name != "static" => {
                Ident::new("_", name.span()).into()
            }
            proc_macro2::TokenTree::Group(group) => {
                let mut erased = Group::new(group.delimiter(), erase_lifetimes(group.stream()));
                erased.set_span(group.span());
                erased.into()
            }
            other => other,
        }
    };
    tokens.into_iter().map(erase).collect()
}

pub fn line(span: Span) -> TokenStream {
    quote_spanned!(span=> ::core::line!())
}

/// `tree`, with the line that its errors and faults name.
pub fn located(span: Span, tree: TokenStream) -> TokenStream {
    let line = line(span);
    quote!(Expr::At(#line, &#tree))
}

pub fn optional(tree: Option<TokenStream>) -> TokenStream {
    match tree {
        Some(tree) => quote!(::core::option::Option::Some(&#tree)),
        None => quote!(::core::option::Option::None),
    }
}

/// Replaces `expr` with `head(arguments)`, which covers the same source. rustc prints an error
/// only once if the copy has it at the same place as the original.
pub fn replace_with_call(expr: &mut Expr, head: TokenStream, arguments: TokenStream) {
    let spans = Vec::from_iter(expr.to_token_stream().into_iter().map(|token| token.span()));
    let respan = |mut token: proc_macro2::TokenTree| {
        // A variable keeps its own span, which decides what its name refers to.
        if !token.to_string().starts_with("__callee") {
            token.set_span(spans[0]);
        }
        token
    };
    let head = TokenStream::from_iter(head.into_iter().map(respan));
    let mut arguments = Group::new(Delimiter::Parenthesis, arguments);
    arguments.set_span(spans[spans.len() - 1]);
    *expr = Expr::Verbatim(quote!(#head #arguments));
}

/// `#[cfg]` would remove code from the original and not from the tree.
pub fn check_attributes(attributes: &[Attribute]) -> Result<()> {
    let is_lint =
        |one: &&Attribute| ["allow", "expect", "doc"].iter().any(|n| one.path().is_ident(n));
    match attributes.iter().find(|one| !is_lint(one)) {
        Some(attribute) => refuse(attribute, "this attribute", "use `if` on a constant"),
        None => Ok(()),
    }
}

impl Body {
    /// A constant whose type is known on its own.
    pub fn constant(&mut self, value: impl ToTokens) -> usize {
        let value = quote_spanned!(value.span()=> const { &#value });
        self.constants.push(quote!(__safecl::constant(#value)));
        self.constants.len() - 1
    }

    /// A constant whose type depends on how it is used.
    pub fn inferred_constant(&mut self, expr: &mut Expr) -> TokenStream {
        let index = self.constants.len();
        let name = format_ident!("__constant{index}", span = expr.span());
        self.declarations.extend(quote!(let #name = #expr;));
        self.constants.push(quote!(__safecl::constant(&#name)));
        *expr = Expr::Verbatim(name.into_token_stream());
        quote!(Expr::Constant(#index))
    }

    /// Has rustc infer the type of `expr`, and returns its position among the types.
    pub fn infer_type(&mut self, expr: &mut Expr) -> usize {
        self.infer_type_with(quote!(typed), expr)
    }

    /// The same, for the type that `function` ties to that of `expr`.
    pub fn infer_type_with(&mut self, function: TokenStream, expr: &mut Expr) -> usize {
        let index = self.types.len();
        let name = format_ident!("__type{index}", span = expr.span());
        self.declarations.extend(quote!(let #name = ::core::marker::PhantomData;));
        replace_with_call(expr, quote!(__safecl::#function), quote!(#name, #expr));
        self.types.push(name);
        index
    }

    pub fn scoped<T>(&mut self, inside: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        let mark = self.scopes.enter();
        let result = inside(self);
        self.scopes.leave(mark);
        result
    }

    pub fn block(&mut self, block: &mut Block) -> Result<TokenStream> {
        let has_value = match block.stmts.last() {
            Some(Stmt::Expr(_, semicolon)) => semicolon.is_none(),
            Some(Stmt::Macro(call)) => call.semi_token.is_none(),
            _ => false,
        };
        let mut trees: Vec<_> =
            self.scoped(|body| block.stmts.iter_mut().map(|one| body.statement(one)).collect())?;
        if !has_value {
            trees.push(quote!(Expr::Tuple(&[])));
        }
        Ok(quote!(Expr::Sequence(&[#(#trees),*])))
    }

    fn statement(&mut self, statement: &mut Stmt) -> Result<TokenStream> {
        let span = statement.span();
        let tree = match statement {
            Stmt::Local(local) => self.local(local)?,
            Stmt::Expr(expr, _) => self.expr(expr)?,
            Stmt::Macro(call) => {
                let expr = ExprMacro { attrs: call.attrs.clone(), mac: call.mac.clone() };
                *statement = Stmt::Expr(Expr::Macro(expr), call.semi_token);
                return self.statement(statement);
            }
            Stmt::Item(item) => {
                return refuse(item, "an item in an inner block", "move it to the function's top");
            }
        };
        Ok(located(span, tree))
    }

    fn local(&mut self, local: &mut Local) -> Result<TokenStream> {
        check_attributes(&local.attrs)?;
        let (mut value, mut otherwise) = (None, None);
        if let Some(init) = &mut local.init {
            value = Some(self.expr(&mut init.expr)?);
            otherwise = init.diverge.as_mut().map(|(_, block)| self.control(block)).transpose()?;
        }
        let position = if otherwise.is_some() { Position::Match } else { Position::Let };
        let pattern = self.bind(&mut local.pat, position)?;
        let (value, otherwise) = (optional(value), optional(otherwise));
        Ok(quote!(Expr::Let { pattern: &#pattern, value: #value, otherwise: #otherwise }))
    }
}
