//! Opens the OpenCL library at run time, so programs build without an SDK and start without a driver.

use std::sync::{Once, OnceLock};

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

const NAMES: &[&str] = if cfg!(windows) {
    &["OpenCL.dll"]
} else if cfg!(target_vendor = "apple") {
    &["/System/Library/Frameworks/OpenCL.framework/OpenCL", "libOpenCL.dylib"]
} else {
    // The name without a version exists only with a development package, and on Android.
    &["libOpenCL.so.1", "libOpenCL.so"]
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
    let table = open(NAMES)?;
    Ok(API.get_or_init(|| Api::new(table)))
}

fn open(names: &[&str]) -> Result<Table> {
    let mut reasons = Vec::new();
    for name in names {
        // SAFETY: the system's OpenCL library has no initialiser with preconditions.
        match process::while_loading(|| unsafe { Library::new(name) }) {
            Ok(library) => {
                report!(Debug, "loaded {name}");
                // Drivers leave threads and exit handlers behind, so unloading one would crash.
                let library = std::mem::ManuallyDrop::new(library);
                // SAFETY: these names are OpenCL's, and the library now stays loaded.
                return Ok(unsafe { Table::resolve(&library) });
            }
            Err(reason) => reasons.push(reason.to_string()),
        }
    }
    let reasons = reasons.join("; ");
    Err(Error::NoDriver(format!("the OpenCL library could not be loaded ({reasons})").into()))
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_missing_library_says_what_to_install() {
        let message = super::open(&["libNoSuchOpenCL.so.1"]).err().unwrap().to_string();
        assert!(message.contains("libNoSuchOpenCL.so.1"), "{message}");
        assert!(message.contains("apt install pocl-opencl-icd"), "{message}");
    }

    #[test]
    fn one_of_the_names_is_enough() {
        let table = super::open(&["libNoSuchOpenCL.so", super::NAMES[0]]).unwrap();
        assert!(table.clGetPlatformIDs.is_some());
    }
}
