//! Sampled reads and pixel writes.

use safecl::{
    Capabilities, Float4, Image2d, Image3d,
    compute::{Group, Item, Out, OutImage, Texture},
    pixel::Rgba,
};

use super::support::{buffer, translations};
use crate::support::{assert_refused, lacks, queue};

#[safecl::kernel(group = [2, 2])]
fn blend(group: Group<2>, out: OutImage<Rgba<f32>>, image: &Texture<Rgba<f32>>) {
    let [x, y] = group.position();
    out.set(Float4::new([
        image.clamped([x - 1, y + 1]).x(),
        image.sample([x as f32 + 1.0, y as f32 + 0.5]).x(),
        image.sample([f32::NAN, f32::INFINITY]).x(),
        (image.width() * 10 + image.height()) as f32,
    ]));
}

#[test]
fn reads_stop_at_the_edge_and_writes_at_the_range() {
    if lacks(Capabilities::IMAGES) {
        return;
    }
    for queue in translations() {
        let pixels = Vec::from_iter((0..9).map(|i| [i as f32; 4]));
        let image = Image2d::from_slice(&queue, [3, 3], &pixels).unwrap();
        let mut out = Image2d::zeroed(&queue, [3, 3]).unwrap();
        assert_refused(blend(&queue, [4, 3], &mut out, &image), &["an image of [4, 3]"]);
        blend(&queue, [3, 3], &mut out, &image).unwrap();
        let at = |x: i32, y: i32| (y.clamp(0, 2) * 3 + x.clamp(0, 2)) as f32;
        let pixel = |x, y| [at(x - 1, y + 1), (at(x, y) + at(x + 1, y)) / 2.0, 6.0, 33.0];
        let expected = Vec::from_iter((0..9).map(|i| pixel(i % 3, i / 3)));
        assert_eq!(out.to_vec(&queue).unwrap(), expected);
    }
}

#[safecl::kernel]
fn column(item: Item, out: Out<i32>, volume: &Texture<Rgba<i16>, 3>) {
    out.set(volume.clamped([volume.shape()[0], 0, item.index()]).w());
}

#[test]
fn a_volume_of_integers_is_read() {
    if lacks(Capabilities::IMAGES) {
        return;
    }
    let queue = queue();
    let pixels = Vec::from_iter((0..8).map(|i| [0, 0, 0, -i]));
    let volume = Image3d::from_slice(&queue, [2, 2, 2], &pixels).unwrap();
    let mut out = buffer(&queue, [0; 3]);
    column(&queue, 3, &mut out, &volume).unwrap();
    assert_eq!(out.to_vec(&queue).unwrap(), [-1, -5, -5]);
}
