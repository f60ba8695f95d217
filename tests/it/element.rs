//! Elements that need more alignment than drivers give.

use safecl::{Buffer, Capabilities, Element, Error, Pinned, Svm, bytemuck, element::ElementType};

use crate::support::{lacks, queue};

#[derive(Clone, Copy)]
#[repr(C, align(4096))]
struct Page([u32; 1024]);

// SAFETY: it is nothing but numbers, which fill it.
unsafe impl bytemuck::Zeroable for Page {}
// SAFETY: as above.
unsafe impl bytemuck::Pod for Page {}

impl Element for Page {
    const TYPE: &'static ElementType = <[u32; 1024]>::TYPE;
}

/// The compiler takes a reference's alignment for granted, unless it cannot see the address.
fn misalignment(pages: &[Page]) -> usize {
    std::hint::black_box(pages.as_ptr().addr()) % align_of::<Page>()
}

#[test]
fn mapped_pinned_and_shared_memory_is_aligned_or_refused() {
    let queue = queue();
    let mut kept = Vec::new();
    for len in 1..5 {
        let mut buffer = Buffer::<Page>::zeroed(&queue, len).unwrap();
        assert_eq!(misalignment(&buffer.map_host(&queue).unwrap()), 0);
        assert_eq!(misalignment(&Pinned::zeroed(&queue, len).unwrap()), 0);
        match Svm::<Page>::zeroed(&queue, len) {
            Ok(mut shared) => assert_eq!(misalignment(&shared.map_host(&queue).unwrap()), 0),
            Err(Error::Unsupported(_)) => {}
            Err(error) => assert!(error.to_string().contains("not aligned"), "{error}"),
        }
        kept.push(buffer);
    }
}

#[test]
fn a_native_kernel_gets_an_aligned_slice_or_none() {
    if lacks(Capabilities::EXEC_NATIVE_KERNEL) {
        return;
    }
    let queue = queue();
    for buffer in [1, 2, 3, 4].map(|len| Buffer::<Page>::zeroed(&queue, len).unwrap()) {
        match queue.run_native((&buffer,), |(pages,)| misalignment(pages)) {
            Ok(task) => assert_eq!(task.wait().unwrap(), 0),
            Err(error) => assert!(error.to_string().contains("aligned to 4096"), "{error}"),
        }
    }
}
