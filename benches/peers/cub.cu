// CUB as a peer, with a plain CUDA kernel for saxpy. No allocation is timed.
#include <cub/device/device_radix_sort.cuh>
#include <cub/device/device_reduce.cuh>
#include <cub/device/device_scan.cuh>
#include <cub/device/device_select.cuh>
#include <memory>
#include <thrust/iterator/counting_iterator.h>

#include "cells.hpp"

static void must(cudaError_t status) {
    if (status != cudaSuccess) throw std::runtime_error(cudaGetErrorString(status));
}

template <class T> using Memory = std::unique_ptr<T, cudaError_t (*)(void *)>;

template <class T> Memory<T> allocate(size_t len) {
    T *memory;
    must(cudaMalloc(&memory, len * sizeof(T)));
    return {memory, cudaFree};
}

// CUB does not sort in place, so each array has a spare of its own length.
template <class T> struct Array {
    int len;
    Memory<T> data = allocate<T>(len), spare = allocate<T>(len);

    T *get() const { return data.get(); }
    cub::DoubleBuffer<T> both() { return {data.get(), spare.get()}; }
    void follow(cub::DoubleBuffer<T> &sorted) {
        if (sorted.Current() != get()) data.swap(spare);
    }
};

__global__ void saxpy_kernel(float a, const float *x, float *y, int len) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < len) y[i] += a * x[i];
}

struct Product {
    const float *x, *y;
    __device__ float operator()(int i) const { return x[i] * y[i]; }
};

struct IsEven {
    template <class T> __device__ bool operator()(T x) const { return (x & 1) == 0; }
};

class Cub {
    size_t scratch_bytes = size_t{1} << 30;
    Memory<char> scratch = allocate<char>(scratch_bytes);
    Memory<uint64_t> slot = allocate<uint64_t>(1);

    template <class T> T *result() { return reinterpret_cast<T *>(slot.get()); }

    template <class T> T fetch_result() {
        T value;
        must(cudaMemcpy(&value, slot.get(), sizeof value, cudaMemcpyDeviceToHost));
        return value;
    }

  public:
    std::string device() {
        cudaDeviceProp properties;
        must(cudaGetDeviceProperties(&properties, 0));
        return properties.name;
    }

    void finish() { must(cudaStreamSynchronize(0)); }

    template <class T> Array<T> upload(const std::vector<T> &host) {
        Array<T> array{int(host.size())};
        must(cudaMemcpy(array.get(), host.data(), host.size() * sizeof(T), cudaMemcpyHostToDevice));
        return array;
    }

    template <class T> std::vector<T> download(const Array<T> &array) {
        std::vector<T> host(array.len);
        must(cudaMemcpy(host.data(), array.get(), host.size() * sizeof(T), cudaMemcpyDeviceToHost));
        return host;
    }

    template <class T> void copy(const Array<T> &from, Array<T> &to) {
        must(cudaMemcpy(to.get(), from.get(), from.len * sizeof(T), cudaMemcpyDeviceToDevice));
    }

    void saxpy(float a, const Array<float> &x, Array<float> &y) {
        saxpy_kernel<<<(x.len + 255) / 256, 256>>>(a, x.get(), y.get(), x.len);
    }

    template <class T> T sum(const Array<T> &x) {
        must(cub::DeviceReduce::Sum(scratch.get(), scratch_bytes, x.get(), result<T>(), x.len));
        return fetch_result<T>();
    }

    float dot(const Array<float> &x, const Array<float> &y) {
        must(cub::DeviceReduce::TransformReduce(scratch.get(), scratch_bytes, thrust::counting_iterator<int>(0),
                                                result<float>(), x.len, cuda::std::plus<>{},
                                                Product{x.get(), y.get()}, 0.0f));
        return fetch_result<float>();
    }

    template <class T> void scan(const Array<T> &x, Array<T> &out) {
        must(cub::DeviceScan::InclusiveSum(scratch.get(), scratch_bytes, x.get(), out.get(), x.len));
    }

    template <class T> size_t keep_even(const Array<T> &x, Array<T> &out) {
        must(cub::DeviceSelect::If(scratch.get(), scratch_bytes, x.get(), out.get(), result<int>(), x.len, IsEven{}));
        return fetch_result<int>();
    }

    template <class T> void sort(Array<T> &keys) {
        auto k = keys.both();
        must(cub::DeviceRadixSort::SortKeys(scratch.get(), scratch_bytes, k, keys.len));
        keys.follow(k);
    }

    template <class T> void sort_pairs(Array<T> &keys, Array<T> &values) {
        auto k = keys.both(), v = values.both();
        must(cub::DeviceRadixSort::SortPairs(scratch.get(), scratch_bytes, k, v, keys.len));
        keys.follow(k);
        values.follow(v);
    }
};

int main(int argc, char **argv) { return run_cells<Cub>(argc, argv); }
