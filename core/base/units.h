#pragma once

#include <concepts>
#include <cstdint>
#include <string>

namespace weir {

/// A size, or an offset into a memory.
using Bytes = std::int64_t;

/// NPU clock cycles. Fractions are kept, and rounded only for show.
using Cycles = double;

/// The runtime, the DMA engine and bricks all want addresses that are multiples of this.
inline constexpr Bytes alignment = 16;

/// For `value` >= 0.
template <std::integral T>
constexpr T ceilDiv(T value, std::type_identity_t<T> divisor)
{
    return (value + divisor - 1) / divisor;
}

/// For `value` >= 0.
template <std::integral T>
constexpr T roundUp(T value, std::type_identity_t<T> multiple)
{
    return ceilDiv(value, multiple) * multiple;
}

/// For `value` >= 0.
template <std::integral T>
constexpr T roundDown(T value, std::type_identity_t<T> multiple)
{
    return value - value % multiple;
}

/// "480 B", "27.4 KiB", "3.3 MiB". Rounds up, so that a need is never understated.
[[nodiscard]] std::string formatBytes(Bytes bytes);

/// "1,234,567", in any locale.
[[nodiscard]] std::string formatCount(std::int64_t count);

/// "12.5 µs", "15.90 ms", "1.20 s".
[[nodiscard]] std::string formatSeconds(double seconds);

} // namespace weir
