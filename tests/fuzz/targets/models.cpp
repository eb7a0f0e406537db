#include "fuzz/targets/targets.h"

#include "compiler/compiler.h"
#include "formats/formats.h"
#include "fuzz/targets/outcomes.h"
#include "model/pte.h"
#include "property/dice.h"
#include "report/deployment.h"
#include "report/exports.h"
#include "settings/names.h"
#include "verify/delegates.h"

#include <cstring>

namespace weir::fuzz {
namespace {

std::shared_ptr<const Model> modelIn(BlobView bytes)
{
    Result<Model> model = formats::readModel(share({bytes.begin(), bytes.end()}));
    return model ? std::make_shared<const Model>(std::move(*model)) : nullptr;
}

/// What follows a file's last identifier but one, if it has two.
BlobView secondFileIn(BlobView input)
{
    constexpr std::size_t identifierOffset = 4;
    const std::size_t last = std::string_view(reinterpret_cast<const char*>(input.data()), input.size()).rfind("TFL3");
    return last != std::string_view::npos && last > identifierOffset ? input.subspan(last - identifierOffset)
                                                                     : BlobView();
}

template <typename T, std::size_t count>
T anyOf(test::Dice& dice, const std::array<T, count>& choices)
{
    return choices[dice.between(0, count - 1)];
}

/// Each method, and each delegate alone.
void tryProgram(const Model& program)
{
    constexpr std::size_t mostParts = 12;
    std::vector<Model> parts = pte::delegatesOf(program, true);
    for (int method = 0; method < std::ssize(*program.ptePart->methods); ++method) {
        parts.push_back(pte::modelOf({program.ptePart->methods, method}, program.file));
    }
    for (const Model& part : std::span(parts).last(std::min(parts.size(), mostParts))) {
        if (const auto inspection = inspectCompiled(std::make_shared<const Model>(part), std::nullopt)) {
            showEverything(**inspection);
            std::ignore = report::deploymentText(**inspection);
            std::ignore = report::reportJson(**inspection, "m.pte");
        }
        if (part.ptePart->soleCall && isQuickToRun(part)) {
            std::ignore = verify::verifyDelegates(part, {part}, {}, {.randomRuns = 1});
        }
    }
}

} // namespace

Settings settingsFor(const Model& model, BlobView input)
{
    std::uint32_t seed = 0;
    std::memcpy(&seed, input.last(settingsBytes).data(), settingsBytes);
    test::Dice dice(seed);
    const Accelerator accelerator = anyOf(dice, allAccelerators);
    const MemoryMode mode = anyOf(dice, allMemoryModes);
    const bool needsDram = mode == MemoryMode::DedicatedSram;
    const bool isU85 = accelerator >= Accelerator::U85x128;
    const char* withDram = isU85 ? "Ethos_U85_SYS_DRAM_Mid" : "Ethos_U65_High_End";
    const char* withFlash = isU85 ? "Ethos_U85_SYS_Flash_Low" : "Ethos_U55_Deep_Embedded";
    Settings settings{builtInTarget(accelerator, needsDram ? withDram : withFlash, nameOf(mode)),
                      anyOf(dice, allStrategies)};
    settings.conservative = dice.chance(20);
    if (dice.chance(40)) {
        settings.limit = Bytes{dice.between(0, 15)} << dice.between(0, 14);
    }
    while (dice.chance(25)) {
        settings.disabled.insert(anyOf(dice, allTechniques));
    }
    while (!model.operators.empty() && dice.chance(25)) {
        settings.pins.push_back({anyOf(dice, allPinKinds),
                                 static_cast<OperatorId>(dice.between(0, model.operators.count() - 1)),
                                 dice.between(1, 9)});
    }
    settings.deployment = {.cop2 = dice.chance(10),
                           .separateIo = dice.chance(10),
                           .tensorAlignment = dice.chance(10) ? alignment << dice.between(1, 6) : alignment};
    return settings;
}

void tryModel(BlobView input)
{
    if (const auto model = modelIn(input)) {
        if (const SharedCompilation compilation = compileAndJudge(model, settingsFor(*model, input))) {
            showEverything(*compilation);
        }
    }
}

void tryCompiled(BlobView input)
{
    const auto compiled = modelIn(input);
    if (!compiled || !formats::isCompiled(*compiled)) {
        return;
    }
    if (compiled->ptePart) {
        tryProgram(*compiled);
        return;
    }
    if (const auto inspection = inspectCompiled(compiled, std::nullopt)) {
        showEverything(**inspection);
    }
    const auto source = modelIn(secondFileIn(input));
    if (isQuickToRun(*compiled) && (!source || isQuickToRun(*source))) {
        std::ignore = verify::verifyModel(*compiled, {.source = source, .randomRuns = 1});
    }
}

} // namespace weir::fuzz
