#!/usr/bin/env python3
"""PyOpenCL as a peer, with a memory pool and every kernel built before it is timed.

It runs on the first device whose name contains PEER_DEVICE. Arguments, method and output are those
of benches/algorithms.rs.
"""

import os
import sys
import time

import numpy as np
import pyopencl as cl
import pyopencl.array as cl_array
from pyopencl.algorithm import RadixSort
from pyopencl.elementwise import ElementwiseKernel
from pyopencl.scan import GenericScanKernel, InclusiveScanKernel
from pyopencl.tools import ImmediateAllocator, MemoryPool

WARM_UP, FEWEST, MOST, ENOUGH_SECONDS = 2, 5, 1000, 0.1

devices = (device for platform in cl.get_platforms() for device in platform.get_devices())
context = cl.Context([next(device for device in devices if os.environ.get("PEER_DEVICE", "") in device.name)])
queue = cl.CommandQueue(context)
pool = MemoryPool(ImmediateAllocator(queue))
random = np.random.default_rng(1)


def floats(length):
    return random.random(length, np.float32) * 2 - 1


def integers(length):
    return random.integers(0, 2**32, length, np.uint32)


def upload(host):
    return cl_array.to_device(queue, host, allocator=pool)


def check(right):
    if not right:
        sys.exit("pyopencl: wrong result")


def check_sum(found, terms):
    check(abs(found - terms.sum(dtype=np.float64)) <= 2e-3 * len(terms) ** 0.5)


def median(run):
    """Returns the median microseconds until `run` has completed, and its last result."""
    for _ in range(WARM_UP):
        result = run()
    queue.finish()
    times = []
    while len(times) < FEWEST or (sum(times) < ENOUGH_SECONDS and len(times) < MOST):
        start = time.perf_counter()
        result = run()
        queue.finish()
        times.append(time.perf_counter() - start)
    return sorted(times)[len(times) // 2] * 1e6, result


def saxpy(length):
    x, y = floats(length), floats(length)
    xs, ys = upload(x), upload(y)
    kernel = ElementwiseKernel(context, "float a, const float *x, float *y", "y[i] += a * x[i]")
    kernel(2, xs, ys)
    check(np.array_equal(ys.get(), 2 * x + y))
    return median(lambda: kernel(2, xs, ys))[0]


def total(length):
    x = floats(length)
    xs = upload(x)
    micros, found = median(lambda: cl_array.sum(xs).get())
    check_sum(found, x)
    return micros


def dot(length):
    x, y = floats(length), floats(length)
    xs, ys = upload(x), upload(y)
    micros, found = median(lambda: cl_array.dot(xs, ys).get())
    check_sum(found, x * y)
    return micros


def scan(length):
    x = integers(length)
    xs, out = upload(x), upload(x)
    kernel = InclusiveScanKernel(context, np.uint32, "a + b", neutral="0")
    micros, _ = median(lambda: kernel(xs, out, allocator=pool))
    check(np.array_equal(out.get(), x.cumsum(dtype=np.uint32)))
    return micros


def keep_even(length):
    x = integers(length)
    xs, out, count = upload(x), upload(x), upload(np.zeros(1, np.int32))
    # The scan behind `copy_if`, which itself cannot write into an existing array.
    kernel = GenericScanKernel(
        context,
        np.int32,
        arguments="unsigned *x, unsigned *out, int *count",
        input_expr="(x[i] & 1) == 0",
        scan_expr="a + b",
        neutral="0",
        output_statement="if (prev_item != item) out[item - 1] = x[i]; if (i + 1 == N) *count = item;",
    )

    def run():
        kernel(xs, out, count, allocator=pool)
        return count.get()[0]

    micros, kept = median(run)
    check(np.array_equal(out.get()[:kept], x[x & 1 == 0]))
    return micros


def timed_sort(**arrays):
    arguments = ", ".join(f"unsigned *{name}" for name in arrays)
    sorter = RadixSort(context, arguments, key_expr="keys[i]", sort_arg_names=list(arrays))
    inputs = [upload(array) for array in arrays.values()]
    micros, (outputs, _) = median(lambda: sorter(*inputs, key_bits=32, allocator=pool))
    return micros, *(output.get() for output in outputs)


def sort(length):
    keys = integers(length)
    micros, found = timed_sort(keys=keys)
    check(np.array_equal(found, np.sort(keys)))
    return micros


def sort_pairs(length):
    keys = integers(length)
    micros, found, indices = timed_sort(keys=keys, values=np.arange(length, dtype=np.uint32))
    pairs = found.astype(np.uint64) << np.uint64(32) | indices
    check(np.array_equal(keys[indices], found) and (pairs[:-1] < pairs[1:]).all())
    return micros


CELLS = {
    "saxpy": saxpy,
    "sum": total,
    "dot": dot,
    "scan": scan,
    "filter": keep_even,
    "sort": sort,
    "sort-pairs": sort_pairs,
}

print("#", context.devices[0].name)
for name in filter(CELLS.__contains__, sys.argv[1:]):
    for length in map(int, filter(str.isdigit, sys.argv[1:])):
        print(f"{name}\t{length}\t{CELLS[name](length):.1f}", flush=True)
