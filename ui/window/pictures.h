#pragma once

#include "base/result.h"

class QString;
class QWidget;

namespace weir::ui {

class Document;

/// Saves a view as PNG, SVG or PDF, by the path's suffix.
[[nodiscard]] Result<> savePicture(QWidget& view, const QString& path);

/// Asks where to save it, and tells the user of a failure.
void choosePictureFile(const Document& document, QWidget& view, const QString& suggestedName);

} // namespace weir::ui
