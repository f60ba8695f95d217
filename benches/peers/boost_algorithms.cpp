// Boost.Compute as a peer for benches/surface/algorithms. Outputs are allocated before the timing starts. The cells that
// boost_compute.cpp has are not repeated here. Two more are left out because version 1.74 fails their checks:
// `lower_bound` on millions of items, and on NVIDIA `exclusive_scan` at an offset.
#define CL_TARGET_OPENCL_VERSION 120
#define BOOST_ALLOW_DEPRECATED_HEADERS
#include <boost/compute/algorithm.hpp>
#include <boost/compute/algorithm/find_end.hpp>
#include <boost/compute/algorithm/includes.hpp>
#include <boost/compute/algorithm/nth_element.hpp>
#include <boost/compute/container/vector.hpp>
#include <boost/compute/lambda.hpp>

#include "method.hpp"

namespace compute = boost::compute;
using compute::lambda::_1;
using Host = std::vector<uint32_t>;

#define ALL(range) (range).begin(), (range).end()

struct Peer {
    compute::command_queue queue = compute::system::default_queue();
    std::string device() { return queue.get_device().name(); }
    void finish() { queue.finish(); }
};

// Values on the host, and on the device after `offset` others.
struct Array {
    Host host;
    size_t offset;
    compute::vector<uint32_t> device;
    auto begin() { return device.begin() + offset; }
    auto end() { return device.end(); }
};

class AlgorithmCells {
    Peer &peer;
    compute::command_queue &queue;
    size_t len, offset = 0;

    Array upload(Host host) {
        Array array{std::move(host), offset, compute::vector<uint32_t>(queue.get_context())};
        array.device.resize(offset + array.host.size(), queue);
        compute::copy(ALL(array.host), array.begin(), queue);
        return array;
    }
    Array room(size_t size) { return upload(Host(size)); }
    // Odd values, so that 0 is not among them.
    Array random(uint64_t seed = 1) { return drawn(len, seed, [](uint32_t bits) { return bits | 1; }); }
    Array indices() { return drawn(len, 3, [&](uint32_t bits) { return bits % len; }); }
    Array sorted(size_t size, uint64_t seed) {
        return drawn(size, seed, [sum = 0u](uint32_t bits) mutable { return sum += bits % 8; });
    }
    Array runs() { return drawn(len, 4, [key = 0u](uint32_t bits) mutable { return key += bits % 5 == 0; }); }
    template <class F> Array drawn(size_t size, uint64_t seed, F f) {
        Host host = random_values<uint32_t>(size, seed);
        for (auto &value : host) value = f(value);
        return upload(std::move(host));
    }

    void expect(Array &array, const Host &expected) {
        Host found(expected.size());
        compute::copy(array.begin(), array.begin() + found.size(), found.begin(), queue);
        check(found == expected);
    }

    // Times `run`, whose result must be `expected`.
    template <class T, class Run> double gives(T expected, Run run) {
        T found{};
        double time = time_to_idle(peer, [&] { found = run(); });
        check(found == expected);
        return time;
    }

    // Times `run`, which must write what `on_host` does. Both take the start of the output, and return its end.
    template <class OnHost, class Run> double writes(OnHost on_host, Run run) {
        Host expected(len);
        expected.erase(on_host(expected.begin()), expected.end());
        Array out = room(len);
        double time = gives(expected.size(), [&] { return run(out.begin()) - out.begin(); });
        expect(out, expected);
        return time;
    }

    // Times `run` on fresh copies of `input`, which it must change as `on_host` does.
    template <class OnHost, class Run> double changes(Array input, OnHost on_host, Run run) {
        Array x = room(len);
        double time = time_to_idle(peer, [&] { run(x); }, [&] { compute::copy(ALL(input), x.begin(), queue); });
        on_host(input.host);
        expect(x, input.host);
        return time;
    }

  public:
    AlgorithmCells(Peer &peer, size_t len) : peer(peer), queue(peer.queue), len(len) {}

    template <double (AlgorithmCells::*cell)()> double in_view() { return offset = 3, (this->*cell)(); }

// For the algorithms that `std` has under the same name.
#define WRITES(name, ...) \
    writes([&](auto out) { return std::name(__VA_ARGS__); }, [&](auto out) { return compute::name(__VA_ARGS__, queue); })
#define SPAN(array) first(array, out), last(array, out)
    static auto first(Array &array, Host::iterator) { return array.host.begin(); }
    static auto last(Array &array, Host::iterator) { return array.host.end(); }
    static auto first(Array &array, compute::buffer_iterator<uint32_t>) { return array.begin(); }
    static auto last(Array &array, compute::buffer_iterator<uint32_t>) { return array.end(); }
#define UNARY(cell, input, name) \
    double cell() { Array x = input; return WRITES(name, SPAN(x), out); }
#define BINARY(cell, name) \
    double cell() { Array a = sorted(len / 2, 1), b = sorted(len - len / 2, 2); return WRITES(name, SPAN(a), SPAN(b), out); }

