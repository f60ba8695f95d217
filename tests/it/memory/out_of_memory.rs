//! The system refuses memory, as under `ulimit -v`.

#![cfg(target_os = "linux")]

use safecl::{Buffer, Capabilities, DeviceKind, Error, Image2d, Pinned, Pipe, Svm, pixel::Rgba};

use crate::support::{device, in_new_process, is_simulator, queue, skip};

/// More than the allocator keeps in reserve for a thread, and less than any device's limit.
const BYTES: usize = 96 << 20;

/// Lets the process's address space grow by only half of [`BYTES`].
fn limit_address_space() {
    let sizes = std::fs::read_to_string("/proc/self/statm").unwrap();
    let pages: u64 = sizes.split(' ').next().unwrap().parse().unwrap();
    // SAFETY: the limit outlives the call.
    unsafe {
        let bytes = pages * libc::sysconf(libc::_SC_PAGESIZE) as u64 + BYTES as u64 / 2;
        let limit = libc::rlimit { rlim_cur: bytes as _, rlim_max: bytes as _ };
        assert_eq!(libc::setrlimit(libc::RLIMIT_AS, &limit), 0);
    }
}

#[track_caller]
fn assert_out_of_memory<T>(result: safecl::Result<T>) {
    let error = result.err();
    assert!(matches!(error, Some(Error::OutOfMemory(_))), "{error:?}");
}

#[test]
fn every_kind_of_object_reports_it_and_the_context_goes_on() {
    if device().kind() == DeviceKind::Gpu && !device().name().starts_with("llvmpipe") {
        return skip("the device's memory is not the host's");
    }
    in_new_process(&[], || {
        let queue = queue();
        let (context, has) = (queue.context(), |needed| device().capabilities().contains(needed));
        context.set_pool_limit(1 << 30);
        // The simulator keeps dozens of bytes about each one of a buffer.
        let len = if is_simulator() { 1 } else { BYTES };
        let large = Buffer::filled(&queue, len, 7u8).unwrap();
        queue.finish().unwrap();
        limit_address_space();

        assert_out_of_memory(Buffer::<u8>::zeroed(&queue, BYTES));
        assert_out_of_memory(Image2d::<Rgba<f32>>::zeroed(&queue, [2048, BYTES / 2048 / 16]));
        assert_out_of_memory(Pinned::<u8>::zeroed(&queue, BYTES));
        if has(Capabilities::SVM) {
            assert_out_of_memory(Svm::<u8>::zeroed(&queue, BYTES));
        }
        if has(Capabilities::PIPES) {
            assert_out_of_memory(Pipe::<u32>::new(context, BYTES as u32 / 4));
        }
        if !is_simulator() {
            assert_out_of_memory(large.to_buffer(&queue));
            assert_out_of_memory(large.to_vec(&queue));
        }
        assert_eq!(large.slice(len - 1..).unwrap().to_vec(&queue).unwrap(), [7]);

        // This needs the memory that the pool then holds.
        drop(large);
        assert_eq!(Pinned::<u8>::zeroed(&queue, len).unwrap()[len - 1], 0);
    });
}
