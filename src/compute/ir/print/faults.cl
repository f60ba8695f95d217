
// Whether the record has a fault already. A simulator takes a plain read of it for a race.
#ifdef FINDS_RACES
#define HAS_FAULT atomic_or((volatile global uint*)fault_record, 0)
#else
#define HAS_FAULT fault_record[1]
#endif

// The hint keeps a report from taking the registers of the loop around it.
#if CPU && defined(__clang__)
#define FAILS(check) __builtin_expect(!(check), 0)
#else
#define FAILS(check) !(check)
#endif

// On NVIDIA the host may see an algorithm's result while its kernel still runs. It must see a fault
// first.
#ifdef WARP_PTX
#define FLUSH_FAULT asm volatile("membar.sys;" ::: "memory")
#else
#define FLUSH_FAULT
#endif

// The record is a claim, the site, the index and the length. The host reads the site first.
#define REPORT_FAULT(site, index, len)                                           \
    if (atomic_cmpxchg((volatile global uint*)fault_record, 0, 1) == 0) {        \
        fault_record[2] = index;                                                 \
        fault_record[3] = len;                                                   \
        mem_fence(CLK_GLOBAL_MEM_FENCE);                                         \
        fault_record[1] = site;                                                  \
        FLUSH_FAULT;                                                             \
    }
