//! Images, shared virtual memory, several devices, raw handles and other crates.
