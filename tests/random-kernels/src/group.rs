//! Kernels whose work-items cooperate, each with a model that runs a whole group on the host.
//!
//! In the kernel `v` is the work-item's value. In the model `vs` has those of the whole group.

use crate::Writer;

impl Writer {
    pub fn group_kernel(&mut self, number: u64) -> String {
        // Several warps, one, a part of one, and a size that suits no warp.
        let size = [64, 32, 8, 23][number as usize % 4];
        let [device, host] = self.steps(5, 2);
        format!(
            "const SIZE: usize = {size};
            #[safecl::kernel(group = {size})]
            fn random(group: Group, out: Out<u64>, xs: &[u32], n: usize) {{
                let ([origin], l) = (group.origin(), group.local_index());
                let (mut first, mut second) = (group.tile::<u32>(), group.tile::<u32>());
                let mut v = xs[group.index()];
                {device}
                out.set(v as u64);
            }}
            fn host(range: usize, xs: &[u32], n: usize) -> Vec<u64> {{
                let groups = (0..range).step_by(SIZE).flat_map(|origin| {{
                    let mut vs = xs[origin..origin + SIZE].to_vec();
                    {host}
                    vs
                }});
                groups.map(u64::from).collect::<Vec<_>>()[..range].to_vec()
            }}"
        )
    }

    /// Statements for the kernel, and for the model.
    fn steps(&mut self, count: usize, depth: usize) -> [String; 2] {
        let steps = Vec::from_iter((0..count).map(|_| self.step(depth)));
        [0, 1].map(|side| steps.iter().map(|step| format!("{}\n", step[side])).collect())
    }

    fn step(&mut self, depth: usize) -> [String; 2] {
        let (tile, k) = (self.pick(&["first", "second"]), 1 + self.below(4));
        let sum = |values: &str| format!("{values}.iter().fold(0u32, |a, &b| a.wrapping_add(b))");
        let (device, host) = match self.below(if depth == 0 { 9 } else { 14 }) {
            0 | 1 => {
                let index =
                    self.pick(&["(l + n) % SIZE", "SIZE - 1 - l", "v as usize % SIZE", "l / 2"]);
                (format!("{tile}.share(v)[{index}]"), format!("vs[{index}]"))
            }
            2 => (
                format!("{tile}.fill([SIZE + n], |[p]| xs[origin + p] ^ {k})[l + n]"),
                format!("xs[origin..origin + SIZE + n][l + n] ^ {k}"),
            ),
            3 => (
                "group.sum(v >> 8)".to_owned(),
                "vs.iter().map(|v| v >> 8).sum::<u32>()".to_owned(),
            ),
            4 => ("group.scan(v, |a, b| a.wrapping_add(b))".to_owned(), sum("vs[..=l]")),
            // It keeps the latest odd value, so the order counts.
            5 => {
                let latest = "|a, b| if b & 1 == 1 { b } else { a }";
                (
                    format!("group.exclusive_scan(v, 0, {latest})"),
                    format!("vs[..l].iter().copied().fold(0, {latest})"),
                )
            }
            6 => (format!("group.broadcast(v, {k})"), format!("vs[{k}]")),
            7 => (
                format!(
                    "{{ let bins = group.atomics([{k}], 0u32); bins[l % {k}].fetch_add(v);
                    group.barrier(); bins[0].load() }}"
                ),
                sum(&format!("Vec::from_iter(vs.iter().copied().step_by({k}))")),
            ),
            8 => {
                let own = "(0..v as usize % 4).fold(0, |all, k| all ^ xs[origin + l + k])";
                (own.to_owned(), own.to_owned())
            }
            choice => {
                let [device, host] = self.steps(2, depth - 1);
                let headers = match choice {
                    9 | 10 => ["for _ in 0..n / 2"; 2],
                    11 => ["if xs[origin] & 4 == 0"; 2],
                    12 => ["if group.any(v % 16 == 0)", "if vs.iter().any(|v| v % 16 == 0)"],
                    _ => ["for turn in 0..3usize { if xs[origin + turn] & 3 == 0 { continue; }"; 2],
                };
                let end = if choice == 13 { "}" } else { "" };
                return [(0, device), (1, host)]
                    .map(|(side, body)| format!("{} {{\n{body}}}{end}", headers[side]));
            }
        };
        let mix = |other: String| format!("(v.rotate_left(7) ^ l as u32).wrapping_add({other})");
        [
            format!("v = {};", mix(device)),
            format!("vs = Vec::from_iter(vs.iter().enumerate().map(|(l, &v)| {}));", mix(host)),
        ]
    }
}
