#include "board/measurement.h"

#include "base/files.h"
#include "base/text.h"
#include "board/board_test.h"
#include "board/calibration.h"
#include "board/diagnosis.h"
#include "board/parts.h"
#include "board/timed_work.h"
#include "board/trace_times.h"
#include "npu/bus.h"
#include "settings/names.h"
#include "settings/text.h"

#include <algorithm>
#include <fstream>

namespace weir::board {
namespace {

/// More than Weir writes.
constexpr std::size_t mostTransfers = 16;

std::string labelOfTransfer(const TimingStream& stream, const Target& target)
{
    if (stream.computes) {
        return counted(stream.count, "convolution");
    }
    const auto memoryOf = [&](int region) {
        return region == program::shramRegion ? std::string("NPU")
                                              : labelOf(target.ports.at(npu::Buses(target).portOf(region)).kind);
    };
    return fmt::format("{} x {}, {} to {}", stream.count, formatBytes(stream.bytes), memoryOf(stream.from),
                       memoryOf(stream.to));
}

/// Ties a run's lines to the compilation. One that does not suit it is left out.
class TimeReader {
public:
    TimeReader(const Compilation& compilation, const BoardRun& run, Measurement& measurement)
        : m_compilation(compilation), m_run(run), m_measurement(measurement), m_target(compilation.settings.target),
          m_counterRuns(run.ticksPerSecond > 0 && std::ranges::none_of(run.records, [](const LogRecord& record) {
                            return record.label.back() == "counter" && record.result != JobResult::Ok;
                        }))
    {
    }

    void run()
    {
        for (const LogRecord& record : m_run.records) {
            const std::vector<std::string>& label = record.label;
            if (label.size() == 2 && label[0] == "region") {
                addRegion(record);
            } else if (label.size() == 4 && label[0] == "part") {
                addPart(record);
            } else if (const auto stream = parseTimingStream(label); stream && m_transfers.size() < mostTransfers) {
                addTransfer(record, *stream);
            }
        }
        addUpTimes(m_compilation, m_measurement);
        if (!m_transfers.empty()) {
            m_measurement.calibration = calibrate(m_target, m_transfers, m_regions, m_parts);
        }
    }

private:
    static int numberOf(const std::string& word)
    {
        return static_cast<int>(std::clamp<std::int64_t>(parseInteger(word).value_or(-1), -1, INT32_MAX));
    }

    [[nodiscard]] int segmentNamed(const std::string& word) const
    {
        const int segment = m_compilation.program.segmentOf(numberOf(word));
        return segment >= 0 && isWorkingRegion(m_compilation.program.segments[segment]) ? segment : -1;
    }

    /// Returns its time, if it has one.
    std::optional<double> add(std::vector<TimedWork>& list, TimedWork work, const LogRecord& record,
                              const program::Segment& stream) const
    {
        work.result = record.result;
        work.estimatedSeconds = estimatedSecondsOf(stream, m_target);
        if (m_counterRuns && record.result <= JobResult::Wrong && record.number > 0) {
            work.seconds = static_cast<double>(record.number) / m_run.ticksPerSecond;
        }
        return list.emplace_back(std::move(work)).seconds;
    }

    void addRegion(const LogRecord& record)
    {
        const int segment = segmentNamed(record.label[1]);
        if (segment < 0 || !m_segmentsSeen.insert(segment).second) {
            return;
        }
        const program::Segment& stream = m_compilation.program.segments[segment];
        if (const auto seconds = add(m_measurement.regions, regionOf(m_compilation, segment), record, stream)) {
            m_regions.push_back({stream, *seconds});
        }
    }

    void addPart(const LogRecord& record)
    {
        const int segment = segmentNamed(record.label[1]);
        const Range words = {numberOf(record.label[2]), numberOf(record.label[3])};
        if (segment < 0 || words.begin < m_endsOfParts[segment]) {
            return;
        }
        auto excerpt = streamOfPart(m_compilation.program.segments[segment], m_target.accelerator, words);
        if (!excerpt) {
            return;
        }
        m_endsOfParts[segment] = words.end;
        program::Segment stream = segmentOfWords(std::move(*excerpt), m_target.accelerator);
        if (const auto seconds = add(m_measurement.parts, partOf(m_compilation, segment, words), record, stream)) {
            m_parts.push_back({std::move(stream), *seconds});
        }
    }

    void addTransfer(const LogRecord& record, const TimingStream& stream)
    {
        program::Segment built = buildTimingStream(stream, m_target.accelerator);
        if (const auto seconds = add(m_measurement.transfers, {labelOfTransfer(stream, m_target)}, record, built)) {
            m_transfers.push_back({{std::move(built), *seconds}, stream});
        }
    }

