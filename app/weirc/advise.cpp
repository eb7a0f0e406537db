#include "app/weirc/input.h"
#include "app/weirc/verbs.h"
#include "base/text.h"
#include "report/advice.h"
#include "report/text.h"

namespace weir::app {
namespace {

Result<advise::Advice> adviceFor(const Input& input)
{
    return compilationOf(input).and_then([&](const SharedCompilation& present) {
        return advise::findAdvice(*input.compiler, *present, input.project.target, taskWithProgress());
    });
}

} // namespace

int adviseVerb(const Arguments& arguments)
{
    CommandLine line(
        "weirc advise",
        "Compiles the model with each change that could help, and ranks them: first what meets the budgets\n"
        "with the least disruption. Writes no file.",
        "Examples:\n  weirc advise model.tflite --accelerator-config ethos-u55-128 --sram-budget 200K\n"
        "  weirc advise project.weir --time-budget 15ms --json");
    std::string file;
    CommonFlags common;
    Overrides flags;
    line.addArgument("MODEL", "A model or a project", file);
    common.addTo(line);
    addSettingFlags(line, flags);
    if (const auto status = line.parse(arguments)) {
        return *status;
    }
    return common.run([&] {
        return openSource(file, flags).and_then([&](const Input& input) {
            return adviceFor(input).map([&](const advise::Advice& advice) {
                printResult(common.json ? report::adviceJson(advice, input.name())
                                        : fmt::format("{} on {}\n{}", printable(input.name()),
                                                      report::targetPhrase(advice.present.settings.target),
                                                      report::adviceText(advice)));
                return exit_status::done;
            });
        });
    });
}

} // namespace weir::app
