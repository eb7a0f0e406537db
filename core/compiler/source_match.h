#pragma once

#include "base/task.h"
#include "compiler/compilation.h"

namespace weir {

/// The same compiled file, with the layers and names of the model that it was made from. `inspection` is as
/// inspectCompiled() gave it. Fails if `source` is not its source, with the reason as a clause.
[[nodiscard]] Result<SharedCompilation>
matchToSource(const Compilation& inspection, const std::shared_ptr<const Model>& source, const Task& task = {});

/// The part of an ExecuTorch program to compare with `other`: the delegate that was compiled from a TOSA graph, or the
/// part of the same name as another program's. Otherwise `model` itself.
[[nodiscard]] std::shared_ptr<const Model>
counterpartIn(std::shared_ptr<const Model> model, const std::shared_ptr<const Model>& other, const Task& task = {});

/// For a comparison, whose sides need not be of one model. It tries each of `sources` that is not null. If all fail,
/// the result is the file as it was, with a warning that says why. What has a source's layers already is left alone.
[[nodiscard]] SharedCompilation matchedIfPossible(SharedCompilation compilation,
                                                  const std::vector<std::shared_ptr<const Model>>& sources,
                                                  const Task& task = {});

} // namespace weir
