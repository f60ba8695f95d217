use super::FaultRecord;
use crate::{
    Buffer, Capabilities, Context, Device, Error, Kernel, Program, Queue, Result,
    device::Driver,
    error::{KernelFault, PoisonCause},
    ffi::Handle,
    kernel::Arg,
    memory::Source,
    runtime::InternalKernel,
};

const SOURCE: &str = "
kernel void checked(global uint* x, global volatile ulong* record, uint site) {
    *x += 1;
    if (site) { record[2] = 9; record[3] = 4; record[1] = site; }
}
kernel void trusting(global uint* x) { *x += 10; }";

const FAULT: KernelFault = KernelFault {
    kernel: "checked",
    file: "main.rs",
    line: 3,
    message: "index out of bounds",
    index_and_len: Some((9, 4)),
};

struct Setting {
    queue: Queue,
    other: Queue,
    x: Buffer<u32>,
    checked: InternalKernel,
    trusting: Kernel,
}

impl Setting {
    fn new() -> Self {
        let context = Context::new(&Device::best().unwrap()).unwrap();
        let [queue, other] = [(); 2].map(|()| Queue::new(&context).unwrap());
        let program = Program::build(&context, SOURCE).unwrap();
        let [checked, trusting] = ["checked", "trusting"].map(|name| program.kernel(name).unwrap());
        // SAFETY: the kernel is alive, and of this context.
        let handle = unsafe { Handle::retain(context.0.handle.api(), checked.as_raw()) }.unwrap();
        let checked = InternalKernel::new(handle, context.devices()).unwrap();
        Self { x: Buffer::zeroed(&queue, 1).unwrap(), queue, other, checked, trusting }
    }

    fn launch_checked(&mut self, site: u32) {
        let (record, site) = (self.queue.state.fault_record().unwrap(), site.to_ne_bytes());
        let x = Arg::allocation(self.x.as_view().span, true);
        let args = [x, Arg::fault_record(&record), Arg::bytes(&site)];
        // SAFETY: the one work-item writes the one element and the record.
        unsafe { self.checked.launch(&self.queue, 1.into(), &args).unwrap() }
    }

    fn launch_trusting(&mut self) -> Result<()> {
        // SAFETY: the one work-item writes the one element.
        unsafe { self.trusting.launch(&self.other, 1, (&mut self.x,)) }
    }

    fn is_verified(&self) -> bool {
        self.queue.state.context.unverified.latest(&self.queue.state.raw).is_none()
    }
}

#[test]
fn a_fault_is_reported_before_any_result_is_used() {
    let uses: [fn(&mut Setting) -> Result<()>; 8] = [
        |s| s.x.to_vec(&s.queue).map(drop),
        |s| s.x.to_vec(&s.other).map(drop),
        |s| s.x.map_host(&s.other).map(drop),
        |s| pollster::block_on(s.x.start_read(&s.other, vec![0])?).map(drop),
        |s| s.queue.finish(),
        |s| s.other.run_foreign((&s.x,), |_| panic!("the foreign code ran")),
        |s| match s.other.device().capabilities().contains(Capabilities::EXEC_NATIVE_KERNEL) {
            true => s.other.run_native((&s.x,), |_| ()).map(drop),
            false => s.queue.marker()?.wait(),
        },
        Setting::launch_trusting,
    ];
    for (index, use_result) in uses.into_iter().enumerate() {
        let mut setting = Setting::new();
        setting.launch_checked(KernelFault::register(vec![FAULT]) as u32);
        let error = use_result(&mut setting).unwrap_err();
        let expected = PoisonCause::KernelFault(FAULT.into());
        assert!(matches!(&error, Error::Poisoned(cause) if *cause == expected), "{index}: {error}");
    }
}

#[test]
fn a_launch_without_a_fault_is_verified_once() {
    let mut setting = Setting::new();
    setting.launch_checked(0);
    assert!(!setting.is_verified());
    setting.launch_trusting().unwrap();
    assert!(setting.is_verified());

    setting.launch_checked(0);
    assert_eq!(setting.x.to_vec(&setting.queue).unwrap(), [12]);
    let record = setting.queue.state.fault_record.get().unwrap();
    if matches!(**record, FaultRecord::OnHost(_)) {
        return;
    }
    let driver = setting.queue.device().driver();
    let shares_memory = matches!(driver, Driver::Pocl | Driver::Intel | Driver::Nvidia);
    assert!(!shares_memory || cfg!(windows), "{driver:?}");

    // A record on the device costs a read, so the crate stops looking once a marker has ended.
    let unverified = &setting.queue.state.context.unverified;
    for marker in unverified.entries().into_iter().filter_map(|entry| entry.marker) {
        marker.wait().unwrap();
    }
    unverified.check().unwrap();
    assert!(setting.is_verified());
}