    UNARY(rev, random(), reverse_copy)
    UNARY(differences, random(), adjacent_difference)
    UNARY(dedup, runs(), unique_copy)
    BINARY(merge, merge)
    BINARY(set_union, set_union)
    BINARY(intersection, set_intersection)
    BINARY(difference, set_difference)
    BINARY(symmetric_difference, set_symmetric_difference)

    double map() {
        Array x = random();
        return writes([&](auto out) { return std::transform(ALL(x.host), out, [](uint32_t v) { return v * 3 + 1; }); },
                      [&](auto out) { return compute::transform(ALL(x), out, _1 * 3 + 1, queue); });
    }
    double range() {
        return writes([&](auto out) { return std::iota(out, out + len, 7), out + len; },
                      [&](auto out) { return compute::iota(out, out + len, 7u, queue), out + len; });
    }
    double exclusive_scan() {
        Array x = random();
        return WRITES(exclusive_scan, SPAN(x), out, 5u);
    }
    double chain() {
        Array x = random();
        return writes([&](auto out) { return std::rotate_copy(x.host.begin(), x.host.begin() + len / 3, x.host.end(), out); },
                      [&](auto out) { return compute::rotate_copy(x.begin(), x.begin() + len / 3, x.end(), out, queue), out + len; });
    }

    double count() {
        Array x = random();
        size_t expected = std::count_if(ALL(x.host), [](uint32_t v) { return v & 2; });
        return gives(expected, [&] { return compute::count_if(ALL(x), (_1 & 2) != 0, queue); });
    }
    double any() {
        Array x = random();
        return gives(false, [&] { return compute::any_of(ALL(x), _1 == 0, queue); });
    }
    double position() {
        Array x = random();
        return gives(len, [&] { return compute::find(ALL(x), 0u, queue) - x.begin(); });
    }
    double position_early() {
        Array x = random();
        size_t expected = std::find(ALL(x.host), x.host[len / 100]) - x.host.begin();
        return gives(expected, [&] { return compute::find(ALL(x), x.host[len / 100], queue) - x.begin(); });
    }
    double min() {
        Array x = random();
        return gives(*std::min_element(ALL(x.host)), [&] {
            uint32_t least;
            compute::reduce(ALL(x), &least, compute::min<uint32_t>(), queue);
            return least;
        });
    }
    double position_min() {
        Array x = random();
        return gives(*std::min_element(ALL(x.host)), [&] { return x.host[compute::min_element(ALL(x), queue) - x.begin()]; });
    }
    double is_sorted() {
        Array x = sorted(len, 1);
        return gives(true, [&] { return compute::is_sorted(ALL(x), queue); });
    }
    double is_partitioned() {
        Array x = sorted(len, 1);
        return gives(true, [&] { return compute::is_partitioned(ALL(x), _1 < 1000, queue); });
    }
    double eq() {
        Array x = random(), y = random();
        return gives(true, [&] { return compute::equal(ALL(x), y.begin(), queue); });
    }
    double mismatch() {
        Array x = random(), y = random();
        return gives(len, [&] { return compute::mismatch(ALL(x), y.begin(), queue).first - x.begin(); });
    }
    double cmp() {
        Array x = random(), y = random();
        return gives(false, [&] { return compute::lexicographical_compare(ALL(x), ALL(y), queue); });
    }
    double is_superset() {
        Array a = sorted(len - len / 2, 1), b = sorted(len / 2, 1);
        return gives(true, [&] { return compute::includes(ALL(a), ALL(b), queue); });
    }
    double find_subslice() {
        Array x = random();
        size_t start = len - len / 50 - 1;
        return gives(start, [&] { return compute::search(ALL(x), x.begin() + start, x.end(), queue) - x.begin(); });
    }
    double rfind_subslice() {
        Array x = random();
        return gives(size_t{0}, [&] { return compute::find_end(ALL(x), x.begin(), x.begin() + len / 50 + 1, queue) - x.begin(); });
    }
    double select_nth() {
        Array input = random(), x = room(len);
        double time = time_to_idle(
            peer, [&] { compute::nth_element(x.begin(), x.begin() + len / 3, x.end(), queue); },
            [&] { compute::copy(ALL(input), x.begin(), queue); });
        std::nth_element(input.host.begin(), input.host.begin() + len / 3, input.host.end());
        check((x.begin() + len / 3).read(queue) == input.host[len / 3]);
        return time;
    }

