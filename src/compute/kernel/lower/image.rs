//! Reading images, and writing a work-item's own pixel.

use super::{
    Flow, Lowering,
    value::{Form, Value},
};
use crate::compute::ir::{Id, Kind, Op};

pub(super) struct Image {
    pub memory: Id,
    pub channel: Kind,
    /// The length of each axis, if it is read. One that is written has the size of the range.
    pub shape: Option<Vec<Id>>,
}

impl Lowering {
    pub(super) fn image_method(
        &mut self,
        image: &Image,
        name: &str,
        arguments: &[Value],
    ) -> Flow<Value> {
        let (position, blends): (Vec<_>, _) = match (name, arguments, &image.shape) {
            ("set", [colour], None) => return self.write_pixel(image, colour),
            (_, [], Some(shape)) => {
                let Some(&len) = ["width", "height"]
                    .iter()
                    .zip(shape)
                    .find(|axis| *axis.0 == name)
                    .map(|axis| axis.1)
                else {
                    return Ok(Value::scalars(Form::Array, shape.clone()));
                };
                return Ok(Value::Scalar(len));
            }
            ("clamped", [position], Some(shape)) => {
                let position = self.numbers(position, Kind::U64, shape.len())?;
                let clamp = |(along, &len)| {
                    let nearest = self.clamp_index(along, len);
                    self.cast(nearest, Kind::I32)
                };
                (position.into_iter().zip(shape).map(clamp).collect(), false)
            }
            // OpenCL leaves a read at an infinite or NaN position undefined.
            ("sample", [position], Some(shape)) if image.channel == Kind::F32 => {
                let (position, zero) =
                    (self.numbers(position, Kind::F32, shape.len())?, self.literal(Kind::F32, 0));
                let clamp = |(along, &len)| {
                    let (is_positive, len) =
                        (self.compare(Op::Less, zero, along), self.cast(len, Kind::F32));
                    let raised = self.choose(is_positive, along, zero);
                    self.smaller(raised, len)
                };
                (position.into_iter().zip(shape).map(clamp).collect(), true)
            }
            _ => return self.unsupported(&format!("`{name}`")),
        };
        let position = self.pack(&position);
        let pixel = self.op(Op::ImageRead, image.channel, &[image.memory, position, blends.into()]);
        Ok(Value::scalars(
            Form::Vector,
            (0..4).map(|lane| self.op(Op::Lane, image.channel, &[pixel, lane])),
        ))
    }

    fn write_pixel(&mut self, image: &Image, colour: &Value) -> Flow<Value> {
        let colour = self.numbers(colour, image.channel, 4)?;
        self.when(self.item.inside, |this| {
            let position = Vec::from_iter(
                this.item.position.clone().into_iter().map(|along| this.cast(along, Kind::I32)),
            );
            let operands = [image.memory, this.pack(&position), this.pack(&colour)];
            this.op(Op::ImageWrite, image.channel, &operands);
            Ok(())
        })?;
        Ok(Value::unit())
    }
}
