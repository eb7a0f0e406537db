#pragma once

#include "lower/arrays/graph_names.h"

/// A kernel without a window treats each pixel alone, so it may see its pixels as another height and width.
namespace weir::lower {

[[nodiscard]] int pixelsOf(const View& view);
[[nodiscard]] bool hasNoWindow(const Compute& kernel);

/// The views that move from pixel to pixel.
[[nodiscard]] std::vector<View*> movingViewsOf(Compute& kernel);

/// Whether a kernel has no window, and one row or one column.
[[nodiscard]] bool isLine(const Compute& kernel);

/// For a kernel whose pixels are evenly spaced.
void setPixelGrid(Compute& kernel, Extent grid);

[[nodiscard]] bool hasDenseRows(const View* view);
[[nodiscard]] bool isDense(const View* view);

/// For a kernel that treats each element alone: whether any elements of a row may share a pixel.
[[nodiscard]] bool mayRegroupRows(Compute& kernel);

/// Whether such a kernel may take any shape with as many elements.
[[nodiscard]] bool mayReshape(Compute& kernel);
void reshape(Compute& kernel, Extent size);

} // namespace weir::lower
