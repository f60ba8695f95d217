use safecl::{Buffer, range};

use crate::{
    compute::support::assert_gives,
    support::{in_new_process, queue},
};

/// rusticl 22.3 gets each of these wrong unless it is worked around.
#[test]
fn operations_that_a_compiler_may_fold_wrongly() {
    let queue = &queue();
    let x = Buffer::from_slice(queue, &[-3i32, 5, -100]).unwrap();
    assert_eq!(x.iter().map(|x| x.cast::<i64>().abs()).sum(queue).unwrap(), 108);

    let x = Buffer::from_slice(queue, &[1i8, 2, 3]).unwrap();
    let doubled = x.iter().map(|x| (x.cast::<f32>() * 2.0).cast::<i8>());
    assert_gives(queue, "doubled", doubled.collect(queue), [2, 4, 6]);

    let x = Buffer::from_slice(queue, &[f32::NAN, f32::INFINITY, -1.0]).unwrap();
    let products = x.iter().map(|x| x * 0.0).collect(queue);
    assert_gives(queue, "products", products, [f32::NAN, f32::NAN, -0.0]);
}

/// PoCL gets this one wrong on the x87.
#[test]
fn a_remainder_of_floats_is_exact_or_refused() {
    let (queue, a, b) = (&queue(), -7.915_214f32, -0.789_325_3);
    let x = Buffer::from_slice(queue, &[a]).unwrap();
    match x.iter().map(|x| x % b).collect(queue) {
        Err(error) if cfg!(target_arch = "x86") => {
            assert!(error.to_string().contains("gets `rem` of f32 wrong"), "{error}");
        }
        remainder => assert_gives(queue, "remainder", remainder, [a % b]),
    }
}

/// And this one.
#[test]
fn exp_m1_of_a_small_number_is_accurate_or_refused() {
    let (queue, a) = (&queue(), 0.000_605_762f32);
    match Buffer::from_slice(queue, &[a]).unwrap().iter().map(|x| x.exp_m1()).collect(queue) {
        Err(error) if cfg!(target_arch = "x86") => {
            assert!(error.to_string().contains("gets `expm1` of f32 wrong"), "{error}");
        }
        found => {
            let ratio = found.unwrap().to_vec(queue).unwrap()[0] / a.exp_m1();
            assert!((ratio - 1.0).abs() <= 32.0 * f32::EPSILON, "{ratio}");
        }
    }
}

#[test]
fn a_driver_is_checked_once_and_only_for_generated_code() {
    // Each new process runs this test from the top, and must come to the same folder.
    let fresh = tempfile::tempdir().unwrap();
    let folder = std::env::var("VERDICT_FOLDER").unwrap_or(fresh.path().display().to_string());
    if fresh.path().as_os_str() != &*folder {
        drop(fresh);
    }
    let checks = |step, body: fn()| {
        let variables = [
            ("VERDICT_FOLDER", &*folder),
            ("SAFECL_CACHE_DIR", &*folder),
            ("SAFECL_CACHE", "auto"),
            ("SAFECL_LOG", "debug"),
            ("STEP", step),
        ];
        let printed = in_new_process(&variables, body)?;
        Some(printed.stderr.matches("checking the arithmetic").count())
    };
    let wrapper = || drop(Buffer::filled(&queue(), 1000, [1u8, 2, 3]).unwrap());
    let sums = || (0..2).for_each(|_| assert_eq!(range(0..5u32).sum(&queue()).unwrap(), 10));
    let counts = [checks("wrapper", wrapper), checks("first", sums), checks("later", sums)];
    assert_eq!(counts, [Some(0), Some(1), Some(0)]);
}