    const Compilation& m_compilation;
    const BoardRun& m_run;
    Measurement& m_measurement;
    const Target& m_target;
    bool m_counterRuns;
    std::set<int> m_segmentsSeen;
    std::map<int, int> m_endsOfParts; ///< By segment, of those so far.
    std::vector<TimedSegment> m_regions;
    std::vector<TimedSegment> m_parts;
    std::vector<TimedTransfer> m_transfers;
};

Diagnosis noteOfSeveralRuns(const std::vector<BoardRun>& runs, const BoardRun& chosen)
{
    const auto failsOtherwise = [&](const BoardRun& run) {
        return std::ranges::any_of(run.records, [&](const LogRecord& record) {
            const auto same = std::ranges::find(chosen.records, record.label, &LogRecord::label);
            return isFailure(record.result) && same != chosen.records.end() && !isFailure(same->result);
        });
    };
    const std::string finding = fmt::format("The log holds {} of this export's test, and this is run {}.",
                                            counted(std::ssize(runs), "run"), &chosen - runs.data() + 1);
    if (std::ranges::any_of(runs, failsOtherwise)) {
        return {Diagnosis::Severity::Warning, "several-runs", finding + " Another failed where this one did not.",
                "Unless you mended that in between, the fault comes and goes: run the test several times more."};
    }
    return {Diagnosis::Severity::Note, "several-runs", finding};
}

Result<Measurement> measureRuns(const Compilation& compilation, std::vector<BoardRun> runs)
{
    const std::string hash = exportHashOf(compilation);
    const auto isNamed = [](const BoardRun& run) { return !run.exportHash.empty(); };
    const std::string lastHash = std::find_if(runs.rbegin(), runs.rend(), isNamed)->exportHash;
    std::erase_if(runs, [&](const BoardRun& run) { return run.exportHash != hash; });
    if (runs.empty()) {
        return fail("the log is of another export: its hash is {}, and this one's is {}. Write the test again, or "
                    "go back to the model and the settings that it was written with, which its README has",
                    inQuotes(lastHash), inQuotes(hash));
    }
    // The last, unless that was cut short before it got as far as an earlier one.
    const auto sizeOf = [](const BoardRun& run) { return run.records.size(); };
    const BoardRun& run =
        runs.back().isWhole() ? runs.back() : *std::ranges::max_element(runs.rbegin(), runs.rend(), {}, sizeOf);
    Measurement measurement;
    TimeReader(compilation, run, measurement).run();
    diagnose(compilation, run, measurement);
    if (runs.size() > 1) {
        measurement.diagnoses.push_back(noteOfSeveralRuns(runs, run));
        std::ranges::stable_sort(measurement.diagnoses, {}, &Diagnosis::severity);
    }
    return measurement;
}

} // namespace

std::string_view nameOf(Verdict verdict)
{
    static constexpr std::array names = {"passed", "failed", "incomplete", "timed-only"};
    return names.at(static_cast<std::size_t>(verdict));
}

std::string_view nameOf(Diagnosis::Severity severity)
{
    static constexpr std::array names = {"failure", "warning", "note"};
    return names.at(static_cast<std::size_t>(severity));
}

Result<Measurement> measure(const Compilation& compilation, BlobView log)
{
    Result<std::vector<BoardRun>> runs = readLog(log);
    Result<Measurement> measurement;
    if (!runs && isPlatformTrace(log)) {
        measurement = readPlatformTrace(log).and_then(
            [&](const std::vector<ReaderSample>& samples) { return measureTrace(compilation, samples); });
    } else {
        measurement = std::move(runs).and_then(
            [&](std::vector<BoardRun> found) { return measureRuns(compilation, std::move(found)); });
    }
    if (measurement) {
        measurement->exportHash = exportHashOf(compilation);
    }
    return measurement;
}

bool isMeasurementFile(const std::filesystem::path& path)
{
    const std::string name = lowerCased(path.filename().string());
    if (name.ends_with(".log") || name.ends_with(".txt")) {
        return true;
    }
    const auto isInName = [&](const char* part) { return name.find(part) != std::string::npos; };
    if (std::error_code absent; !std::filesystem::is_regular_file(path, absent)) {
        return false;
    }
    Blob head(std::size_t{1} << 20);
    std::ifstream file(path, std::ios::binary);
    head.resize(file.read(reinterpret_cast<char*>(head.data()), std::ssize(head)).gcount());
    // A model may be gzipped too.
    return readLog(head) ||
           (isPlatformTrace(head) && std::ranges::none_of(std::array{".tflite", ".tosa", ".tar", ".tgz"}, isInName));
}

Result<Measurement> measureFile(const Compilation& compilation, const std::filesystem::path& path)
{
    return readFile(path).and_then([&](const Blob& bytes) {
        return measure(compilation, bytes).map_error([&](const Error& error) {
            return Error{fmt::format("{}: {}", path.string(), error.message)};
        });
    });
}

} // namespace weir::board
