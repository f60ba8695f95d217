//! Tells the program's own libraries from those that came with a driver.

use std::{
    ffi::{c_int, c_void},
    slice,
    sync::{Mutex, MutexGuard, PoisonError},
};

use crate::fork;

static LOADED: Mutex<Loaded> = Mutex::new(Loaded { libraries: Vec::new(), loading_calls: 0 });

struct Loaded {
    /// In the order of loading, so the executable is first.
    libraries: Vec<Library>,
    /// How many calls are in progress in which a driver may load more.
    loading_calls: usize,
}

struct Library {
    base: usize,
    /// The address and the size in bytes of its `.fini_array`.
    finalizers: (usize, usize),
    is_drivers: bool,
}

/// The list, brought up to date.
fn loaded() -> MutexGuard<'static, Loaded> {
    let mut loaded = LOADED.lock().unwrap_or_else(PoisonError::into_inner);
    let mut libraries = Vec::<Library>::new();
    // SAFETY: `add_library` is given the vector that it expects.
    unsafe { libc::dl_iterate_phdr(Some(add_library), (&raw mut libraries).cast()) };
    for library in &mut libraries {
        let known = loaded.libraries.iter().find(|known| known.finalizers == library.finalizers);
        library.is_drivers = known.map_or(loaded.loading_calls > 0, |known| known.is_drivers);
    }
    loaded.libraries = libraries;
    loaded
}

/// # Safety
///
/// `info` must describe a loaded library, and `list` must be a `Vec<Library>`.
unsafe extern "C" fn add_library(
    info: *mut libc::dl_phdr_info,
    _: usize,
    list: *mut c_void,
) -> c_int {
    const DT_FINI_ARRAY: usize = 26;
    const DT_FINI_ARRAYSZ: usize = 28;
    // SAFETY: the caller's promise. A dynamic segment is an array of tags and values, each a word.
    unsafe {
        let base = (*info).dlpi_addr as usize;
        let segments = slice::from_raw_parts((*info).dlpi_phdr, (*info).dlpi_phnum.into());
        let dynamic = segments.iter().find(|segment| segment.p_type == libc::PT_DYNAMIC);
        let entries = dynamic.map_or(&[][..], |segment| {
            let start = base.wrapping_add(segment.p_vaddr as usize) as *const [usize; 2];
            slice::from_raw_parts(start, segment.p_memsz as usize / size_of::<[usize; 2]>())
        });
        let value = |tag| entries.iter().find(|entry| entry[0] == tag).map_or(0, |entry| entry[1]);
        let finalizers = (base.wrapping_add(value(DT_FINI_ARRAY)), value(DT_FINI_ARRAYSZ));
        (*list.cast::<Vec<Library>>()).push(Library { base, finalizers, is_drivers: false });
    }
    0
}

/// Counts the libraries that appear during `call`, which must not unwind, as a driver's.
pub(super) fn while_loading<T>(call: impl FnOnce() -> T) -> T {
    loaded().loading_calls += 1;
    let value = call();
    loaded().loading_calls -= 1;
    value
}

/// The finalizers of the executable and of its own libraries, in the order to run them. Each
/// library has one that runs its `atexit` handlers and its C++ destructors.
///
/// `None` if the executable is not position-independent, as no finalizer runs its handlers then.
pub(super) fn own_finalizers() -> Option<Vec<unsafe extern "C" fn()>> {
    if fork::is_child() && LOADED.try_lock().is_err() {
        // A thread of the parent held the lock, and perhaps the dynamic linker's too.
        return Some(Vec::new());
    }
    let loaded = loaded();
    let own = loaded.libraries.iter().filter(|library| !library.is_drivers);
    let finalizers = own.flat_map(|&Library { finalizers: (address, bytes), .. }| {
        let array = address as *const Option<unsafe extern "C" fn()>;
        // SAFETY: the library is loaded, and this is its array of functions.
        (0..bytes / size_of::<usize>()).rev().filter_map(move |at| unsafe { *array.add(at) })
    });
    (loaded.libraries[0].base != 0).then(|| finalizers.collect())
}
