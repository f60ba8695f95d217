//! Raw handles, and other crates' types.
