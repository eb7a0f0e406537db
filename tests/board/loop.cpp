#include "loop.h"

#include "settings/configuration.h"
#include "support/model_builder.h"

namespace weir::test {

board::Measurement measured(const Compilation& compilation, std::string_view log)
{
    Result<board::Measurement> measurement = board::measure(compilation, viewOfText(log));
    if (!measurement) {
        throw std::runtime_error(measurement.error().message);
    }
    return std::move(*measurement);
}

board::Measurement measuredOnSoundBoard(const Compilation& compilation)
{
    return measured(compilation, standInLog(compilation, {compilation.settings.target}));
}

std::string failuresOf(const board::Measurement& measurement)
{
    std::string keys;
    for (const board::Diagnosis& diagnosis : measurement.diagnoses) {
        if (diagnosis.severity == board::Diagnosis::Severity::Failure) {
            keys += (keys.empty() ? "" : " ") + diagnosis.key;
        }
    }
    return keys;
}

Settings onSavedBoard(const Compilation& compilation, const board::Measurement& measurement)
{
    const std::string text = board::measuredBoardText(compilation, measurement, "mine").value();
    const ResolvedTarget resolved = Configuration::parse(text, "mine.ini").value().resolve({.board = "mine"}).value();
    if (!resolved.warnings.empty()) {
        throw std::runtime_error(resolved.warnings.front());
    }
    Settings settings = compilation.settings;
    settings.target = resolved.target;
    return settings;
}

SharedCompilation compiledWithRemedy(const Compilation& compilation, const board::Measurement& measurement)
{
    const Target& target = compilation.settings.target;
    const TargetChoice choice = {
        .accelerator = target.accelerator, .system = target.systemName, .memoryMode = target.memoryModeName};
    const board::Change& change = measurement.diagnoses.at(0).change.value();
    return compiled(compilation.model, board::withChange(choice, compilation.settings, change).value().settings);
}

std::shared_ptr<const Model> smallNetwork()
{
    ModelBuilder net;
    const TensorId first = net.conv(net.input({1, 16, 12, 3}), 24, {.kernel = 3});
    const TensorId second = net.apply(OpCode::Logistic, {net.depthwise(first)});
    const TensorId third = net.conv(net.add(first, second), 8, {.kernel = 3, .stride = 2});
    return loadBuilt(net.finish({net.dense(net.averagePool(third, {.kernel = 2}), 10)}));
}

} // namespace weir::test
