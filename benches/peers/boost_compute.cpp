// Boost.Compute as a peer. It runs on its default device: see BOOST_COMPUTE_DEFAULT_DEVICE.
#define CL_TARGET_OPENCL_VERSION 120
#define BOOST_ALLOW_DEPRECATED_HEADERS
#include <boost/compute/algorithm.hpp>
#include <boost/compute/container/vector.hpp>
#include <boost/compute/lambda.hpp>

#include "cells.hpp"

namespace compute = boost::compute;
using compute::lambda::_1;
using compute::lambda::_2;
using compute::lambda::get;

class BoostCompute {
    template <class T> using Array = compute::vector<T>;
    compute::command_queue queue = compute::system::default_queue();

  public:
    std::string device() { return queue.get_device().name(); }
    void finish() { queue.finish(); }

    template <class T> Array<T> upload(const std::vector<T> &host) { return {host.begin(), host.end(), queue}; }

    template <class T> std::vector<T> download(const Array<T> &array) {
        std::vector<T> host(array.size());
        compute::copy(array.begin(), array.end(), host.begin(), queue);
        return host;
    }

    template <class T> void copy(const Array<T> &from, Array<T> &to) {
        compute::copy(from.begin(), from.end(), to.begin(), queue);
    }

    void saxpy(float a, const Array<float> &x, Array<float> &y) {
        compute::transform(x.begin(), x.end(), y.begin(), y.begin(), a * _1 + _2, queue);
    }

    template <class T> T sum(const Array<T> &x) {
        T total;
        compute::reduce(x.begin(), x.end(), &total, queue);
        return total;
    }

    // `inner_product` would add floats on one work-item.
    float dot(const Array<float> &x, const Array<float> &y) {
        float total;
        auto pairs = compute::make_zip_iterator(boost::make_tuple(x.begin(), y.begin()));
        compute::transform_reduce(pairs, pairs + x.size(), &total, get<0>(_1) * get<1>(_1), compute::plus<float>(),
                                  queue);
        return total;
    }

    template <class T> void scan(const Array<T> &x, Array<T> &out) {
        compute::inclusive_scan(x.begin(), x.end(), out.begin(), queue);
    }

    template <class T> size_t keep_even(const Array<T> &x, Array<T> &out) {
        return compute::copy_if(x.begin(), x.end(), out.begin(), (_1 & 1) == 0, queue) - out.begin();
    }

    template <class T> void sort(Array<T> &keys) { compute::sort(keys.begin(), keys.end(), queue); }

    template <class T> void sort_pairs(Array<T> &keys, Array<T> &values) {
        compute::stable_sort_by_key(keys.begin(), keys.end(), values.begin(), queue);
    }
};

int main(int argc, char **argv) { return run_cells<BoostCompute>(argc, argv); }
