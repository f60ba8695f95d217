//! Sources, diagnostics, types and the cache.
