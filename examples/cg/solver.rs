//! Conjugate gradients, in steps that never wait for the device.

use safecl::{
    Buffer, Expr, Queue, Result,
    compute::{DeviceScalar, Offsets, Sum},
};

/// A matrix in compressed rows, on the host.
pub struct HostMatrix {
    pub row_starts: Vec<u32>,
    pub columns: Vec<u32>,
    pub values: Vec<f32>,
}

impl HostMatrix {
    /// An implicit step of heat flow on a square grid. It is symmetric and positive definite.
    pub fn heat(side: u32) -> Self {
        let mut matrix = Self { row_starts: vec![0], columns: Vec::new(), values: Vec::new() };
        for cell in 0..side * side {
            let (x, y) = (cell % side, cell / side);
            let entries = [
                (y > 0).then(|| (cell - side, -1.0)),
                (x > 0).then(|| (cell - 1, -1.0)),
                Some((cell, 4.05)),
                (x + 1 < side).then_some((cell + 1, -1.0)),
                (y + 1 < side).then_some((cell + side, -1.0)),
            ];
            for (column, value) in entries.into_iter().flatten() {
                matrix.columns.push(column);
                matrix.values.push(value);
            }
            matrix.row_starts.push(matrix.columns.len() as u32);
        }
        matrix
    }

    /// `|b - A x| / |b|`, computed by the host.
    pub fn relative_residual(&self, x: &[f32], b: &[f32]) -> f64 {
        let (mut error, mut size) = (0.0, 0.0);
        for (ends, &b) in self.row_starts.windows(2).zip(b) {
            let entries = ends[0] as usize..ends[1] as usize;
            let product: f32 = entries.map(|k| self.values[k] * x[self.columns[k] as usize]).sum();
            error += f64::from(b - product).powi(2);
            size += f64::from(b).powi(2);
        }
        (error / size).sqrt()
    }
}

pub struct Matrix {
    rows: Offsets,
    columns: Buffer<u32>,
    values: Buffer<f32>,
}

impl Matrix {
    pub fn new(queue: &Queue, host: &HostMatrix) -> Result<Self> {
        Ok(Self {
            rows: Offsets::new(queue, &Buffer::from_slice(queue, &host.row_starts)?)?,
            columns: Buffer::from_slice(queue, &host.columns)?,
            values: Buffer::from_slice(queue, &host.values)?,
        })
    }

    fn multiply(&self, queue: &Queue, x: &Buffer<f32>, product: &mut Buffer<f32>) -> Result<()> {
        let entries = self.values.iter().zip(&self.columns).with(x);
        let terms = entries.map(|((value, column), x)| value * x.get_or(column, 0.0));
        terms.segments(&self.rows).sum_into(queue, product)
    }
}

/// Solves `A x = b`.
pub struct Solver {
    pub x: Buffer<f32>,
    /// The square of the residual's length.
    pub error: DeviceScalar<f32>,
    residual: Buffer<f32>,
    direction: Buffer<f32>,
    product: Buffer<f32>,
}

fn dot(queue: &Queue, a: &Buffer<f32>, b: &Buffer<f32>) -> Result<DeviceScalar<f32>> {
    a.iter().zip(b).map(|(a, b)| a * b).aggregate_on_device(queue, Sum)
}

/// Steps go on until the host looks, so an exact solution must not lead to 0 / 0.
fn ratio((top, bottom): (Expr<f32>, Expr<f32>)) -> Expr<f32> {
    bottom.gt(0.0).select(top / bottom, 0.0)
}

impl Solver {
    pub fn new(queue: &Queue, b: &Buffer<f32>) -> Result<Self> {
        Ok(Self {
            x: Buffer::zeroed(queue, b.len())?,
            error: dot(queue, b, b)?,
            residual: b.to_buffer(queue)?,
            direction: b.to_buffer(queue)?,
            product: Buffer::zeroed(queue, b.len())?,
        })
    }

    pub fn step(&mut self, queue: &Queue, matrix: &Matrix) -> Result<()> {
        let Self { x, error, residual, direction, product } = self;
        matrix.multiply(queue, direction, product)?;
        let curvature = dot(queue, direction, product)?;
        let alpha = (&*error, &curvature);
        x.update(queue, direction.iter().with_scalar(alpha), |x, (p, alpha)| x + ratio(alpha) * p)?;
        residual.update(queue, product.iter().with_scalar(alpha), |r, (ap, alpha)| {
            r - ratio(alpha) * ap
        })?;

        let new_error = dot(queue, residual, residual)?;
        let beta = (&new_error, &*error);
        direction
            .update(queue, residual.iter().with_scalar(beta), |p, (r, beta)| r + ratio(beta) * p)?;
        *error = new_error;
        Ok(())
    }
}
