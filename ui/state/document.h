#pragma once

#include "compiler/compiler.h"
#include "model/pte.h"
#include "settings/configuration.h"
#include "ui/state/job.h"

#include <QFileSystemWatcher>

namespace weir::ui {

/// All that the user has chosen, as one plain value.
struct Tuning {
    TargetChoice target;
    Settings settings; ///< Its target is what `target` resolved to, so that going back to it reads no file.

    friend bool operator==(const Tuning&, const Tuning&) = default;
};

/// The open model, the user's tuning, and the compilation that follows from them. It never compiles on its own thread.
class Document : public QObject {
    Q_OBJECT

public:
    /// Gives the tuning for a model that has just been read. An error prevents the opening.
    using Chooser = std::function<Result<Tuning>(const Model& model)>;

    /// Takes the schedule that the settings choose, while the rest of the frontier is still being found.
    using FirstResult = std::function<void(const SharedCompilation&)>;

    /// How a source model is compiled, on a worker.
    using CompileStep =
        std::function<Result<SharedCompilation>(Compiler&, const Settings&, const Task&, const FirstResult&)>;

    Document();

    /// Keeps the open model if the new one cannot be read. Without a chooser, takes tuningForAnotherModel().
    void open(const std::filesystem::path& path, const Chooser& chooser = {});

    /// Reads the model and the `.ini` files again; the present result becomes the baseline. Called when the model's
    /// file changes.
    void reload();

    [[nodiscard]] const std::filesystem::path& path() const { return m_path; }
    [[nodiscard]] const std::shared_ptr<const Model>& model() const { return m_model; }

    /// Whether the model is a compiled file, which can be inspected but not tuned.
    [[nodiscard]] bool isInspection() const { return m_model && !m_compiler; }

    /// Whether it is a TOSA graph, or an ExecuTorch program.
    [[nodiscard]] bool isTosa() const { return m_model && m_model->dialect == Dialect::Tosa; }
    [[nodiscard]] bool isPte() const { return m_model && m_model->ptePart; }

    /// Makes another method or delegate of the open program the model.
    void showPart(const pte::Part& part);

    /// What a compiled file was made from; null until the user has named it. The compilation then has its layers.
    [[nodiscard]] const std::shared_ptr<const Model>& source() const { return m_source; }
    [[nodiscard]] const std::filesystem::path& sourcePath() const { return m_sourcePath; }

    /// If the model is not the open file's source, shows why and changes nothing.
    void openSource(const std::filesystem::path& path);

    /// Null for a compiled file. Other jobs may use it too, and share its caches.
    [[nodiscard]] const std::shared_ptr<Compiler>& compiler() const { return m_compiler; }

    /// So that a test can make the compiler slow, or wrong.
    [[nodiscard]] const CompileStep& compileStep() const { return m_compileStep; }
    void setCompileStep(CompileStep step) { m_compileStep = std::move(step); }

    /// Fails if `path` is the model or one of the `.ini` files, under any name.
    [[nodiscard]] Result<> checkNotAnInput(const std::filesystem::path& path) const;

    [[nodiscard]] const Tuning& tuning() const { return m_tuning; }
    void setTuning(const Tuning& tuning);

    /// Without what speaks of the open model: its constraints, its edits and its runtime allowance. And without
    /// what `next` cannot take, or records itself.
    [[nodiscard]] Tuning tuningForAnotherModel(const Model& next) const;

    /// With its names spelt out. For a compiled file, it has the file's accelerator, whatever was chosen.
    [[nodiscard]] TargetChoice shownTarget() const;

    /// Resolves it; if that fails, shows the error and changes nothing.
    void setTarget(const TargetChoice& target);

    /// The last good result for this model, which may be stale. Null until there is one.
    [[nodiscard]] const SharedCompilation& compilation() const { return m_compilation; }
    [[nodiscard]] bool isStale() const { return !m_compilation || m_compiledFor != m_tuning.settings; }
    [[nodiscard]] bool canExport() const { return !isStale() && (isInspection() || m_compilation->fits); }

    /// The layers of a TOSA graph that the target cannot run. While there are any, there is no compilation; they change
    /// with compilationChanged().
    using Refusals = std::map<OperatorId, graph::CpuReason>;
    [[nodiscard]] const Refusals& refusals() const { return m_refusals; }

    [[nodiscard]] const SharedCompilation& baseline() const { return m_baseline; }
    [[nodiscard]] const QString& baselineName() const { return m_baselineName; }
    void setBaseline(SharedCompilation baseline, const QString& name);

    /// Another model, which is compiled with the present settings; or a compiled file, which is tied to the open model,
    /// and timed on the chosen system for as long as that has its accelerator.
    void openBaseline(const std::filesystem::path& path);

    /// For its phase and progress.
    [[nodiscard]] const Job& job() const;
    void cancel();
    void recompile();

    /// Plain text for the banner, which stays until it is dismissed or a file is opened; an error, until the tuning
    /// changes.
    [[nodiscard]] const QString& error() const { return m_error; }
    [[nodiscard]] const QStringList& warnings() const { return m_warnings; }
    void showError(const QString& message);

    /// For a job that threw. `activity` is such as "compiling".
    void showBug(const QString& activity, const QString& message);

    void showWarnings(const std::vector<std::string>& warnings);
    void dismissMessages();

Q_SIGNALS:
    /// Another file, with its tuning. Followed by modelChanged().
    void opened();

    /// Opened or reloaded. Followed by compilationChanged(), since the old result is dropped.
    void modelChanged();

    /// By setTuning() alone, so that each is a step to undo.
    void tuningChanged(const weir::ui::Tuning& previous);

    void compilationChanged();
    void baselineChanged();

    /// Staleness, the job or a message.
    void statusChanged();

private:
    void load(const std::filesystem::path& path, std::function<void(std::shared_ptr<const Model>)> adopt);
    void adoptModel(std::shared_ptr<const Model> model, bool isAnotherFile);
    void adoptReloaded(std::shared_ptr<const Model> model);
    void adoptCompilation(Result<SharedCompilation> result, Refusals refusals = {});
    void showFirstResult();
    void renewBaseline();
    [[nodiscard]] bool isCompilingSameSchedule() const;

    std::filesystem::path m_path;
    std::shared_ptr<const Model> m_model;
    std::shared_ptr<const Model> m_source;
    std::filesystem::path m_sourcePath;
    std::shared_ptr<Compiler> m_compiler;
    CompileStep m_compileStep;
    Tuning m_tuning;
    Settings m_compilingFor;
    Settings m_compiledFor;
    SharedCompilation m_compilation;
    SharedCompilation m_firstResult; ///< Held back until the job is slow.
    Refusals m_refusals;
    SharedCompilation m_baseline;
    QString m_baselineName;
    std::filesystem::path m_baselinePath; ///< Empty unless the baseline is a file.
    QString m_error;
    QStringList m_warnings;
    QFileSystemWatcher m_watcher;
    QTimer m_reloadTimer;
    Job m_loading;
    Job m_compiling;
    Job m_comparing;
};

} // namespace weir::ui
