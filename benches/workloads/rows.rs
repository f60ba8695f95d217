//! Work along the rows and columns of a matrix, and on segments of unequal length.

use rayon::prelude::*;
use safecl::{
    Buffer, Result,
    compute::{IndexedChain, Offsets, Segments},
    range,
};

use self::Along::{Columns, Rows};
use crate::{
    case::{Bench, Case, Set, Timing},
    data::Spread,
};

/// Shapes are a width and a height.
const SQUARE: [usize; 2] = [4096, 4096];
const TALL: [usize; 2] = [3, 5_000_011];
const WIDE: [usize; 2] = [5_000_011, 3];
const NARROW: [usize; 2] = [100, 150_001];
const CPU: [usize; 2] = [2048, 2048];

pub fn cases() -> Vec<Case> {
    vec![
        Set::Main.case("sum of each row", |bench| sum(bench, SQUARE, Rows)),
        Set::Main.case("scan of each row", |bench| scan(bench, SQUARE, Rows)),
        Set::Main.case("sort of each row", |bench| sort(bench, SQUARE, Rows)),
        Set::Main.case("transpose", |bench| transpose(bench, SQUARE)),
        Set::Untuned.case("sum of rows of 3", |bench| sum(bench, TALL, Rows)),
        Set::Untuned.case("sum of rows of 100", |bench| sum(bench, NARROW, Rows)),
        Set::Untuned.case("sum of 3 rows", |bench| sum(bench, WIDE, Rows)),
        Set::Untuned.case("sum of each column", |bench| sum(bench, SQUARE, Columns)),
        Set::Untuned.case("sum of 3 columns", |bench| sum(bench, TALL, Columns)),
        Set::Untuned.case("scan of rows of 3", |bench| scan(bench, TALL, Rows)),
        Set::Untuned.case("scan of each column", |bench| scan(bench, SQUARE, Columns)),
        Set::Untuned.case("scan of 3 columns", |bench| scan(bench, [3, 100_003], Columns)),
        Set::Untuned.case("sort of rows of 3", |bench| sort(bench, [3, 1_000_003], Rows)),
        Set::Untuned.case("sort of rows of 100", |bench| sort(bench, [100, 50_001], Rows)),
        Set::Untuned.case("sort of rows of 50,000", |bench| sort(bench, [50_000, 100], Rows)),
        Set::Untuned.case("transpose of 3 columns", |bench| transpose(bench, TALL)),
        Set::Untuned.case("transpose of 3 rows", |bench| transpose(bench, WIDE)),
        Set::Untuned.case("transpose of bytes", transpose_bytes),
        Set::Untuned.case("softmax of each row", |bench| softmax(bench, [1000, 16_001])),
        Set::Untuned.case("sparse product", |bench| sparse_product(bench, Spread::Uniform)),
        Set::Untuned.case("sparse product, Zipf", |bench| sparse_product(bench, Spread::Zipf)),
        Set::Cpu.case("sum of each row", cpu_sum),
        Set::Cpu.case("scan of each row", cpu_scan),
        Set::Cpu.case("sort of each row", cpu_sort),
    ]
}

/// The values are PyTorch's numbers for the axes.
#[derive(Clone, Copy, PartialEq)]
enum Along {
    Columns = 0,
    Rows = 1,
}

struct Matrix {
    device: Buffer<f32>,
    host: Vec<f32>,
    shape: [usize; 2],
}

impl Matrix {
    fn new(bench: &Bench, [width, height]: [usize; 2]) -> Result<Self> {
        let shape =
            if width > height { [bench.len(width), height] } else { [width, bench.len(height)] };
        let device = bench.floats(shape[0] * shape[1], 1)?;
        Ok(Self { host: device.to_vec(&bench.queue)?, device, shape })
    }

    fn divide(
        &self,
        along: Along,
    ) -> Result<Segments<'_, impl IndexedChain<Item = safecl::Expr<f32>>>> {
        let grid = self.device.grid(self.shape)?;
        Ok(if along == Rows { grid.rows() } else { grid.columns() })
    }

    /// `items` of this shape in an order that makes each segment a chunk, and the chunks' length.
    fn gathered(&self, items: &[f32], along: Along) -> (Vec<f32>, usize) {
        let [width, height] = self.shape;
        if along == Rows {
            return (items.to_vec(), width);
        }
        let by_column =
            (0..items.len()).into_par_iter().map(|i| items[i % height * width + i / height]);
        (by_column.collect(), height)
    }

    fn beside(&self, seconds: f64, workload: &str, along: Along) -> Timing {
        let ([width, height], axis) = (self.shape, along as u8);
        Timing::beside_torch(seconds, format!("{workload}({height}, {width}, axis={axis})"))
    }
}

