//! A context builds a program once, until one of its files changes.

use std::collections::HashSet;

use safecl::{Buffer, Program, Queue, Version};

use super::{USES_N, context, output, source, value, write};
use crate::support::{device, skip};

#[test]
fn a_program_is_shared_until_its_file_changes() {
    let (context, folder) = (context(), tempfile::tempdir().unwrap());
    let path = write(folder.path(), "k.cl", format!("#include \"n.h\"\n{USES_N}"));
    let [first, same, changed] = [1, 1, 2].map(|number| {
        write(folder.path(), "n.h", format!("#define N {number}\n"));
        Program::from_file(&context, &path).unwrap()
    });
    assert!(first == same && first != changed);
    #[allow(clippy::mutable_key_type, reason = "the hash is that of the driver's handle")]
    let distinct = HashSet::from([&first, &same, &changed]);
    assert_eq!(distinct.len(), 2);
    assert_eq!([first, changed].map(|program| output::<i32>(&program, 1)[0]), [1, 2]);
}

#[test]
fn a_table_of_constants_does_not_keep_a_program_from_being_shared() {
    let text = "constant int table[] = {5, 6}; kernel void k(global int* x) { *x = table[*x]; }";
    let context = context();
    let [first, second] = [(); 2].map(|()| Program::build(&context, text).unwrap());
    assert_eq!(first, second);
    assert_ne!(first, Program::build(&super::context(), text).unwrap());
}

#[test]
fn those_who_share_a_program_have_their_own_kernels() {
    let context = context();
    let queue = Queue::new(&context).unwrap();
    let builder = source("kernel void k(global int* x, int n) { *x += n; }");
    let kernels = [(); 2].map(|()| builder.build(&context).unwrap().kernel("k").unwrap());
    let mut buffers = [(); 2].map(|()| Buffer::<i32>::zeroed(&queue, 1).unwrap());
    for user in [0, 1, 0, 1] {
        // SAFETY: the kernel writes one `int`.
        unsafe { kernels[user].launch(&queue, 1, (&mut buffers[user], 1 + user as i32)) }.unwrap();
    }
    assert_eq!(buffers.map(|buffer| buffer.to_vec(&queue).unwrap()[0]), [2, 4]);
}

#[test]
fn programs_do_not_share_their_global_variables() {
    if device().platform().name() == "rusticl" {
        return skip("rusticl 22.3 aborts on a `global` variable");
    }
    let counter = source("global int count = 0; kernel void k(global int* x) { *x = ++count; }");
    let [v2, v3] = [Version::V2_0, Version::V3_0].map(|version| counter.clone().language(version));
    let context = context();
    // Each driver takes them in other versions of the language.
    let taken = Vec::from_iter([counter, v2, v3].into_iter().filter(|b| b.build(&context).is_ok()));
    if taken.is_empty() {
        skip("the compiler takes no `global` variable");
    }
    for builder in taken {
        let held = [(); 2].map(|()| builder.build(&context).unwrap());
        assert_eq!(held.map(|program| output::<i32>(&program, 1)[0]), [1, 1], "{builder:?}");
        assert_eq!(value(builder.build(&context)), 1, "{builder:?}");
    }
}

#[test]
fn a_program_lists_the_files_that_it_may_have_read() {
    let (context, folder) = (context(), tempfile::tempdir().unwrap());
    let folder = folder.path().canonicalize().unwrap();
    let text = "#include \"sub/../n.h\"\n#if 0\n#include \"sub/maybe.h\"\n#include \"gone.h\"\n#endif\n#include \"memory.h\"\n";
    let files =
        [("k.cl", &*format!("{text}{USES_N}")), ("n.h", "#define N 1"), ("sub/maybe.h", "")]
            .map(|(name, text)| write(&folder, name, text));
    let other = write(&folder, "z.cl", "#include \"n.h\"\nint f() { return N; }");
    let builder = Program::builder().file(&files[0]).header("memory.h", "");
    assert_eq!(builder.build(&context).unwrap().files(), files);

    let objects = [builder, Program::builder().file(&other)].map(|b| b.compile(&context).unwrap());
    let linked = Program::link(&context, &objects.each_ref()).unwrap();
    assert_eq!(linked.files(), [&files[..], &[other]].concat());
}
