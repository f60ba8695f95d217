mod clblast;
mod crates;
mod raw;
mod user_event;
#[cfg(feature = "wgpu")]
mod wgpu;