/// Whether `found` is the sum of `count` numbers of about 1, to within rounding.
fn is_near(found: f32, exact: f64, count: usize) -> bool {
    (f64::from(found) - exact).abs() <= 1e-6 * count as f64
}

fn are_sums(found: &[f32], items: &[f32], length: usize) -> bool {
    let exact = items.par_chunks(length).map(|segment| segment.iter().map(|&x| f64::from(x)).sum());
    exact.zip_eq(found).all(|(exact, &found)| is_near(found, exact, length))
}

fn are_scans(found: &[f32], items: &[f32], length: usize) -> bool {
    items.par_chunks(length).zip_eq(found.par_chunks(length)).all(|(items, found)| {
        let mut exact = 0.0;
        items.iter().zip(found).all(|(&x, &found)| {
            exact += f64::from(x);
            is_near(found, exact, length)
        })
    })
}

fn sort_on_host(mut items: Vec<f32>, length: usize) -> Vec<f32> {
    items.par_chunks_mut(length).for_each(|segment| segment.sort_unstable_by(f32::total_cmp));
    items
}

fn sum(bench: &Bench, shape: [usize; 2], along: Along) -> Result<Timing> {
    let (queue, matrix) = (&bench.queue, Matrix::new(bench, shape)?);
    let (seconds, found) = bench.time(|| matrix.divide(along)?.sum(queue))?;
    let (items, length) = matrix.gathered(&matrix.host, along);
    assert!(are_sums(&found.to_vec(queue)?, &items, length));
    Ok(matrix.beside(seconds, "row_sum", along))
}

fn scan(bench: &Bench, shape: [usize; 2], along: Along) -> Result<Timing> {
    let (queue, matrix) = (&bench.queue, Matrix::new(bench, shape)?);
    let (seconds, found) = bench.time(|| matrix.divide(along)?.scan(queue, |a, b| a + b))?;
    let (items, length) = matrix.gathered(&matrix.host, along);
    assert!(are_scans(&matrix.gathered(&found.to_vec(queue)?, along).0, &items, length));
    Ok(matrix.beside(seconds, "row_scan", along))
}

/// PyTorch sorts into new memory, so the time includes a copy.
fn sorted_copy(bench: &Bench, matrix: &Matrix, along: Along) -> Result<Buffer<f32>> {
    let mut keys = matrix.device.to_buffer(&bench.queue)?;
    let mut grid = keys.grid_mut(matrix.shape)?;
    if along == Rows { grid.rows_mut() } else { grid.columns_mut() }.sort(&bench.queue)?;
    Ok(keys)
}

fn sort(bench: &Bench, shape: [usize; 2], along: Along) -> Result<Timing> {
    let matrix = Matrix::new(bench, shape)?;
    let (seconds, found) = bench.time(|| sorted_copy(bench, &matrix, along))?;
    let (items, length) = matrix.gathered(&matrix.host, along);
    assert!(matrix.gathered(&found.to_vec(&bench.queue)?, along).0 == sort_on_host(items, length));
    Ok(matrix.beside(seconds, "row_sort", along))
}

fn transpose(bench: &Bench, shape: [usize; 2]) -> Result<Timing> {
    let (queue, matrix) = (&bench.queue, Matrix::new(bench, shape)?);
    let (seconds, found) = bench.time(|| matrix.device.grid(matrix.shape)?.transpose(queue))?;
    assert!(found.to_vec(queue)? == matrix.gathered(&matrix.host, Columns).0);
    let [width, height] = matrix.shape;
    Ok(Timing::beside_torch(seconds, format!("transpose({height}, {width})")))
}

fn transpose_bytes(bench: &Bench) -> Result<Timing> {
    let (queue, width, height) = (&bench.queue, 5003, bench.len(3001));
    let x = bench.numbers::<i8>(width * height, 1, 127.0)?;
    let (seconds, found) = bench.time(|| x.grid([width, height])?.transpose(queue))?;
    let (x, found) = (x.to_vec(queue)?, found.to_vec(queue)?);
    assert!((0..x.len()).into_par_iter().all(|i| found[i] == x[i % height * width + i / height]));
    Ok(Timing::beside_torch(seconds, format!("transpose({height}, {width}, 'i8')")))
}

