// Fills the viewport with a square frame of RGBA bytes.

override side: u32;
@group(0) @binding(0) var<storage> pixels: array<u32>;

// One triangle covers the whole viewport.
@vertex
fn corner(@builtin(vertex_index) index: u32) -> @builtin(position) vec4f {
    return vec4f(f32(index & 1) * 4 - 1, f32(index >> 1) * 4 - 1, 0, 1);
}

@fragment
fn shade(@builtin(position) position: vec4f) -> @location(0) vec4f {
    return unpack4x8unorm(pixels[u32(position.y) * side + u32(position.x) % side]);
}
