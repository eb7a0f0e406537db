#include "compiled.h"

#include "tflite/reader.h"
#include "verify/verification.h"

#include <algorithm>
#include <stdexcept>

namespace weir::test {

Settings settingsFor(Strategy strategy, std::set<Technique> disabled)
{
    Settings settings = profileNamed("u55-128-perf");
    settings.strategy = strategy;
    settings.disabled = std::move(disabled);
    return settings;
}

SharedCompilation compileAndVerify(Compiler& compiler, const Settings& settings, const Values& inputs)
{
    SharedCompilation compilation = compiler.compile(settings).value();
    verify::Request request = {.source = compilation->model, .randomRuns = 1};
    if (!inputs.empty()) {
        request.inputSets.push_back(inputs);
    }
    const verify::Verification verification =
        verify::verifyModel(tflite::readModel(compilation->file).value(), request).value();
    if (verification.verdict != verify::Verdict::Exact && verification.verdict != verify::Verdict::WithinTolerance) {
        throw std::runtime_error(verification.summary);
    }
    return compilation;
}

SharedCompilation compileAndVerify(const std::shared_ptr<const Model>& model, const Settings& settings)
{
    Compiler compiler(model);
    return compileAndVerify(compiler, settings);
}

int countDmas(const Compilation& compilation, isa::DmaPurpose purpose)
{
    const std::vector<isa::Command> dmas = commandsOf<isa::Dma>(compilation);
    return static_cast<int>(
        std::count_if(dmas.begin(), dmas.end(), [&](const isa::Command& dma) { return dma.note.purpose == purpose; }));
}

std::vector<isa::BufferNote> buffersOf(const Compilation& compilation, isa::BufferKind kind)
{
    std::vector<isa::BufferNote> buffers = compilation.program.notes->buffers;
    std::erase_if(buffers, [&](const isa::BufferNote& buffer) { return buffer.kind != kind; });
    return buffers;
}

Cycles cyclesOf(const Compilation& compilation)
{
    return compilation.frontier[compilation.chosen].cycles;
}

} // namespace weir::test
