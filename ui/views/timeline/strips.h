#pragma once

#include <QRect>

#include <span>
#include <vector>

namespace weir::ui {

/// The pixels of some upright strips, as rectangles that are as wide as may be. A fill costs by the row, so a slope is
/// many times cheaper lying down. Only a strip that starts where the one before it ends is joined to it.
[[nodiscard]] std::vector<QRect> layFlat(std::span<const QRect> strips);

/// Lines along the tops and bottoms of the strips that are tall enough, and down their sides where `box` ends.
[[nodiscard]] std::vector<QRect> edgesOf(std::span<const QRect> strips, const QRect& box);

/// A tall box of at least this width that strips which follow one another fill wholly.
[[nodiscard]] QRect roomAmong(std::span<const QRect> strips, int width);

} // namespace weir::ui
