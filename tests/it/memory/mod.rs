mod buffer;
mod host;
mod pool;
mod rect;
