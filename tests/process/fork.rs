//! Forks after a driver has started its threads.

use std::{process::exit, time::Duration};

use safecl::{Buffer, Context, Device, Error, Flag, Image2d, Pinned, Program, Queue, pixel::Rgba};

use crate::{
    Case, cases,
    exit::{is_clean, queue_between_handlers, repeat_on_a_thread},
    new_kernel,
};

pub fn cases() -> impl Iterator<Item = Case> {
    cases![|output| is_clean(output, 0); a_forked_child_gets_errors_and_exits].into_iter()
}

fn a_forked_child_gets_errors_and_exits() {
    let queue = queue_between_handlers();
    let kernel = new_kernel(&queue, "");
    let mut x = Buffer::from_slice(&queue, &[1, 2]).unwrap();
    // This thread often holds a lock at the moment of the fork.
    let (busy_queue, busy_kernel) = (queue.clone(), kernel.clone());
    repeat_on_a_thread(move || {
        let mut y = Buffer::<i32>::zeroed(&busy_queue, 1 << 15).unwrap();
        // SAFETY: there is one work-item, which uses two elements.
        unsafe { busy_kernel.launch(&busy_queue, 1, (&mut y,)).unwrap() };
        #[cfg(feature = "algorithms")]
        y.slice(..2).unwrap().iter().sum(&busy_queue).unwrap();
        busy_queue.finish().unwrap();
    });
    let pending = x.start_read(&queue, vec![0; 2]).unwrap();
    let pinned = Pinned::<u8>::zeroed(&queue, 1).unwrap();
    let event = queue.marker().unwrap();
    let flag = Flag::new(queue.context()).unwrap();
    let mut on_host = Buffer::from_vec(&queue, vec![1, 2]).unwrap();
    let forgotten = on_host.start_write(&queue, vec![3, 4]).unwrap();
    let second = Duration::from_secs(1);

    for last in (1..=50).map(|round| round == 50) {
        // SAFETY: glibc's allocator, which is all that the child needs, works after a fork.
        let child = unsafe { libc::fork() };
        if child == 0 {
            // SAFETY: this only ends a child that hangs.
            unsafe { libc::alarm(60) };
            let errors = [
                x.to_vec(&queue).err(),
                x.fill(&queue, 0).err(),
                x.map_host(&queue).err(),
                // SAFETY: as above.
                unsafe { kernel.launch(&queue, 1, (&mut x,)) }.err(),
                pending.wait().err(),
                event.wait().err(),
                event.wait_timeout(second).err(),
                event.is_complete().err(),
                queue.wait_for(&event).err(),
                pollster::block_on(event).err(),
                queue.flush().err(),
                queue.marker().err(),
                queue.barrier().err(),
                queue.finish_timeout(second).err(),
                safecl::with_timeout(second, || x.to_vec(&queue)).err(),
                x.write(&queue, &[3, 4]).err(),
                x.start_write(&queue, vec![3, 4]).err().map(Error::from),
                x.split_at_mut(1).and_then(|(mut left, _)| left.fill(&queue, 0)).err(),
                x.map_read(&queue).err(),
                on_host.into_vec(&queue).err().map(Error::from),
                Buffer::from_vec(&queue, vec![1]).err().map(Error::from),
                queue.host_scope(|scope| scope.view(&[1]).map(drop)).err(),
                Flag::new(queue.context()).err(),
                safecl::QueuePool::new(&[queue.device().clone()]).err(),
                queue.finish().err(),
                Buffer::<u8>::zeroed(&queue, 1).err(),
                Pinned::<u8>::zeroed(&queue, 1).err(),
                Image2d::<Rgba<u8>>::zeroed(&queue, [1, 1]).err(),
                x.read(&queue, &mut [0; 2]).err(),
                x.to_buffer(&queue).err(),
                Queue::new(queue.context()).err(),
                Program::build(queue.context(), "kernel void k() {}").err(),
                Context::new(queue.device()).err(),
                queue.device().vendor().err(),
                Device::all().err(),
                #[cfg(feature = "algorithms")]
                x.iter().sum(&queue).err(),
                #[cfg(feature = "algorithms")]
                x.sort(&queue).err(),
                #[cfg(feature = "algorithms")]
                queue.limit_group_size(1).err(),
            ];
            let context = queue.context();
            context.set_pool_limit(1);
            context.set_transfer_threads(1);
            context.trim();
            assert_eq!(context.pool_stats(), Default::default());
            assert!(errors.iter().all(|error| matches!(error, Some(Error::Forked))), "{errors:?}");
            flag.raise();
            queue.clone().abandon();
            context.abandon();
            drop((x, kernel, pinned, flag, forgotten, queue));
            if last {
                exit(5);
            }
            // SAFETY: the handlers' output is to come from the last child alone.
            unsafe { libc::_exit(5) };
        }
        let mut status = 0;
        // SAFETY: there is room for the status.
        assert_eq!(unsafe { libc::waitpid(child, &mut status, 0) }, child);
        assert!(libc::WIFEXITED(status) && libc::WEXITSTATUS(status) == 5, "status {status:#x}");
    }
    assert_eq!(x.to_vec(&queue).unwrap(), [1, 2]);
    // SAFETY: as above.
    unsafe { libc::_exit(0) }
}
