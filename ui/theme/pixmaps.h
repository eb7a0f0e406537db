#pragma once

#include <QPixmap>

#include <functional>

namespace weir::ui {

/// False for SVG and PDF, which must get shapes and not pictures of them.
[[nodiscard]] bool paintsPixels(const QPainter& painter);

/// What `paint` draws on a clear ground, kept for the next call with that name and size.
[[nodiscard]] QPixmap cachedPixmap(const QString& name, QSize size, const std::function<void(QPainter&)>& paint);

} // namespace weir::ui
