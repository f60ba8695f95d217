//! Kernels that other people wrote.

use safecl::Program;

use super::{context, first_error};
use crate::support::{device, skip, ufo_kernels};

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
            failed => {
                eprintln!(
                    "{path:?} {}",
                    failed
                        .clone()
                        .unwrap_err()
                        .to_string()
                        .lines()
                        .take(8)
                        .collect::<Vec<_>>()
                        .join("\n")
                );
                errors.push(first_error(failed))
            }
        }
    }
    let _ = (device, skip);
    assert_eq!((built, kernels, errors), (53, 137, vec![]));
}
