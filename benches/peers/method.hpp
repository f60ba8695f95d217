// What all C++ peers share: their data, their timing, and their arguments and output.
#pragma once

#include <algorithm>
#include <cctype>
#include <chrono>
#include <cmath>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <functional>
#include <iterator>
#include <map>
#include <numeric>
#include <stdexcept>
#include <string>
#include <type_traits>
#include <vector>

inline uint64_t mix(uint64_t x) {
    x = (x ^ (x >> 32)) * 0x9e3779b97f4a7c15;
    x = (x ^ (x >> 29)) * 0xbf58476d1ce4e5b9;
    return x ^ (x >> 32);
}

// Uniform over all values of an integer type, and over [-1, 1) for floats.
template <class T> std::vector<T> random_values(size_t len, uint64_t seed) {
    std::vector<T> values(len);
    for (size_t i = 0; i < len; i++) {
        uint64_t bits = mix((seed << 48) + i);
        values[i] = std::is_floating_point_v<T> ? T(bits >> 40) / (1 << 23) - 1 : T(bits);
    }
    return values;
}

inline void check(bool right) {
    if (!right) throw std::runtime_error("wrong result");
}

// Microseconds until `run` has completed. `reset` comes before each run and is not timed.
template <class Peer>
double time_to_idle(Peer &peer, std::function<void()> run, std::function<void()> reset = [] {}) {
    const size_t warm_up = 2, fewest = 5, most = 1000;
    const double enough = 100e3;
    std::vector<double> times;
    double total = 0;
    for (size_t turn = 0; times.size() < fewest || (total < enough && times.size() < most); turn++) {
        reset();
        peer.finish();
        auto start = std::chrono::steady_clock::now();
        run();
        peer.finish();
        std::chrono::duration<double, std::micro> time = std::chrono::steady_clock::now() - start;
        if (turn < warm_up) continue;
        times.push_back(time.count());
        total += time.count();
    }
    std::sort(times.begin(), times.end());
    return times[times.size() / 2];
}

// Times the cells that the arguments name, at the lengths that they give. A `C` is made from the peer and a length.
template <class Peer, class C>
int run_named(int argc, char **argv, const std::map<std::string, double (C::*)()> &cells) try {
    std::vector<size_t> lengths;
    std::vector<std::string> names;
    for (int i = 1; i < argc; i++) {
        if (std::isdigit(argv[i][0]))
            lengths.push_back(std::stoull(argv[i]));
        else if (cells.count(argv[i]))
            names.push_back(argv[i]);
    }
    Peer peer;
    std::printf("# %s\n", peer.device().c_str());
    for (auto &name : names)
        for (size_t len : lengths) {
            std::printf("%s\t%zu\t%.1f\n", name.c_str(), len, (C(peer, len).*cells.at(name))());
            std::fflush(stdout);
        }
    return 0;
} catch (const std::exception &error) {
    std::fprintf(stderr, "%s: %s\n", argv[0], error.what());
    return 1;
}
