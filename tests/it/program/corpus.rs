//! Kernels that other people wrote.

use safecl::Program;

use super::{context, first_error};
use crate::support::ufo_kernels;

#[test]
fn the_kernels_of_ufo_build_as_they_are() {
    let context = context();
    let listed = std::fs::read_dir(ufo_kernels()).unwrap().map(|entry| entry.unwrap().path());
    let mut files: Vec<_> = listed.filter(|path| path.extension().unwrap() == "cl").collect();
    files.sort();
    let (mut built, mut kernels, mut errors) = (0, 0, Vec::new());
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
    assert_eq!((built, kernels), (53, 137));
}
