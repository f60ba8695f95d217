//! Images of four bytes to a pixel, as long in one dimension as in another.

use std::{
    hint::black_box,
    marker::PhantomData,
    mem,
    ptr::{null, null_mut},
};

use opencl_sys as sys;
use safecl::{
    Addressing, Buffer, Capabilities, Coordinates, Dim2, Filter, Image1dBuffer, Program, Result,
    Sampler,
    memory::image::{Dim1, Dim1Array, Dim2Array, Dim3, ImageKind},
    pixel::Rgba,
};

use crate::{
    case::{Case, Measured, Operation},
    support::{
        self,
        bare::{Ptr, call, create, enqueue, ok, set_arg, wait},
    },
};

pub const fn image(name: &'static str, measure: fn(&Case) -> Result<Measured>) -> Operation {
    // The largest must fit the 8,192 pixels to a side that many devices stop at.
    Operation::linear(name, measure).needs(Capabilities::IMAGES).divisor(2)
}

/// Devices allow a row too few pixels for it to grow.
const fn row(name: &'static str, measure: fn(&Case) -> Result<Measured>) -> Operation {
    Operation::fixed(name, measure).needs(Capabilities::IMAGES)
}

/// An array may stop at 2,048 layers.
const fn rows(name: &'static str, measure: fn(&Case) -> Result<Measured>) -> Operation {
    image(name, measure).divisor(16)
}

pub const OPERATIONS: &[Operation] = &[
    image("image-from-slice", from_slice),
    image("image-write", write::<Dim2>),
    image("image-read", read::<Dim2>),
    image("image-start-read", start_read),
    image("image-to-vec", to_vec),
    image("image-fill", fill::<Dim2>),
    image("image-copy", copy::<Dim2>),
    image("image-copy-to-buffer", to_buffer),
    image("image-copy-from-buffer", from_buffer),
    image("image-map", map),
    image("image-launch", launch),
    row("image-1d-write", write::<Dim1>),
    row("image-1d-read", read::<Dim1>),
    row("image-1d-fill", fill::<Dim1>),
    row("image-1d-copy", copy::<Dim1>),
    rows("image-1d-array-write", write::<Dim1Array>),
    rows("image-1d-array-read", read::<Dim1Array>),
    rows("image-1d-array-fill", fill::<Dim1Array>),
    rows("image-1d-array-copy", copy::<Dim1Array>),
    image("image-2d-array-write", write::<Dim2Array>),
    image("image-2d-array-read", read::<Dim2Array>),
    image("image-2d-array-fill", fill::<Dim2Array>),
    image("image-2d-array-copy", copy::<Dim2Array>),
    image("image-3d-write", write::<Dim3>),
    image("image-3d-read", read::<Dim3>),
    image("image-3d-fill", fill::<Dim3>),
    image("image-3d-copy", copy::<Dim3>),
    row("image-1d-buffer-new", of_buffer),
    Operation::fixed("sampler-new", sampler).needs(Capabilities::IMAGES),
];

type Image<K = Dim2> = safecl::Image<Rgba<u8>, K>;
type Pixel = [u8; 4];

const SOURCE: &str = "
kernel void copy(write_only image2d_t out, read_only image2d_t in, sampler_t sampler) {
    int2 at = (int2)(get_global_id(0), get_global_id(1));
    write_imageui(out, at, read_imageui(in, sampler, at));
}";
static ORIGIN: [usize; 3] = [0; 3];

const ROW: usize = 5003;

pub trait Shape: ImageKind {
    /// A size of about `len` pixels.
    fn region(len: usize) -> [usize; 3];
}

macro_rules! shapes {
    ($($($kind:ty),+: |$len:pat_param| $region:expr;)+) => {$($(
        impl Shape for $kind {
            fn region($len: usize) -> [usize; 3] {
                $region
            }
        }
    )+)+};
}

shapes! {
    Dim1: |_| [ROW, 1, 1];
    Dim1Array, Dim2: |len| [len.isqrt(), len.isqrt(), 1];
    Dim2Array, Dim3: |len| [(len as f64).cbrt() as usize; 3];
}

/// Random pixels. The bare calls in this file are sound because each image is of this size, and so
/// is each buffer and each array on the host.
pub struct Picture<'a, K = Dim2> {
    case: &'a Case,
    queue: Ptr,
    region: [usize; 3],
    pub pixels: Vec<Pixel>,
    kind: PhantomData<K>,
}

impl<'a> Picture<'a> {
    pub fn new(case: &'a Case) -> Self {
        Self::of_kind(case)
    }

    /// Races two ways to make an image of the pixels.
    pub fn race_making(&self, ours: impl FnMut() -> Result<Image>) -> Result<Measured> {
        let ([image_width, image_height], image_type) = (self.size(), sys::CL_MEM_OBJECT_IMAGE2D);
        // SAFETY: zero is the default of each field of the description, and the new reference is ours.
        let bare = || unsafe {
            let description =
                sys::cl_image_desc { image_type, image_width, image_height, ..mem::zeroed() };
            let image = create_bare(self.case, &description);
            self.write_bare(image);
            ok(call!(clReleaseMemObject(image)));
        };
        self.case.making(ours, |image| self.is_in(&image), bare)
    }

