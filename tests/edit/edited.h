#pragma once

#include "compiler/compiler.h"
#include "support/case_rows.h"

namespace weir::test {

/// On a U55-128.
[[nodiscard]] Settings settingsWith(const ModelEdits& edits);

/// These throw if an edit is refused, which fails the test.
[[nodiscard]] SharedCompilation compiledWith(const std::shared_ptr<const Model>& source, const ModelEdits& edits);
[[nodiscard]] Model exportOf(const Compilation& compilation);

/// Why the edits are refused.
[[nodiscard]] std::string refusalOf(const std::shared_ptr<const Model>& source, const ModelEdits& edits);

/// Of the export, such as "int8 1x8x8x3, uint8 1x4 -> int8 1x2". If Verify does not find it exact, its summary instead.
[[nodiscard]] std::string verifiedInterfaceOf(const Compilation& compilation);
[[nodiscard]] std::string verifiedInterfaceOf(const std::shared_ptr<const Model>& source, const ModelEdits& edits);

/// As `--cut-at` takes it.
[[nodiscard]] std::string indexText(TensorId id);

} // namespace weir::test
