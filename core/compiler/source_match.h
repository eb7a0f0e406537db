#pragma once

#include "base/task.h"
#include "compiler/compilation.h"

namespace weir {

/// The same compiled file, with the layers and names of the model that it was made from. `inspection` is as
/// inspectCompiled() gave it. Fails if `source` is not its source, with the reason as a clause.
[[nodiscard]] Result<SharedCompilation> matchToSource(const Compilation& inspection,
                                                      const std::shared_ptr<const Model>& source,
                                                      const Task& task = {});

/// For a comparison, whose sides need not be of one model: where that fails, the result is the file as it was, with a
/// warning that says why. So it is, without the warning, if it has a source's layers already or `source` is null.
[[nodiscard]] SharedCompilation matchedIfPossible(SharedCompilation compilation,
                                                  const std::shared_ptr<const Model>& source, const Task& task = {});

} // namespace weir
