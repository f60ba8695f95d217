//! A kernel's parameters, as argument words, buffers and images.

use super::{
    Flow, Lowering,
    grid::Grid,
    image::Image,
    output::Out,
    place::Address,
    value::{Object, Value},
};
use crate::compute::{
    ir::{Id, Kind, Memory, Node, Op, Sharing, Storage, Type},
    kernel::signature::{Arrangement, ParameterType, Places, SIZE_BITS, SMALL_SIZE_BITS},
};

impl Lowering {
    pub(super) fn size_bits(&self) -> u32 {
        if self.target.is_small { SMALL_SIZE_BITS } else { SIZE_BITS }
    }

    /// The next argument word.
    pub(super) fn word(&mut self, kind: Kind, bits: Option<u32>, is_length: bool) -> Id {
        self.kernel.argument_words += 1;
        let number = self.kernel.argument_words as u32 - 1;
        self.op(Op::Argument, kind, &[number, bits.unwrap_or(Node::UNUSED), is_length.into()])
    }

    pub(super) fn lengths(&mut self, name: &'static str, count: usize) -> Vec<Id> {
        let words =
            Vec::from_iter((0..count).map(|_| self.word(Kind::U64, Some(self.size_bits()), true)));
        self.kernel.labels.extend(words.iter().map(|&word| (word, name)));
        words
    }

    /// A work-item outside the range gets an empty slice.
    pub(super) fn own_chunk(&mut self, first: &Grid) -> Grid {
        let (item, (len, pitch), zero) = (self.item.clone(), first.axes[0], self.size(0));
        let index = self.flatten(&item.position, &item.range);
        let axes = vec![(self.choose(item.inside, len, zero), pitch)];
        Grid { offset: self.apply(Op::Mul, index, len), axes, ..first.clone() }
    }

    pub(super) fn parameter(&mut self, name: &'static str, ty: &ParameterType) -> Flow<Value> {
        let Arrangement { axes: range_axes, group, halo } = self.arrangement;
        Ok(match *ty {
            ParameterType::Value(ref ty, ref is_size) => {
                let (mut is_size, is_small) = (is_size.iter(), self.target.is_small);
                self.assemble(ty, &mut |this, kind| {
                    let is_bounded = is_size.next() == Some(&true) && is_small;
                    this.word(kind, is_bounded.then_some(SMALL_SIZE_BITS), false)
                })?
            }
            ParameterType::Input { ref element, axes } => {
                self.buffer(name, element, axes, Sharing::ReadOnly).into()
            }
            ParameterType::Atomics { ref element, axes } => {
                self.buffer(name, element, axes, Sharing::Atomic).into()
            }
            ParameterType::Chunk { ref element } => {
                self.buffer(name, element, 1, Sharing::Owned).into()
            }
            ParameterType::Out { ref element, places } => {
                match places {
                    Places::Block(block) | Places::Strided(block)
                        if block[range_axes..].iter().any(|&len| len != 1) =>
                    {
                        return self.refuse(format!(
                            "the places of `{name}` have more axes than the range"
                        ));
                    }
                    Places::Block(_) => {}
                    _ if group.is_none() => {
                        return self
                            .refuse(format!("`{name}` needs a kernel that takes a `Group`"));
                    }
                    Places::Strided(_) if halo != [0; 3] => {
                        return self
                            .refuse(format!("`{name}` cannot be strided in groups with a halo"));
                    }
                    _ => {}
                }
                Object::Out(Out {
                    grid: self.buffer(name, element, range_axes, Sharing::Owned),
                    places,
                })
                .into()
            }
            ParameterType::Texture { channel, axes } => {
                let (memory, shape) =
                    (self.image(name, channel, axes, Sharing::ReadOnly), self.lengths("len", axes));
                Object::Image(Image { memory, channel, shape: Some(shape) }).into()
            }
            ParameterType::OutImage { .. } if range_axes != 2 => {
                return self.refuse(format!("`{name}` needs a range of two axes"));
            }
            ParameterType::OutImage { channel } => Object::Image(Image {
                memory: self.image(name, channel, 2, Sharing::Owned),
                channel,
                shape: None,
            })
            .into(),
            ParameterType::Flag => {
                let word = self.buffer(name, &Type::Scalar(Kind::U32), 1, Sharing::Atomic);
                let (first, inside) = (self.size(0), self.truth(true));
                Object::Atomic(self.grid_address(&word, &[first], inside)).into()
            }
            ParameterType::Random => {
                Object::Random([(); 2].map(|()| self.word(Kind::U64, None, false))).into()
            }
        })
    }

    fn buffer(
        &mut self,
        name: &'static str,
        element: &Type,
        axes: usize,
        sharing: Sharing,
    ) -> Grid {
        let storage = Storage::Global { start: self.kernel.argument_words as u32 };
        self.kernel.argument_words += 1;
        let id = self.add_memory(Memory { name, element: element.clone(), storage, sharing });
        let (lengths, pitches) = (
            self.lengths("len", axes),
            [vec![self.size(1)], self.lengths("pitch", axes - 1)].concat(),
        );
        Grid {
            array: Address {
                id,
                ty: element.clone(),
                valid: self.truth(true),
                writable: sharing == Sharing::Owned,
            },
            offset: self.size(0),
            axes: lengths.into_iter().zip(pitches).collect(),
            is_atomic: sharing == Sharing::Atomic,
        }
    }

    fn image(&mut self, name: &'static str, channel: Kind, axes: usize, sharing: Sharing) -> Id {
        self.add_memory(Memory {
            name,
            element: Type::Vector(channel, 4),
            storage: Storage::Image { axes },
            sharing,
        })
    }
}
