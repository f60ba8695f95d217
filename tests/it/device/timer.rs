use safecl::{Buffer, Queue};

use crate::support::{assert_unsupported, device, queue, skip};

#[test]
fn the_device_clock_brackets_a_command() {
    let device = device();
    if !device.platform().host_timer_resolution().is_ok_and(|resolution| resolution > 0) {
        skip("the platform has no host timer");
        assert_unsupported(device.timestamps());
        return assert_unsupported(device.host_time());
    }
    let queue = Queue::builder(queue().context()).profiling(true).build().unwrap();
    let before = device.timestamps().unwrap();
    let buffer = Buffer::<u8>::zeroed(&queue, 1).unwrap();
    let timing = buffer.start_read(&queue, vec![1]).unwrap().event().timing().unwrap();
    let host = device.host_time().unwrap();
    let after = device.timestamps().unwrap();
    assert!([before.device, timing.started, timing.ended, after.device].is_sorted());
    assert!([before.host, host, after.host].is_sorted());
}
