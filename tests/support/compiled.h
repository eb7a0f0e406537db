#pragma once

#include "compiler/compiler.h"
#include "support/cases.h"
#include "support/profiles.h"

#include <stdexcept>

/// Compilations for suites that link the compiler. An error throws, which fails the test.
namespace weir::test {

inline SharedCompilation orThrow(Result<SharedCompilation> result)
{
    if (!result) {
        throw std::runtime_error(result.error().message);
    }
    return *result;
}

inline SharedCompilation compiled(std::shared_ptr<const Model> model, const Settings& settings)
{
    return orThrow(Compiler(std::move(model)).compile(settings));
}

inline SharedCompilation compiled(std::string_view caseName, std::string_view profile)
{
    return compiled(caseNamed(caseName).model(), profileNamed(profile));
}

inline SharedCompilation inspectedVela(const Case& found, const std::string& profile)
{
    return orThrow(inspectCompiled(modelAt(found.velaFiles().at(profile)), profileNamed(profile).target));
}

} // namespace weir::test
