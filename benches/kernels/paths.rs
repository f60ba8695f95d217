//! A path tracer: structs, vectors, helpers with `&mut`, a constant table, `match` and a bit cast.

use safecl::{
    Buffer, Float3, Result,
    compute::{Item, Out},
};

use crate::case::{Bench, Case, cover, samples};

pub const CASE: Case = Case { name: "paths", source: render::source, run };

safecl::element_struct! {
    struct Sphere { centre: Float3, colour: Float3, radius: f32, material: u32, _pad: [u32; 2] }
}

safecl::element_struct! {
    struct Ray { origin: Float3, direction: Float3 }
}

const MATTE: u32 = 0;
const MIRROR: u32 = 1;
const LAMP: u32 = 2;
const BOUNCES: usize = 4;
/// Where the rays pass through a pixel.
const OFFSETS: [[f32; 2]; 4] = [[0.375, 0.125], [0.875, 0.375], [0.125, 0.625], [0.625, 0.875]];

/// A number in `-1.0..1.0`, from a xorshift generator.
#[safecl::device]
fn random(state: &mut u32) -> f32 {
    *state ^= *state << 13;
    *state ^= *state >> 17;
    *state ^= *state << 5;
    f32::from_bits(0x4000_0000 | (*state >> 9)) - 3.0
}

#[safecl::device]
fn fused_dot(a: Float3, b: Float3) -> f32 {
    a.x().mul_add(b.x(), a.y().mul_add(b.y(), a.z() * b.z()))
}

#[safecl::device]
fn unit(vector: Float3) -> Float3 {
    vector * (1.0 / fused_dot(vector, vector).sqrt())
}

/// The first sphere that the ray meets, and how far away that is.
#[safecl::device]
fn first_hit(ray: &Ray, spheres: &[Sphere]) -> Option<(usize, f32)> {
    let (mut nearest, mut least) = (0, f32::INFINITY);
    for (index, sphere) in spheres.iter().enumerate() {
        let gap = sphere.centre - ray.origin;
        let along = fused_dot(gap, ray.direction);
        let square = along.mul_add(along, sphere.radius * sphere.radius - fused_dot(gap, gap));
        if square > 0.0 {
            let distance = along - square.sqrt();
            if distance > 1e-3 && distance < least {
                (nearest, least) = (index, distance);
            }
        }
    }
    (least < f32::INFINITY).then_some((nearest, least))
}

/// The light that comes back along the ray.
#[safecl::device]
fn follow(ray: &mut Ray, spheres: &[Sphere], state: &mut u32) -> Float3 {
    let mut tint = Float3::splat(1.0);
    for _ in 0..BOUNCES {
        let Some((index, distance)) = first_hit(ray, spheres) else {
            return tint * ray.direction.y().mul_add(0.25, 0.5);
        };
        let sphere = &spheres[index];
        ray.origin = ray.direction.mul_add(Float3::splat(distance), ray.origin);
        let normal = unit(ray.origin - sphere.centre);
        tint *= sphere.colour;
        ray.direction = match sphere.material {
            MATTE => {
                unit(normal + unit(Float3::new([random(state), random(state), random(state)])))
            }
            MIRROR => ray.direction - normal * (2.0 * fused_dot(normal, ray.direction)),
            _ => return tint,
        };
    }
    Float3::splat(0.0)
}

#[safecl::device]
fn pixel([x, y]: [usize; 2], side: usize, spheres: &[Sphere]) -> Float3 {
    let mut state = ((y * side + x) as u32).wrapping_mul(0x9e37_79b9) | 1;
    let (mut light, scale) = (Float3::splat(0.0), 1.0 / side as f32);
    for [right, down] in OFFSETS {
        let aim = [(x as f32 + right) * scale - 0.5, 0.5 - (y as f32 + down) * scale, 1.0];
        let mut ray = Ray { origin: Float3::splat(0.0), direction: unit(Float3::new(aim)) };
        light += follow(&mut ray, spheres, &mut state);
    }
    light * 0.25
}

#[safecl::kernel(group = [16, 8])]
fn render(item: Item<2>, picture: Out<Float3>, spheres: &[Sphere]) {
    picture.set(pixel(item.position(), item.range()[0], spheres));
}

/// A floor, and three rows of three balls.
fn scene() -> Vec<Sphere> {
    let sphere = |centre, radius, material| {
        let (centre, colour) = (Float3::new(centre), Float3::new([0.9, 0.7, 0.5]));
        Sphere { centre, colour, radius, material, _pad: [0; 2] }
    };
    let balls = (0..9).map(|k| {
        let centre = [(k % 3) as f32 * 1.3 - 1.3, (k / 3) as f32 * 1.2 - 1.0, 4.0];
        sphere(centre, 0.55, [MATTE, MIRROR, MATTE, LAMP][k % 4])
    });
    balls.chain([sphere([0.0, -21.6, 4.0], 20.0, MATTE)]).collect()
}

fn run(bench @ Bench { queue, .. }: &Bench) -> Result<[f64; 2]> {
    let (side, scene) = (bench.size(2048, 96), scene());
    let spheres = Buffer::from_slice(queue, &scene)?;
    let peer = bench.build(include_str!("paths.cl"))?.kernel("render")?;
    bench.compare(
        &|| Buffer::<Float3>::zeroed(queue, side * side),
        [&|picture| render(queue, [side; 2], picture, &spheres), &|picture| {
            let arguments = (picture, &spheres, side as u32, scene.len() as u32);
            // SAFETY: the kernel stays below the lengths, and each work-item writes its own pixel.
            unsafe { peer.launch(queue, cover([side; 2], [16, 8]), arguments) }
        }],
        |picture| {
            let found = picture.to_vec(queue)?;
            let differs = |&index: &usize| {
                let expected = pixel([index % side, index / side], side, &scene);
                !(0.0..1e-3).contains(&(found[index] - expected).length())
            };
            // Where roots do not round correctly, a ray that grazes a sphere may take another path.
            assert!(samples(side * side, 1000).filter(differs).count() < 15);
            Ok(())
        },
    )
}
