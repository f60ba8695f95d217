//! A sparse matrix times a vector, with 32 work-items and one output for each row.

use safecl::{
    Buffer, Result,
    compute::{Group, Out, PerRow},
};

use crate::{
    case::{Bench, Case, assert_close, cover, random_floats, samples},
    support::mix,
};

pub const CASE: Case = Case { name: "sparse", source: multiply::source, run };

const LANES: usize = 32;
const ROWS: usize = 4;

#[safecl::kernel(group = [LANES, ROWS])]
fn multiply(
    group: Group<2>,
    product: Out<f32, PerRow>,
    starts: &[u32],
    columns: &[u32],
    values: &[f32],
    vector: &[f32],
) {
    let [lane, row] = group.position();
    let mut sum = 0.0;
    if row < group.range()[1] {
        for k in (starts[row] as usize + lane..starts[row + 1] as usize).step_by(LANES) {
            sum = values[k].mul_add(vector[columns[k] as usize], sum);
        }
    }
    product.set(group.row().sum(sum));
}

/// Where each row starts, and the columns. A row has 32 to 159 entries, near the diagonal.
fn banded(rows: usize) -> (Vec<u32>, Vec<u32>) {
    let (mut starts, mut columns) = (vec![0], Vec::new());
    for row in 0..rows {
        let mut column = row;
        for _ in 0..32 + mix(row as u64) % 128 {
            column += 1 + mix(columns.len() as u64) as usize % 8;
            columns.push(if column < rows { column } else { column - rows } as u32);
        }
        starts.push(columns.len() as u32);
    }
    (starts, columns)
}

fn run(bench @ Bench { queue, .. }: &Bench) -> Result<[f64; 2]> {
    let rows = bench.size(1 << 18, 1 << 13);
    let (host_starts, host_columns) = banded(rows);
    let (host_values, host_vector) = (random_floats(host_columns.len(), 1), random_floats(rows, 2));
    let starts = Buffer::from_slice(queue, &host_starts)?;
    let columns = Buffer::from_slice(queue, &host_columns)?;
    let values = Buffer::from_slice(queue, &host_values)?;
    let vector = Buffer::from_slice(queue, &host_vector)?;
    let peer = bench.build(include_str!("sparse.cl"))?.kernel("multiply")?;
    bench.compare(
        &|| Buffer::<f32>::zeroed(queue, rows),
        [
            &|product| multiply(queue, [LANES, rows], product, &starts, &columns, &values, &vector),
            &|product| {
                let arguments = (product, &starts, &columns, &values, &vector, rows as u32);
                // SAFETY: the matrix's indices are in bounds, and each row has one writer.
                unsafe { peer.launch(queue, cover([LANES, rows], [LANES, ROWS]), arguments) }
            },
        ],
        |product| {
            let found = product.to_vec(queue)?;
            for row in samples(rows, 2000) {
                let entries = host_starts[row] as usize..host_starts[row + 1] as usize;
                let terms = entries.map(|k| host_values[k] * host_vector[host_columns[k] as usize]);
                assert_close(found[row], terms.sum(), row);
            }
            Ok(())
        },
    )
}
