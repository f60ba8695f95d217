"""PyTorch's side of `cargo bench --bench workloads`, which embeds this script.

Each line of input is a call of a workload below, such as `row_sum(4096, 4096, 'f32')`. A workload
makes its data, and returns the work to time. The reply is a line with the median seconds, including
the wait for the device, by the method of `time_to_idle` in benches/support.
"""

import math
import statistics
import sys
import time

try:
    import torch
except ImportError:
    sys.exit("python3 has no PyTorch, so it is left out")
if not torch.cuda.is_available():
    sys.exit("PyTorch has no CUDA device, so it is left out")

# By Rust's names. PyTorch computes little with wide unsigned types, so signed ones stand in.
TYPES = {
    "f32": torch.float32, "f64": torch.float64, "u8": torch.uint8, "i8": torch.int8,
    "u16": torch.int16, "i16": torch.int16, "u32": torch.int32, "i32": torch.int32,
    "u64": torch.int64, "i64": torch.int64,
}


def numbers(shape, kind="f32", scale=1):
    """Uniform over [-scale, scale)."""
    return torch.empty(shape, device="cuda").uniform_(-scale, scale).to(TYPES[kind])


def keys(n, count, spread):
    """32-bit keys below `count`, as `Spread` describes them."""
    if spread == "Uniform":
        drawn = torch.randint(count, (n,), device="cuda")
    elif spread == "Zipf":
        logarithms = torch.empty(n, device="cuda").uniform_(0, math.log(count + 1))
        drawn = (logarithms.exp() - 1).long().clamp(max=count - 1)
    elif spread == "Sorted":
        drawn = torch.arange(n, device="cuda") * count // n
    else:
        drawn = torch.full((n,), (count - 1) // 2, device="cuda")
    return drawn.int()


def variance(n):
    x = numbers(n)
    return lambda: x.var(correction=0).item()


def argmax(n):
    x = numbers(n)
    return lambda: x.argmax().item()


def median(n):
    x = numbers(n)
    return lambda: x.median().item()


def argsort(n):
    x = numbers(n)
    return lambda: x.argsort(stable=True)


def histogram(n, bins, spread):
    x = keys(n, bins, spread)
    return lambda: torch.bincount(x, minlength=bins)


def largest(n, k, kind, scale, is_sorted):
    x = numbers(n, kind, scale)
    x = x.sort().values if is_sorted else x
    return lambda: x.topk(k)


def group_sum(n, groups, spread):
    """With atomics, so the sums differ from run to run."""
    index, x = keys(n, groups, spread), numbers(n)
    return lambda: torch.zeros(groups, device="cuda").index_add_(0, index, x)


def group_min(n, groups, spread):
    index, x = keys(n, groups, spread).long(), numbers(n)
    return lambda: x.new_full((groups,), math.inf).scatter_reduce_(0, index, x, "amin")


def key_sum(n, distinct):
    key, x = keys(n, distinct, "Uniform") * 2039, numbers(n)

    def work():
        found, index = key.unique(return_inverse=True)
        return found, x.new_zeros(len(found)).index_add_(0, index, x)

    return work


def row_sum(rows, columns, kind="f32", axis=1):
    x = numbers((rows, columns), kind)
    return lambda: x.sum(axis, dtype=x.dtype)


def row_scan(rows, columns, kind="f32", axis=1):
    x = numbers((rows, columns), kind)
    return lambda: x.cumsum(axis, dtype=x.dtype)


def row_sort(rows, columns, kind="f32", axis=1, scale=1):
    x = numbers((rows, columns), kind, scale)
    return lambda: x.sort(axis)


def transpose(rows, columns, kind="f32"):
    x = numbers((rows, columns), kind)
    return lambda: x.t().contiguous()


def softmax(rows, columns):
    x = numbers((rows, columns))
    return lambda: x.softmax(1)


def sparse_product(side, entries, spread):
    rows = keys(entries, side, spread).sort().values
    starts = torch.searchsorted(rows, torch.arange(side + 1, device="cuda").int()).int()
    columns = keys(entries, side, "Uniform")
    matrix = torch.sparse_csr_tensor(starts, columns, numbers(entries), (side, side))
    x = numbers(side)
    return lambda: matrix @ x


def time_to_idle(work, budget=0.02, warm_up=2, fewest=5, most=1000):
    times = []
    while len(times) < warm_up + fewest or (
        sum(times[warm_up:]) < budget and len(times) < warm_up + most
    ):
        torch.cuda.synchronize()
        start = time.perf_counter()
        work()
        torch.cuda.synchronize()
        times.append(time.perf_counter() - start)
    return statistics.median(times[warm_up:])


for call in sys.stdin:
    try:
        print(time_to_idle(eval(call)), flush=True)
    except Exception as error:
        print(f"PyTorch: {call.strip()}: {error}", file=sys.stderr)
        print(flush=True)
