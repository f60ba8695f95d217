//! To and from the types of other crates, with the features of their names. C starts from the same
//! elements on the host.

#[cfg(feature = "image")]
pub mod pictures {
    use image::RgbaImage;
    use safecl::{Image2d, Result, pixel::Rgba};

    use crate::{
        case::{Case, Measured, Operation},
        images::{Picture, image},
    };

    pub const OPERATIONS: &[Operation] =
        &[image("image-from-image", from_image), image("image-to-image", to_image)];

    fn from_image(case: &Case) -> Result<Measured> {
        let picture = Picture::new(case);
        let [width, height] = picture.size().map(|extent: usize| extent as u32);
        let host = RgbaImage::from_raw(width, height, picture.pixels.concat()).unwrap();
        picture.race_making(|| Image2d::<Rgba<u8>>::from_image(&case.queue, &host))
    }

    fn to_image(case: &Case) -> Result<Measured> {
        Picture::new(case).race_out_of(
            |image: &Image2d<_>| image.to_image(&case.queue),
            |found| found.as_chunks().0.to_vec(),
        )
    }
}

#[cfg(feature = "ndarray")]
pub mod arrays {
    use std::hint::black_box;

    use ndarray::Array2;
    use safecl::{Buffer, Image2d, Result};

    use crate::{
        case::{Case, Measured, Operation},
        images::{Picture, image},
        support::{self, plain::Plain},
    };

    pub const OPERATIONS: &[Operation] = &[
        Operation::linear("buffer-from-array", buffer_from_array::<false>),
        Operation::linear("buffer-from-array-transposed", buffer_from_array::<true>),
        Operation::linear("buffer-to-array", buffer_to_array),
        image("image-from-array", image_from_array),
        image("image-to-array", image_to_array),
    ];

    fn square(case: &Case) -> Array2<u32> {
        let side = case.len.isqrt();
        let values = support::random_values(side * side, 1, |bits| bits as u32);
        Array2::from_shape_vec((side, side), values).unwrap()
    }

    fn buffer_from_array<const TRANSPOSED: bool>(case: &Case) -> Result<Measured> {
        let array = square(case);
        let (rows, side) = (array.as_slice().unwrap(), array.nrows());
        let view = if TRANSPOSED { array.t() } else { array.view() };
        let upload = |values: &[u32]| {
            Plain::new(&case.queue, size_of_val(values)).write(bytemuck::cast_slice(values));
        };
        case.making(
            || Buffer::from_array(&case.queue, &view),
            |buffer| Ok(buffer.to_vec(&case.queue)?.iter().eq(view)),
            || {
                if !TRANSPOSED {
                    return upload(rows);
                }
                let mut columns = Vec::with_capacity(rows.len());
                (0..side).for_each(|x| columns.extend((0..side).map(|y| rows[y * side + x])));
                upload(&columns);
            },
        )
    }

    fn buffer_to_array(case: &Case) -> Result<Measured> {
        let array = square(case);
        let bytes = Buffer::from_array(&case.queue, &array)?.into_reinterpreted()?;
        let plain = Plain::sharing(&case.queue, &bytes);
        let buffer = bytes.into_reinterpreted::<u32>()?;
        case.making(
            || buffer.to_array(&case.queue, array.dim()),
            |found| Ok(found == array),
            || plain.read(black_box(&mut vec![0; 4 * array.len()])),
        )
    }

    fn image_from_array(case: &Case) -> Result<Measured> {
        let picture = Picture::new(case);
        let host = Array2::from_shape_vec(picture.size(), picture.pixels.clone()).unwrap();
        picture.race_making(|| Image2d::from_array(&case.queue, &host))
    }

    fn image_to_array(case: &Case) -> Result<Measured> {
        Picture::new(case).race_out_of(
            |image: &Image2d<_>| image.to_array(&case.queue),
            |found| found.into_iter().collect(),
        )
    }
}
