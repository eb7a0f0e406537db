#pragma once

#include "board/measurement.h"
#include "compiler/compilation.h"
#include "ui/state/subject.h"

#include <QString>

/// How all views name the things of a compilation. Every text is plain.
namespace weir::ui {

/// "48×48×8". A batch of one is left out.
[[nodiscard]] QString shapeText(const Shape& shape);
[[nodiscard]] QString extentText(Extent extent);

/// A text of ours, with "3x3" as "3×3".
[[nodiscard]] QString withTimesSigns(std::string_view text);

/// Remedies name weirc's flags and commands in brackets. The window has controls instead.
[[nodiscard]] QString remedyWithoutFlags(const std::string& remedy);

/// "4–7", with both ends included, or "4".
[[nodiscard]] QString spanText(Range range);

/// "0x00100–0x001ff", with both ends included.
[[nodiscard]] QString addressRangeText(ByteRange bytes);

[[nodiscard]] QString percentText(double fraction);
[[nodiscard]] QString timeText(const analyse::Analysis& analysis, Cycles cycles);

/// "12.0 µs" on the NPU; "~1.20 ms" or "unknown" on the CPU. Empty if it takes none.
[[nodiscard]] QString layerTimeText(const analyse::Analysis& analysis, const analyse::Layer& layer);

/// "#3 depthwise_conv2d_1"
[[nodiscard]] QString layerText(const analyse::Analysis& analysis, LayerId layer);

/// "#3–#7"
[[nodiscard]] QString layerSpanText(const analyse::Cascade& cascade);

/// "Saves up to 41.0 KiB against running its layers whole, and is about 12.0 µs slower." Empty where it is unknown.
[[nodiscard]] QString cascadeGainText(const analyse::Analysis& analysis, const analyse::Cascade& cascade);

[[nodiscard]] QString cascadeEndText(const analyse::Cascade& cascade);

/// "shared weights", "shared weights, own scale records", or nothing.
[[nodiscard]] QString sharingText(program::WeightSharing sharing);

/// "weights", "lookup table", "copy" or "transfer".
[[nodiscard]] QString purposeText(program::DmaPurpose purpose);

/// A line for each of the user's constraints on a layer.
[[nodiscard]] QStringList pinsOn(const Compilation& compilation, LayerId layer);

/// A few lines, for a tooltip.
[[nodiscard]] QString describeSubject(const Compilation& compilation, const Subject& subject);

/// A few lines on what was measured of some work, for a tooltip.
[[nodiscard]] QString measuredWorkText(const board::Measurement& measurement, const board::TimedWork& work);

/// What stands for some measured work in the selection.
[[nodiscard]] Subject subjectOfWork(const board::TimedWork& work);

/// Whether "#3", "3" or a part of a name or type finds this layer.
[[nodiscard]] bool matchesLayer(const QString& query, int index, std::initializer_list<QString> names);

} // namespace weir::ui
