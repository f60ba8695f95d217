mod grid;
mod misuse;
mod sort;
mod support;
mod totals;
