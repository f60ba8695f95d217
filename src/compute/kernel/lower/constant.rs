//! Constants, and the tables that arrays of them become.
//!
//! A table may be large and used in many places, so each is converted only once.

use std::{collections::HashMap, ptr, rc::Rc};

use super::{Flow, Lowering, place::Address, value::Value};
use crate::compute::{
    ir::{Id, Memory, Op, Sharing, Storage, Type},
    kernel::syntax::Function,
};

/// Every device has this much constant memory.
const MAX_CONSTANT_BYTES: usize = 64 << 10;

#[derive(Default)]
pub(super) struct Constants {
    /// By function and index. The next call may have other generics, and so another value.
    latest: HashMap<(*const Function, usize), (Type, Vec<u64>, Value)>,
    /// The address of each array's table. Holding the array keeps its key from being reused.
    tables: HashMap<*const [Value], (Rc<[Value]>, Id)>,
    bytes: usize,
}

impl Lowering {
    pub(super) fn constant(&mut self, index: usize) -> Flow<Value> {
        let frame = self.frame.clone();
        let Some(constant) = frame.instance.constants.get(index) else {
            return self.unsupported("this constant");
        };
        let ty = constant.ty.0.clone().or_else(|reason| self.refuse(reason))?;
        let key = (ptr::from_ref(frame.instance.syntax), index);
        if let Some((known, words, value)) = self.constants.latest.get(&key)
            && (known, words) == (&ty, &constant.words)
        {
            return Ok(value.clone());
        }
        let mut words = constant.words.iter().copied();
        let value =
            self.assemble(&ty, &mut |this, kind| this.literal(kind, words.next().unwrap_or(0)))?;
        self.constants.latest.insert(key, (ty, constant.words.clone(), value.clone()));
        Ok(value)
    }

    /// The address of an array of literals, which needs no copy for each work-item.
    pub(super) fn constant_table(&mut self, value: &Value, ty: &Type) -> Flow<Option<Address>> {
        let (Value::Parts(_, parts), Type::Array(element, 1..)) = (value, ty) else {
            return Ok(None);
        };
        if ty.size() > MAX_CONSTANT_BYTES {
            return self.refuse(format!(
                "a table may have at most {MAX_CONSTANT_BYTES} bytes; use a buffer"
            ));
        }
        let id = match self.constants.tables.get(&Rc::as_ptr(parts)) {
            Some(&(_, id)) => id,
            None => {
                // OpenCL C has no constant expression for the bits of a NaN.
                let word = |id| self.known(id).filter(|&bits| !self.kind(id).is_nan(bits));
                let words = value.leaves().into_iter().map(word).collect();
                let Some(words) = words else { return Ok(None) };
                let id = self.table(element, parts.len(), words)?;
                self.constants.tables.insert(Rc::as_ptr(parts), (parts.clone(), id));
                id
            }
        };
        Ok(Some(Address { id, ty: ty.clone(), valid: self.truth(true), writable: false }))
    }

    /// Tables with the same contents share their memory.
    fn table(&mut self, element: &Type, len: usize, words: Vec<u64>) -> Flow<Id> {
        let is_same = |memory: &Memory| {
            memory.element == *element
                && matches!(&memory.storage, Storage::Constant { words: known, .. } if *known == words)
        };
        if let Some(number) = self.kernel.memories.iter().position(is_same) {
            return Ok(self.statement(Op::Memory, &[number as u32]));
        }
        self.constants.bytes += (element.size() * len).next_multiple_of(128);
        if self.constants.bytes > MAX_CONSTANT_BYTES {
            return self.refuse(format!(
                "the tables have more than {MAX_CONSTANT_BYTES} bytes; use a buffer"
            ));
        }
        let (element, storage) = (element.clone(), Storage::Constant { len, words });
        Ok(self.add_memory(Memory { name: "table", element, storage, sharing: Sharing::ReadOnly }))
    }
}
