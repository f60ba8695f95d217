//! Builds a file, and prints its kernels' signatures or what is wrong with it.
//!
//! `cargo run --example check -- FILE.cl [-D NAME[=VALUE]] [-I FOLDER]`

use std::{env, ffi::OsString, process::ExitCode};

use safecl::{Context, Device, Program, ProgramBuilder};

const USAGE: &str = "usage: check FILE.cl... [-D NAME[=VALUE]]... [-I FOLDER]...";

fn main() -> ExitCode {
    let builder = match parse(env::args_os().skip(1)) {
        Ok(builder) => builder,
        Err(mistake) => {
            eprintln!("{mistake}\n{USAGE}");
            return ExitCode::from(2);
        }
    };
    match Device::best().and_then(|device| builder.build(&Context::new(&device)?)) {
        Ok(program) => {
            program.warnings().iter().for_each(|warning| eprintln!("{warning}\n"));
            program.signatures().for_each(|signature| println!("{signature}"));
            ExitCode::SUCCESS
        }
        Err(error) => {
            eprintln!("{error}");
            ExitCode::FAILURE
        }
    }
}

fn parse(mut arguments: impl Iterator<Item = OsString>) -> Result<ProgramBuilder, String> {
    let (mut builder, mut has_file) = (Program::builder(), false);
    while let Some(argument) = arguments.next() {
        let Some(option) = argument.to_str().filter(|text| text.starts_with('-')) else {
            (builder, has_file) = (builder.file(argument), true);
            continue;
        };
        let (flag, value) = match option.split_at_checked(2) {
            Some((flag @ ("-D" | "-I"), "")) => {
                (flag, arguments.next().ok_or(format!("{flag} needs a value"))?)
            }
            Some((flag @ ("-D" | "-I"), joined)) => (flag, joined.into()),
            _ => return Err(format!("unknown option {option}")),
        };
        builder = if flag == "-I" {
            builder.include_dir(value)
        } else {
            let define = value.to_str().ok_or("a define must be UTF-8")?;
            let (name, value) = define.split_once('=').unwrap_or((define, "1"));
            builder.define(name, value)
        };
    }
    if has_file { Ok(builder) } else { Err("name a file".into()) }
}
