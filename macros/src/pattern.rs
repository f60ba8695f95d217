//! Patterns.

use proc_macro2::TokenStream;
use quote::{ToTokens, quote};
use syn::{
    Expr, Ident, Lit, Member, Pat, PatIdent, RangeLimits, Result, Token, ext::IdentExt,
    parse_quote, punctuated::Punctuated,
};

use crate::{
    body::{Body, check_attributes, optional},
    refuse,
};

/// Whether a pattern may fail. Only there can a name be a constant.
#[derive(Clone, Copy, PartialEq)]
pub enum Position {
    Let,
    Match,
}

pub fn member_name(member: &Member) -> String {
    match member {
        Member::Named(name) => name.unraw().to_string(),
        Member::Unnamed(index) => index.index.to_string(),
    }
}

struct Patterns<'a> {
    body: &'a mut Body,
    position: Position,
    bindings: Vec<(Ident, usize)>,
}

impl Body {
    /// Brings the pattern's variables into scope.
    pub fn bind(&mut self, pattern: &mut Pat, position: Position) -> Result<TokenStream> {
        let mut patterns = Patterns { body: self, position, bindings: Vec::new() };
        let tree = patterns.pattern(pattern)?;
        let bindings = patterns.bindings;
        self.scopes.bind(bindings);
        Ok(tree)
    }
}

impl Patterns<'_> {
    fn pattern(&mut self, pattern: &mut Pat) -> Result<TokenStream> {
        Ok(match pattern {
            Pat::Wild(_) => quote!(Pattern::Any),
            Pat::Paren(inner) => self.pattern(&mut inner.pat)?,
            Pat::Type(typed) => self.pattern(&mut typed.pat)?,
            Pat::Ident(name) if name.ident == "None" => quote!(Pattern::None),
            Pat::Ident(name) if self.is_constant(name) => self.equal(parse_quote!(#name))?,
            Pat::Ident(name) => self.binding(name)?,
            Pat::Path(path) => self.equal(Expr::Path(path.clone()))?,
            Pat::Lit(literal) => self.equal(Expr::Lit(literal.clone()))?,
            Pat::Range(range) => {
                let mut end = |end: &Option<Box<Expr>>| end.as_ref().map(|end| self.bound(end));
                let start = optional(end(&range.start).transpose()?);
                let end = optional(end(&range.end).transpose()?);
                let inclusive = matches!(range.limits, RangeLimits::Closed(_));
                quote!(Pattern::Range { start: #start, end: #end, inclusive: #inclusive })
            }
            Pat::Reference(reference) => {
                let inner = self.pattern(&mut reference.pat)?;
                quote!(Pattern::Deref(&#inner))
            }
            Pat::Tuple(tuple) => self.parts(&mut tuple.elems)?,
            Pat::Slice(array) => self.parts(&mut array.elems)?,
            Pat::TupleStruct(some) if some.path.is_ident("Some") && some.elems.len() == 1 => {
                let inner = self.pattern(&mut some.elems[0])?;
                quote!(Pattern::Some(&#inner))
            }
            Pat::Struct(structure) => {
                let fields = structure.fields.iter_mut().map(|field| {
                    check_attributes(&field.attrs)?;
                    let (name, inner) = (member_name(&field.member), self.pattern(&mut field.pat)?);
                    field.colon_token.get_or_insert_default();
                    Ok(quote!((#name, #inner)))
                });
                let fields: Vec<_> = fields.collect::<Result<_>>()?;
                quote!(Pattern::Struct(&[#(#fields),*]))
            }
            Pat::Or(or) => {
                let before = self.bindings.len();
                let cases: Vec<_> =
                    or.cases.iter_mut().map(|case| self.pattern(case)).collect::<Result<_>>()?;
                if self.bindings.len() > before {
                    return refuse(or, "a variable within a `|` pattern", "write an arm for each");
                }
                quote!(Pattern::Or(&[#(#cases),*]))
            }
            other => return refuse(other, "this pattern", ""),
        })
    }

    /// Only rustc can tell a constant from a new variable, so this follows the naming convention.
    /// A breach of it is an error in the copy, and never another meaning.
    fn is_constant(&self, name: &PatIdent) -> bool {
        self.position == Position::Match
            && name.subpat.is_none()
            && name.ident.unraw().to_string().starts_with(char::is_uppercase)
    }

    fn binding(&mut self, binding: &mut PatIdent) -> Result<TokenStream> {
        if binding.by_ref.is_some() {
            return refuse(binding, "`ref`", "match on a reference instead");
        }
        // `name @ _` cannot be read as a constant.
        let (_, inner) = binding.subpat.get_or_insert((Default::default(), parse_wildcard()));
        let inner = self.pattern(inner)?;
        let variable = self.body.scopes.new_variable();
        self.bindings.push((binding.ident.clone(), variable));
        let (name, mutable) = (binding.ident.unraw().to_string(), binding.mutability.is_some());
        Ok(
            quote!(Pattern::Bind { variable: #variable, name: #name, mutable: #mutable, pattern: &#inner }),
        )
    }

    fn parts(&mut self, parts: &mut Punctuated<Pat, Token![,]>) -> Result<TokenStream> {
        let parts = parts.iter_mut().map(|part| match part {
            Pat::Rest(_) => Ok(quote!(Pattern::Rest)),
            _ => self.pattern(part),
        });
        let parts: Vec<_> = parts.collect::<Result<_>>()?;
        Ok(quote!(Pattern::Parts(&[#(#parts),*])))
    }

    fn equal(&mut self, value: Expr) -> Result<TokenStream> {
        let value = self.bound(&value)?;
        Ok(quote!(Pattern::Equal(#value)))
    }

    fn bound(&mut self, value: &Expr) -> Result<TokenStream> {
        match value {
            Expr::Lit(literal) => match &literal.lit {
                Lit::Int(_) | Lit::Byte(_) | Lit::Bool(_) => {
                    Ok(quote!(__safecl::Bound::Integer(#literal as i128)))
                }
                _ => refuse(literal, "this literal in a pattern", "compare with `==`"),
            },
            _ => {
                let index = self.body.constant(value.to_token_stream());
                Ok(quote!(__safecl::Bound::Constant(#index)))
            }
        }
    }
}

fn parse_wildcard() -> Box<Pat> {
    Box::new(parse_quote!(_))
}
