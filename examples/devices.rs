//! Lists the OpenCL devices, by the numbers that `SAFECL_DEVICE` takes.

use safecl::Device;

fn main() -> safecl::Result<()> {
    let (devices, best) = (Device::all()?, Device::best());

    let mut rows = vec![
        ["", "#", "device", "kind", "OpenCL", "units", "memory", "platform"].map(String::from),
    ];
    rows.extend(devices.iter().enumerate().map(|(index, device)| {
        [
            if best.as_ref().is_ok_and(|best| best == device) { "*" } else { "" }.to_owned(),
            index.to_string(),
            device.name().to_owned(),
            device.kind().to_string(),
            device.version().to_string(),
            device.max_compute_units().to_string(),
            format!("{:.1} GiB", device.global_mem_size() as f64 / f64::from(1 << 30)),
            device.platform().to_string(),
        ]
    }));
    let width =
        |column: usize| rows.iter().map(|row| row[column].chars().count()).max().unwrap_or(0);
    for row in &rows {
        let cells =
            row.iter().enumerate().map(|(column, cell)| format!("{cell:0$}", width(column)));
        println!("{}", cells.collect::<Vec<_>>().join("  ").trim_end());
    }

    println!("\n* is what `Device::best()` chooses.\n");
    for (index, device) in devices.iter().enumerate() {
        println!("{index}: {}", device.capabilities());
    }
    best.map(drop)
}
