#include "fuzz/targets/targets.h"

#include "base/invariant.h"
#include "formats/formats.h"
#include "fuzz/targets/outcomes.h"
#include "report/exports.h"
#include "settings/project.h"
#include "settings/text.h"
#include "support/model_builder.h"
#include "support/tflite_writer.h"

#include <algorithm>

namespace weir::fuzz {
namespace {

const std::shared_ptr<const Model>& smallNetwork()
{
    static const auto model = [] {
        ModelBuilder net;
        const TensorId x = net.conv(net.input({1, 4, 4, 2}), 4, {.kernel = 3});
        const Blob file = tflite::writeModel(net.finish({net.maxPool(x, {.kernel = 2})}));
        return std::make_shared<const Model>(formats::readModel(share(file)).value());
    }();
    return model;
}

/// Most changes to a file leave its meaning as it was, and compiling takes far longer than reading.
void compileIfNew(Settings settings)
{
    constexpr std::size_t mostRemembered = 2000;
    static std::vector<Settings> seen;
    settings.target.systemName = settings.target.memoryModeName = "";
    if (std::find(seen.begin(), seen.end(), settings) != seen.end()) {
        return;
    }
    const SharedCompilation compilation = compileAndJudge(smallNetwork(), settings);
    ensure(compilation != nullptr, "settings that were accepted do not compile");
    showEverything(*compilation);
    seen.resize(seen.size() % mostRemembered);
    seen.push_back(std::move(settings));
}

void requireSameWhenWritten(const Target& target)
{
    if (const auto text = formatConfiguration(target)) {
        const auto again = Configuration::parse(*text, "again.ini").value().resolve(target.accelerator, "", "");
        ensure(again.value().target == target, "a target changes when it is written and read");
    }
}

} // namespace

void tryConfiguration(BlobView input)
{
    const auto configuration =
        decodeText(input).and_then([](const std::string& text) { return Configuration::parse(text, "board.ini"); });
    if (!configuration) {
        return;
    }
    const Accelerator accelerator = allAccelerators[input.size() % allAccelerators.size()];
    const std::string system = configuration->systems().front();
    const std::string mode = configuration->memoryModes().front();
    for (const auto& resolved :
         {configuration->resolve(accelerator, "", ""), configuration->resolve(accelerator, system, mode)}) {
        if (resolved) {
            requireSameWhenWritten(resolved->target);
            compileIfNew({resolved->target});
        }
    }
}

void tryProject(BlobView input)
{
    const std::string path = "/absent/p.weir";
    const auto loaded = decodeText(input).and_then([&](const std::string& text) { return parseProject(text, path); });
    if (!loaded) {
        return;
    }
    const std::string saved = formatProject(loaded->project, path).value();
    Project project = parseProject(saved, path).value().project;
    ensure(project.unknownKeys == loaded->project.unknownKeys && project.pins.size() == loaded->project.pins.size() &&
               project.limit == loaded->project.limit && project.disabled == loaded->project.disabled,
           "a project changes when it is saved and opened");
    // The files that it names are not ours to open.
    std::erase_if(project.target.configFiles, [](const std::string& file) { return file != bundledConfigName; });
    if (const auto applied = applyProject(project, *smallNetwork())) {
        std::ignore = report::commandLine(project.modelPath, project.target, applied->settings);
        compileIfNew(applied->settings);
    }
}

} // namespace weir::fuzz
