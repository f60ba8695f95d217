//! Every way between host and device, at each size. All times include completion.

use std::{hint::black_box, time::Duration};

use safecl::{Buffer, Pinned, Queue, Result};

use crate::{plain::Plain, support::race};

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

fn row(queue: &Queue, data: &[u8]) -> Result<[[f64; 2]; 8]> {
    let (mut buffer, plain) =
        (Buffer::<u8>::zeroed(queue, data.len())?, Plain::new(queue, data.len()));
    let mut hosts = [data.to_vec(), data.to_vec()];
    let mut pinned = [Pinned::from_slice(queue, data)?, Pinned::from_slice(queue, data)?];

    let write = writes(queue, &mut buffer, &plain, data, |buffer| buffer.write(queue, data));
    let read = reads(&plain, &mut hosts, data, |host| buffer.read(queue, host));
    let start_write = writes(queue, &mut buffer, &plain, data, |buffer| {
        hosts[0] = buffer.start_write(queue, std::mem::take(&mut hosts[0]))?.wait()?;
        Ok(())
    });
    let start_read = reads(&plain, &mut hosts, data, |host| {
        *host = buffer.start_read(queue, std::mem::take(host))?.wait()?;
        Ok(())
    });
    let write_pinned =
        writes(queue, &mut buffer, &plain, &pinned[1], |buffer| buffer.write(queue, &pinned[0]));
    let read_pinned = reads(&plain, &mut pinned, data, |host| buffer.read(queue, host));

    let from_slice = race(
        BUDGET,
        [
            &mut || {
                let _buffer = Buffer::from_slice(queue, data).unwrap();
                queue.finish().unwrap();
            },
            &mut || {
                let buffer = Plain::new(queue, data.len());
                buffer.write(data);
                buffer.finish();
            },
        ],
    );
    let to_vec = race(
        BUDGET,
        [&mut || drop(black_box(buffer.to_vec(queue).unwrap())), &mut || {
            plain.read(black_box(&mut vec![0; data.len()]));
        }],
    );
    assert!(Buffer::from_slice(queue, data)?.to_vec(queue)? == data);
    Ok([write, read, from_slice, to_vec, start_write, start_read, write_pinned, read_pinned])
}

fn writes(
    queue: &Queue,
    buffer: &mut Buffer<u8>,
    plain: &Plain,
    data: &[u8],
    mut write: impl FnMut(&mut Buffer<u8>) -> Result<()>,
) -> [f64; 2] {
    buffer.fill(queue, 0).unwrap();
    let seconds = race(
        BUDGET,
        [&mut || write(buffer).and_then(|()| queue.finish()).unwrap(), &mut || {
            plain.write(data);
            plain.finish();
        }],
    );
    assert!(buffer.to_vec(queue).unwrap() == data);
    seconds
}

fn reads<H: AsMut<[u8]>>(
    plain: &Plain,
    [ours, theirs]: &mut [H; 2],
    data: &[u8],
    mut read: impl FnMut(&mut H) -> Result<()>,
) -> [f64; 2] {
    ours.as_mut().fill(0);
    let seconds = race(BUDGET, [&mut || read(ours).unwrap(), &mut || plain.read(theirs.as_mut())]);
    assert!(ours.as_mut() == data && theirs.as_mut() == data);
    seconds
}
