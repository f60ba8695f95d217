use std::ptr::null_mut;

use safecl::Buffer;

use crate::support::{Ptr, in_new_process, is_simulator, queue, second_queue};

/// `CLBlastSgemm`: layout, transposes, m, n, k, alpha, A, B, beta, C, queue and event. Each matrix
/// is a buffer, an offset and a leading dimension.
#[rustfmt::skip]
type Sgemm = unsafe extern "C" fn(
    i32, i32, i32, usize, usize, usize, f32,
    Ptr, usize, usize, Ptr, usize, usize, f32, Ptr, usize, usize, *mut Ptr, *mut Ptr,
) -> i32;
const ROW_MAJOR: i32 = 101;
const AS_IS: i32 = 111;

#[test]
fn clblast_multiplies_matrices_in_the_crates_buffers() {
    // CLBlast keeps programs until the process ends, and calls Oclgrind without taking turns.
    in_new_process(&[], || {
        // The driver comes first, as it may need a newer C++ library than CLBlast would load.
        let queue = queue();
        // SAFETY: the library has no initialiser with preconditions, and stays loaded.
        let sgemm: Sgemm = unsafe {
            let library = libloading::Library::new("libclblast.so.1").expect("install libclblast1");
            *Box::leak(Box::new(library)).get(b"CLBlastSgemm").unwrap()
        };
        let (m, n, k) = if is_simulator() { (5, 4, 3) } else { (37, 29, 41) };
        let mut random = fastrand::Rng::with_seed(3);
        let [a, b] = [m * k, k * n]
            .map(|len| (0..len).map(|_| f32::from(random.i8(-9..9))).collect::<Vec<_>>());
        let dot =
            |cell: usize| (0..k).map(|i| a[cell / n * k + i] * b[i * n + cell % n]).sum::<f32>();
        let expected: Vec<_> = (0..m * n).map(|cell| dot(cell) + 100.0).collect();

        let other = second_queue(&queue);
        let [a, b] = [&a, &b].map(|matrix| Buffer::from_slice(&other, matrix).unwrap());
        let mut c = Buffer::filled(&other, m * n, 100.0f32).unwrap();
        let (raw_a, raw_b, raw_c) = (a.as_raw(), b.as_raw(), c.as_raw());
        // SAFETY: the buffers hold matrices of these shapes, and only `c` is written.
        let status = queue.run_foreign((&a, &b, &mut c), |mut queue| unsafe {
            sgemm(
                ROW_MAJOR,
                AS_IS,
                AS_IS,
                m,
                n,
                k,
                1.0,
                raw_a,
                0,
                k,
                raw_b,
                0,
                n,
                1.0,
                raw_c,
                0,
                n,
                &mut queue,
                null_mut(),
            )
        });
        assert_eq!(status.unwrap(), 0);
        assert_eq!(c.to_vec(&other).unwrap(), expected);
    });
}
