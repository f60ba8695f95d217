//! Gravity between all pairs of bodies. A body is its position, and then its mass.

use safecl::{
    Float3, Float4,
    compute::{Group, Out, Real},
};

pub const GROUP: usize = 128;
/// Added to each squared distance, so that a body does not pull on itself.
const SOFTENING: f32 = 0.01;

/// Adds the pull of `other` to the acceleration of `body`.
#[safecl::device]
pub fn add_pull(acceleration: Float3, body: Float4, other: Float4) -> Float3 {
    let [x, y, z] = [other.x() - body.x(), other.y() - body.y(), other.z() - body.z()];
    let nearness = x.mul_add(x, y.mul_add(y, z.mul_add(z, SOFTENING))).rsqrt();
    let strength = other.w() * nearness * (nearness * nearness);
    Float3::new([x, y, z]).mul_add(Float3::splat(strength), acceleration)
}

/// Past the end, bodies have no mass.
#[safecl::device]
fn body_at(bodies: &[Float4], index: usize) -> Float4 {
    bodies.get(index).copied().unwrap_or(Float4::splat(0.0))
}

/// A group reads each body once, and shares it through a tile.
#[safecl::kernel(group = GROUP)]
pub fn accelerate(group: Group, velocities: Out<Float3>, bodies: &[Float4], time: f32) {
    let body = body_at(bodies, group.index());
    let mut tile = group.tile();
    let mut acceleration = Float3::splat(0.0);
    for start in (0..bodies.len()).step_by(GROUP) {
        let others = tile.share(body_at(bodies, start + group.local_index()));
        for k in 0..GROUP {
            acceleration = add_pull(acceleration, body, others[k]);
        }
    }
    velocities.set(velocities.get() + acceleration * time);
}
