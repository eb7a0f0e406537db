#include "compiled.h"

#include "formats/formats.h"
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
    verify::VerificationRequest request = {.source = compilation->model, .randomRuns = 1};
    if (!inputs.empty()) {
        request.inputSets.push_back(inputs);
    }
    const verify::Verification verification =
        verify::verifyModel(formats::readModel(compilation->file).value(), request).value();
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

int countDmas(const Compilation& compilation, program::DmaPurpose purpose)
{
    const std::vector<program::Command> dmas = commandsOf<program::Dma>(compilation);
    return static_cast<int>(std::count_if(dmas.begin(), dmas.end(),
                                          [&](const program::Command& dma) { return dma.note.purpose == purpose; }));
}

std::vector<program::BufferNote> buffersOf(const Compilation& compilation, program::BufferKind kind)
{
    std::vector<program::BufferNote> buffers = compilation.program.notes->buffers;
    std::erase_if(buffers, [&](const program::BufferNote& buffer) { return buffer.kind != kind; });
    return buffers;
}

Cycles cyclesOf(const Compilation& compilation)
{
    return compilation.frontier[compilation.chosen].cycles;
}

} // namespace weir::test
