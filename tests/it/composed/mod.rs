//! The algorithms that are built on the primitives, each against `std`.

mod adaptors;
mod compare;
mod counting;
mod in_place;
mod indices;
mod misuse;
mod runs;
mod search;
mod sorted;
mod support;
