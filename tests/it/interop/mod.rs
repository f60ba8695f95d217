mod clblast;
mod crates;
mod raw;
mod user_event;
