//! Expressions, apart from calls.

use proc_macro2::TokenStream;
use quote::{ToTokens, format_ident, quote, quote_spanned};
use syn::{
    Arm, BinOp, Expr, ExprBinary, ExprClosure, ExprIf, ExprStruct, Label, Lit, Pat, RangeLimits,
    Result, Stmt, UnOp, spanned::Spanned,
};

use crate::{
    body::{Body, check_attributes, located, optional, replace_with_call},
    pattern::{Position, member_name},
    refuse,
    scope::TargetKind,
    shorthand::written_out,
};

/// A literal with its sign or cast. It stays in one piece, since `as` can decide a literal's type.
fn is_literal(expr: &Expr) -> bool {
    match expr {
        Expr::Lit(literal) => {
            matches!(literal.lit, Lit::Int(_) | Lit::Float(_) | Lit::Bool(_) | Lit::Byte(_))
        }
        Expr::Unary(unary) => !matches!(unary.op, UnOp::Deref(_)) && is_literal(&unary.expr),
        Expr::Cast(cast) => is_literal(&cast.expr),
        Expr::Paren(inner) => is_literal(&inner.expr),
        Expr::Group(inner) => is_literal(&inner.expr),
        Expr::Block(inner) => {
            matches!(&inner.block.stmts[..], [Stmt::Expr(only, None)] if is_literal(only))
        }
        _ => false,
    }
}

