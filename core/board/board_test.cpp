// Each region of the model is tested by itself, on an arena of seeded bytes. So the test needs no CPU operator, no
// stored input and no order between regions, and state is one more input. A region runs whole, as it is exported, and
// then part by part.

#include "board/board_test.h"

#include "base/invariant.h"
#include "base/require.h"
#include "board/parts.h"
#include "board/simulated_arena.h"
#include "board/timing_streams.h"
#include "model/pte.h"
#include "settings/names.h"
#include "settings/project.h"
#include "verify/families.h"
#include "verify/probes/builder.h"

#include <algorithm>

namespace weir::board {
namespace {

constexpr Bytes cacheLineBytes = 32;

/// A race may not show at once.
constexpr int runsOfProbe = 3;
/// The first may find the flash's cache cold.
constexpr int runsToTime = 2;

bool isNeverEmitted(const verify::Probe& probe)
{
    return probe.behaviour && relianceOn(*probe.behaviour) >= Reliance::OnInvalidInputs;
}

class Planner {
public:
    Planner(const Compilation& compilation, const Task& task)
        : m_compilation(compilation), m_program(compilation.program), m_task(task),
          m_inputBytes(m_program.separateBytes(*compilation.model, &program::Segment::inputs)),
          m_outputBytes(m_program.separateBytes(*compilation.model, &program::Segment::outputs)),
          m_test{.exportHash = exportHashOf(compilation),
                 .target = compilation.settings.target,
                 .separateIo = m_program.separateIo,
                 .fastBytes = m_program.cacheBytes}
    {
    }

    BoardTest run()
    {
        placeRegions();
        addSetUp();
        const std::vector<verify::Probe> probes = probesOf(m_test.target.accelerator);
        const auto firstUnused = std::ranges::find_if(probes, isNeverEmitted);
        addProbes({probes.begin(), firstUnused});
        SimulatedArena arena(m_test, m_arenaBytes, m_inputBytes, m_outputBytes);
        for (int segment = 0; segment < std::ssize(m_program.segments); ++segment) {
            m_task.report("Simulating", segment / static_cast<double>(m_program.segments.size()));
            if (isWorkingRegion(m_program.segments[segment])) {
                addRegion(segment, arena);
            }
        }
        addTimingStreams(probes);
        addProbes({firstUnused, probes.end()});
        return std::move(m_test);
    }

private:
    /// Where the test has a tensor; nowhere if it is not in a region.
    [[nodiscard]] ByteRange placeOf(TensorId id, Bytes originIfSeparate) const
    {
        const Tensor& tensor = m_compilation.model->tensors[id];
        const auto offset = m_program.offsets.find(id);
        if (offset == m_program.offsets.end()) {
            return {};
        }
        const bool isSeparate = m_program.separateIo && !tensor.isVariable;
        const Bytes begin = offset->second + (isSeparate ? originIfSeparate : 0);
        const bool isInside = isSeparate || begin + tensor.bytes() <= m_arenaBytes;
        return isInside ? ByteRange{begin, begin + tensor.bytes()} : ByteRange{};
    }

    void placeRegions()
    {
        constexpr Bytes mostBytes = Bytes{1} << 28;
        m_arenaBytes = m_program.arenaBytes;
        m_test.inputsAt = roundUp(m_arenaBytes, cacheLineBytes);
        m_test.outputsAt = m_test.inputsAt + roundUp(m_inputBytes, cacheLineBytes);
        m_test.arenaBytes =
            std::max(m_test.outputsAt + roundUp(m_outputBytes, cacheLineBytes), verify::probeArenaBytes);
        require(m_test.arenaBytes + m_test.fastBytes <= mostBytes, "it needs over {} of memory to simulate",
                formatBytes(mostBytes));
    }

    [[nodiscard]] Job jobOf(std::string label, std::vector<std::uint32_t> words, SharedBlob constants) const
    {
        const double seconds = estimatedSecondsOf(segmentOfWords(words, m_test.target.accelerator), m_test.target);
        return {.label = std::move(label),
                .words = std::move(words),
                .constants = std::move(constants),
                .estimatedSeconds = seconds};
    }

