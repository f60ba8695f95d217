// The few operations that differ between devices. Everything else is written once, on top of them.
//
// A work-group of GROUP items is made of warps of WARP lanes that can exchange words:
//   WARP_PTX        NVIDIA's warps, through inline PTX
//   WARP_SUB_GROUP  OpenCL sub-groups of that size, through SHUFFLES or else local memory
//   WARP_EMULATED   the whole group acts as one warp, through local memory and barriers
// Every lane of a warp must reach an exchange together.

// Warnings would be about code that the user did not write. On NVIDIA, `-w` would also silence
// every later build in the process.
#pragma clang diagnostic ignored "-Weverything"

#define WARPS (GROUP / WARP)
#ifndef INLINE
#define INLINE static inline __attribute__((always_inline))
#endif
#define UNROLL _Pragma("unroll")
// For a CPU's loop whose iterations do not use each other's memory. Several vectors at once hide
// latency.
#define INDEPENDENT _Pragma("clang loop vectorize(assume_safety) interleave_count(4)")
#define GROUP_SIZE __attribute__((reqd_work_group_size(GROUP, 1, 1)))

// Starts a kernel that has one work-item to a group. Otherwise PoCL 7 can run its loops twice.
#define ONLY_WORK_ITEM if (get_local_id(0) > 0) return

#if defined(WARP_PTX)

#define KERNEL kernel GROUP_SIZE

INLINE uint thread_id(void) { return get_local_id(0); }

INLINE uint warp_shuffle(uint word, uint lane, local uint* exchange) {
    asm volatile("shfl.sync.idx.b32 %0, %0, %1, 31, -1;" : "+r"(word) : "r"(lane));
    return word;
}

// Makes the local memory that a warp wrote visible to its own lanes.
INLINE void warp_barrier(void) { asm volatile("bar.warp.sync -1;" ::: "memory"); }

// One bit for each lane in which `condition` holds.
INLINE uint warp_ballot(bool condition) {
    uint lanes;
    asm volatile("{ .reg .pred set; setp.ne.u32 set, %1, 0; vote.sync.ballot.b32 %0, set, -1; }"
                 : "=r"(lanes)
                 : "r"((uint)condition));
    return lanes;
}

// One bit for each lane that has the same `number`, which is below the constant `limit`. Eight votes
// take half the time of one `match.any`.
INLINE uint lanes_agreeing(uint number, uint limit) {
    uint lanes = ~0u;
    UNROLL for (uint bit = 1; bit < limit; bit *= 2) {
        uint agreeing;
        asm volatile("{ .reg .pred set; setp.ne.u32 set, %1, 0;"
                     "  vote.sync.ballot.b32 %0, set, -1; @!set not.b32 %0, %0; }"
                     : "=r"(agreeing)
                     : "r"(number & bit));
        lanes &= agreeing;
    }
    return lanes;
}

#elif defined(WARP_SUB_GROUP)

#ifdef cl_khr_subgroups
#pragma OPENCL EXTENSION cl_khr_subgroups : enable
#endif

// The host checks that the compiler has obeyed. AMD's ignores this: there a warp is a wavefront or
// half of one, whose lanes run in step.
#define KERNEL kernel GROUP_SIZE __attribute__((intel_reqd_sub_group_size(WARP)))

INLINE uint thread_id(void) {
    return get_sub_group_id() * get_max_sub_group_size() + get_sub_group_local_id();
}

#if SHUFFLES
INLINE uint warp_shuffle(uint word, uint lane, local uint* exchange) {
    const uint source = get_sub_group_local_id() / WARP * WARP + lane % WARP;
#ifdef cl_intel_subgroups
    return intel_sub_group_shuffle(word, source);
#else
    return sub_group_shuffle(word, source);
#endif
}
#endif

INLINE void warp_barrier(void) { sub_group_barrier(CLK_LOCAL_MEM_FENCE); }

#else

#define KERNEL kernel GROUP_SIZE

INLINE uint thread_id(void) { return get_local_id(0); }

INLINE void warp_barrier(void) { barrier(CLK_LOCAL_MEM_FENCE); }

#endif

// `warp_shuffle_words` replaces `count` words by those of another lane. A kernel that calls it
// declares `exchange` with EXCHANGE_MEMORY_FOR.
#if !SHUFFLES

#define EXCHANGE_MEMORY_FOR(count) local uint exchange[(count) * GROUP]

// All words share one pair of barriers. With a pair for each, PoCL 7 mixes the words up.
INLINE void warp_shuffle_words(uint* words, uint count, uint lane, local uint* exchange) {
    const uint source = (WARPS > 1 ? thread_id() / WARP * WARP : 0) + lane % WARP;
    UNROLL for (uint w = 0; w < count; w++) exchange[w * GROUP + thread_id()] = words[w];
    warp_barrier();
    UNROLL for (uint w = 0; w < count; w++) words[w] = exchange[w * GROUP + source];
    warp_barrier();
}

INLINE uint warp_shuffle(uint word, uint lane, local uint* exchange) {
    warp_shuffle_words(&word, 1, lane, exchange);
    return word;
}

#else

#define EXCHANGE_MEMORY_FOR(count) local uint* const exchange = 0

INLINE void warp_shuffle_words(uint* words, uint count, uint lane, local uint* exchange) {
    UNROLL for (uint w = 0; w < count; w++) words[w] = warp_shuffle(words[w], lane, exchange);
}

#endif

#define EXCHANGE_MEMORY EXCHANGE_MEMORY_FOR(1)

INLINE uint lane_id(void) { return thread_id() % WARP; }
INLINE uint warp_id(void) { return thread_id() / WARP; }

// Words that work-groups exchange while they run. Each is read and written whole, past any
// cache that other groups cannot see, and orders nothing else: a word must carry its own status.
#ifdef WARP_PTX

INLINE ulong load_shared_word(global ulong* address) {
    ulong word;
    asm volatile("ld.relaxed.gpu.global.u64 %0, [%1];" : "=l"(word) : "l"(address));
    return word;
}

INLINE void store_shared_word(global ulong* address, ulong word) {
    asm volatile("st.relaxed.gpu.global.u64 [%0], %1;" ::"l"(address), "l"(word));
}

#else

INLINE ulong load_shared_word(global ulong* address) { return *(volatile global ulong*)address; }

INLINE void store_shared_word(global ulong* address, ulong word) {
    *(volatile global ulong*)address = word;
}

#endif

// One wide load. Left to itself, NVIDIA's compiler splits it to share code with a narrow path.
INLINE uint4 load_16_bytes(global const uint4* address) {
#ifdef WARP_PTX
    uint x, y, z, w;
    asm volatile("ld.global.v4.u32 {%0, %1, %2, %3}, [%4];"
                 : "=r"(x), "=r"(y), "=r"(z), "=r"(w) : "l"(address));
    return (uint4)(x, y, z, w);
#else
    return *address;
#endif
}

// Asks for memory to be brought into the cache that all groups share.
INLINE void prefetch_line(global const void* address) {
#ifdef WARP_PTX
    asm volatile("prefetch.global.L2 [%0];" ::"l"(address));
#endif
}

// Leaves a word of a result for the host, which may be watching for the epoch while the kernel
// runs.
INLINE void report_word(global ulong* address, ulong epoch, uint word) {
    *(volatile global ulong*)address = epoch << 32 | word;
}
