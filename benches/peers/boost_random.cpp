// Boost.Compute's random numbers, as a peer for benches/surface/random.rs. They come from Threefry, the only one of its
// engines that fills an array in one launch.
#define CL_TARGET_OPENCL_VERSION 120
#define BOOST_ALLOW_DEPRECATED_HEADERS
#include <boost/compute/algorithm.hpp>
#include <boost/compute/container/vector.hpp>
#include <boost/compute/random.hpp>
#include <boost/compute/random/threefry_engine.hpp>

#include "method.hpp"

namespace compute = boost::compute;

struct Peer {
    compute::command_queue queue = compute::system::default_queue();
    std::string device() { return queue.get_device().name(); }
    void finish() { queue.finish(); }
};

class RandomCells {
  public:
    RandomCells(Peer &peer, size_t len) : peer(peer), queue(peer.queue), len(len) {}

    double bits() {
        auto generate = [&](auto &out, auto &engine) { engine.generate(out.begin(), out.end(), queue); };
        return store<uint32_t>(generate, 2147483648.0, 1.24e9);
    }

    double uniform_float() { return draw<float>(compute::uniform_real_distribution<float>(1, 3), 2, 0.58); }
    double uniform_int() { return draw<uint32_t>(compute::uniform_int_distribution<uint32_t>(1, 6), 3.5, 1.71); }
    double normal() { return draw<float>(compute::normal_distribution<float>(5, 2), 5, 2); }
    double bernoulli() { return draw<uint8_t>(compute::bernoulli_distribution<float>(0.3f), 0.3, 0.46); }

    double discrete() {
        std::vector<double> weights(100);
        std::iota(weights.begin(), weights.end(), 0);
        return draw<uint32_t>(compute::discrete_distribution<uint32_t>(weights.begin(), weights.end()), 66.333, 23.5);
    }

    double shuffle() {
        compute::vector<uint32_t> all(len, queue.get_context());
        compute::iota(all.begin(), all.end(), 0, queue);
        double time = time_to_idle(peer, [&] { compute::random_shuffle(all.begin(), all.end(), queue); });
        check(total(all) == double(len) * (len - 1) / 2);
        return time;
    }

  private:
    Peer &peer;
    compute::command_queue &queue;
    size_t len;

    template <class T> double total(const compute::vector<T> &array) {
        std::vector<T> host(len);
        compute::copy(array.begin(), array.begin() + len, host.begin(), queue);
        return std::accumulate(host.begin(), host.end(), 0.0);
    }

    template <class T, class Distribution> double draw(Distribution distribution, double mean, double deviation) {
        auto generate = [&](auto &out, auto &engine) { distribution.generate(out.begin(), out.end(), engine, queue); };
        return store<T>(generate, mean, deviation);
    }

    template <class T, class Generate> double store(Generate generate, double mean, double deviation) {
        // Normal numbers come in pairs.
        compute::vector<T> out(len + len % 2, queue.get_context());
        compute::threefry_engine<> engine(queue);
        double time = time_to_idle(peer, [&] { generate(out, engine); });
        check(std::abs(total(out) / len - mean) <= 5 * deviation / std::sqrt(len));
        return time;
    }
};

int main(int argc, char **argv) {
    using C = RandomCells;
    return run_named<Peer, C>(argc, argv,
                              {
                                  {"random-bits", &C::bits},
                                  {"random-uniform-float", &C::uniform_float},
                                  {"random-uniform-int", &C::uniform_int},
                                  {"random-normal", &C::normal},
                                  {"random-bernoulli", &C::bernoulli},
                                  {"random-discrete", &C::discrete},
                                  {"random-shuffle", &C::shuffle},
                              });
}
