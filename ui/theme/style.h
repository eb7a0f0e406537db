#pragma once

class QStyle;

namespace weir::ui {

/// Fusion, which alone honours a whole palette, mended where it fades into a dark one.
[[nodiscard]] QStyle* makeStyle();

} // namespace weir::ui
