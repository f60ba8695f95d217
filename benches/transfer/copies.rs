//! Every way between host and device, at each size. All times include completion.

use std::{cell::RefCell, hint::black_box, time::Duration};

use safecl::{Buffer, Pending, Pinned, Queue, Result};

use crate::support::{plain::Plain, race};

const SIZES: [usize; 13] = [
    4,
    1000,
    65_537,
    300_007,
    1 << 20,
    (2 << 20) + 3,
    4 << 20,
    7_000_003,
    16 << 20,
    50_000_017,
    256 << 20,
    (600 << 20) + 1,
    1 << 30,
];
const BUDGET: Duration = Duration::from_millis(100);

pub fn run(queue: &Queue) -> Result<()> {
    let largest = queue.device().max_mem_alloc_size().min(queue.device().global_mem_size() / 8);
    let sizes = SIZES.into_iter().filter(|&bytes| bytes as u64 <= largest);
    let mut noise = vec![0; sizes.clone().max().unwrap_or(0)];
    fastrand::Rng::with_seed(1).fill(&mut noise);

    println!("\nµs, and how many times faster than plain use");
    let names = [
        "write",
        "read",
        "from_slice",
        "to_vec",
        "start_write",
        "start_read",
        "write pinned",
        "read pinned",
    ];
    println!("{:>10}{}", "bytes", names.map(|name| format!("{name:>17}")).concat());
    for bytes in sizes {
        let cells = row(queue, &noise[..bytes])?
            .map(|[ours, plain]| format!("{:11.1} {:4.2}x", ours * 1e6, plain / ours));
        println!("{bytes:10}{}", cells.concat());
    }
    Ok(())
}

/// The two sides of each race use the same memory on the host and on the device.
fn row(queue: &Queue, data: &[u8]) -> Result<[[f64; 2]; 8]> {
    let buffer = RefCell::new(Buffer::<u8>::zeroed(queue, data.len())?);
    let plain = Plain::sharing(queue, &buffer.borrow());
    let (host, pinned) =
        (RefCell::new(data.to_vec()), RefCell::new(Pinned::from_slice(queue, data)?));

    // Each checks our side alone first, as the race lets the other side cover for it.
    let writes = |ours: &dyn Fn(&mut Buffer<u8>) -> Result<()>, theirs: &dyn Fn()| {
        let mut ours = || ours(&mut buffer.borrow_mut()).and_then(|()| queue.finish()).unwrap();
        buffer.borrow_mut().fill(queue, 0).unwrap();
        ours();
        assert!(buffer.borrow().to_vec(queue).unwrap() == data);
        race(
            BUDGET,
            [&mut ours, &mut || {
                theirs();
                plain.finish();
            }],
        )
    };
    let reads = |target: &RefCell<dyn AsMut<[u8]>>,
                 ours: &dyn Fn(&Buffer<u8>) -> Result<()>,
                 theirs: &dyn Fn(&mut [u8])| {
        let mut ours = || ours(&buffer.borrow()).unwrap();
        target.borrow_mut().as_mut().fill(0);
        ours();
        assert!(target.borrow_mut().as_mut() == data);
        race(BUDGET, [&mut ours, &mut || theirs(target.borrow_mut().as_mut())])
    };
    type Started = Result<Pending<Vec<u8>>, safecl::Refused<Vec<u8>>>;
    let lend = |start: &mut dyn FnMut(Vec<u8>) -> Started| {
        start(host.take())?.wait().map(|returned| *host.borrow_mut() = returned)
    };

    assert!(Buffer::from_slice(queue, data)?.to_vec(queue)? == data);
    let mut from_slice = || {
        let _buffer = Buffer::from_slice(queue, data).unwrap();
        queue.finish().unwrap();
    };
    let mut plain_from_slice = || {
        let buffer = Plain::new(queue, data.len());
        buffer.write(data);
        buffer.finish();
    };
    let mut to_vec = || drop(black_box(buffer.borrow().to_vec(queue).unwrap()));
    let mut plain_to_vec = || plain.read(black_box(&mut vec![0; data.len()]));
    Ok([
        writes(&|buffer| buffer.write(queue, data), &|| plain.write(data)),
        reads(&host, &|buffer| buffer.read(queue, &mut host.borrow_mut()), &|host| {
            plain.read(host)
        }),
        race(BUDGET, [&mut from_slice, &mut plain_from_slice]),
        race(BUDGET, [&mut to_vec, &mut plain_to_vec]),
        writes(&|buffer| lend(&mut |host| buffer.start_write(queue, host)), &|| {
            plain.start_write_and_wait(&host.borrow())
        }),
        reads(&host, &|buffer| lend(&mut |host| buffer.start_read(queue, host)), &|host| {
            plain.start_read_and_wait(host)
        }),
        writes(&|buffer| buffer.write(queue, &pinned.borrow()), &|| plain.write(&pinned.borrow())),
        reads(&pinned, &|buffer| buffer.read(queue, &mut pinned.borrow_mut()), &|host| {
            plain.read(host)
        }),
    ])
}
