// A trace has only the place of the command reader, which runs up to two kernels ahead. So a time here is from one
// sample to another, and its estimate is the timing model's for the reader between the same two places.

#include "board/trace_times.h"

#include "board/parts.h"
#include "board/timed_work.h"
#include "npu/npu.h"

#include <algorithm>

namespace weir::board {
namespace {

/// When the timing model has the reader at each place of one stream.
class EstimatedReader {
public:
    EstimatedReader(const program::Segment& segment, const Target& target)
        : m_commands(segment.commands), m_npu(npu::makeNpu(target)), m_timing(m_npu->time(segment))
    {
    }

    [[nodiscard]] Cycles arrivalAt(int word) const
    {
        const auto endOf = [](const program::Command& command) { return command.words.end; };
        const auto next = std::ranges::lower_bound(m_commands, word, {}, endOf) - m_commands.begin();
        const npu::Buses& buses = m_npu->buses();
        if (next == 0) {
            return (word > 0 ? buses.reads(program::constantsRegion).latency() : 0) + word * buses.wordCycles();
        }
        return m_timing.commands[next - 1].issue + (word - endOf(m_commands[next - 1])) * buses.wordCycles();
    }

private:
    const std::vector<program::Command>& m_commands;
    std::unique_ptr<const npu::Npu> m_npu;
    npu::SegmentTiming m_timing;
};

/// `run` is one pass through the segment's stream. Returns whether it reaches the end.
bool addTracedRegion(const Compilation& compilation, int segment, std::span<const ReaderSample> run,
                     Measurement& measurement)
{
    const Target& target = compilation.settings.target;
    const program::Segment& stream = compilation.program.segments[segment];
    const EstimatedReader reader(stream, target);
    const auto timed = [&](TimedWork work, const ReaderSample& from, const ReaderSample& to) {
        work.result = JobResult::Ran;
        work.seconds = (to.time - from.time) / target.clockHz;
        work.estimatedSeconds = (reader.arrivalAt(to.word) - reader.arrivalAt(from.word)) / target.clockHz;
        return work;
    };
    const auto firstAt = [&](int word) { return std::ranges::lower_bound(run, word, {}, &ReaderSample::word); };
    const std::vector<Range> parts = partsOf(compilation, segment);
    auto from = run.begin();
    // Parts between two samples share one time.
    for (auto part = parts.begin(); part != parts.end();) {
        const auto to = firstAt(part->end);
        if (to == run.end()) {
            break;
        }
        const int begin = part->begin;
        part = std::ranges::upper_bound(parts, to->word, {}, &Range::end);
        if (to != from) {
            measurement.parts.push_back(timed(partOf(compilation, segment, {begin, std::prev(part)->end}), *from, *to));
        }
        from = to;
    }
    const bool isWhole = run.size() > 1 && run.back().word >= stream.commands.back().ownWord();
    if (isWhole) {
        measurement.regions.push_back(timed(regionOf(compilation, segment), run.front(), *firstAt(run.back().word)));
    }
    return isWhole;
}

} // namespace

Result<Measurement> measureTrace(const Compilation& compilation, std::span<const ReaderSample> samples)
{
    Measurement measurement = {.isFromBoard = false,
                               .verdict = Verdict::TimedOnly,
                               .headline = "Times from the virtual platform; no result was compared"};
    const std::vector<program::Segment>& segments = compilation.program.segments;
    for (int segment = 0; segment < std::ssize(segments) && !samples.empty(); ++segment) {
        if (!isWorkingRegion(segments[segment])) {
            continue;
        }
        // The reader goes back only when a stream starts.
        const auto run =
            samples.first(std::ranges::is_sorted_until(samples, {}, &ReaderSample::word) - samples.begin());
        samples = samples.subspan(run.size());
        const bool isWithin = run.back().word <= std::ssize(segments[segment].words);
        if (!isWithin || (!addTracedRegion(compilation, segment, run, measurement) && !samples.empty())) {
            return fail("the trace is of another export: it reads {} words of the stream of operator #{}, which has {}",
                        formatCount(run.back().word), segments[segment].fileOperator,
                        formatCount(std::ssize(segments[segment].words)));
        }
    }
    addUpTimes(compilation, measurement);
    if (!measurement.total) {
        measurement.verdict = Verdict::Incomplete;
        measurement.headline = "The trace ends before the model does";
        measurement.diagnoses.push_back({Diagnosis::Severity::Warning, "incomplete",
                                         "The trace is cut short, or is of another export.",
                                         "Trace one whole inference of this export."});
    }
    measurement.diagnoses.push_back(
        {Diagnosis::Severity::Note, "trace",
         "Weir has never seen a real trace. It takes the times for cycles of the NPU's clock. They are those of the "
         "command reader, which runs up to two kernels ahead, as are the estimates beside them. A trace does not say "
         "which export it is of."});
    return measurement;
}

} // namespace weir::board
