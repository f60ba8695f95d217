//! Shows what a mistake in OpenCL C looks like: printed whole, and taken apart.

use safecl::{Context, Device, Error, Program};

const SOURCE: &str = "\
kernel void scale(global float* x, float factor) {
    size_t i = get_global_id(0);
    x[i] *= facter;
}";

fn main() -> safecl::Result<()> {
    let context = Context::new(&Device::best()?)?;
    let failure = match Program::builder().source("scale.cl", SOURCE).build(&context) {
        Err(Error::ProgramBuildFailure(failure)) => failure,
        Err(other) => return Err(other),
        Ok(_) => panic!("the compiler accepted an undeclared name"),
    };

    println!("{failure}\n");
    for found in failure.diagnostics() {
        if let (Some(file), Some(line), Some(column)) = (found.file(), found.line(), found.column())
        {
            println!("{:?} in {file}, line {line}, column {column}", found.severity());
        }
    }
    println!("\nThe driver's own log:\n{}", failure.build_log().trim_end());
    Ok(())
}
