use std::{
    fs,
    path::{Path, PathBuf},
    process::{Command, Stdio},
    time::{Duration, SystemTime},
};

use safecl::{Buffer, BuildOption, Context, Program, ProgramBuilder, ProgramCache, Queue};

use super::{USES_N, context, output, source, write};
use crate::support::{assert_refused, device, in_new_process};

fn numbered(number: i32, cache: &Path) -> ProgramBuilder {
    source(USES_N).define("N", number).cache(ProgramCache::in_folder(cache))
}

/// What the kernel computes, and whether it came from the cache on disk.
fn run(builder: &ProgramBuilder, context: &Context) -> (i32, bool) {
    context.trim();
    let program = builder.build(context).unwrap();
    (output(&program, 1)[0], program.is_from_cache())
}

fn entries(cache: &Path) -> Vec<PathBuf> {
    let listed = fs::read_dir(cache.join("programs")).into_iter().flatten();
    listed.map(|entry| entry.unwrap().path()).collect()
}

#[test]
fn a_hit_keeps_source_signatures_warnings_and_type_checks() {
    let cache = tempfile::tempdir().unwrap();
    // A text that the driver's own cache has not seen, since that may forget warnings.
    let text = format!(
        "#warning {}\ntypedef float real; kernel void k(global real* x) {{ *x = 2; }}",
        fastrand::u64(..)
    );
    let builder = source(&text).cache(ProgramCache::in_folder(cache.path()));
    let [first, second] = [(); 2].map(|()| builder.build(&context()).unwrap());
    assert!(!first.is_from_cache() && second.is_from_cache());
    assert!(first.signatures().eq(second.signatures()));
    assert!(second.source().unwrap().contains(&text));
    assert_eq!(first.build_options(&device()).unwrap(), second.build_options(&device()).unwrap());
    assert_eq!(first.warnings(), second.warnings());
    assert_eq!(second.warnings().len(), usize::from(device().platform().name() != "rusticl"));

    for program in [first, second] {
        assert_eq!(output::<f32>(&program, 1), [2.0]);
        let queue = Queue::new(program.context()).unwrap();
        let mut wrong = Buffer::<i32>::zeroed(&queue, 1).unwrap();
        // SAFETY: the launch is refused.
        let launched = unsafe { program.kernel("k").unwrap().launch(&queue, 1, (&mut wrong,)) };
        assert_refused(launched, &["expected `Buffer<f32>`"]);
    }
    assert_eq!(entries(cache.path()).len(), 2, "the program, and the answers about its types");
}

#[test]
fn any_change_that_reaches_the_compiler_misses() {
    let (context, folder) = (context(), tempfile::tempdir().unwrap());
    let folder = folder.path();
    write(folder, "a.h", "#if 1\n#include <n.h>\n#endif");
    write(folder, "second/n.h", "#define N (1 + D)");
    let builder = Program::builder()
        .file(write(folder, "k.cl", format!("#include \"a.h\"\n{USES_N}")))
        .include_dir(folder.join("first"))
        .include_dir(folder.join("second"))
        .define("D", 0)
        .cache(ProgramCache::in_folder(folder.join("cache")));
    assert_eq!([(); 2].map(|()| run(&builder, &context)), [(1, false), (1, true)]);

    write(folder, "second/n.h", "#define N (2 + D)");
    assert_eq!(run(&builder, &context), (2, false));
    write(folder, "first/n.h", "#define N (3 + D)");
    assert_eq!(run(&builder, &context), (3, false));
    assert_eq!(run(&builder.clone().define("D", 1), &context), (4, false));
    assert_eq!(run(&builder.clone().option(BuildOption::MadEnable), &context), (3, false));
    assert_eq!(run(&builder, &context), (3, true));
}

#[test]
fn a_header_behind_a_macro_is_part_of_the_key() {
    let (context, folder) = (context(), tempfile::tempdir().unwrap());
    let text = format!("#define QUOTE(x) #x\n#include QUOTE(n.h)\n{USES_N}");
    let builder = Program::builder()
        .file(write(folder.path(), "k.cl", text))
        .cache(ProgramCache::in_folder(folder.path()));
    for (number, is_cached) in [(1, false), (2, false), (1, true)] {
        write(folder.path(), "n.h", format!("#define N {number}\n"));
        assert_eq!(run(&builder, &context), (number, is_cached));
    }
}

