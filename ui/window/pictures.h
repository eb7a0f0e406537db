#pragma once

#include "base/result.h"

class QString;
class QWidget;

namespace weir::ui {

class Document;

/// For a widget that only holds controls.
void leaveOutOfPictures(QWidget& widget);

/// Saves the window, or a view of it, as PNG, SVG or PDF, by the path's suffix. A view stands alone: it gains a caption
/// with the model, the target and the figures, and loses its controls.
[[nodiscard]] Result<> savePicture(QWidget& view, const QString& path);

/// Asks where to save it, and tells the user of a failure.
void choosePictureFile(const Document& document, QWidget& view, const QString& suggestedName);

} // namespace weir::ui
