//! Kernels that other people wrote.

use std::path::Path;

use safecl::{BuildOption, Capabilities, Program};

use super::{context, first_error};
use crate::support::{device, skip, ufo_kernels};

#[test]
fn the_kernels_of_ufo_build_as_they_are() {
    let context = context();
    let listed = std::fs::read_dir(ufo_kernels()).unwrap().map(|entry| entry.unwrap().path());
    let mut files: Vec<_> = listed.filter(|path| path.extension().unwrap() == "cl").collect();
    files.sort();
    assert_eq!(files.len(), 57);
    // The file, with its number of kernels, that this driver cannot build through the C API either.
    let beyond_the_driver = match device().platform().name() {
        "rusticl" => Some(("nlm.cl", 4)),
        name if name.starts_with("Intel") => Some(("dfi.cl", 2)),
        _ => None,
    };
    let (mut built, mut kernels, mut errors) = (0, 0, Vec::new());
    if let Some((file, count)) = beyond_the_driver {
        skip(&format!("the driver's compiler fails on {file}"));
        files.retain(|path| !path.ends_with(file));
        (built, kernels) = (1, count);
    }

    for path in files {
        match Program::from_file(&context, &path) {
            Ok(program) => (built, kernels) = (built + 1, kernels + program.kernel_names().len()),
            failed => errors.push(first_error(failed)),
        }
    }
    // These four are templates, which their host completes.
    let expected = [
        "bin-voxels.cl:91:29",
        "med-mad-reject-2d.cl:30:36",
        "median.cl:22:1",
        "ocl-1liner-skel.cl:42:1",
    ];
    assert_eq!(errors, expected);
    // Two kernels exist only with `double`.
    let has_double = device().capabilities().contains(Capabilities::FP64);
    assert_eq!((built, kernels), (53, if has_double { 137 } else { 135 }));
}

/// These name every header through a macro, and need the defines that hashcat passes.
#[test]
fn the_kernels_of_hashcat_build_as_they_are() {
    let folder = std::env::var("HASHCAT_KERNEL_PATH").unwrap_or("/usr/share/hashcat/OpenCL".into());
    assert!(Path::new(&folder).is_dir(), "install hashcat-data, or set HASHCAT_KERNEL_PATH");
    let builder = Program::builder()
        .option(BuildOption::NoWarnings)
        .define("KERNEL_STATIC", 1)
        .define("INCLUDE_PATH", &folder)
        .define("XM2S(x)", "#x")
        .define("M2S(x)", "XM2S(x)")
        .define("VECT_SIZE", 1)
        .define("DGST_ELEM", 4);
    let context = context();
    for (file, kernels) in [
        ("markov_le.cl", &["C_markov", "l_markov", "r_markov"][..]),
        ("markov_be.cl", &["C_markov", "l_markov", "r_markov"]),
        ("amp_a3.cl", &["amp"]),
    ] {
        let program = builder.clone().file(Path::new(&folder).join(file)).build(&context);
        assert_eq!(program.unwrap().kernel_names(), kernels);
    }
}
