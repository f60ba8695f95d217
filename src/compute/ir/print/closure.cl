
// Marks a private array with computed indices. No vectoriser reads a volatile one ahead of its check.
#ifdef SPECULATES_PRIVATE_LOADS
#define INDEXED volatile
#else
#define INDEXED
#endif

// The spare lanes of llvmpipe's vectors run too, on zeros, and could keep a loop going.
#define LEAVE_SPARE_LANES if (LIMITS_LOOPS && get_local_id(0) >= GROUP) return
