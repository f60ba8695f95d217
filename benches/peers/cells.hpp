// The benchmark's cells for a C++ peer: their work, and the checks of their results.
//
// A peer supplies a class with the operations used below and calls `run_cells`. Arguments and
// output are those of benches/algorithms.rs.
#pragma once

#include "method.hpp"

template <class Peer> class Cells {
  public:
    Cells(Peer &peer, size_t len) : peer(peer), len(len) {}

    double saxpy() {
        auto x = random_values<float>(len, 1), y = random_values<float>(len, 2);
        auto xs = peer.upload(x), ys = peer.upload(y);
        auto run = [&] { peer.saxpy(2.0f, xs, ys); };
        run();
        auto found = peer.download(ys);
        for (size_t i = 0; i < len; i++) check(found[i] == 2.0f * x[i] + y[i]);
        return median(run);
    }

    template <class T> double sum() {
        auto x = random_values<T>(len, 1);
        auto xs = peer.upload(x);
        T found{};
        double time = median([&] { found = peer.sum(xs); });
        if constexpr (std::is_floating_point_v<T>)
            check_close(found, std::accumulate(x.begin(), x.end(), 0.0));
        else
            check(found == std::accumulate(x.begin(), x.end(), T{}));
        return time;
    }

    double dot() {
        auto x = random_values<float>(len, 1), y = random_values<float>(len, 2);
        auto xs = peer.upload(x), ys = peer.upload(y);
        float found = 0;
        double time = median([&] { found = peer.dot(xs, ys); });
        check_close(found, std::inner_product(x.begin(), x.end(), y.begin(), 0.0));
        return time;
    }

    template <class T> double scan() {
        auto x = random_values<T>(len, 1);
        auto xs = peer.upload(x), out = peer.upload(x);
        double time = median([&] { peer.scan(xs, out); });
        std::partial_sum(x.begin(), x.end(), x.begin());
        check(peer.download(out) == x);
        return time;
    }

    template <class T> double filter() {
        auto x = random_values<T>(len, 1);
        auto xs = peer.upload(x), out = peer.upload(x);
        size_t kept = 0;
        double time = median([&] { kept = peer.keep_even(xs, out); });
        x.erase(std::remove_if(x.begin(), x.end(), [](T v) { return v & 1; }), x.end());
        auto found = peer.download(out);
        found.resize(kept);
        check(found == x);
        return time;
    }

    template <class T> double sort() { return sort_keys(random_values<T>(len, 1)); }

    double sort_sorted() {
        std::vector<uint32_t> keys(len);
        for (size_t i = 0; i < len; i++) keys[i] = (uint64_t(i) << 32) / len;
        return sort_keys(keys);
    }

    double sort_equal() { return sort_keys(std::vector<uint32_t>(len, 0x12345678)); }

    double sort_pairs() {
        auto key = random_values<uint32_t>(len, 1);
        std::vector<uint32_t> index(len);
        std::iota(index.begin(), index.end(), 0);
        auto first_keys = peer.upload(key), keys = peer.upload(key);
        auto first_values = peer.upload(index), values = peer.upload(index);
        double time = median([&] { peer.sort_pairs(keys, values); },
                             [&] { peer.copy(first_keys, keys), peer.copy(first_values, values); });
        auto k = peer.download(keys), v = peer.download(values);
        for (size_t i = 0; i < len; i++) {
            check(v[i] < len && key[v[i]] == k[i]);
            check(i == 0 || std::pair(k[i - 1], v[i - 1]) < std::pair(k[i], v[i]));
        }
        return time;
    }

  private:
    Peer &peer;
    size_t len;

    template <class T> double sort_keys(const std::vector<T> &key) {
        auto first = peer.upload(key), keys = peer.upload(key);
        double time = median([&] { peer.sort(keys); }, [&] { peer.copy(first, keys); });
        auto found = peer.download(keys);
        auto digest = [](const std::vector<T> &all) {
            return std::accumulate(all.begin(), all.end(), uint64_t{}, [](uint64_t sum, T v) { return sum + mix(v); });
        };
        check(std::is_sorted(found.begin(), found.end()) && digest(found) == digest(key));
        return time;
    }

    void check_close(double found, double exact) { check(std::abs(found - exact) <= 2e-3 * std::sqrt(len)); }

    double median(std::function<void()> run, std::function<void()> reset = [] {}) {
        return time_to_idle(peer, run, reset);
    }
};

template <class Peer> int run_cells(int argc, char **argv) {
    using C = Cells<Peer>;
    const std::map<std::string, double (C::*)()> cells = {
        {"saxpy", &C::saxpy},
        {"sum", &C::template sum<float>},
        {"sum-u8", &C::template sum<uint8_t>},
        {"sum-u64", &C::template sum<uint64_t>},
        {"dot", &C::dot},
        {"scan", &C::template scan<uint32_t>},
        {"scan-u8", &C::template scan<uint8_t>},
        {"scan-u64", &C::template scan<uint64_t>},
        {"filter", &C::template filter<uint32_t>},
        {"filter-u8", &C::template filter<uint8_t>},
        {"filter-u64", &C::template filter<uint64_t>},
        {"sort", &C::template sort<uint32_t>},
        {"sort-u8", &C::template sort<uint8_t>},
        {"sort-u64", &C::template sort<uint64_t>},
        {"sort-sorted", &C::sort_sorted},
        {"sort-equal", &C::sort_equal},
        {"sort-pairs", &C::sort_pairs},
    };
    return run_named<Peer>(argc, argv, cells);
}
