#pragma once

#include "base/task.h"
#include "compiler/compilation.h"
#include "settings/configuration.h"

#include <filesystem>

namespace weir {

/// Reads a `.tosa`, a `.pte`, or a source or compiled `.tflite`. Errors name the file.
[[nodiscard]] Result<std::shared_ptr<const Model>> loadModel(const std::filesystem::path& path);

enum class Stage { Graph, Schedule };

/// Compiles one model, as often as asked. It keeps what it can between calls, so that a new limit or strategy costs
/// only the last stages; the result never depends on what was kept. Several threads may call it at once.
///
/// Throws Cancelled if the task is cancelled, and BrokenInvariant on a bug of ours.
class Compiler {
public:
    explicit Compiler(std::shared_ptr<const Model> model);
    ~Compiler();

    /// The source. A compilation has the model with its edits.
    [[nodiscard]] const Model& model() const;

    /// The source itself if there are no edits. Fails if one does not apply.
    [[nodiscard]] Result<std::shared_ptr<const Model>> editedModel(const ModelEdits& edits, const Task& task = {});

    /// Not fitting the limit or a budget is a result, not an error.
    [[nodiscard]] Result<SharedCompilation> compile(const Settings& settings, const Task& task = {});

    /// The same bytes, sooner, for a caller that will not try other limits: the frontier may lack points that
    /// these settings rule out.
    [[nodiscard]] Result<SharedCompilation> compileOnce(const Settings& settings, const Task& task = {});

    /// The figures that compile() would give, without its checks and analysis.
    [[nodiscard]] Result<Assessment> assess(const Settings& settings, const Task& task = {});

    /// The same figures, sooner, for a caller that will not try other limits or budgets.
    [[nodiscard]] Result<Assessment> assessOnce(const Settings& settings, const Task& task = {});

    /// The frontier alone.
    [[nodiscard]] Result<std::vector<FrontierPoint>> sweep(const SearchSettings& settings, const Task& task = {});

    /// Whether that is known already, so that compile() takes no longer than compileOnce().
    [[nodiscard]] bool hasWholeFrontier(const SearchSettings& settings) const;

    /// The layers of a TOSA model that the target cannot run, each with its reason. If there are any, the model does
    /// not compile, and the error words the first.
    [[nodiscard]] Result<std::map<OperatorId, graph::CpuReason>> refusals(const SearchSettings& settings,
                                                                          const Task& task = {}) const;

    /// What a stage makes, as the stable text of graph/dump.h or schedule/dump.h.
    [[nodiscard]] Result<std::string> dump(Stage stage, const Settings& settings, const Task& task = {});

private:
    [[nodiscard]] SharedCompilation compileWith(const Settings& settings, bool wholeFrontier, const Task& task);

    struct Caches;
    std::unique_ptr<Caches> m_caches;
};

/// The point that a strategy takes under a limit; the first if none fits. Budgets play no part.
[[nodiscard]] int choosePoint(const std::vector<FrontierPoint>& frontier, Strategy strategy,
                              std::optional<Bytes> limit);

/// `choice` with an ExecuTorch program's accelerator, and with its system and memory mode where `choice` names none and
/// they are known. A choice of a board, or for any other model, is left alone.
[[nodiscard]] TargetChoice withRecordedTarget(TargetChoice choice, const Model& model);

/// Opens a compiled model, ours or Vela's. `target` is used if it has the file's accelerator, and otherwise the
/// system that a `.pte` records, or that accelerator's default. Of `choice`, only the CPU, the budgets, the runtime
/// allowance and what is confirmed count.
[[nodiscard]] Result<SharedCompilation> inspectCompiled(std::shared_ptr<const Model> compiled,
                                                        const std::optional<Target>& target, const Task& task = {},
                                                        const Choice& choice = {});

} // namespace weir
