#include "app/weirc/measured_flags.h"

#include "app/weirc/output_files.h"
#include "base/text.h"
#include "report/exports.h"

namespace weir::app {

void MeasuredFlags::addTo(CommandLine& line)
{
    line.startGroup("Measurements");
    line.addOption("--measured", "FILE",
                   "The log of 'weirc board-test', or the virtual platform's trace.\n"
                   "Exits with 1 if it shows a failure, or is incomplete",
                   assignTo(m_log, nonEmptyText));
    line.addOption("--save-board", "FILE", "Save what the log shows as an .ini file, with a board of the file's name",
                   assignTo(m_boardFile, nonEmptyText));
    line.addCheck([this]() -> Result<> {
        if (m_log.empty() && !m_boardFile.empty()) {
            return fail("--save-board needs the log of a board test; give it with --measured");
        }
        return {};
    });
}

Result<board::SharedMeasurement> MeasuredFlags::read(const Compilation& compilation) const
{
    if (m_log.empty()) {
        return nullptr;
    }
    return board::measureFile(compilation, m_log).map([](board::Measurement measurement) {
        return std::make_shared<const board::Measurement>(std::move(measurement));
    });
}

Result<int> MeasuredFlags::finish(const Input& input, const Compilation& compilation,
                                  const board::Measurement& measurement, bool isQuiet) const
{
    const bool isWell =
        measurement.verdict == board::Verdict::Passed || measurement.verdict == board::Verdict::TimedOnly;
    const int status = isWell ? exit_status::done : exit_status::badInput;
    if (m_boardFile.empty()) {
        printResult(
            measurement.describesBoard() && !isQuiet ? "\n--save-board FILE.ini keeps this for later compiles.\n" : "");
        return status;
    }
    const std::string name = board::boardNameFor(m_boardFile);
    const Result<std::string> text = board::measuredBoardText(compilation, measurement, name);
    if (!text) {
        return fail("{}: {}", m_log, text.error().message);
    }
    OutputFiles files;
    files.add(m_boardFile, *text);
    std::vector<std::string> inputs = input.files();
    inputs.push_back(m_log);
    return files.write(inputs).map([&] {
        const std::string flags = printable(report::shellWords({"--config", m_boardFile, "--board", name}));
        printResult(isQuiet ? "" : fmt::format("\n{}Compile with {}\n", files.listing(), flags));
        return status;
    });
}

} // namespace weir::app
