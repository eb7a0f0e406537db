#pragma once

#include <cstdint>
#include <initializer_list>
#include <random>
#include <vector>

namespace weir::test {

/// Random choices that are the same on every platform, which the standard's distributions are not.
/// Throw once in a statement, or inside braces: the order in which a call's arguments are evaluated is not fixed.
class Dice {
public:
    explicit Dice(std::uint64_t seed) : m_random(seed) {}

    /// Both ends included.
    int between(int lowest, int highest) { return lowest + static_cast<int>(m_random() % (highest - lowest + 1)); }
    bool chance(int percent) { return between(0, 99) < percent; }

    template <typename T>
    T among(const std::vector<T>& choices)
    {
        return choices[between(0, static_cast<int>(choices.size()) - 1)];
    }

    template <typename T>
    T among(std::initializer_list<T> choices)
    {
        return among(std::vector<T>(choices));
    }

private:
    std::mt19937_64 m_random;
};

} // namespace weir::test
