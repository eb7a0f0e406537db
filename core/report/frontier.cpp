#include "report/frontier.h"

#include "compiler/compiler.h"
#include "report/table.h"
#include "report/text.h"
#include "settings/names.h"

#include <fmt/ranges.h>

#include <cmath>

namespace weir::report {

std::optional<int> smallestWithin(const Curve& curve, double seconds)
{
    for (int i = 0; i < std::ssize(curve.points); ++i) {
        if (curve.secondsAt(i) <= seconds) {
            return i;
        }
    }
    return std::nullopt;
}

std::vector<std::string> strategiesAt(const Curve& curve, int point)
{
    std::vector<std::string> names;
    for (const Strategy strategy : allStrategies) {
        if (choosePoint(curve.points, strategy, std::nullopt) == point) {
            names.push_back(nameOf(strategy));
        }
    }
    return names;
}

std::string frontierText(const std::vector<Curve>& curves)
{
    std::string text;
    for (const Curve& curve : curves) {
        text += (text.empty() ? "" : "\n") + targetPhrase(curve.target) + '\n';
        if (curve.points.empty() || curve.points.front().cycles <= 0) {
            text += "  Nothing runs on the NPU, so there is no trade-off.\n";
            continue;
        }
        const bool isCache = curve.target.mode() == MemoryMode::DedicatedSram;
        std::vector<Row> rows = {{isCache ? "Cache bytes" : "SRAM bytes", "", "Cycles", "Est. time", "Over fastest",
                                  "Model", "Cascades", ""}};
        for (int i = 0; i < std::ssize(curve.points); ++i) {
            const FrontierPoint& point = curve.points[i];
            rows.push_back({formatCount(point.sramBytes), formatBytes(point.sramBytes),
                            formatCount(std::llround(point.cycles)), formatSeconds(curve.secondsAt(i)),
                            fmt::format("{:.1f}%", 100 * (point.cycles / curve.points.back().cycles - 1)),
                            formatBytes(point.constantBytes + point.streamBytes), std::to_string(point.cascades),
                            fmt::to_string(fmt::join(strategiesAt(curve, i), ", "))});
        }
        text += formatTable(rows, "rrrrrrrl");
    }
    return text;
}

std::string frontierCsv(const std::vector<Curve>& curves)
{
    std::string text =
        "accelerator,system,memory_mode,sram_bytes,cycles,seconds,arena_bytes,constant_bytes,stream_bytes,cascades\n";
    for (const Curve& curve : curves) {
        for (int i = 0; i < std::ssize(curve.points); ++i) {
            const FrontierPoint& point = curve.points[i];
            text += fmt::format("{},{},{},{},{:.0f},{:.9f},{},{},{},{}\n", nameOf(curve.target.accelerator),
                                csvText(curve.target.systemName), csvText(curve.target.memoryModeName), point.sramBytes,
                                point.cycles, curve.secondsAt(i), point.arenaBytes, point.constantBytes,
                                point.streamBytes, point.cascades);
        }
    }
    return text;
}

} // namespace weir::report
