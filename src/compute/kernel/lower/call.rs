//! Calls of helper functions and closures, which are expanded in place.

use std::{mem, ptr, rc::Rc};

use super::{
    Flow, Frame, Lowering,
    place::Place,
    value::{Object, Value},
};
use crate::compute::kernel::syntax::{Expr, Function, Instance, Pattern};

impl Frame {
    pub fn new(instance: Instance, callers: &[&'static Function]) -> Rc<Self> {
        let calls = [callers, &[instance.syntax]].concat().into();
        let variables = vec![None; instance.syntax.variables].into();
        Rc::new(Self { instance: instance.into(), calls, variables })
    }

    /// A frame that starts with the same variables. Those that have no value yet are left out, as one
    /// may be about to get the closure that holds the copy.
    pub fn copy(&self) -> Rc<Self> {
        let has_value =
            |place: &Place| !matches!(place, Place::Slot(slot) if slot.stored().is_none());
        let variables = Vec::from_iter(
            self.variables.borrow().iter().map(|place| place.clone().filter(has_value)),
        );
        Rc::new(Self {
            instance: self.instance.clone(),
            calls: self.calls.clone(),
            variables: variables.into(),
        })
    }
}

impl Lowering {
    pub(super) fn call(&mut self, callee: usize, arguments: Vec<Value>) -> Flow<Value> {
        let Some(describe) = self.frame.instance.callees.get(callee) else {
            return self.unsupported("this call");
        };
        let instance = describe();
        let syntax = instance.syntax;
        if self.frame.calls.iter().any(|&caller| ptr::eq(caller, syntax)) {
            return self.refuse(format!(
                "`{}` calls itself, which a device cannot do; use a loop",
                syntax.name
            ));
        }
        let frame = Frame::new(instance, &self.frame.calls);
        let line = mem::replace(&mut self.line, syntax.line);
        let result = self.enter(frame, syntax.parameters, &syntax.body, arguments);
        self.line = line;
        result
    }

    pub(super) fn call_closure(&mut self, closure: &Value, arguments: Vec<Value>) -> Flow<Value> {
        match self.owned(closure)?.as_object() {
            Some(Object::Closure { parameters, body, frame }) => {
                self.enter(frame.copy(), parameters, body, arguments)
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
