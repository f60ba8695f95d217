//! The matrix products of CLBlast and cuBLAS, which are loaded if they are installed.

use std::{ffi::c_void, ptr::null_mut, time::Duration};

use libloading::Library;
use safecl::{Buffer, Queue, Result};

use crate::{case::typical, support::take_turns};

type Ptr = *mut c_void;

/// The library stays loaded until the process ends.
fn open(name: &str) -> Option<&'static Library> {
    // SAFETY: these libraries have no initialisers with preconditions.
    unsafe { Library::new(name) }.ok().map(|library| &*Box::leak(library.into()))
}

/// Calls a C function with these types of parameters, and asserts that it returns 0.
macro_rules! call {
    ($library:expr, $name:ident($($value:expr => $ty:ty),*)) => {{
        let function = $library.get::<unsafe extern "C" fn($($ty),*) -> i32>(stringify!($name).as_bytes());
        assert_eq!(function.unwrap()($($value),*), 0, stringify!($name));
    }};
}

pub struct ClBlast(&'static Library);

impl ClBlast {
    pub fn load() -> Option<Self> {
        open("libclblast.so.1").map(Self)
    }

    pub fn multiply(
        &self,
        queue: &Queue,
        n: usize,
        [a, b]: &[Buffer<f32>; 2],
        c: &mut Buffer<f32>,
    ) -> Result<()> {
        const ROW_MAJOR: i32 = 101;
        const AS_IS: i32 = 111;
        let raw_c = c.as_raw();
        // SAFETY: the types are those of the header, and the buffers hold `n` by `n` elements.
        queue.run_foreign((a, b, c), |mut queue| unsafe {
            call!(self.0, CLBlastSgemm(
                ROW_MAJOR => i32, AS_IS => i32, AS_IS => i32, n => usize, n => usize, n => usize,
                1.0 => f32, a.as_raw() => Ptr, 0 => usize, n => usize,
                b.as_raw() => Ptr, 0 => usize, n => usize,
                0.0 => f32, raw_c => Ptr, 0 => usize, n => usize,
                &mut queue => *mut Ptr, null_mut() => *mut Ptr
            ));
        })
    }
}

pub struct CuBlas {
    runtime: &'static Library,
    blas: &'static Library,
}

impl CuBlas {
    pub fn load() -> Option<Self> {
        Some(Self { runtime: open("libcudart.so")?, blas: open("libcublas.so")? })
    }

    /// The seconds that a product takes, and its result. cuBLAS uses no TF32 unless it is asked to.
    pub fn time(&self, side: usize, [a, b]: &[Vec<f32>; 2]) -> (f64, Vec<f32>) {
        const RUNS: u32 = 8;
        const INFER_DIRECTION: i32 = 4;
        let (Self { runtime, blas }, n, bytes) = (self, side as i32, size_of_val(&a[..]));
        let (mut handle, mut memory, mut c) = (null_mut(), [null_mut(); 3], vec![0f32; a.len()]);
        // SAFETY: the types are those of the headers, and every array has `bytes` bytes.
        unsafe {
            let copy = |to: Ptr, from: *const c_void| {
                call!(runtime, cudaMemcpy(to => Ptr, from => *const c_void, bytes => usize, INFER_DIRECTION => i32));
            };
            call!(blas, cublasCreate_v2(&mut handle => *mut Ptr));
            for array in &mut memory {
                call!(runtime, cudaMalloc(array => *mut Ptr, bytes => usize));
            }
            copy(memory[0], a.as_ptr().cast());
            copy(memory[1], b.as_ptr().cast());
            let mut turn = || {
                for _ in 0..RUNS {
                    // Its matrices are stored by columns, so the factors swap places.
                    call!(blas, cublasSgemm_v2(
                        handle => Ptr, 0 => i32, 0 => i32, n => i32, n => i32, n => i32,
                        &1.0 => *const f32, memory[1] => Ptr, n => i32, memory[0] => Ptr, n => i32,
                        &0.0 => *const f32, memory[2] => Ptr, n => i32
                    ));
                }
                call!(runtime, cudaDeviceSynchronize());
            };
            let [times] = take_turns(Duration::from_millis(150), [&mut turn]);
            copy(c.as_mut_ptr().cast(), memory[2]);
            for array in memory {
                call!(runtime, cudaFree(array => Ptr));
            }
            call!(blas, cublasDestroy_v2(handle => Ptr));
            (typical(times) / f64::from(RUNS), c)
        }
    }
}