/// syn keeps the attributes of each kind of expression apart, but prints them all first.
fn check_no_attribute(expr: &Expr) -> Result<()> {
    let parser = |input: syn::parse::ParseStream<'_>| {
        let attributes = input.call(syn::Attribute::parse_outer)?;
        input.parse::<TokenStream>().map(|_| attributes)
    };
    check_attributes(&syn::parse::Parser::parse2(parser, quote!(#expr))?)
}

impl Body {
    pub fn all<'a>(&mut self, list: impl IntoIterator<Item = &'a mut Expr>) -> Result<TokenStream> {
        let trees: Vec<_> = list.into_iter().map(|one| self.expr(one)).collect::<Result<_>>()?;
        Ok(quote!(&[#(#trees),*]))
    }

    fn maybe(&mut self, expr: &mut Option<Box<Expr>>) -> Result<TokenStream> {
        Ok(optional(expr.as_mut().map(|expr| self.expr(expr)).transpose()?))
    }

    pub fn expr(&mut self, expr: &mut Expr) -> Result<TokenStream> {
        check_no_attribute(expr)?;
        if let Some(simpler) = written_out(expr)? {
            *expr = simpler;
            return self.expr(expr);
        }
        if is_literal(expr) {
            return Ok(self.inferred_constant(expr));
        }
        if let Some(variable) = self.capture(expr) {
            return Ok(quote!(Expr::Variable(#variable)));
        }
        Ok(match expr {
            Expr::Paren(inner) => self.expr(&mut inner.expr)?,
            Expr::Group(inner) => self.expr(&mut inner.expr)?,
            Expr::Path(named) if named.path.segments[0].ident == "None" => {
                self.inferred_constant(expr)
            }
            Expr::Path(named) => match named.path.get_ident().and_then(|n| self.scopes.variable(n))
            {
                Some(variable) => quote!(Expr::Variable(#variable)),
                None => {
                    let index = self.constant(named);
                    quote!(Expr::Constant(#index))
                }
            },
            Expr::Const(_) => {
                let index = self.constant(expr);
                quote!(Expr::Constant(#index))
            }
            Expr::Unary(unary) => {
                let (variant, operand) = match unary.op {
                    UnOp::Deref(_) => (quote!(Deref), self.expr(&mut unary.expr)?),
                    UnOp::Neg(_) => (quote!(Negate), self.unary_operand(&mut unary.expr)?),
                    _ => (quote!(Not), self.unary_operand(&mut unary.expr)?),
                };
                quote!(Expr::#variant(&#operand))
            }
            Expr::Binary(binary) => self.binary(binary)?,
            Expr::Assign(assign) => {
                let (place, value) = (self.place(&mut assign.left)?, self.expr(&mut assign.right)?);
                quote!(Expr::Assign(&#place, &#value))
            }
            Expr::Cast(cast) => {
                let operand = self.expr(&mut cast.expr)?;
                let ty = self.infer_type(expr);
                quote!(Expr::Cast(&#operand, #ty))
            }
            Expr::Reference(reference) => {
                let (mutable, place) =
                    (reference.mutability.is_some(), self.expr(&mut reference.expr)?);
                quote!(Expr::Borrow { mutable: #mutable, place: &#place })
            }
            Expr::Field(field) => {
                let (base, name) = (self.expr(&mut field.base)?, member_name(&field.member));
                quote!(Expr::Field(&#base, #name))
            }
            Expr::Index(index) => {
                let (base, position) = (self.expr(&mut index.expr)?, self.expr(&mut index.index)?);
                located(index.bracket_token.span.open(), quote!(Expr::Index(&#base, &#position)))
            }
            Expr::Tuple(tuple) => {
                let parts = self.all(&mut tuple.elems)?;
                quote!(Expr::Tuple(#parts))
            }
            Expr::Array(array) => {
                let parts = self.all(&mut array.elems)?;
                quote!(Expr::Array(#parts))
            }
            Expr::Repeat(repeat) => {
                let (part, len) = (self.expr(&mut repeat.expr)?, &repeat.len);
                let len = self.constant(quote!({ let len: usize = #len; len }));
                quote!(Expr::Repeat(&#part, #len))
            }
            Expr::Struct(structure) => {
                let (fields, rest) = self.structure(structure)?;
                let ty = self.infer_type(expr);
                quote!(Expr::Struct { ty: #ty, fields: #fields, rest: #rest })
            }
            Expr::Range(range) => {
                let (start, end) = (self.maybe(&mut range.start)?, self.maybe(&mut range.end)?);
                let inclusive = matches!(range.limits, RangeLimits::Closed(_));
                quote!(Expr::Range { start: #start, end: #end, inclusive: #inclusive })
            }
            Expr::Closure(closure) => self.closure(closure)?,
            Expr::Call(_) => self.call(expr)?,
            Expr::MethodCall(_) => self.method_call(expr)?,
            Expr::Macro(call) => self.macro_call(&mut call.mac)?,
            _ => self.control(expr)?,
        })
    }

    /// Unlike [`expr`](Self::expr), this keeps a block a block, even if it holds only a literal.
    pub fn control(&mut self, expr: &mut Expr) -> Result<TokenStream> {
        Ok(match expr {
            Expr::Block(block) if block.label.is_none() => self.block(&mut block.block)?,
            Expr::Block(block) => {
                let (label, body) =
                    self.target(TargetKind::Block, &block.label, |b| b.block(&mut block.block))?;
                quote!(Expr::Labelled(#label, &#body))
            }
            Expr::If(branch) => self.branch(branch)?,
            Expr::Let(test) => {
                let value = self.expr(&mut test.expr)?;
                let pattern = self.bind(&mut test.pat, Position::Match)?;
                quote!(Expr::Matches(&#value, &#pattern))
            }
            Expr::Match(choice) => {
                let value = self.expr(&mut choice.expr)?;
                let arms = choice.arms.iter_mut().map(|arm| self.scoped(|body| body.arm(arm)));
                let arms: Vec<_> = arms.collect::<Result<_>>()?;
                quote!(Expr::Match(&#value, &[#(#arms),*]))
            }
            Expr::Loop(endless) => {
                let (label, body) =
                    self.target(TargetKind::Loop, &endless.label, |b| b.block(&mut endless.body))?;
                quote!(Expr::Loop { label: #label, condition: ::core::option::Option::None, body: &#body })
            }
            Expr::While(repeated) => {
                let (label, (condition, body)) =
                    self.target(TargetKind::Loop, &repeated.label, |b| {
                        Ok((b.expr(&mut repeated.cond)?, b.block(&mut repeated.body)?))
                    })?;
                let condition = optional(Some(condition));
                quote!(Expr::Loop { label: #label, condition: #condition, body: &#body })
            }
            Expr::ForLoop(each) => {
                let items = self.expr(&mut each.expr)?;
                let (label, (pattern, body)) = self.target(TargetKind::Loop, &each.label, |b| {
                    Ok((b.bind(&mut each.pat, Position::Let)?, b.block(&mut each.body)?))
                })?;
                quote!(Expr::For { label: #label, pattern: &#pattern, items: &#items, body: &#body })
            }
            Expr::Break(jump) => {
                let label = self.scopes.target(TargetKind::Loop, jump.label.as_ref());
                let value = self.maybe(&mut jump.expr)?;
                quote!(Expr::Break(#label, #value))
            }
            Expr::Return(jump) => {
                let label = self.scopes.target(TargetKind::Function, None);
                let value = self.maybe(&mut jump.expr)?;
                quote!(Expr::Break(#label, #value))
            }
            Expr::Continue(jump) => {
                let label = self.scopes.target(TargetKind::Loop, jump.label.as_ref());
                quote!(Expr::Continue(#label))
            }
            Expr::Lit(_) => return refuse(expr, "text", "use numbers, or bytes such as `b'a'`"),
            Expr::Try(_) => return refuse(expr, "`?`", "use `let ... else` or `match`"),
            Expr::Unsafe(block) => return refuse(block.unsafe_token, "`unsafe`", ""),
            _ => return refuse(expr, "this expression", ""),
        })
    }

    /// Describes something that can be left early, and gives its label.
    fn target<T>(
        &mut self,
        kind: TargetKind,
        label: &Option<Label>,
        inside: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Result<(usize, T)> {
        let id = self.scopes.push_target(kind, label.as_ref().map(|label| &label.name))?;
        let result = self.scoped(inside);
        self.scopes.pop_target();
        Ok((id, result?))
    }

    fn branch(&mut self, branch: &mut ExprIf) -> Result<TokenStream> {
        let (condition, then) = self.scoped(|body| {
            Ok((body.expr(&mut branch.cond)?, body.block(&mut branch.then_branch)?))
        })?;
        let otherwise = match &mut branch.else_branch {
            Some((_, block)) => self.control(block)?,
            None => quote!(Expr::Tuple(&[])),
        };
        Ok(quote!(Expr::If { condition: &#condition, then: &#then, otherwise: &#otherwise }))
    }

    fn arm(&mut self, arm: &mut Arm) -> Result<TokenStream> {
        check_attributes(&arm.attrs)?;
        let (pattern, guard) = match &mut arm.pat {
            Pat::Guard(guarded) => (&mut *guarded.pat, Some(&mut *guarded.guard)),
            pattern => (pattern, None),
        };
        let pattern = self.bind(pattern, Position::Match)?;
        let guard = optional(guard.map(|guard| self.expr(guard)).transpose()?);
        let body = self.expr(&mut arm.body)?;
        arm.comma.get_or_insert_default();
        Ok(quote!(__safecl::Arm { pattern: #pattern, guard: #guard, body: #body }))
    }

    /// An operand must be of a built-in type, since any other operator is host code.
    fn operand(&mut self, expr: &mut Expr) -> Result<TokenStream> {
        let is_literal = is_literal(expr);
        let tree = self.expr(expr)?;
        if !is_literal {
            replace_with_call(expr, quote!(__safecl::operand), quote!(#expr));
        }
        Ok(tree)
    }

    /// rustc would expect the operand of `-` to have the type of the result, even if it is a
    /// reference. It expects nothing of the base of a field.
    fn unary_operand(&mut self, expr: &mut Expr) -> Result<TokenStream> {
        let span = expr.to_token_stream().into_iter().last().span();
        let tree = self.operand(expr)?;
        *expr = Expr::Verbatim(quote_spanned!(span=> (#expr,).0));
        Ok(tree)
    }

    fn binary(&mut self, binary: &mut ExprBinary) -> Result<TokenStream> {
        let (name, assigns) = match binary.op {
            BinOp::And(_) | BinOp::Or(_) => {
                let (left, right) = (self.expr(&mut binary.left)?, self.expr(&mut binary.right)?);
                let variant =
                    if matches!(binary.op, BinOp::And(_)) { quote!(And) } else { quote!(Or) };
                return Ok(quote!(Expr::#variant(&#left, &#right)));
            }
            BinOp::Add(_) => ("Add", false),
            BinOp::Sub(_) => ("Sub", false),
            BinOp::Mul(_) => ("Mul", false),
            BinOp::Div(_) => ("Div", false),
            BinOp::Rem(_) => ("Rem", false),
            BinOp::BitAnd(_) => ("BitAnd", false),
            BinOp::BitOr(_) => ("BitOr", false),
            BinOp::BitXor(_) => ("BitXor", false),
            BinOp::Shl(_) => ("Shl", false),
            BinOp::Shr(_) => ("Shr", false),
            BinOp::Eq(_) => ("Eq", false),
            BinOp::Ne(_) => ("Ne", false),
            BinOp::Lt(_) => ("Lt", false),
            BinOp::Le(_) => ("Le", false),
            BinOp::Gt(_) => ("Gt", false),
            BinOp::Ge(_) => ("Ge", false),
            BinOp::AddAssign(_) => ("Add", true),
            BinOp::SubAssign(_) => ("Sub", true),
            BinOp::MulAssign(_) => ("Mul", true),
            BinOp::DivAssign(_) => ("Div", true),
            BinOp::RemAssign(_) => ("Rem", true),
            BinOp::BitAndAssign(_) => ("BitAnd", true),
            BinOp::BitOrAssign(_) => ("BitOr", true),
            BinOp::BitXorAssign(_) => ("BitXor", true),
            BinOp::ShlAssign(_) => ("Shl", true),
            BinOp::ShrAssign(_) => ("Shr", true),
            _ => return refuse(binary.op, "this operator", ""),
        };
        let left =
            if assigns { self.expr(&mut binary.left) } else { self.operand(&mut binary.left) };
        let (left, right) = (left?, self.operand(&mut binary.right)?);
        let (op, variant) =
            (format_ident!("{name}"), if assigns { quote!(Update) } else { quote!(Binary) });
        Ok(quote!(Expr::#variant(BinaryOp::#op, &#left, &#right)))
    }

    /// The left side of `=`, which may be several places, as in `(a, b) = (b, a)`.
    fn place(&mut self, place: &mut Expr) -> Result<TokenStream> {
        let parts = match place {
            Expr::Infer(_) => return Ok(quote!(Expr::Ignored)),
            Expr::Tuple(tuple) => &mut tuple.elems,
            Expr::Array(array) => &mut array.elems,
            Expr::Struct(_) | Expr::Range(_) => {
                return refuse(place, "this assignment", "use `let`");
            }
            _ => return self.expr(place),
        };
        let parts: Vec<_> = parts.iter_mut().map(|part| self.place(part)).collect::<Result<_>>()?;
        Ok(quote!(Expr::Tuple(&[#(#parts),*])))
    }

    fn structure(&mut self, structure: &mut ExprStruct) -> Result<(TokenStream, TokenStream)> {
        let fields = structure.fields.iter_mut().map(|field| {
            check_attributes(&field.attrs)?;
            let (name, value) = (member_name(&field.member), self.expr(&mut field.expr)?);
            Ok(quote!((#name, #value)))
        });
        let fields: Vec<_> = fields.collect::<Result<_>>()?;
        Ok((quote!(&[#(#fields),*]), self.maybe(&mut structure.rest)?))
    }

    fn closure(&mut self, closure: &mut ExprClosure) -> Result<TokenStream> {
        if let Some(word) = closure.capture {
            return refuse(word, "`move`", "leave it out");
        }
        if let Some(word) = closure.asyncness {
            return refuse(word, "`async`", "");
        }
        let (parameters, body) = self.closure_parts(closure)?;
        Ok(quote!(Expr::Closure(&[#(#parameters),*], &#body)))
    }

    /// The trees of a closure's parameters and of its body.
    pub fn closure_parts(
        &mut self,
        closure: &mut ExprClosure,
    ) -> Result<(Vec<TokenStream>, TokenStream)> {
        let span = closure.span();
        let (label, (parameters, body)) = self.target(TargetKind::Function, &None, |b| {
            let parameters = closure.inputs.iter_mut().map(|one| b.bind(one, Position::Let));
            let parameters: Vec<_> = parameters.collect::<Result<_>>()?;
            match &*closure.body {
                Expr::Block(_) => Ok((parameters, b.control(&mut closure.body)?)),
                _ => Ok((parameters, b.expr(&mut closure.body)?)),
            }
        })?;
        Ok((parameters, located(span, quote!(Expr::Labelled(#label, &#body)))))
    }
}
