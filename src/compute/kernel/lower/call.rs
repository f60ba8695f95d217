//! Calls of helper functions and closures, which are expanded in place.

use std::{mem, ptr, rc::Rc};

use super::{
    Flow, Frame, Lowering,
    value::{Object, Value},
};
use crate::compute::kernel::syntax::{Expr, Instance, Pattern};

impl Frame {
    pub fn new(instance: Instance, caller: Option<Rc<Self>>) -> Rc<Self> {
        let variables = vec![None; instance.syntax.variables].into();
        Rc::new(Self { instance, caller, variables })
    }
}

impl Lowering {
    pub(super) fn call(&mut self, callee: usize, arguments: Vec<Value>) -> Flow<Value> {
        let Some(describe) = self.frame.instance.callees.get(callee) else {
            return self.unsupported("this call");
        };
        let instance = describe();
        let syntax = instance.syntax;
        let mut callers = std::iter::successors(Some(&self.frame), |frame| frame.caller.as_ref());
        if callers.any(|frame| ptr::eq(frame.instance.syntax, syntax)) {
            return self.refuse(format!(
                "`{}` calls itself, which a device cannot do; use a loop",
                syntax.name
            ));
        }
        let frame = Frame::new(instance, Some(self.frame.clone()));
        let line = mem::replace(&mut self.line, syntax.line);
        let result = self.enter(frame.clone(), syntax.parameters, &syntax.body, arguments);
        self.line = line;
        // Its closures hold the frame, and it holds them.
        frame.variables.take();
        result
    }

    pub(super) fn call_closure(&mut self, closure: &Value, arguments: Vec<Value>) -> Flow<Value> {
        match self.owned(closure)?.as_object() {
            Some(Object::Closure { parameters, body, frame }) => {
                self.enter(frame.clone(), parameters, body, arguments)
            }
            _ => self.unsupported("a call"),
        }
    }

    pub(super) fn enter(
        &mut self,
        frame: Rc<Frame>,
        parameters: &[Pattern],
        body: &'static Expr,
        arguments: Vec<Value>,
    ) -> Flow<Value> {
        if parameters.len() != arguments.len() {
            return self.unsupported("this call");
        }
        let outer = (mem::replace(&mut self.frame, frame), mem::take(&mut self.labels));
        let bound = parameters
            .iter()
            .zip(arguments)
            .try_for_each(|(pattern, value)| self.bind(pattern, value));
        let result = bound.and_then(|()| self.value(body));
        (self.frame, self.labels) = outer;
        result
    }
}
