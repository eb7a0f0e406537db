#pragma once

#include "program/arithmetic.h"

#include <array>

/// The MAC array takes a window in pieces of at most 8x8 positions, dilation included.
namespace weir::npu {

inline constexpr int pieceExtent = 8;

[[nodiscard]] constexpr int tapsPerPiece(const program::WindowAxis& axis)
{
    return axis.dilation > 1 ? pieceExtent / 2 : pieceExtent;
}

/// The sum of `ofPiece(taps)` over the pieces.
template <typename OfPiece>
[[nodiscard]] double sumOverPieces(const program::Window& window, const OfPiece& ofPiece)
{
    const auto pieces = [](const program::WindowAxis& axis) {
        const int taps = tapsPerPiece(axis);
        return std::array{std::pair{taps, axis.taps / taps}, std::pair{axis.taps % taps, axis.taps % taps ? 1 : 0}};
    };
    double sum = 0;
    for (const auto& [height, rows] : pieces(window.y)) {
        for (const auto& [width, columns] : pieces(window.x)) {
            sum += static_cast<double>(ofPiece(height * width)) * rows * columns;
        }
    }
    return sum;
}

/// Calls `visit` with the number of stored rows or columns that each piece of the window reads.
template <typename Visit>
void forEachPiece(const program::WindowAxis& axis, Range outputs, int stored, bool upscaled, Visit visit)
{
    const int taps = tapsPerPiece(axis);
    for (int tap = 0; tap < axis.taps; tap += taps) {
        const int lastTap = std::min(tap + taps, axis.taps) - 1;
        int first = std::max(0, outputs.begin * axis.stride + tap * axis.dilation - axis.padBefore);
        int end = (outputs.end - 1) * axis.stride + lastTap * axis.dilation - axis.padBefore + 1;
        if (upscaled) {
            first /= 2;
            end = (end + 1) / 2;
        }
        end = std::min(end, stored);
        if (end > first) {
            visit(end - first);
        }
    }
}

/// Whether the windows of some outputs are clear of the padding.
[[nodiscard]] constexpr bool isUnpadded(const program::WindowAxis& axis, Range outputs, int stored)
{
    return outputs.begin * axis.stride >= axis.padBefore &&
           (outputs.end - 1) * axis.stride + axis.extent() - axis.padBefore <= stored;
}

} // namespace weir::npu
