#include "app/options/released_flags.h"

#include <map>
#include <set>

namespace weir::app {
namespace {

struct ReleasedCommand {
    bool takesSettings = false;
    std::set<std::string_view> ownFlags;
};

} // namespace

// These lists are frozen. A new flag does not go in them: it would make a prefix that works today ambiguous.
bool isReleasedFlag(std::string_view command, std::string_view flag)
{
    static const std::set<std::string_view> settings = {"--accelerator-config",
                                                        "--arena-cache-size",
                                                        "--config",
                                                        "--conservative",
                                                        "--cop-format",
                                                        "--cpu-tensor-alignment",
                                                        "--disable",
                                                        "--ignore-ops",
                                                        "--memory-mode",
                                                        "--optimise",
                                                        "--pin",
                                                        "--separate-io-regions",
                                                        "--system-config"};
    static const std::map<std::string_view, ReleasedCommand> commands = {
        {"weir",
         {true,
          {"--example", "--help", "--screenshot", "--select", "--theme", "--version", "--view", "--view-only",
           "--window-size"}}},
        {"weirc",
         {true,
          {"--allow-overflow",
           "--api-version",
           "--c-name",
           "--debug-force-legacy-core",
           "--debug-force-regor",
           "--depfile",
           "--disable-buffering",
           "--disable-cascading",
           "--disable-chaining",
           "--disable-fwd",
           "--disable-ifm-reuse",
           "--enable-debug-db",
           "--experimental-softmax-int16-neg-exp-range",
           "--export",
           "--force-symmetric-int-weights",
           "--help",
           "--hillclimb-max-iterations",
           "--json",
           "--list-config-files",
           "--list-configs",
           "--max-block-dependency",
           "--output-dir",
           "--output-file",
           "--output-format",
           "--quiet",
           "--recursion-limit",
           "--runtime-allowance",
           "--save-project",
           "--show",
           "--show-cpu-operations",
           "--show-subgraph-io-summary",
           "--supported-ops-report",
           "--tensor-allocator",
           "--threads",
           "--timing",
           "--verbose-all",
           "--verbose-allocation",
           "--verbose-config",
           "--verbose-cycle-estimate",
           "--verbose-graph",
           "--verbose-high-level-command-stream",
           "--verbose-operators",
           "--verbose-packing",
           "--verbose-performance",
           "--verbose-progress",
           "--verbose-quantization",
           "--verbose-register-command-stream",
           "--verbose-schedule",
           "--verbose-tensor-format",
           "--verbose-tensor-purpose",
           "--verbose-weights",
           "--verify",
           "--version"}}},
        {"weirc compare", {true, {"--help", "--json", "--threads", "--version"}}},
        {"weirc inspect", {true, {"--help", "--json", "--show", "--steps", "--threads", "--version"}}},
        {"weirc run",
         {false,
          {"--help", "--input", "--json", "--output-dir", "--output-format", "--seed", "--threads", "--version"}}},
        {"weirc sweep", {true, {"--also", "--csv", "--help", "--json", "--threads", "--time-budget", "--version"}}},
        {"weirc verify",
         {true, {"--help", "--input", "--json", "--model", "--runs", "--seed", "--threads", "--version"}}},
    };
    const auto found = commands.find(command);
    return found != commands.end() &&
           (found->second.ownFlags.contains(flag) || (found->second.takesSettings && settings.contains(flag)));
}

} // namespace weir::app
