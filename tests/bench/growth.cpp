#include "growth.h"

#include "compile.h"
#include "support/model_builder.h"
#include "table.h"

namespace weir::bench {
namespace {

struct NetworkSize {
    int blocks = 10;
    int side = 32;
    int depth = 16;
};

/// Inverted residual blocks, of four operators each.
Model residualNetwork(NetworkSize size)
{
    ModelBuilder net;
    TensorId x = net.conv(net.input({1, size.side, size.side, 3}), size.depth, {.kernel = 3});
    for (int block = 0; block < size.blocks; ++block) {
        x = net.add(x, net.conv(net.depthwise(net.conv(x, 4 * size.depth)), size.depth));
    }
    return net.finish({x});
}

} // namespace

void printGrowth(const std::filesystem::path& weirc, const Targets& targets, const std::filesystem::path& scratch)
{
    const auto costOf = [&](NetworkSize size, const Settings& settings) {
        const std::filesystem::path file = scratch / "growth.tflite";
        writeModel(file, residualNetwork(size));
        return compileWith(weirc, file, settings, scratch / "out", 3).cost;
    };
    const auto compare = [&](std::string_view name, NetworkSize small, NetworkSize large) {
        Row row;
        for (const Settings& settings : {Settings{targets.shared}, targets.dedicated}) {
            const ProcessCost before = costOf(small, settings);
            const ProcessCost after = costOf(large, settings);
            row.push_back({after.seconds / before.seconds});
            row.push_back({static_cast<double>(after.peakMemory) / static_cast<double>(before.peakMemory)});
        }
        printRow(name, row);
    };
    printHeading("Ten times the", {"Time", "Memory", "Time, dedicated", "Memory, dedicated"});
    compare("operators", {.blocks = 50}, {.blocks = 500});
    compare("pixels", {.side = 64}, {.side = 203});
    compare("weights", {.side = 8, .depth = 128}, {.side = 8, .depth = 405});
}

} // namespace weir::bench
