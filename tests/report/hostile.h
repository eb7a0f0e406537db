#pragma once

#include "support/compiled.h"
#include "support/model_builder.h"

namespace weir::test {

/// Code in C, a spreadsheet, JSON and a terminal all at once, and not even UTF-8.
inline const std::string hostileName = "=cmd|' /C calc'!A0,\"*/ #error x\n\x1b[2J?"
                                       "?/\\\xFF";

/// A convolution whose tensors bear that name, then an operator that is kept on the CPU.
inline SharedCompilation hostileCompilation(std::string_view profile = "u55-128-perf")
{
    ModelBuilder net;
    const TensorId input = net.input({1, 8, 8, 4});
    const TensorId middle = net.conv(input, 8, {.kernel = 3});
    const TensorId output = net.maxPool(middle, {.kernel = 2, .stride = 2});
    net[input].name = hostileName;
    net[middle].name = "=1+1,\"x\"\n\x1b[2J\xFF";
    Settings settings = profileNamed(profile);
    settings.ignoredOps = {OpCode::MaxPool2D};
    return compiled(loadBuilt(net.finish({output})), settings);
}

} // namespace weir::test
