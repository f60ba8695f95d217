mod buffer;
mod host;
mod lifetime;
mod out_of_memory;
mod pool;
mod rect;
