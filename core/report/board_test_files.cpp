#include "report/board_test_files.h"

#include "base/files.h"
#include "base/text.h"
#include "base/version.h"
#include "board/log.h"
#include "npu/payload.h"
#include "report/deployment.h"
#include "report/exports.h"
#include "settings/names.h"

#include <cmath>

namespace weir::report {

/// resources/board-test
std::string_view boardTestRunnerText();
std::string_view boardTestPortText();
std::string_view boardTestReadmeText();

namespace {

constexpr std::string_view boardTestHeaderLayout = R"(/* Written by Weir {0}. */
#ifndef WEIR_BOARD_TEST_H
#define WEIR_BOARD_TEST_H

#include <stddef.h>
#include <stdint.h>

#define WEIR_ARENA_BYTES {1}u

#ifdef __cplusplus
extern "C" {{
#endif

/* Runs the test and prints its log. The arena is overwritten. Returns how many checks of the set-up and of the model
   failed; what a probe's failure means is for Weir to say. */
int weir_board_test(void* arena, size_t arena_bytes);

#ifdef __cplusplus
}}
#endif

#endif
)";

/// The tables that weir_board_test.c reads, in the order of its structures' fields.
class BoardDataWriter {
public:
    explicit BoardDataWriter(const board::BoardTest& test) : m_test(test)
    {
        // The constants come first, so that the set-up reads the model's own.
        for (const bool isModels : {true, false}) {
            for (const board::Job& job : test.jobs) {
                if (job.constants && job.label.starts_with("region") == isModels) {
                    placeOf(job.constants);
                }
            }
        }
    }

    std::string write()
    {
        const Accelerator own = m_test.target.accelerator;
        std::string accelerators = rowOfEmptyStream(own);
        for (const Accelerator other : allAccelerators) {
            accelerators += other == own ? "" : rowOfEmptyStream(other);
        }
        std::string tables =
            fmt::format("static const struct weir_job weir_accelerators[] = {{\n{}}};\n", accelerators);
        for (const auto& [name, job] : {std::pair{"arena", &m_test.arenaCopy},
                                        {"constants", &m_test.constantsCopy},
                                        {"fast", &m_test.fastCopy}}) {
            tables += fmt::format("static const struct weir_job weir_{}_copy =\n    {};\n", name, rowOf(*job, own));
        }
        tables += "static const struct weir_job weir_jobs[] = {\n";
        for (const board::Job& job : m_test.jobs) {
            tables += fmt::format("    {},\n", rowOf(job, own));
        }
        // C has no empty array.
        tables += fmt::format("}};\nstatic const struct weir_area weir_areas[] = {{\n{}}};\n"
                              "static const struct weir_fill weir_fills[] = {{\n{}    {{0, 0, 0, 0, 0}}}};\n",
                              m_areas, m_fills);
        return definitions() +
               fmt::format("\nstatic const uint8_t weir_data[{}] WEIR_DATA_ATTRIBUTE = {{{}\n}};\n\n", m_data.size(),
                           arrayElements(m_data)) +
               tables;
    }

    [[nodiscard]] Bytes dataBytes() const { return std::ssize(m_data); }

private:
    [[nodiscard]] std::string definitions() const
    {
        return fmt::format("/* Written by Weir {}. It is part of weir_board_test.c. */\n"
                           "#if WEIR_ARENA_BYTES != {}\n"
                           "#error \"weir_board_test.h and weir_board_data.h are from different exports.\"\n#endif\n"
                           "#define WEIR_LOG_IDENTITY \"{} {}\"\n#define WEIR_REGIONS {}\n#define WEIR_INPUTS_AT {}u\n"
                           "#define WEIR_OUTPUTS_AT {}u\n#define WEIR_COPIED_BYTES {}u\n",
                           version(), m_test.arenaBytes, board::logVersion, m_test.exportHash,
                           1 + (m_test.separateIo ? program::outputRegion : program::cacheRegion), m_test.inputsAt,
                           m_test.outputsAt, m_test.copiedBytes);
    }

    ByteRange append(const Blob& bytes)
    {
        const Bytes begin = std::ssize(m_data);
        m_data.insert(m_data.end(), bytes.begin(), bytes.end());
        m_data.resize(roundUp(std::ssize(m_data), alignment));
        return {begin, begin + std::ssize(bytes)};
    }

    ByteRange placeOf(const SharedBlob& constants)
    {
        const auto known = std::ranges::find_if(
            m_constants, [&](const auto& entry) { return entry.first == constants || *entry.first == *constants; });
        return known != m_constants.end() ? known->second
                                          : m_constants.emplace_back(constants, append(*constants)).second;
    }

    std::string checkOf(const board::CheckedBytes& checked)
    {
        const std::size_t first = std::exchange(m_areaCount, m_areaCount + checked.areas.size());
        for (const board::Area& area : checked.areas) {
            m_areas += fmt::format("    {{{}, {}, {}, {}, {}, {}}},\n", area.offset, area.run, area.counts[0],
                                   area.strides[0], area.counts[1], area.strides[1]);
        }
        return fmt::format("{{{}, {}, {:#010x}u}}", first, checked.areas.size(), checked.sum.value());
    }