    [[nodiscard]] Job jobOfDmas(std::initializer_list<program::Dma> dmas) const
    {
        verify::ProbeBuilder builder(m_test.target.accelerator);
        for (const program::Dma& dma : dmas) {
            builder.append(dma);
        }
        return jobOf({}, builder.finish().words, nullptr);
    }

    void addSetUp()
    {
        using program::arenaRegion;
        using program::cacheRegion;
        constexpr Bytes usualBytes = 256;
        const Bytes fastEnd = roundDown(m_test.fastBytes, alignment);
        const Bytes length = m_test.copiedBytes = fastEnd > 0 ? std::min(usualBytes, fastEnd) : usualBytes;
        const Bytes last = m_test.arenaBytes - length;
        const Bytes lastFast = std::max<Bytes>(fastEnd - length, 0);
        m_test.empty = jobOfDmas({});
        m_test.arenaCopy = jobOfDmas({{arenaRegion, 0, arenaRegion, last, length}});
        m_test.constantsCopy = jobOfDmas({{program::constantsRegion, 0, arenaRegion, last, length}});
        m_test.fastCopy = jobOfDmas(
            {{arenaRegion, 0, cacheRegion, lastFast, length}, {cacheRegion, lastFast, arenaRegion, last, length}});
        m_test.fastCopy.fastBytes = m_test.fastBytes;
    }

    void addProbes(std::span<const verify::Probe> probes)
    {
        const BoardTest withoutFastMemory = {.target = m_test.target};
        for (const verify::Probe& probe : probes) {
            Job job = jobOf("probe " + probe.name(), probe.words, share(probe.constants));
            job.runs = runsOfProbe;
            job.seededBytes = probe.arenaBytes;
            SimulatedArena arena(withoutFastMemory, probe.arenaBytes);
            ensure(arena.run(job, m_task), "a probe runs without a fault");
            arena.check(job.inArena, {0, probe.arenaBytes});
            ensure(!job.inArena.areas.empty(), "a probe leaves no byte undefined");
            m_test.jobs.push_back(std::move(job));
        }
    }

    /// Any bytes suit a quantised tensor. Wider integers must not overflow, divide by 0 or index beyond a table.
    [[nodiscard]] std::vector<Fill> fillsOf(const program::Segment& segment) const
    {
        constexpr int smallIntegers = 1000;
        std::optional<int> indices;
        for (const program::Command& command : segment.commands) {
            if (const auto* dma = std::get_if<program::Dma>(&command.action); dma != nullptr && dma->isIndexed()) {
                indices = std::min(indices.value_or(smallIntegers) - 1, dma->indices.largest) + 1;
            }
        }
        std::vector<Fill> fills;
        for (const TensorId id : segment.inputs) {
            const DataType type = m_compilation.model->tensors[id].type;
            const ByteRange place = placeOf(id, m_test.inputsAt);
            if (const int bytes = bitsOf(type) / 8; type == DataType::Bool) {
                fills.push_back({place.begin, place.size(), 1, 0, 2});
            } else if (isInteger(type) && (bytes == 4 || bytes == 8)) {
                fills.push_back(
                    {place.begin, place.size() / bytes, bytes, indices ? 0 : 1, indices.value_or(smallIntegers)});
            }
        }
        return fills;
    }

    [[nodiscard]] CheckedBytes resultsOf(const program::Segment& segment, const SimulatedArena& arena) const
    {
        CheckedBytes results;
        for (const TensorId id : segment.outputs) {
            arena.check(results, placeOf(id, m_test.outputsAt));
        }
        for (const TensorId id : segment.inputs) {
            if (m_compilation.model->tensors[id].isVariable) {
                arena.check(results, placeOf(id, 0));
            }
        }
        return results;
    }

