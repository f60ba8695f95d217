use fastrand::Rng;
use safecl::{Buffer, Float2};

use super::support::shapes;
use crate::{
    compute::support::{Placed, Sample, assert_gives, every_shape},
    support::queue,
};

#[test]
fn transposing_exchanges_rows_and_columns() {
    let mut rng = Rng::with_seed(3);
    for queue in &every_shape() {
        for shape @ [width, height] in shapes(&mut rng) {
            let x: Vec<_> = (0..width * height).map(|_| f32::any(&mut rng)).collect();
            let (xs, mut found) =
                (Placed::new(queue, &mut rng, &x), Placed::new(queue, &mut rng, &x));
            xs.view().grid(shape).unwrap().transpose_into(queue, &mut found.view_mut()).unwrap();
            let expected: Vec<_> =
                (0..x.len()).map(|i| x[i % height * width + i / height]).collect();
            found.assert_holds(queue, &format!("{shape:?}"), &expected);
        }
    }
}

#[test]
fn a_part_of_a_grid_has_only_its_own_elements() {
    let queue = queue();
    let x: Vec<u8> = (0..200).collect();
    let x = Buffer::from_slice(&queue, &x).unwrap();
    let part = x.slice(20..).unwrap().grid([20, 9]).unwrap().part([17, 7], [3, 2]).unwrap();
    assert_gives(&queue, "columns", part.columns().max(&queue), [197, 198, 199]);
    let (bytes, wide) = part.iter().map(|x| (x, x.cast::<u64>())).transpose(&queue, 3).unwrap();
    assert_gives(&queue, "bytes", Ok(bytes), [177, 197, 178, 198, 179, 199]);
    assert_gives(&queue, "words", Ok(wide), [177, 197, 178, 198, 179, 199]);
}

#[test]
fn a_repeated_row_and_column_make_an_outer_product() {
    let queue = queue();
    let [row, column] =
        [&[1, 2, 3][..], &[10, 100]].map(|x| Buffer::from_slice(&queue, x).unwrap());
    let products = row.iter().repeat(2).zip(column.iter().repeat_each(3)).map(|(a, b)| a * b);
    assert_gives(&queue, "products", products.rev().collect(&queue), [300, 200, 100, 30, 20, 10]);
}

#[test]
fn elements_may_have_several_numbers() {
    let queue = queue();
    let pixels: Vec<_> = (0..6u8).map(|i| [i, 10 * i, 200 - i]).collect();
    let device = Buffer::from_slice(&queue, &pixels).unwrap();
    let found = device.grid([3, 2]).unwrap().transpose(&queue).unwrap();
    assert_eq!(found.to_vec(&queue).unwrap(), [0, 3, 1, 4, 2, 5].map(|i| pixels[i]));

    let points = [1.0, 2.0, 4.0, 8.0].map(|x| Float2::from([x, -x]));
    let points = Buffer::from_slice(&queue, &points).unwrap();
    let sums = points.grid([2, 2]).unwrap().columns().sum(&queue).unwrap();
    assert_eq!(sums.to_vec(&queue).unwrap(), [5.0, 10.0].map(|x| Float2::from([x, -x])));
}
