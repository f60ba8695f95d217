//! Square images of four bytes to a pixel.

use std::{
    hint::black_box,
    mem,
    ptr::{null, null_mut},
};

use opencl_sys as sys;
use safecl::{
    Addressing, Buffer, Capabilities, Coordinates, Filter, Image2d, Program, Result, Sampler,
    pixel::Rgba,
};

use crate::{
    case::{Case, Measured, Operation},
    support::{
        self,
        bare::{Ptr, call, create, enqueue, ok, set_arg, wait},
    },
};

const fn image(name: &'static str, measure: fn(&Case) -> Result<Measured>) -> Operation {
    // The largest must fit the 8,192 pixels to a side that many devices stop at.
    Operation::linear(name, measure).needs(Capabilities::IMAGES).divisor(2)
}

pub const OPERATIONS: &[Operation] = &[
    image("image-from-slice", from_slice),
    image("image-write", write),
    image("image-read", read),
    image("image-start-read", start_read),
    image("image-to-vec", to_vec),
    image("image-fill", fill),
    image("image-copy", copy),
    image("image-copy-to-buffer", to_buffer),
    image("image-copy-from-buffer", from_buffer),
    image("image-map", map),
    image("image-launch", launch),
    Operation::fixed("sampler-new", sampler).needs(Capabilities::IMAGES),
];

type Image = Image2d<Rgba<u8>>;
type Pixel = [u8; 4];

const SOURCE: &str = "
kernel void copy(write_only image2d_t out, read_only image2d_t in, sampler_t sampler) {
    int2 at = (int2)(get_global_id(0), get_global_id(1));
    write_imageui(out, at, read_imageui(in, sampler, at));
}";
static ORIGIN: [usize; 3] = [0; 3];

/// Random pixels. The bare calls in this file are sound because each image is of this size, and so
/// is each buffer and each array on the host.
struct Picture<'a> {
    case: &'a Case,
    queue: Ptr,
    region: [usize; 3],
    pixels: Vec<Pixel>,
}

impl<'a> Picture<'a> {
    fn new(case: &'a Case) -> Self {
        let side = case.len.isqrt();
        let pixels = support::random_values(side * side, 1, |bits| (bits as u32).to_ne_bytes());
        Self { case, queue: case.queue.as_raw(), region: [side, side, 1], pixels }
    }

    fn size(&self) -> [usize; 2] {
        [self.region[0]; 2]
    }

    /// The origin and the region of the whole image.
    fn whole(&self) -> (*const usize, *const usize) {
        (ORIGIN.as_ptr(), self.region.as_ptr())
    }

    fn blank(&self) -> Result<Image> {
        Image::zeroed(&self.case.queue, self.size())
    }

    fn loaded(&self) -> Result<Image> {
        Image::from_slice(&self.case.queue, self.size(), &self.pixels)
    }

    fn is_in(&self, image: &Image) -> Result<bool> {
        Ok(image.to_vec(&self.case.queue)? == self.pixels)
    }

    fn write_bare(&self, image: Ptr) {
        let ((origin, region), host) = (self.whole(), self.pixels.as_ptr().cast_mut().cast());
        // SAFETY: see `Picture`; the call blocks.
        unsafe { enqueue!(clEnqueueWriteImage(self.queue, image, 1, origin, region, 0, 0, host)) }
    }

    fn read_bare(&self, image: &Image, host: &mut [Pixel]) {
        let ((origin, region), host) = (self.whole(), host.as_mut_ptr().cast());
        // SAFETY: see `Picture`; the call blocks.
        unsafe {
            enqueue!(clEnqueueReadImage(self.queue, image.as_raw(), 1, origin, region, 0, 0, host))
        }
    }

    /// Races two ways to get the pixels into a blank image.
    fn race_into(
        &self,
        ours: impl FnMut(&mut Image) -> Result<()>,
        bare: impl Fn(Ptr),
    ) -> Result<Measured> {
        self.case.beside_c(
            self.blank()?,
            ours,
            |image| self.is_in(image),
            |image| bare(image.as_raw()),
        )
    }
}

fn from_slice(case: &Case) -> Result<Measured> {
    let picture = Picture::new(case);
    let format = sys::cl_image_format {
        image_channel_order: sys::CL_RGBA,
        image_channel_data_type: sys::CL_UNSIGNED_INT8,
    };
    // SAFETY: zero is the default of each field of the description, and the new reference is ours.
    case.making(
        || picture.loaded(),
        |image| picture.is_in(&image),
        || unsafe {
            let ([image_width, image_height], image_type) =
                (picture.size(), sys::CL_MEM_OBJECT_IMAGE2D);
            let description =
                sys::cl_image_desc { image_type, image_width, image_height, ..mem::zeroed() };
            let context = case.queue.context().as_raw();
            let image = create!(clCreateImage(context, 0, &format, &description, null_mut()));
            picture.write_bare(image);
            ok(call!(clReleaseMemObject(image)));
        },
    )
}

fn write(case: &Case) -> Result<Measured> {
    let picture = Picture::new(case);
    picture.race_into(
        |image| image.write(&case.queue, &picture.pixels),
        |image| picture.write_bare(image),
    )
}

fn read(case: &Case) -> Result<Measured> {
    let picture = Picture::new(case);
    let image = picture.loaded()?;
    case.beside_c(
        vec![[0; 4]; picture.pixels.len()],
        |host| image.read(&case.queue, host),
        |host| Ok(*host == picture.pixels),
        |host| picture.read_bare(&image, host),
    )
}

