#include "app/options/part_flags.h"

#include <limits>

namespace weir::app {

void addPartFlags(CommandLine& line, pte::PartName& part)
{
    line.addOption("--method", "NAME", "Of a .pte: this method (default: forward)",
                   assignTo(part.method, nonEmptyText));
    line.addOption("--delegate", "N", "Of a .pte: this delegate of the method alone",
                   assignTo(part.delegate, numberBetween(0, std::numeric_limits<int>::max())));
}

Error partFlagsMisused()
{
    return {"--method and --delegate choose a part of an ExecuTorch program, and no .pte was given"};
}

} // namespace weir::app
