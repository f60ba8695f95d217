//! Opens the OpenCL library at run time, so programs build without an SDK and start without a driver.

use std::{
    env,
    ffi::{CStr, c_char, c_void},
    mem::{ManuallyDrop, transmute},
    ptr::null_mut,
    sync::{Once, OnceLock},
};

use libloading::Library;

use super::{
    api::{Api, Table},
    process,
};
use crate::{
    error::{Error, Result},
    fork,
    logging::report,
};

/// The system's OpenCL library.
pub(crate) fn load() -> Result<&'static Api> {
    static API: OnceLock<Api> = OnceLock::new();
    static HANDLERS: Once = Once::new();
    fork::check()?;
    if let Some(api) = API.get() {
        return Ok(api);
    }
    HANDLERS.call_once(process::install_handlers);
    // Opening twice is harmless, and this way nothing is logged while the cell is locked.
    let table = open(&names(env::consts::OS))?;
    Ok(API.get_or_init(|| Api::new(table)))
}

/// What the library is called on `os`, or where it lies, in the order to try.
fn names(os: &str) -> Vec<String> {
    let names: &[&str] = match os {
        "windows" => &["OpenCL.dll"],
        "macos" => &["/System/Library/Frameworks/OpenCL.framework/OpenCL", "libOpenCL.dylib"],
        "android" => return android_names(),
        // The name without a version comes with a development package. ROCm and CUDA bring a
        // loader of their own, which need not be on the search path.
        _ => &[
            "libOpenCL.so.1",
            "libOpenCL.so",
            "/opt/rocm/lib/libOpenCL.so.1",
            "/usr/local/cuda/lib64/libOpenCL.so.1",
        ],
    };
    names.iter().map(|&name| name.to_owned()).collect()
}

/// Each vendor has its own library. An app gets it by name, and a shell's program by path.
fn android_names() -> Vec<String> {
    let libraries = [
        ("", "libOpenCL.so"),
        ("", "libOpenCL-pixel.so"),
        ("", "libOpenCL-car.so"),
        ("egl/", "libGLES_mali.so"),
        ("", "libPVROCL.so"),
    ];
    let vendor = if cfg!(target_pointer_width = "64") { "/vendor/lib64" } else { "/vendor/lib" };
    let by_name = libraries.map(|(_, name)| name.to_owned());
    [by_name, libraries.map(|(folder, name)| format!("{vendor}/{folder}{name}"))].concat()
}

fn open(names: &[String]) -> Result<Table> {
    let mut reasons = Vec::new();
    for name in names {
        // SAFETY: the system's OpenCL library has no initialiser with preconditions.
        let library = match process::while_loading(|| unsafe { Library::new(name) }) {
            // Drivers leave threads and exit handlers behind, so unloading one would crash.
            Ok(library) => ManuallyDrop::new(library),
            Err(reason) => {
                reasons.push(reason.to_string());
                continue;
            }
        };
        // SAFETY: these names are OpenCL's, and the library now stays loaded.
        let table = unsafe {
            resolve(|symbol| library.get(symbol.to_bytes_with_nul()).map_or(null_mut(), |at| *at))
        };
        if table.clGetPlatformIDs.is_some() {
            report!(Debug, "loaded {name}");
            return Ok(table);
        }
        // Mali's library for graphics is also built without OpenCL.
        reasons.push(format!("{name} has no OpenCL functions"));
    }
    let reasons = reasons.join("; ");
    Err(Error::NoDriver(format!("the OpenCL library could not be loaded ({reasons})").into()))
}

/// # Safety
///
/// `exported` must give null, or the address of a symbol in an OpenCL library that stays loaded.
unsafe fn resolve(exported: impl Fn(&CStr) -> *mut c_void) -> Table {
    type Enable = Option<unsafe extern "C" fn()>;
    type Find = Option<unsafe extern "C" fn(*const c_char) -> *mut c_void>;
    // SAFETY: Google's libraries give these two names these signatures.
    unsafe {
        let enable = transmute::<*mut c_void, Enable>(exported(c"enableOpenCL"));
        let find = transmute::<*mut c_void, Find>(exported(c"loadOpenCLPointer"));
        // A Pixel's library must be switched on, and then hands out the functions itself.
        let Some((enable, find)) = enable.zip(find) else { return Table::resolve(exported) };
        enable();
        Table::resolve(|name| find(name.as_ptr()))
    }
}

#[cfg(test)]
mod tests {
    use std::sync::atomic::{AtomicBool, Ordering::SeqCst};

    use super::*;

    #[test]
    fn a_missing_library_is_named() {
        let message = open(&["libNoSuchOpenCL.so.1".into()]).err().unwrap().to_string();
        assert!(message.starts_with("no OpenCL driver"), "{message}");
        assert!(cfg!(windows) || message.contains("libNoSuchOpenCL.so.1"), "{message}");
    }

    #[test]
    fn one_of_the_names_is_enough() {
        let names = [vec!["libNoSuchOpenCL.so".into()], names(env::consts::OS)].concat();
        assert!(open(&names).unwrap().clGetPlatformIDs.is_some());
    }

    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    #[test]
    fn a_library_without_opencl_is_passed_over() {
        let other = vec!["libm.so.6".to_owned()];
        let message = open(&other).err().unwrap().to_string();
        assert!(message.contains("libm.so.6 has no OpenCL functions"), "{message}");
        assert!(open(&[other, names("linux")].concat()).unwrap().clGetPlatformIDs.is_some());
    }

    #[test]
    fn a_pixels_library_is_switched_on_and_asked_for_its_functions() {
        static IS_ON: AtomicBool = AtomicBool::new(false);
        extern "C" fn enable() {
            IS_ON.store(true, SeqCst);
        }
        extern "C" fn find(name: *const c_char) -> *mut c_void {
            // SAFETY: the loader passes a C string.
            let is_offered = IS_ON.load(SeqCst) && unsafe { CStr::from_ptr(name) } == c"clFinish";
            if is_offered { load().unwrap().table.clFinish.unwrap() as _ } else { null_mut() }
        }
        // SAFETY: both functions have the signatures of Google's, and `clFinish` is the driver's.
        let table = unsafe {
            resolve(|name| match name.to_bytes() {
                b"enableOpenCL" => enable as _,
                b"loadOpenCLPointer" => find as _,
                _ => null_mut(),
            })
        };
        assert!(table.clFinish.is_some() && table.clFlush.is_none());
    }
}