    void addRegion(int index, SimulatedArena& arena)
    {
        const program::Segment& segment = m_program.segments[index];
        const SharedBlob constants = segment.constants ? segment.constants : share({});
        Job whole = jobOf(fmt::format("region {}", segment.fileOperator), segment.words, constants);
        whole.fastBytes = m_test.fastBytes;
        whole.runs = runsToTime;
        whole.seededBytes = m_test.arenaBytes;
        whole.fills = fillsOf(segment);
        bool isSound = arena.run(whole, m_task);
        const CheckedBytes results = resultsOf(segment, arena);
        if (isSound) {
            // A classifier gives much the same outputs for any noise, so what the arena is left with counts too.
            whole.inArena = results;
            arena.checkWritten(whole, false);
        }
        m_test.jobs.push_back(whole);

        const std::vector<Range> parts = partsOf(m_compilation, index);
        for (const Range words : parts) {
            Job part = jobOf(fmt::format("part {} {} {}", segment.fileOperator, words.begin, words.end),
                             streamOfPart(segment, m_test.target.accelerator, words).value(), constants);
            part.fastBytes = m_test.fastBytes;
            if (words.begin == 0) {
                part.seededBytes = whole.seededBytes;
                part.fills = whole.fills;
            }
            if (isSound) {
                isSound = arena.run(part, m_task);
                ensure(isSound, "a part of a stream runs as soundly as the whole");
                arena.checkWritten(part, true);
            }
            m_test.jobs.push_back(std::move(part));
        }
        ensure(!isSound || resultsOf(segment, arena).sum.value() == results.sum.value(),
               "the parts of a stream give what the whole does");
    }

    void addTimingStreams(const std::vector<verify::Probe>& probes)
    {
        // The test holds at least this much.
        Bytes readable = m_compilation.analysis.totals.constantBytes;
        for (const verify::Probe& probe : probes) {
            readable += 4 * std::ssize(probe.words);
        }
        for (const TimingStream& stream : timingStreamsFor(m_test.target, m_test.arenaBytes, readable)) {
            program::Segment built = buildTimingStream(stream, m_test.target.accelerator, readable);
            Job& job = m_test.jobs.emplace_back(jobOf(stream.label(), std::move(built.words), built.constants));
            job.fastBytes = stream.bytesOf(program::cacheRegion);
            job.runs = runsToTime;
        }
    }

    const Compilation& m_compilation;
    const program::Program& m_program;
    const Task& m_task;
    Bytes m_arenaBytes = 0;
    Bytes m_inputBytes;
    Bytes m_outputBytes;
    BoardTest m_test;
};

} // namespace

std::string shortHashOf(const SharedBlob& file)
{
    constexpr std::size_t digits = 16;
    Model holder;
    holder.file = file;
    return hashOf(holder).substr(0, digits);
}

std::string exportHashOf(const Compilation& compilation)
{
    const bool hasNpuWork = compilation.analysis.totals.npuRegions > 0;
    if (hasNpuWork && !compilation.isPte()) {
        return shortHashOf(compilation.file);
    }
    Blob named = *compilation.file;
    // Such a file is the same for every accelerator, and its probes are not.
    if (!hasNpuWork) {
        std::ranges::copy(nameOf(compilation.program.accelerator), std::back_inserter(named));
    }
    // Each part of an ExecuTorch program has a test of its own.
    if (compilation.isPte()) {
        std::ranges::copy(compilation.model->ptePart->phrase(), std::back_inserter(named));
    }
    return shortHashOf(share(std::move(named)));
}

std::vector<verify::Probe> probesOf(Accelerator accelerator)
{
    std::vector<verify::Probe> probes = verify::judgeOf(accelerator).probes(accelerator);
    std::ranges::stable_sort(
        probes, {}, [](const verify::Probe& probe) { return std::pair(isNeverEmitted(probe), probe.behaviour); });
    return probes;
}

Result<BoardTest> planBoardTest(const Compilation& compilation, const Task& task)
{
    return attempt([&] { return Planner(compilation, task).run(); });
}

} // namespace weir::board
