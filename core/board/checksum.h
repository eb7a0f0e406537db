#pragma once

#include "base/blob.h"

/// The numbers that the test's C works out too (resources/board-test/weir_board_test.c).
namespace weir::board {

/// FNV-1a.
class Checksum {
public:
    template <typename Range>
    void add(const Range& bytes)
    {
        for (const auto byte : bytes) {
            m_value = (m_value ^ static_cast<std::uint8_t>(byte)) * 16'777'619U;
        }
    }

    [[nodiscard]] std::uint32_t value() const { return m_value; }

private:
    std::uint32_t m_value = 2'166'136'261U;
};

/// Xorshift, from the one seed that every job starts with.
class SeededNumbers {
public:
    std::uint32_t next()
    {
        m_state ^= m_state << 13;
        m_state ^= m_state >> 17;
        m_state ^= m_state << 5;
        return m_state;
    }

private:
    std::uint32_t m_state = 0x9E3779B9U;
};

} // namespace weir::board