    double reverse() {
        return changes(random(), [](Host &x) { std::reverse(ALL(x)); }, [&](Array &x) { compute::reverse(ALL(x), queue); });
    }
    double rotate() {
        return changes(
            random(), [&](Host &x) { std::rotate(x.begin(), x.begin() + len / 3, x.end()); },
            [&](Array &x) { compute::rotate(x.begin(), x.begin() + len / 3, x.end(), queue); });
    }
    double swap() {
        Array x = random(1), y = random(2);
        auto run = [&] { compute::swap_ranges(ALL(x), y.begin(), queue); };
        run();
        expect(x, y.host);
        return time_to_idle(peer, run);
    }
    double retain() {
        return changes(
            random(), [](Host &x) { x.erase(std::remove_if(ALL(x), [](uint32_t v) { return v & 2; }), x.end()); },
            [&](Array &x) { compute::remove_if(ALL(x), (_1 & 2) != 0, queue); });
    }
    double dedup_in_place() {
        return changes(runs(), [](Host &x) { x.erase(std::unique(ALL(x)), x.end()); }, [&](Array &x) { compute::unique(ALL(x), queue); });
    }
    double partition_in_place() {
        return changes(
            random(), [](Host &x) { std::stable_partition(ALL(x), [](uint32_t v) { return v & 2; }); },
            [&](Array &x) { compute::stable_partition(ALL(x), (_1 & 2) != 0, queue); });
    }
    double partition() {
        Array x = random(), others = room(len);
        return writes([&](auto out) { return std::copy_if(ALL(x.host), out, [](uint32_t v) { return v & 2; }); },
                      [&](auto out) { return compute::partition_copy(ALL(x), out, others.begin(), (_1 & 2) != 0, queue).first; });
    }
    double gather() {
        Array x = random(), places = indices();
        return writes([&](auto out) { return std::transform(ALL(places.host), out, [&](uint32_t i) { return x.host[i]; }); },
                      [&](auto out) { return compute::gather(ALL(places), x.begin(), out, queue), out + len; });
    }
    // Repeated indices race here, so each one has the same value every time.
    double scatter() {
        Array places = indices(), values = indices();
        auto on_host = [&](auto out) {
            for (uint32_t i : places.host) out[i] = i;
            return out + len;
        };
        return writes(on_host, [&](auto out) { return compute::scatter(ALL(values), places.begin(), out, queue), out + len; });
    }
    double reduce_by_key() {
        Array keys = runs(), values = random(), distinct = room(len);
        auto on_host = [&](auto out) {
            for (size_t i = 0; i < len; i++) out[keys.host[i] - keys.host[0]] += values.host[i];
            return out + (keys.host.back() - keys.host[0] + 1);
        };
        return writes(on_host, [&](auto out) {
            return compute::reduce_by_key(ALL(keys), values.begin(), distinct.begin(), out, queue).second;
        });
    }
};

int main(int argc, char **argv) {
    using C = AlgorithmCells;
    return run_named<Peer, C>(argc, argv,
                              {
                                  {"map", &C::map},
                                  {"map-view", &C::in_view<&C::map>},
                                  {"range", &C::range},
                                  {"exclusive-scan", &C::exclusive_scan},
                                  {"count", &C::count},
                                  {"count-view", &C::in_view<&C::count>},
                                  {"any", &C::any},
                                  {"position", &C::position},
                                  {"position-early", &C::position_early},
                                  {"min", &C::min},
                                  {"position-min", &C::position_min},
                                  {"rev", &C::rev},
                                  {"chain", &C::chain},
                                  {"differences", &C::differences},
                                  {"dedup", &C::dedup},
                                  {"dedup-view", &C::in_view<&C::dedup>},
                                  {"dedup-in-place", &C::dedup_in_place},
                                  {"retain", &C::retain},
                                  {"reduce-by-key", &C::reduce_by_key},
                                  {"partition", &C::partition},
                                  {"partition-in-place", &C::partition_in_place},
                                  {"reverse", &C::reverse},
                                  {"reverse-view", &C::in_view<&C::reverse>},
                                  {"rotate", &C::rotate},
                                  {"swap-with", &C::swap},
                                  {"gather", &C::gather},
                                  {"gather-or", &C::gather},
                                  {"scatter", &C::scatter},
                                  {"select-nth", &C::select_nth},
                                  {"nth-smallest", &C::select_nth},
                                  {"is-sorted", &C::is_sorted},
                                  {"is-partitioned", &C::is_partitioned},
                                  {"equal", &C::eq},
                                  {"mismatch", &C::mismatch},
                                  {"cmp", &C::cmp},
                                  {"find-subslice", &C::find_subslice},
                                  {"rfind-subslice", &C::rfind_subslice},
                                  {"merge", &C::merge},
                                  {"merge-view", &C::in_view<&C::merge>},
                                  {"union", &C::set_union},
                                  {"intersection", &C::intersection},
                                  {"difference", &C::difference},
                                  {"symmetric-difference", &C::symmetric_difference},
                                  {"is-superset", &C::is_superset},
                              });
}