fn softmax(bench: &Bench, shape: [usize; 2]) -> Result<Timing> {
    let (queue, matrix) = (&bench.queue, Matrix::new(bench, shape)?);
    let (seconds, found) = bench.time(|| {
        let rows = matrix.device.grid(matrix.shape)?.rows();
        let largest = rows.max(queue)?;
        let weights = rows.broadcast(&largest).map(|(x, largest)| (x - largest).exp());
        let totals = weights.sum(queue)?;
        weights.broadcast(&totals).map(|(weight, total)| weight / total).collect(queue)
    })?;
    let (found, [width, height]) = (found.to_vec(queue)?, matrix.shape);
    assert!(matrix.host.par_chunks(width).zip_eq(found.par_chunks(width)).all(|(row, found)| {
        let total: f32 = row.iter().map(|x| x.exp()).sum();
        row.iter().zip(found).all(|(x, found)| (found * total / x.exp() - 1.0).abs() < 1e-4)
    }));
    Ok(Timing::beside_torch(seconds, format!("softmax({height}, {width})")))
}

/// A square matrix with ten entries to a row on average, in random columns.
fn sparse_product(bench: &Bench, spread: Spread) -> Result<Timing> {
    let (queue, side) = (&bench.queue, bench.len(1_000_003));
    let entries = 10 * side;
    let mut rows = bench.keys(entries, side, spread)?;
    rows.sort(queue)?;
    let starts = rows.lower_bounds(queue, range(0..side as u32 + 1))?;
    let offsets = Offsets::new(queue, &starts)?;
    let columns = bench.keys(entries, side, Spread::Uniform)?;
    let (values, x) = (bench.floats(entries, 1)?, bench.floats(side, 2)?);

    let terms = values.iter().zip(&columns).with(&x).map(|((a, k), x)| a * x.get_or(k, 0.0));
    let (seconds, found) = bench.time(|| terms.segments(&offsets).sum(queue))?;

    let (values, columns, x) = (values.to_vec(queue)?, columns.to_vec(queue)?, x.to_vec(queue)?);
    assert!(starts.to_vec(queue)?.par_windows(2).zip_eq(found.to_vec(queue)?).all(
        |(row, found)| {
            let row = row[0] as usize..row[1] as usize;
            let exact = row.clone().map(|i| f64::from(values[i] * x[columns[i] as usize])).sum();
            is_near(found, exact, row.len())
        }
    ));
    Ok(Timing::beside_torch(seconds, format!("sparse_product({side}, {entries}, '{spread:?}')")))
}

fn cpu_sum(bench: &Bench) -> Result<Timing> {
    let (queue, matrix) = (&bench.queue, Matrix::new(bench, CPU)?);
    let rows = || matrix.host.par_chunks(matrix.shape[0]);
    let rayon = || Ok(rows().map(|row| row.iter().sum()).collect::<Vec<f32>>());
    let (timing, ours, _) = bench.race(|| matrix.divide(Rows)?.sum(queue), "rayon", rayon)?;
    assert!(are_sums(&ours.to_vec(queue)?, &matrix.host, matrix.shape[0]));
    Ok(timing)
}

/// Both sides write into memory that they have.
fn cpu_scan(bench: &Bench) -> Result<Timing> {
    let (queue, matrix) = (&bench.queue, Matrix::new(bench, CPU)?);
    let (mut ours, mut theirs) = (matrix.device.to_buffer(queue)?, matrix.host.clone());
    let width = matrix.shape[0];
    let rayon = || {
        theirs.par_chunks_mut(width).zip(matrix.host.par_chunks(width)).for_each(
            |(totals, row)| {
                let mut total = 0.0;
                for (out, x) in totals.iter_mut().zip(row) {
                    total += x;
                    *out = total;
                }
            },
        );
        Ok(())
    };
    let scan = || matrix.divide(Rows)?.scan_into(queue, &mut ours, |a, b| a + b);
    let (timing, (), ()) = bench.race(scan, "rayon", rayon)?;
    assert!(are_scans(&ours.to_vec(queue)?, &matrix.host, width));
    Ok(timing)
}

fn cpu_sort(bench: &Bench) -> Result<Timing> {
    let matrix = Matrix::new(bench, CPU)?;
    let rayon = || Ok(sort_on_host(matrix.host.clone(), matrix.shape[0]));
    let (timing, ours, theirs) =
        bench.race(|| sorted_copy(bench, &matrix, Rows), "rayon", rayon)?;
    assert!(ours.to_vec(&bench.queue)? == theirs);
    Ok(timing)
}