fn start_read(case: &Case) -> Result<Measured> {
    let picture = Picture::new(case);
    let (image, (origin, region)) = (picture.loaded()?, picture.whole());
    case.beside_c(
        vec![[0; 4]; picture.pixels.len()],
        |host| image.start_read(&case.queue, mem::take(host))?.wait().map(|filled| *host = filled),
        |host| Ok(*host == picture.pixels),
        // SAFETY: see `Picture`; `host` is borrowed until the event has ended.
        |host| unsafe {
            let (queue, image, host) = (picture.queue, image.as_raw(), host.as_mut_ptr().cast());
            wait(
                enqueue!(clEnqueueReadImage(queue, image, 0, origin, region, 0, 0, host) after &[]),
            );
        },
    )
}

fn to_vec(case: &Case) -> Result<Measured> {
    let picture = Picture::new(case);
    let image = picture.loaded()?;
    case.making(
        || image.to_vec(&case.queue),
        |found| Ok(found == picture.pixels),
        || picture.read_bare(&image, black_box(&mut vec![[0; 4]; picture.pixels.len()])),
    )
}

fn fill(case: &Case) -> Result<Measured> {
    let (mut picture, colour) = (Picture::new(case), safecl::UInt4::new([1, 2, 3, 4]));
    picture.pixels.fill([1, 2, 3, 4]);
    let (origin, region) = picture.whole();
    picture.race_into(
        |image| image.fill(&case.queue, [1, 2, 3, 4]),
        // SAFETY: see `Picture`.
        |image| unsafe {
            enqueue!(clEnqueueFillImage(
                picture.queue,
                image,
                colour.as_ptr().cast(),
                origin,
                region
            ))
        },
    )
}

fn copy(case: &Case) -> Result<Measured> {
    let picture = Picture::new(case);
    let (source, (origin, region)) = (picture.loaded()?, picture.whole());
    picture.race_into(
        |image| image.copy_from(&case.queue, &source),
        // SAFETY: see `Picture`.
        |image| unsafe {
            enqueue!(clEnqueueCopyImage(
                picture.queue,
                source.as_raw(),
                image,
                origin,
                origin,
                region
            ))
        },
    )
}

fn to_buffer(case: &Case) -> Result<Measured> {
    let picture = Picture::new(case);
    let (image, (origin, region)) = (picture.loaded()?, picture.whole());
    case.beside_c(
        Buffer::zeroed(&case.queue, picture.pixels.len())?,
        |buffer| image.copy_to_buffer(&case.queue, buffer),
        |buffer| Ok(buffer.to_vec(&case.queue)? == picture.pixels),
        // SAFETY: see `Picture`.
        |buffer| unsafe {
            let (image, buffer) = (image.as_raw(), buffer.as_raw());
            enqueue!(clEnqueueCopyImageToBuffer(picture.queue, image, buffer, origin, region, 0));
        },
    )
}

fn from_buffer(case: &Case) -> Result<Measured> {
    let picture = Picture::new(case);
    let (buffer, (origin, region)) =
        (Buffer::from_slice(&case.queue, &picture.pixels)?, picture.whole());
    picture.race_into(
        |image| image.copy_from_buffer(&case.queue, &buffer),
        // SAFETY: see `Picture`.
        |image| unsafe {
            enqueue!(clEnqueueCopyBufferToImage(
                picture.queue,
                buffer.as_raw(),
                image,
                0,
                origin,
                region
            ))
        },
    )
}

fn map(case: &Case) -> Result<Measured> {
    let picture = Picture::new(case);
    let (queue, (origin, region)) = (picture.queue, picture.whole());
    case.beside_c(
        picture.loaded()?,
        |image| image.map_host(&case.queue)?.unmap(),
        |image| Ok(image.map_host(&case.queue)?.rows().flatten().eq(&picture.pixels)),
        // SAFETY: see `Picture`.
        |image| unsafe {
            let (image, flags) = (image.as_raw(), sys::CL_MAP_READ | sys::CL_MAP_WRITE);
            let (row, slice, events, event) = (&mut 0, &mut 0, null(), null_mut());
            let start = create!(clEnqueueMapImage(
                queue, image, 1, flags, origin, region, row, slice, 0, events, event
            ));
            enqueue!(clEnqueueUnmapMemObject(queue, image, start));
        },
    )
}

fn nearest(case: &Case) -> Result<Sampler> {
    Sampler::new(
        case.queue.context(),
        Coordinates::Pixels,
        Addressing::ClampToEdge,
        Filter::Nearest,
    )
}

fn launch(case: &Case) -> Result<Measured> {
    let (picture, sampler) = (Picture::new(case), nearest(case)?);
    let (source, size) = (picture.loaded()?, picture.size());
    let kernel = Program::build(case.queue.context(), SOURCE)?.kernel("copy")?;
    picture.race_into(
        // SAFETY: each work-item touches its own pixel.
        |image| unsafe { kernel.launch(&case.queue, size, (image, &source, &sampler)) },
        // SAFETY: as above.
        |image| unsafe {
            for (index, argument) in (0..).zip([image, source.as_raw(), sampler.as_raw()]) {
                set_arg(kernel.as_raw(), index, &argument);
            }
            enqueue!(clEnqueueNDRangeKernel(
                picture.queue,
                kernel.as_raw(),
                2,
                null(),
                size.as_ptr(),
                null()
            ));
        },
    )
}

fn sampler(case: &Case) -> Result<Measured> {
    let (context, addressing) = (case.queue.context().as_raw(), sys::CL_ADDRESS_CLAMP_TO_EDGE);
    // SAFETY: the context is alive, and the new reference is ours.
    let bare = || unsafe {
        let sampler = create!(clCreateSampler(context, 0, addressing, sys::CL_FILTER_NEAREST));
        ok(call!(clReleaseSampler(sampler)));
    };
    case.making(|| nearest(case), |sampler| Ok(sampler.filter() == Filter::Nearest), bare)
}
