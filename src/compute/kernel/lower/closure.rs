//! The frame around a closure of an algorithm: its inputs and its result.

use super::{Flow, Lowered, Lowering, Refusal, place::Place, slot::Slot, value::Value};
use crate::compute::{
    ir::{Kind, Memory, Op, Sharing, Storage},
    kernel::{
        signature::{Arrangement, InputType, Target},
        syntax::Instance,
    },
};

/// No algorithm has larger groups with a closure's arrays in them.
const LARGEST_GROUP: usize = 1024;

/// The argument words are those of `inputs`.
pub(crate) fn lower_closure(
    instance: Instance,
    inputs: &[InputType],
    results: &[Kind],
    debug: bool,
) -> Result<Lowered, Refusal> {
    let arrangement = Arrangement { axes: 1, group: Some([LARGEST_GROUP, 1, 1]), halo: [0; 3] };
    let lowering = Lowering::new(instance, (arrangement, Target::default()), debug);
    lowering.run(false, |this| this.closure(inputs, results))
}

impl Lowering {
    fn closure(&mut self, inputs: &[InputType], results: &[Kind]) -> Flow<()> {
        self.is_closure = true;
        let arguments = inputs.iter().map(|input| self.input(input)).collect::<Flow<_>>()?;

        // After a panic, the results stay zero.
        let zero = |&kind: &Kind| {
            let zero = Value::Scalar(self.literal(kind, 0));
            self.new_slot(None, &zero)
        };
        let slots: Vec<Slot> = results.iter().map(zero).collect::<Flow<_>>()?;
        self.whole_body(arguments, |this, result| {
            let numbers = result.leaves();
            if !numbers.iter().map(|&id| this.kind(id)).eq(results.iter().copied()) {
                return this.unsupported("this result");
            }
            let mut pairs = slots.iter().zip(numbers);
            pairs.try_for_each(|(slot, id)| this.write_slot(slot, &Value::Scalar(id)))
        })?;
        for slot in &slots {
            let result = self.read_slot(slot)?.leaves();
            self.statement(Op::Return, &result);
        }
        Ok(())
    }

    fn input(&mut self, input: &InputType) -> Flow<Value> {
        Ok(match input {
            InputType::Value(ty) => {
                self.assemble(ty, &mut |this, kind| this.word(kind, None, false))?
            }
            InputType::Reference(inner) => Value::shared(Place::Temporary(self.input(inner)?)),
            InputType::Tuple(parts) => {
                Value::tuple(parts.iter().map(|part| self.input(part)).collect::<Flow<_>>()?)
            }
            InputType::Table(element) => {
                let storage = Storage::Global { start: self.kernel.argument_words as u32 };
                let (name, sharing) = ("table", Sharing::ReadOnly);
                let id =
                    self.add_memory(Memory { name, element: element.clone(), storage, sharing });
                let len = self.lengths("len", 1);
                self.dense_grid(id, element.clone(), &len).into()
            }
        })
    }
}