    /// Races two ways to get an image's pixels into new memory on the host.
    pub fn race_out_of<T>(
        &self,
        ours: impl Fn(&Image) -> Result<T>,
        pixels: impl FnOnce(T) -> Vec<Pixel>,
    ) -> Result<Measured> {
        let image = self.loaded()?;
        self.case.making(
            || ours(&image),
            |found| Ok(pixels(found) == self.pixels),
            || self.read_bare(&image, black_box(&mut vec![[0; 4]; self.pixels.len()])),
        )
    }
}

impl<'a, K: Shape> Picture<'a, K> {
    fn of_kind(case: &'a Case) -> Self {
        let region = K::region(case.len);
        let len = region.iter().product();
        let pixels = support::random_values(len, 1, |bits| (bits as u32).to_ne_bytes());
        Self { case, queue: case.queue.as_raw(), region, pixels, kind: PhantomData }
    }

    pub fn size(&self) -> K::Size {
        K::narrow(self.region)
    }

    /// The origin and the region of the whole image.
    fn whole(&self) -> (*const usize, *const usize) {
        (ORIGIN.as_ptr(), self.region.as_ptr())
    }

    fn blank(&self) -> Result<Image<K>> {
        Image::zeroed(&self.case.queue, self.size())
    }

    fn loaded(&self) -> Result<Image<K>> {
        Image::from_slice(&self.case.queue, self.size(), &self.pixels)
    }

    fn is_in(&self, image: &Image<K>) -> Result<bool> {
        Ok(image.to_vec(&self.case.queue)? == self.pixels)
    }

    fn write_bare(&self, image: Ptr) {
        let ((origin, region), host) = (self.whole(), self.pixels.as_ptr().cast_mut().cast());
        // SAFETY: see `Picture`; the call blocks.
        unsafe { enqueue!(clEnqueueWriteImage(self.queue, image, 1, origin, region, 0, 0, host)) }
    }

    fn read_bare(&self, image: &Image<K>, host: &mut [Pixel]) {
        let ((origin, region), host) = (self.whole(), host.as_mut_ptr().cast());
        // SAFETY: see `Picture`; the call blocks.
        unsafe {
            enqueue!(clEnqueueReadImage(self.queue, image.as_raw(), 1, origin, region, 0, 0, host))
        }
    }

    /// Races two ways to get the pixels into a blank image.
    fn race_into(
        &self,
        ours: impl FnMut(&mut Image<K>) -> Result<()>,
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

/// # Safety
///
/// `description` must be valid for pixels of four bytes.
unsafe fn create_bare(case: &Case, description: &sys::cl_image_desc) -> Ptr {
    let format = sys::cl_image_format {
        image_channel_order: sys::CL_RGBA,
        image_channel_data_type: sys::CL_UNSIGNED_INT8,
    };
    let context = case.queue.context().as_raw();
    // SAFETY: the caller's promise.
    unsafe { create!(clCreateImage(context, 0, &format, description, null_mut())) }
}

fn from_slice(case: &Case) -> Result<Measured> {
    let picture = Picture::new(case);
    picture.race_making(|| picture.loaded())
}

fn of_buffer(case: &Case) -> Result<Measured> {
    let pixels = Buffer::filled(&case.queue, ROW, [1; 4])?;
    let (image_type, buffer) = (sys::CL_MEM_OBJECT_IMAGE1D_BUFFER, pixels.as_raw());
    case.beside_c(
        Some(pixels),
        |pixels| {
            *pixels = Some(Image1dBuffer::<Rgba<u8>>::new(pixels.take().unwrap())?.into_buffer());
            Ok(())
        },
        |pixels| Ok(pixels.as_ref().unwrap().to_vec(&case.queue)? == [[1; 4]; ROW]),
        // SAFETY: the buffer has this many pixels, and the new reference is ours.
        |_| unsafe {
            let description =
                sys::cl_image_desc { image_type, image_width: ROW, buffer, ..mem::zeroed() };
            ok(call!(clReleaseMemObject(create_bare(case, &description))));
        },
    )
}

fn write<K: Shape>(case: &Case) -> Result<Measured> {
    let picture = Picture::<K>::of_kind(case);
    picture.race_into(
        |image| image.write(&case.queue, &picture.pixels),
        |image| picture.write_bare(image),
    )
}

fn read<K: Shape>(case: &Case) -> Result<Measured> {
    let picture = Picture::<K>::of_kind(case);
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
    Picture::new(case).race_out_of(|image| image.to_vec(&case.queue), |found| found)
}

fn fill<K: Shape>(case: &Case) -> Result<Measured> {
    let (mut picture, colour) = (Picture::<K>::of_kind(case), safecl::UInt4::new([1, 2, 3, 4]));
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

fn copy<K: Shape>(case: &Case) -> Result<Measured> {
    let picture = Picture::<K>::of_kind(case);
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
