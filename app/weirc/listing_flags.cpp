#include "app/weirc/listing_flags.h"

#include "app/weirc/output_files.h"
#include "base/text.h"
#include "lower/lower.h"
#include "report/boards.h"
#include "report/json.h"
#include "settings/configuration.h"
#include "settings/text.h"

namespace weir::app {
namespace {

struct NameList {
    const char* key;
    std::string heading;
    std::vector<std::string> names;
};

int printLists(const std::vector<NameList>& lists, bool asJson)
{
    report::Json document = report::startDocument("weir-listing");
    std::string text;
    for (const NameList& list : lists) {
        document[list.key] = list.names;
        text += list.heading.empty() ? "" : list.heading + ":\n";
        for (const std::string& name : list.names) {
            text += fmt::format("{}{}\n", list.heading.empty() ? "" : "  ", printable(name));
        }
    }
    printResult(asJson ? report::finishDocument(document) : text);
    return exit_status::done;
}

int printBoards(const std::vector<std::string>& configFiles, bool asJson)
{
    const auto boards = Configuration::load(configFiles).and_then([](const Configuration& configuration) {
        printWarnings(configuration.warnings());
        return report::listedBoards(configuration);
    });
    if (!boards) {
        return refuse(boards.error());
    }
    printResult(asJson ? report::boardsJson(*boards) : report::boardsText(*boards));
    return exit_status::done;
}

int writeOperatorPage(bool asJson)
{
    const std::string name = "SUPPORTED_OPS.md";
    OutputFiles files;
    files.add(name, lower::operatorManual());
    if (const Result<> written = files.write({}); !written) {
        return refuse(written.error());
    }
    if (asJson) {
        return printLists({{"written", "", {name}}}, true);
    }
    printResult(files.listing());
    return exit_status::done;
}

} // namespace

void ListingFlags::addTo(CommandLine& line)
{
    line.addFlag("--list-boards", "List the boards, with those of any --config, and exit", m_boards);
    line.addOption("--list-configs", "FILE",
                   "List an .ini file's systems and memory modes, and exit;\nArm/vela.ini names the built-in ones",
                   m_configFile);
    line.startGroup("");
    line.addFlag("--list-config-files", "", m_configFiles);
    line.addFlag("--supported-ops-report", "", m_operators);
    line.addFlag("--api-version", "", m_apiVersion);
}

std::optional<int> ListingFlags::run(bool asJson, const Overrides& settings) const
{
    if (m_apiVersion) {
        printNote("--api-version has no meaning in Weir, which does not have Vela's Python API");
        return exit_status::done;
    }
    if (m_operators) {
        return writeOperatorPage(asJson);
    }
    if (m_boards) {
        return printBoards(settings.over({}).target.configFiles, asJson);
    }
    if (m_configFiles) {
        return printLists({{"config_files", "", {std::string(bundledConfigName)}}}, asJson);
    }
    if (m_configFile.empty()) {
        return std::nullopt;
    }
    const Result<Configuration> configuration = Configuration::load({m_configFile});
    if (!configuration) {
        return refuse(configuration.error());
    }
    printWarnings(configuration->warnings());
    return printLists({{"systems", "Systems", configuration->systems()},
                       {"memory_modes", "Memory modes", configuration->memoryModes()}},
                      asJson);
}

} // namespace weir::app