#[test]
fn a_header_that_the_driver_reads_itself_is_never_stale() {
    let (context, folder) = (context(), tempfile::tempdir().unwrap());
    let builder = Program::builder()
        .file(write(folder.path(), "k.cl", format!("#include_next <n.h>\n{USES_N}")))
        .option(BuildOption::NoWarnings)
        .cache(ProgramCache::in_folder(folder.path()));
    let programs = [1, 2].map(|number| {
        write(folder.path(), "n.h", format!("#define N {number}\n"));
        builder.build(&context).unwrap()
    });
    assert_eq!(programs.map(|program| output::<i32>(&program, 1)[0]), [1, 2]);
    assert_eq!(entries(folder.path()).len(), 0);
}

#[cfg(unix)]
#[test]
fn an_entry_over_the_file_size_limit_is_skipped() {
    if device().platform().name() == "Portable Computing Language" {
        return crate::support::skip("PoCL writes larger files itself");
    }
    in_new_process(&[("CUDA_CACHE_DISABLE", "1")], || {
        let (context, cache) = (context(), tempfile::tempdir().unwrap());
        // SAFETY: the limit is a valid one.
        unsafe {
            libc::setrlimit(libc::RLIMIT_FSIZE, &libc::rlimit { rlim_cur: 64, rlim_max: 64 })
        };
        assert_eq!([(); 2].map(|()| run(&numbered(5, cache.path()), &context)), [(5, false); 2]);
    });
}

#[test]
fn a_damaged_entry_is_rebuilt() {
    let (context, cache) = (context(), tempfile::tempdir().unwrap());
    let builder = numbered(5, cache.path());
    run(&builder, &context);
    let entry = entries(cache.path()).remove(0);
    let whole = fs::read(&entry).unwrap();
    let mut flipped = whole.clone();
    flipped[whole.len() / 2] ^= 4;
    run(&numbered(6, cache.path()), &context);
    let other = entries(cache.path()).into_iter().find(|other| *other != entry).unwrap();

    for damaged in [&whole[..whole.len() / 2], &[], &flipped, &fs::read(other).unwrap()] {
        fs::write(&entry, damaged).unwrap();
        assert_eq!([(); 2].map(|()| run(&builder, &context)), [(5, false), (5, true)]);
    }
}

#[test]
fn an_unusable_folder_means_a_build_from_source() {
    let (context, folder) = (context(), tempfile::tempdir().unwrap());
    let builder = numbered(5, &write(folder.path(), "a file", ""));
    assert_eq!([(); 2].map(|()| run(&builder, &context)), [(5, false); 2]);
}

#[cfg(unix)]
#[test]
fn the_folder_is_private_and_is_not_trusted_otherwise() {
    use std::os::unix::fs::PermissionsExt;

    let (context, cache) = (context(), tempfile::tempdir().unwrap());
    let (builder, folder) = (numbered(5, cache.path()), cache.path().join("programs"));
    run(&builder, &context);
    assert_eq!(fs::metadata(&folder).unwrap().permissions().mode() & 0o777, 0o700);
    fs::set_permissions(&folder, fs::Permissions::from_mode(0o777)).unwrap();
    assert_eq!(run(&builder, &context), (5, false));
}

