#include "app/weirc/vela_flags.h"

#include "app/weirc/sections.h"
#include "base/invariant.h"
#include "base/text.h"
#include "settings/names.h"
#include "settings/text.h"

namespace weir::app {
namespace {

constexpr const char* softmaxRangeFlag = "--experimental-softmax-int16-neg-exp-range";

void noteNoEffect(std::string_view flag)
{
    printNote(fmt::format("{} has no effect in Weir", flag));
}

void addReportFlags(CommandLine& line, VelaFlags& vela, std::vector<std::string>& sections)
{
    constexpr std::array<std::pair<const char*, const char*>, 14> equivalents = {{
        {"--show-cpu-operations", "problems"},
        {"--show-subgraph-io-summary", "interface"},
        {"--verbose-allocation", "buffers"},
        {"--verbose-config", "config"},
        {"--verbose-cycle-estimate", "layers"},
        {"--verbose-graph", "layers"},
        {"--verbose-high-level-command-stream", "commands"},
        {"--verbose-operators", "layers"},
        {"--verbose-quantization", "interface"},
        {"--verbose-register-command-stream", "registers"},
        {"--verbose-schedule", "cascades"},
        {"--verbose-tensor-format", "buffers"},
        {"--verbose-tensor-purpose", "buffers"},
        {"--verbose-weights", "layers"},
    }};
    for (const auto& [flag, section] : equivalents) {
        line.addFlag(flag, "", [&sections, name = section] { sections.emplace_back(name); });
    }
    line.addFlag("--verbose-performance", "", [&] {
        vela.perLayerCsv = true;
        sections.emplace_back("layers");
    });
    line.addFlag("--verbose-all", "", [&] {
        vela.perLayerCsv = true;
        sections = sectionNames();
        std::erase(sections, "summary");
    });
    line.addFlag("--enable-debug-db", "", vela.debugDatabase);
    line.addFlag("--timing", "", vela.timing);
}

void addTechniqueFlags(CommandLine& line, Overrides& settings)
{
    const auto disable = [&settings](Technique technique) {
        ensure(settings.add("--disable", nameOf(technique)).has_value(), "a technique is known by its name");
    };
    line.addFlag("--disable-cascading", "", [disable] { disable(Technique::Cascades); });
    line.addFlag("--disable-buffering", "", [disable] { disable(Technique::WeightBuffering); });
    line.addFlag("--disable-chaining", "", [disable] { disable(Technique::Chaining); });
    line.addFlag("--disable-fwd", "", [disable] { disable(Technique::FastWeights); });
    line.addFlag("--disable-ifm-reuse", "", [disable] {
        disable(Technique::InPlace);
        disable(Technique::Overlay);
    });
    line.addOption("--max-block-dependency", "N", "", [disable](const std::string& text) {
        constexpr int largest = 3;
        return numberBetween(0, largest)(text).map([&](int most) {
            if (most < largest) {
                disable(Technique::BlockOverlap);
            }
        });
    });
}

void addIdleFlags(CommandLine& line)
{
    for (const char* flag : {"--debug-force-legacy-core", "--debug-force-regor", "--force-symmetric-int-weights",
                             "--verbose-packing", "--verbose-progress"}) {
        line.addFlag(flag, "", [flag] { noteNoEffect(flag); });
    }
    for (const char* flag : {"--hillclimb-max-iterations", "--recursion-limit", "--tensor-allocator"}) {
        line.addOption(flag, "VALUE", "", [flag](const std::string&) {
            noteNoEffect(flag);
            return Result<>();
        });
    }
}

/// Any other range would change the result, so the flag cannot just be passed over.
void addSoftmaxRangeFlag(CommandLine& line)
{
    line.addOption(softmaxRangeFlag, "N", "", [](const std::string& text) -> Result<> {
        constexpr double referenceRange = 10;
        if (parseReal(text) != referenceRange) {
            return fail("Weir supports only {:g}, not {}", referenceRange, inQuotes(text));
        }
        return {};
    });
}

} // namespace

void addVelaFlags(CommandLine& line, VelaFlags& vela, Overrides& settings, std::vector<std::string>& sections)
{
    line.addOption("--output-format", "FORMAT", "tflite (default), or raw for an .npz of commands and weights",
                   assignTo(vela.rawOutput, [](const std::string& text) {
                       return chooseName("format", text, {"tflite", "raw"}).map([](std::size_t i) { return i == 1; });
                   }));
    line.suggestWords({"tflite", "raw"});
    line.startGroup("");
    addReportFlags(line, vela, sections);
    addTechniqueFlags(line, settings);
    addIdleFlags(line);
    addSoftmaxRangeFlag(line);

    // These are unique among Vela's flags, but not among Weir's.
    line.reservePrefix("--con", "--config");
    line.reservePrefix("--ex", softmaxRangeFlag);
    line.reservePrefix("--exp", softmaxRangeFlag);
    line.reservePrefix("--output-f", "--output-format");
    line.reservePrefix("--r", "--recursion-limit");
}

} // namespace weir::app
