#pragma once

#include "compiler/source_match.h"
#include "formats/formats.h"
#include "support/compiled.h"

#include <fmt/core.h>

namespace weir::test {

/// An export, opened as anyone's compiled file would be.
inline SharedCompilation reopened(const Compilation& compilation)
{
    const auto model = std::make_shared<const Model>(formats::readModel(compilation.file).value());
    return orThrow(inspectCompiled(model, compilation.settings.target));
}

/// The cycles of some files, and how many of those are tied.
struct TiedShare {
    int files = 0;
    int wholeFiles = 0;
    double sumOfShares = 0;
    double leastShare = 1;

    void add(const SourceMatch& match)
    {
        ++files;
        wholeFiles += exists(match.unmatched) ? 0 : 1;
        sumOfShares += match.tiedShare;
        leastShare = std::min(leastShare, match.tiedShare);
    }

    [[nodiscard]] double mean() const { return sumOfShares / files; }
    [[nodiscard]] std::string text() const
    {
        return fmt::format("{} files, {} wholly tied; {:.1f}% of the cycles on average, and at least {:.1f}%", files,
                           wholeFiles, 100 * mean(), 100 * leastShare);
    }
};

/// Empty if naming the layers changed no figure of the file.
inline std::string changedTotals(const Compilation& plain, const Compilation& matched)
{
    const analyse::Totals& a = plain.analysis.totals;
    const analyse::Totals& b = matched.analysis.totals;
    const auto cyclesOfLayers = [](const Compilation& side) {
        Cycles cycles = 0;
        for (const analyse::Layer& layer : side.analysis.layers) {
            cycles += layer.cycles;
        }
        return cycles;
    };
    const bool agrees = std::abs(cyclesOfLayers(matched) - cyclesOfLayers(plain)) < 1e-3 &&
                        a.sramBytes == b.sramBytes && a.flashBytes == b.flashBytes &&
                        a.cpuOperators == b.cpuOperators && std::abs(a.cpu.seconds - b.cpu.seconds) < 1e-12;
    return agrees ? "" : "the totals are not the file's";
}

} // namespace weir::test