#[test]
fn the_least_recently_used_entries_make_room() {
    let (context, cache) = (context(), tempfile::tempdir().unwrap());
    let is_cached = |number, max_bytes| {
        context.trim();
        let bounded = ProgramCache::in_folder(cache.path()).max_bytes(max_bytes);
        numbered(number, cache.path()).cache(bounded).build(&context).unwrap().is_from_cache()
    };
    assert!(!is_cached(1, 10) && entries(cache.path()).is_empty());
    assert!(!is_cached(1, u64::MAX) && !is_cached(2, u64::MAX));
    let two_and_a_half = fs::metadata(&entries(cache.path())[0]).unwrap().len() * 5 / 2;
    let stranger = write(cache.path(), "programs/notes.txt", "not the cache's");
    for entry in entries(cache.path()) {
        let file = fs::File::options().write(true).open(entry).unwrap();
        file.set_modified(SystemTime::now() - Duration::from_secs(86_400)).unwrap();
    }

    let hits = [1, 3, 1, 3, 2].map(|number| is_cached(number, two_and_a_half));
    assert_eq!(hits, [true, false, true, true, false]);
    assert!(stranger.exists() && entries(cache.path()).len() == 3);
}

#[test]
fn the_environment_moves_the_cache_and_switches_it() {
    let platform = device().platform().name().to_owned();
    let pays = platform.starts_with("NVIDIA") || platform.starts_with("Intel");
    // The new process runs this again, and must come to the same variables.
    let own = tempfile::tempdir().unwrap();
    let cache = std::env::var_os("TEST_CACHE").map_or(own.path().into(), PathBuf::from);
    for (switch, expected) in [("OFF", false), ("", pays), ("on", true)] {
        let folder = cache.join(format!("with {switch}"));
        let variables = [
            ("TEST_CACHE", cache.to_str().unwrap()),
            ("SAFECL_CACHE_DIR", folder.to_str().unwrap()),
            ("SAFECL_CACHE", switch),
        ];
        let body = || {
            let program = Program::build(&context(), "kernel void k() {}").unwrap();
            println!("from the cache: {}", program.is_from_cache());
        };
        let [_, Some(second)] = [(); 2].map(|()| in_new_process(&variables, body)) else {
            continue;
        };
        assert!(second.stdout.contains(&format!("from the cache: {expected}")), "{switch}");
        assert_eq!(entries(&folder).len(), usize::from(expected));
    }
}

#[cfg(feature = "algorithms")]
#[test]
fn generated_kernels_are_cached() {
    let own = tempfile::tempdir().unwrap();
    let cache = std::env::var("TEST_CACHE").unwrap_or(own.path().display().to_string());
    let variables = [("TEST_CACHE", &*cache), ("SAFECL_CACHE_DIR", &cache), ("SAFECL_CACHE", "on")];
    in_new_process(&variables, || {
        safecl::range(0..3u32).collect(&Queue::new(&context()).unwrap()).unwrap();
    });
    assert!(!entries(cache.as_ref()).is_empty());
}

#[test]
fn eight_processes_share_a_cache_while_one_is_killed() {
    if let Some(cache) = std::env::var_os("TEST_SHARED_CACHE") {
        let context = context();
        for number in [1, 2, 1, 2] {
            assert_eq!(run(&numbered(number, cache.as_ref()), &context).0, number);
        }
        return;
    }

    // PoCL can crash if asked for a binary while another process adds it to PoCL's own cache.
    let (cache, other) = (tempfile::tempdir().unwrap(), tempfile::tempdir().unwrap());
    for number in [1, 2, 1, 2] {
        run(&numbered(number, other.path()), &context());
    }

    let mut command = Command::new(std::env::current_exe().unwrap());
    command.args([std::thread::current().name().unwrap(), "--exact"]);
    command.env("TEST_SHARED_CACHE", cache.path()).stdout(Stdio::null());
    let mut children: Vec<_> = (0..8).map(|_| command.spawn().unwrap()).collect();
    while entries(cache.path()).is_empty() && children[0].try_wait().unwrap().is_none() {
        std::thread::sleep(Duration::from_millis(1));
    }
    children[0].kill().unwrap();
    // A kill seldom lands inside a write, so this is what one would leave behind.
    write(cache.path(), "programs/.tmpAbCdEf.safecl", b"safecl\0");

    let statuses: Vec<_> = children.iter_mut().map(|child| child.wait().unwrap()).collect();
    assert!(statuses[1..].iter().all(|status| status.success()), "{statuses:?}");
    assert_eq!(run(&numbered(2, cache.path()), &context()), (2, true));
}
