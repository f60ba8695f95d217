//! Giving up on algorithms and safe kernels.

use std::time::Duration;

use safecl::{Buffer, Error, with_timeout};

use crate::support::{gate, queue};

const SHORT: Duration = Duration::from_millis(5);

#[test]
fn an_algorithm_that_times_out_can_run_again() {
    let queue = queue();
    let mut x = Buffer::filled(&queue, 300, 1u32).unwrap();
    assert_eq!(x.iter().sum(&queue).unwrap(), 300);
    let Some(gate) = gate(&queue) else { return };
    assert!(matches!(with_timeout(SHORT, || x.iter().sum(&queue)), Err(Error::TimedOut)));
    gate.complete().unwrap();
    x.fill(&queue, 2).unwrap();
    assert_eq!(with_timeout(Duration::from_secs(600), || x.iter().sum(&queue)).unwrap(), 600);
}

#[cfg(feature = "kernels")]
#[test]
fn a_safe_kernel_sees_a_flag() {
    use safecl::{
        Flag,
        compute::{Item, Out},
    };

    #[safecl::kernel]
    fn spin(_item: Item, out: Out<[u32; 2]>, stop: &Flag, rounds: u32) {
        let (mut noise, mut round) = (rounds, 0);
        while round < rounds && !stop.is_raised() {
            for i in 0..1000u32 {
                noise = noise.wrapping_mul(noise).wrapping_add(i);
            }
            round += 1;
        }
        out.set([round, noise]);
    }

    let queue = queue();
    let (stop, mut out) = (Flag::new(queue.context()).unwrap(), Buffer::zeroed(&queue, 1).unwrap());
    spin(&queue, 1, &mut out, &stop, 2).unwrap();
    assert_eq!(out.to_vec(&queue).unwrap()[0][0], 2);

    let rounds = 10_000_000;
    if stop.reaches_running_kernels() {
        spin(&queue, 1, &mut out, &stop, rounds).unwrap();
        let waited = queue.finish_timeout(10 * SHORT);
        stop.raise();
        assert!(matches!(waited, Err(Error::TimedOut)));
        assert!(out.to_vec(&queue).unwrap()[0][0] < rounds);
    }
    stop.raise();
    spin(&queue, 1, &mut out, &stop, rounds).unwrap();
    assert_eq!(out.to_vec(&queue).unwrap()[0][0], 0);
}
