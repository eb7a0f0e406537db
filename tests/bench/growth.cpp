#include "growth.h"

#include "base/files.h"
#include "process.h"
#include "support/model_builder.h"
#include "support/tflite_writer.h"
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

void printGrowth(const std::filesystem::path& weirc, const std::filesystem::path& scratch)
{
    const auto costOf = [&](NetworkSize size) {
        const std::filesystem::path file = scratch / "growth.tflite";
        if (const Result<> written = writeFile(file, tflite::writeModel(residualNetwork(size))); !written) {
            throw std::runtime_error(written.error().message);
        }
        return costOfRunning({weirc, file, "--accelerator-config", "ethos-u55-128", "--output-dir", scratch}, 3)
            .value();
    };
    const auto compare = [&](std::string_view name, NetworkSize small, NetworkSize large) {
        const ProcessCost before = costOf(small);
        const ProcessCost after = costOf(large);
        printRow(name, {{after.seconds / before.seconds},
                        {static_cast<double>(after.peakMemory) / static_cast<double>(before.peakMemory)}});
    };
    printHeading("Ten times the", {"Time", "Memory"});
    compare("operators", {.blocks = 50}, {.blocks = 500});
    compare("pixels", {.side = 64}, {.side = 203});
    compare("weights", {.side = 8, .depth = 128}, {.side = 8, .depth = 405});
}

} // namespace weir::bench
