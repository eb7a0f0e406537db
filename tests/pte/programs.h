#pragma once

#include "compiler/compiler.h"
#include "formats/formats.h"
#include "support/case_rows.h"
#include "support/pte_samples.h"
#include "verify/delegates.h"

/// Each of these throws if it fails.
namespace weir::test {

template <typename T>
[[nodiscard]] T succeeded(Result<T> result)
{
    if (!result) {
        throw std::runtime_error(result.error().message);
    }
    return std::move(*result);
}

[[nodiscard]] inline Model programOf(const std::vector<PteMethod>& methods, PteLayout layout = PteLayout::Inline)
{
    return succeeded(formats::readModel(share(writePte(methods, layout))));
}

[[nodiscard]] inline SharedCompilation inspected(const Model& part, const pte::PartName& name = {},
                                                 const Choice& choice = {})
{
    const auto chosen = std::make_shared<const Model>(name.empty() ? part : succeeded(pte::partNamed(part, name)));
    return succeeded(inspectCompiled(chosen, std::nullopt, {}, choice));
}

[[nodiscard]] inline verify::Verification verified(const Model& part, const std::vector<verify::Partition>& partitions)
{
    return succeeded(verify::verifyDelegates(part, pte::delegatesOf(part), partitions, {.randomRuns = 1}));
}

} // namespace weir::test
