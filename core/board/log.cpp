#include "board/log.h"

#include "board/checksum.h"
#include "settings/text.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <set>

namespace weir::board {
namespace {

constexpr std::string_view linePrefix = "WEIR";
constexpr std::array<std::string_view, 7> resultWords = {"ok", "ran", "wrong", "fault", "hang", "refused", "skipped"};

using LineWords = std::vector<std::string>;

std::string lineCheckOf(std::string_view text)
{
    Checksum sum;
    sum.add(text);
    return fmt::format("{:04x}", (sum.value() ^ sum.value() >> 16) & 0xFFFF);
}

/// The log is ASCII, so dropping all else decodes UTF-16 too, with or without its mark, and the noise of a reset.
/// A terminal's control sequences go as well.
std::string asciiOf(BlobView bytes)
{
    constexpr std::uint8_t noBreakSpace = 0xA0; // As pasted from a web page.
    std::string text;
    bool isInSequence = false;
    for (const std::uint8_t saved : bytes) {
        const std::uint8_t byte = saved == noBreakSpace ? ' ' : saved;
        if (byte == 0 || byte > '~') {
            continue;
        }
        if (isInSequence && byte >= ' ') {
            isInSequence = byte < '@';
        } else if (byte == '[' && text.ends_with('\x1B')) {
            text.pop_back();
            isInSequence = true;
        } else {
            isInSequence = false;
            text += static_cast<char>(byte);
        }
    }
    return text;
}

/// The words of a line that begins here, after its prefix, if its check holds.
std::optional<LineWords> checkedWords(std::string_view rest)
{
    constexpr std::size_t longestLine = 200;
    constexpr std::size_t checkDigits = 4;
    rest = rest.substr(0, longestLine);
    const std::size_t star = rest.find('*');
    if (star == std::string_view::npos) {
        return std::nullopt;
    }
    LineWords words(1);
    for (const char c : trimmed(rest.substr(0, star))) {
        if (c > ' ') {
            words.back() += c;
        } else if (!words.back().empty()) {
            words.emplace_back();
        }
    }
    const bool holds = rest.substr(star + 1, checkDigits) == lineCheckOf(fmt::to_string(fmt::join(words, " ")));
    return holds && words.size() >= 3 ? std::optional(std::move(words)) : std::nullopt;
}

class RunCollector {
public:
    void add(LineWords words)
    {
        if (words[0] == "begin" || words[0] == "end") {
            addBoundary(words);
        } else {
            addRecord(std::move(words));
        }
    }

    Result<std::vector<BoardRun>> finish()
    {
        if (std::ranges::any_of(m_runs, [](const BoardRun& run) { return !run.exportHash.empty(); })) {
            return std::move(m_runs);
        }
        if (m_otherVersion) {
            return fail("the log is of version {}, and this Weir reads version {}; use the Weir that wrote the test",
                        *m_otherVersion, logVersion);
        }
        if (!m_runs.empty()) {
            return fail("the log has lost both its first and its last line, so it does not say which export it is of");
        }
        return fail("it holds no board test's log, whose lines look like '{} begin ...'. If it is garbled, check the "
                    "terminal's baud rate",
                    linePrefix);
    }

private:
    void startRun()
    {
        m_runs.emplace_back();
        m_labels.clear();
        m_isOpen = true;
    }

    /// Both state the export and the clock, so either can be lost.
    void addBoundary(const LineWords& words)
    {
        const bool isEnd = words[0] == "end";
        if (const auto version = parseInteger(words[1]); version != logVersion) {
            m_otherVersion = version;
            m_isOpen = false;
            return;
        }
        if (words.size() != (isEnd ? 5U : 4U)) {
            return;
        }
        if (!isEnd || !m_isOpen || !(m_runs.back().exportHash.empty() || m_runs.back().exportHash == words[2])) {
            startRun();
        }
        BoardRun& run = m_runs.back();
        run.exportHash = words[2];
        run.ticksPerSecond = static_cast<double>(parseInteger(words[3]).value_or(0));
        if (isEnd) {
            run.printedRecords = parseInteger(words[4]).value_or(-1);
            m_isOpen = false;
        }
    }

    void addRecord(LineWords words)
    {
        const auto* result = std::ranges::find(resultWords, words[words.size() - 2]);
        const std::optional<std::int64_t> number = parseInteger(words.back());
        if (result == resultWords.end() || !number || *number < 0) {
            return;
        }
        words.resize(words.size() - 2);
        // No run has a label twice, so a second one is of a run whose first line was lost.
        if (!m_isOpen || m_labels.contains(words)) {
            startRun();
        }
        m_labels.insert(words);
        m_runs.back().records.push_back(
            {std::move(words), static_cast<JobResult>(result - resultWords.begin()), *number});
    }

    std::vector<BoardRun> m_runs;
    std::set<LineWords> m_labels; ///< Of the last run.
    bool m_isOpen = false;
    std::optional<std::int64_t> m_otherVersion;
};

} // namespace

std::string_view nameOf(JobResult result)
{
    return resultWords.at(static_cast<std::size_t>(result));
}

Result<std::vector<BoardRun>> readLog(BlobView bytes)
{
    const std::string text = asciiOf(bytes);
    RunCollector runs;
    for (std::size_t at = text.find(linePrefix); at != std::string::npos; at = text.find(linePrefix, at + 1)) {
        if (std::optional<LineWords> words = checkedWords(std::string_view(text).substr(at + linePrefix.size()))) {
            runs.add(std::move(*words));
        }
    }
    return runs.finish();
}

std::string logLineOf(std::string_view text)
{
    return fmt::format("{} {} *{}", linePrefix, text, lineCheckOf(text));
}

} // namespace weir::board
