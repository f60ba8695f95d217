//! One typed reader for all the `clGet…Info` functions.

use std::ptr::null_mut;

use bytemuck::{Pod, Zeroable};

use super::{Raw, functions::Ptr};
use crate::error::{Error, Result, Status};

/// The last three parameters of a `clGet…Info` call: size, value and needed size.
pub(crate) trait Getter: Fn(usize, Ptr, *mut usize) -> Result<()> {}
impl<F: Fn(usize, Ptr, *mut usize) -> Result<()>> Getter for F {}

/// A type that an info query can return.
pub(crate) trait InfoValue: Sized {
    fn read(get: impl Getter) -> Result<Self>;
}

/// Reads a value. `get` is given null or room for `size` bytes, and null or room for a `usize`.
pub(super) fn query<T: InfoValue>(get: impl Fn(usize, Ptr, *mut usize) -> Result<()>) -> Result<T> {
    T::read(get)
}

macro_rules! fixed_size {
    ($($value:ty),+) => {$(
        impl InfoValue for $value {
            fn read(get: impl Getter) -> Result<Self> {
                let mut value = Self::zeroed();
                get(size_of::<Self>(), (&raw mut value).cast(), null_mut())?;
                Ok(value)
            }
        }
    )+};
}

fixed_size!(i32, u32, u64, usize, Raw, [u8; 8], [u8; 16], [u32; 4], [usize; 3]);

impl InfoValue for bool {
    fn read(get: impl Getter) -> Result<Self> {
        Ok(u32::read(get)? != 0)
    }
}

impl<T: Pod> InfoValue for Vec<T> {
    fn read(get: impl Getter) -> Result<Self> {
        let mut size = 0;
        get(0, null_mut(), &mut size)?;
        let mut values = vec![T::zeroed(); size.div_ceil(size_of::<T>())];
        if size > 0 {
            get(size, values.as_mut_ptr().cast(), null_mut())?;
        }
        Ok(values)
    }
}

impl InfoValue for String {
    /// Drops every NUL: some build logs go on after one.
    fn read(get: impl Getter) -> Result<Self> {
        Ok(String::from_utf8_lossy(&Vec::read(get)?).replace('\0', ""))
    }
}

/// Runs a function that lists handles, such as `clGetDeviceIDs`. "None found" is an empty list.
pub(super) fn list(get: impl Fn(u32, *mut Ptr, *mut u32) -> Result<()>) -> Result<Vec<Raw>> {
    let mut count = 0;
    match get(0, null_mut(), &mut count) {
        Err(Error::Call {
            status: Status::PLATFORM_NOT_FOUND_KHR | Status::DEVICE_NOT_FOUND,
            ..
        }) => return Ok(Vec::new()),
        other => other?,
    }
    let mut ids = vec![Raw::NULL; count as usize];
    if count > 0 {
        get(count, ids.as_mut_ptr().cast(), null_mut())?;
    }
    Ok(ids)
}
