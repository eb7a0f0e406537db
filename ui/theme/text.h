#pragma once

#include "base/units.h"

#include <QString>

#include <filesystem>
#include <string_view>

class QLabel;
class QWidget;

namespace weir::ui {

[[nodiscard]] QString qString(std::string_view text);
[[nodiscard]] QString pathText(const std::filesystem::path& path);
[[nodiscard]] std::filesystem::path pathFrom(const QString& text);

/// "27.4 KiB"
[[nodiscard]] QString bytesText(Bytes bytes);

/// "28,032 bytes"
[[nodiscard]] QString exactBytesText(Bytes bytes);

/// "1,234,567"
[[nodiscard]] QString countText(double count);

/// "1 row", "3 rows"
[[nodiscard]] QString countOf(std::int64_t count, const QString& noun);

/// "0x01f40"
[[nodiscard]] QString addressText(Bytes address);

/// Qt takes a tooltip for rich text if it looks like it. This one shows exactly `text`, wrapped.
[[nodiscard]] QString plainToolTip(const QString& text);

/// A label that never takes its text for markup.
[[nodiscard]] QLabel* plainLabel(const QString& text = {}, QWidget* parent = nullptr);

} // namespace weir::ui
