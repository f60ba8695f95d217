//! The host's side of a transfer.

#![allow(unsafe_code)]

use std::{mem::MaybeUninit, slice};

use crate::{
    element::Element,
    error::{MemoryError, Result},
    queue::Queue,
};

pub(crate) fn check_lengths(operation: &'static str, from: usize, to: usize) -> Result<()> {
    if from == to {
        Ok(())
    } else {
        Err(MemoryError::LengthMismatch { operation, from, to }.into())
    }
}

/// # Safety
///
/// `fill` must initialise all the bytes of the `len` elements, or fail.
pub(crate) unsafe fn filled_vec<T: Element>(
    queue: &Queue,
    len: usize,
    fill: impl FnOnce(&mut [MaybeUninit<u8>]) -> Result<()>,
) -> Result<Vec<T>> {
    let (mut host, bytes) = (Vec::<T>::new(), len * size_of::<T>());
    queue.state.context.allocate_on_host(bytes, || Ok(host.try_reserve_exact(len).ok()))?;
    #[cfg(target_os = "linux")]
    crate::ffi::os::prefer_huge_pages(host.spare_capacity_mut());
    // SAFETY: the vector has room for these bytes, and any initialised ones are valid elements.
    unsafe {
        let memory = slice::from_raw_parts_mut(host.as_mut_ptr().cast(), bytes);
        queue.state.context.staging.fault_in(memory);
        fill(memory)?;
        host.set_len(len);
    }
    Ok(host)
}
