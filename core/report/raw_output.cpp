#include "report/raw_output.h"

#include "formats/formats.h"
#include "formats/npz/raw_archive.h"

namespace weir::report {

Result<Blob> rawArchive(const Compilation& compilation)
{
    const program::Program& program = compilation.program;
    if (program.segments.size() != 1 || compilation.analysis.totals.npuRegions != 1 ||
        compilation.model->subgraphCount() > 1) {
        return fail("--output-format raw needs a model that runs wholly on the NPU; 'weirc inspect' says why this one "
                    "does not");
    }
    const Model model = formats::readModel(compilation.file).value();
    formats::Package package = formats::readPackage(model).value();
    package.steps.front().constants = program.segments.front().constants;
    package.arenaBytes = program.arenaBytes;
    package.fastBytes = program.cacheBytes;
    package.separateIo = program.separateIo;
    return npz::writePackage(model, package);
}

} // namespace weir::report
