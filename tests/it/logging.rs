use std::sync::{
    OnceLock,
    atomic::{AtomicUsize, Ordering::SeqCst},
};

use safecl::{
    Buffer, Context, Kernel, LogLevel, Program, ProgramCache, Queue, logging::log_level,
    set_log_level,
};

use crate::support::{in_new_process, kernel, queue};

const SOURCE: &str = "kernel void set(global int* x) { x[get_global_id(0)] = 7; }";

fn set(queue: &Queue, kernel: &Kernel) {
    let mut buffer = Buffer::<i32>::zeroed(queue, 3).unwrap();
    // SAFETY: each work-item writes its own element.
    unsafe { kernel.launch(queue, 2, (buffer.slice_mut(1..).unwrap(),)).unwrap() };
    assert_eq!(buffer.to_vec(queue).unwrap(), [0, 7, 7]);
}

fn do_something_at_every_level() {
    let queue = queue();
    set(&queue, &kernel(&queue, SOURCE, "set"));
    kernel(&queue, "kernel void warn(global int* x) { *x == 1; }", "warn");
    Program::build(queue.context(), "kernel void broken(").unwrap_err();
}

#[test]
fn levels_are_ordered_printed_and_parsed() {
    assert!(LogLevel::ALL.is_sorted());
    for level in LogLevel::ALL {
        let name = level.to_string();
        for text in [
            name.clone(),
            name.to_uppercase(),
            format!("LOG_{}", name.to_uppercase()),
            format!("{level:?}"),
        ] {
            assert_eq!(text.parse(), Ok(level));
        }
    }
    let message = "loud".parse::<LogLevel>().unwrap_err().to_string();
    assert!(message.contains("`loud`") && message.contains("quiet, error, warning"), "{message}");
}

#[test]
fn each_level_adds_its_own_messages_on_stderr() {
    for chosen in LogLevel::ALL {
        let printed = in_new_process(&[("SAFECL_LOG", chosen.name())], || {
            assert_eq!(log_level(), chosen);
            do_something_at_every_level();
        });
        let Some(printed) = printed else { continue };
        for level in &LogLevel::ALL[1..] {
            let heard = printed.stderr.contains(&format!("safecl {level}: "));
            assert_eq!(heard, *level <= chosen, "{level} at {chosen}:\n{}", printed.stderr);
        }
    }
}

#[test]
fn rust_log_decides_until_a_level_is_set() {
    let printed = in_new_process(&[("RUST_LOG", "safecl=info")], || {
        assert_eq!(log_level(), LogLevel::Quiet);
        queue();
        env_logger::init();
        assert_eq!(log_level(), LogLevel::Info);
        queue();
        set_log_level(LogLevel::Quiet);
        queue();
    });
    let Some(printed) = printed else { return };
    assert_eq!(printed.stderr.matches("chose ").count(), 1, "{}", printed.stderr);
    assert!(
        printed.stderr.contains("INFO") && !printed.stderr.contains("clGet"),
        "{}",
        printed.stderr
    );
}

#[test]
fn a_misspelt_level_is_reported() {
    let Some(printed) = in_new_process(&[("SAFECL_LOG", "loud")], || drop(queue())) else { return };
    assert!(printed.stderr.contains("SAFECL_LOG: unknown log level `loud`"), "{}", printed.stderr);
}

#[test]
fn a_logger_that_builds_programs_is_not_called_from_their_builds() {
    static CONTEXT: OnceLock<Context> = OnceLock::new();
    static DEPTH: AtomicUsize = AtomicUsize::new(0);
    static DEEPEST: AtomicUsize = AtomicUsize::new(0);

    struct Builder;

    impl log::Log for Builder {
        fn enabled(&self, _: &log::Metadata<'_>) -> bool {
            true
        }

        fn log(&self, _: &log::Record<'_>) {
            let depth = DEPTH.fetch_add(1, SeqCst) + 1;
            if DEEPEST.fetch_max(depth, SeqCst) == 0 {
                let builder = Program::builder().source("k.cl", SOURCE).cache(ProgramCache::off());
                builder.build(CONTEXT.get().unwrap()).unwrap();
            }
            DEPTH.fetch_sub(1, SeqCst);
        }

        fn flush(&self) {}
    }

    in_new_process(&[], || {
        let context = CONTEXT.get_or_init(|| queue().context().clone());
        log::set_logger(&Builder).unwrap();
        log::set_max_level(log::LevelFilter::Debug);
        Program::build(context, SOURCE).unwrap();
        assert_eq!(DEEPEST.load(SeqCst), 1);
    });
}

#[test]
fn a_logger_may_panic_and_may_use_the_crate() {
    static OBJECTS: OnceLock<(Queue, Kernel)> = OnceLock::new();
    static MESSAGES: AtomicUsize = AtomicUsize::new(0);

    struct Unruly;

    impl log::Log for Unruly {
        fn enabled(&self, _: &log::Metadata<'_>) -> bool {
            true
        }

        fn log(&self, _: &log::Record<'_>) {
            MESSAGES.fetch_add(1, SeqCst);
            // This would deadlock if the message came from under one of the crate's locks.
            let (queue, kernel) = OBJECTS.get().unwrap();
            set(queue, kernel);
            std::panic::resume_unwind(Box::new("a logger's bug"));
        }

        fn flush(&self) {}
    }

    in_new_process(&[], || {
        let queue = queue();
        let (queue, kernel) =
            OBJECTS.get_or_init(|| (queue.clone(), kernel(&queue, SOURCE, "set")));
        log::set_logger(&Unruly).unwrap();
        log::set_max_level(log::LevelFilter::Trace);
        set(&Queue::new(queue.context()).unwrap(), kernel);
        assert!(MESSAGES.load(SeqCst) > 10);
    });
}
