#include "fuzz/targets/targets.h"

#include "base/invariant.h"
#include "compiler/compiler.h"
#include "formats/formats.h"
#include "report/exports.h"
#include "report/html_report.h"
#include "report/measured.h"
#include "support/model_builder.h"
#include "support/tflite_writer.h"

#include <sstream>

namespace weir::fuzz {
namespace {

/// Otherwise hardly any change would get past them.
Blob withLineChecksRight(BlobView input)
{
    constexpr std::string_view prefix = "WEIR ";
    std::istringstream lines(std::string(input.begin(), input.end()));
    std::string text;
    for (std::string line; std::getline(lines, line);) {
        text += line.starts_with(prefix) ? board::logLineOf(line.substr(0, line.rfind(" *")).erase(0, prefix.size()))
                                         : line;
        text += '\n';
    }
    return {text.begin(), text.end()};
}

void measureAndShow(BlobView log)
{
    const Compilation& compilation = *compilationOfLogs();
    const Result<board::Measurement> measurement = board::measure(compilation, log);
    if (!measurement) {
        return;
    }
    std::ignore = report::measuredText(compilation, *measurement);
    std::ignore = report::reportJson(compilation, "m", false, &*measurement);
    std::ignore =
        report::htmlReport(compilation, "m", {.measurement = std::make_shared<board::Measurement>(*measurement)});
    const Result<std::string> text = board::measuredBoardText(compilation, *measurement, "b");
    ensure(text || !measurement->calibration, "fitted figures cannot be saved");
    ensure(!text || Configuration::parse(*text, "b.ini").value().resolve({.board = "b"}),
           "a saved board cannot be read");
}

} // namespace

const SharedCompilation& compilationOfLogs()
{
    static const SharedCompilation compilation = [] {
        ModelBuilder net;
        const TensorId x = net.conv(net.input({1, 8, 8, 4}), 16, {.kernel = 3});
        const Blob file = tflite::writeModel(net.finish({net.dense(net.maxPool(x, {.kernel = 2}), 4)}));
        Compiler compiler(std::make_shared<const Model>(formats::readModel(share(file)).value()));
        return compiler.compile({defaultTarget(Accelerator::U55x128)}).value();
    }();
    return compilation;
}

void tryLog(BlobView input)
{
    measureAndShow(input);
    measureAndShow(withLineChecksRight(input));
}

} // namespace weir::fuzz
