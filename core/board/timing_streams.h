#pragma once

#include "base/blob.h"
#include "program/program.h"
#include "settings/target.h"

/// Short streams whose time each depends mostly on one of a system's figures.
namespace weir::board {

/// Copies, each of which is waited for; or convolutions that only the MACs hold up.
struct TimingStream {
    bool computes = false;
    int from = program::constantsRegion; ///< Regions. Convolutions work in `to`.
    int to = program::arenaRegion;
    Bytes bytes = 0; ///< Of each copy.
    int count = 0;

    /// As in the log: "copy constants arena 4096 32", "compute arena 2".
    [[nodiscard]] std::string label() const;
    /// What it needs of a region.
    [[nodiscard]] Bytes bytesOf(int region) const;
};

/// Nothing unless it is a label that Weir could have written.
[[nodiscard]] std::optional<TimingStream> parseTimingStream(const std::vector<std::string>& label);

/// One of the figures of a port, or the clock.
struct SystemFigure {
    enum class Kind { ReadLatency, WriteLatency, Bandwidth, Clock };

    Kind kind = Kind::Clock;
    int port = 0;

    friend auto operator<=>(const SystemFigure&, const SystemFigure&) = default;
};

/// The one that its time tells, given those of the streams before it.
[[nodiscard]] SystemFigure figureToldBy(const TimingStream& stream, const Target& target);

/// For every memory that the target uses. `constantBytes` is how much there is to read.
[[nodiscard]] std::vector<TimingStream> timingStreamsFor(const Target& target, Bytes arenaBytes, Bytes constantBytes);

/// Its words and, for convolutions, their weights. Copies go through `constantBytes`, so that a cache in front of the
/// flash does not hide it; that does not change their number of words.
[[nodiscard]] program::Segment buildTimingStream(const TimingStream& stream, Accelerator accelerator,
                                                 Bytes constantBytes = 0);

/// A stream with its commands, for the timing model.
[[nodiscard]] program::Segment segmentOfWords(std::vector<std::uint32_t> words, Accelerator accelerator);

/// By the timing model, from an idle NPU.
[[nodiscard]] double estimatedSecondsOf(const program::Segment& segment, const Target& target);

} // namespace weir::board