    std::string rowOf(const board::Job& job, Accelerator accelerator)
    {
        // A board may be many times slower than it was stated to be, and an FPGA is.
        constexpr double leastMilliseconds = 200;
        constexpr double mostMilliseconds = 1e9;
        constexpr double slowdown = 100;
        const double patience = std::min(leastMilliseconds + slowdown * 1000 * job.estimatedSeconds, mostMilliseconds);
        const ByteRange payload = append(npu::payloadOf(job.words, accelerator));
        // A base must never be null or empty, and the copies read whatever there is.
        const bool hasOwn = job.constants && !job.constants->empty();
        const ByteRange constants = hasOwn ? placeOf(job.constants) : ByteRange();
        const std::size_t firstFill = std::exchange(m_fillCount, m_fillCount + job.fills.size());
        for (const board::Fill& fill : job.fills) {
            m_fills += fmt::format("    {{{}, {}, {}, {}, {}}},\n", fill.offset, fill.count, fill.elementBytes,
                                   fill.lowest, fill.values);
        }
        const std::string inArena = checkOf(job.inArena);
        return fmt::format("{{\"{}\", {}, {}, {}, {}, {}, {}, {}, {}, {}, {}, {}, {}}}", job.label, payload.begin,
                           payload.size(), constants.begin,
                           hasOwn ? std::to_string(constants.size()) : "sizeof weir_data", job.fastBytes,
                           std::llround(patience), job.runs, job.seededBytes, firstFill, job.fills.size(), inArena,
                           checkOf(job.inFastMemory));
    }

    /// Its STOP alone, which every family has.
    std::string rowOfEmptyStream(Accelerator accelerator)
    {
        const board::Job job = {.label = "found " + weir::nameOf(accelerator), .words = {m_test.empty.words.back()}};
        return fmt::format("    {},\n", rowOf(job, accelerator));
    }

    const board::BoardTest& m_test;
    Blob m_data;
    std::vector<std::pair<SharedBlob, ByteRange>> m_constants;
    std::string m_areas;
    std::string m_fills;
    std::size_t m_areaCount = 0;
    std::size_t m_fillCount = 0;
};

std::string boardTestReadme(const BoardTestFiles& test, const Target& target)
{
    const auto memoryOn = [&](int port) { return weir::labelOf(memoryBehind(target, port)); };
    return fmt::format(
        fmt::runtime(boardTestReadmeText()), fmt::arg("accelerator", weir::nameOf(target.accelerator)),
        fmt::arg("data", formatCount(test.dataBytes)), fmt::arg("data_memory", memoryOn(target.constantsPort)),
        fmt::arg("arena", formatCount(test.arenaBytes)), fmt::arg("arena_memory", memoryOn(target.arenaPort)),
        fmt::arg("fast", formatCount(test.fastBytes)),
        fmt::arg("fast_memory", test.fastBytes > 0 ? memoryOn(target.cachePort) : "Not needed"),
        fmt::arg("command", test.command));
}

} // namespace

Result<BoardTestFiles> boardTestFiles(const Compilation& compilation, std::string_view modelPath,
                                      const TargetChoice& target, const Task& task)
{
    return board::planBoardTest(compilation, task).map([&](const board::BoardTest& test) {
        BoardDataWriter writer(test);
        std::string data = writer.write();
        std::string command = commandLine(modelPath, target, compilation.settings) + partWordsOf(compilation);
        command.insert(command.find(' '), " inspect");
        BoardTestFiles written = {.dataBytes = writer.dataBytes(),
                                  .arenaBytes = test.arenaBytes,
                                  .fastBytes = test.fastBytes,
                                  .command = printable(command)};
        written.files = {{"README-board-test.md", boardTestReadme(written, test.target)},
                         {"weir_board_port.h", std::string(boardTestPortText()), true},
                         {"weir_board_test.h", fmt::format(boardTestHeaderLayout, version(), test.arenaBytes)},
                         {"weir_board_test.c", std::string(boardTestRunnerText())},
                         {"weir_board_data.h", std::move(data)}};
        return written;
    });
}

Result<std::vector<std::filesystem::path>> writeBoardTest(const BoardTestFiles& test,
                                                          const std::filesystem::path& folder)
{
    std::vector<std::filesystem::path> paths;
    std::vector<FileContent> contents;
    for (const BoardTestFile& file : test.files) {
        if (std::error_code absent; !file.isEdited || !std::filesystem::exists(folder / file.name, absent)) {
            paths.push_back(folder / file.name);
            contents.push_back(
                {paths.back(), {reinterpret_cast<const std::uint8_t*>(file.content.data()), file.content.size()}});
        }
    }
    return writeFiles(contents).map([&] { return paths; });
}

} // namespace weir::report
