#include "ui/state/document.h"

#include "base/version.h"
#include "compiler/source_match.h"
#include "formats/formats.h"
#include "settings/project.h"
#include "ui/theme/text.h"

#include <QDateTime>
#include <QFileInfo>

namespace weir::ui {
namespace {

/// Differs once the file has been written or replaced.
auto stampOf(const std::filesystem::path& path)
{
    const QFileInfo file(pathText(path));
    return std::tuple(file.size(), file.lastModified(), file.metadataChangeTime());
}

using Sources = std::vector<std::shared_ptr<const Model>>;

Result<SharedCompilation> inspect(const std::shared_ptr<const Model>& compiled, const Sources& sources,
                                  const Settings& settings, const Task& task)
{
    return inspectCompiled(compiled, settings.target, task, settings).map([&](const SharedCompilation& inspection) {
        return matchedIfPossible(inspection, sources, task);
    });
}

/// In the system that an ExecuTorch program records, as far as the tuning leaves that open.
Tuning inRecordedTarget(Tuning tuning, const Model& model)
{
    const TargetChoice recorded = withRecordedTarget(tuning.target, model);
    if (const auto resolved = model.ptePart ? resolveTarget(recorded) : fail(Error())) {
        tuning.target = recorded;
        tuning.settings.target = resolved->target;
    }
    return tuning;
}

Result<SharedCompilation> compileInTwoSteps(Compiler& compiler, const Settings& settings, const Task& task,
                                            const Document::FirstResult& send)
{
    if (!compiler.hasWholeFrontier(settings)) {
        Result<SharedCompilation> first = compiler.compileOnce(settings, task);
        if (!first) {
            return first;
        }
        send(*first);
    }
    return compiler.compile(settings, task);
}

} // namespace

Document::Document() : m_compileStep(compileInTwoSteps)
{
    m_tuning.settings.target = defaultTarget(defaultAccelerator);
    for (const auto& [job, activity] :
         {std::pair{&m_loading, "reading the model"}, {&m_compiling, "compiling"}, {&m_comparing, "comparing"}}) {
        connect(job, &Job::changed, this, &Document::statusChanged);
        connect(job, &Job::crashed, this,
                [this, activity = activity](const QString& message) { showBug(activity, message); });
    }

    connect(&m_compiling, &Job::changed, this, &Document::showFirstResult);

    // Converters write a file in pieces or replace it, so wait for quiet, and watch the folder for its return.
    m_reloadTimer.setSingleShot(true);
    m_reloadTimer.setInterval(300);
    connect(&m_reloadTimer, &QTimer::timeout, this, [this] {
        if (QFileInfo::exists(pathText(m_path))) {
            m_watcher.addPath(pathText(m_path));
            reload();
        }
    });
    connect(&m_watcher, &QFileSystemWatcher::fileChanged, this, [this] { m_reloadTimer.start(); });
    connect(&m_watcher, &QFileSystemWatcher::directoryChanged, this, [this] {
        if (m_watcher.files().isEmpty()) {
            m_reloadTimer.start();
        }
    });
}

void Document::load(const std::filesystem::path& path, std::function<void(std::shared_ptr<const Model>)> adopt)
{
    m_loading.start(
        [path](const Task& task) {
            task.report("Reading the model");
            return loadModel(path);
        },
        [this, adopt = std::move(adopt)](const Result<std::shared_ptr<const Model>>& model) {
            if (model) {
                dismissMessages();
                adopt(*model);
            } else {
                showError(qString(model.error().message));
            }
        });
}

void Document::open(const std::filesystem::path& path, const Chooser& chooser)
{
    load(path, [this, path, chooser, stamp = stampOf(path)](std::shared_ptr<const Model> model) {
        Result<Tuning> tuning = chooser ? chooser(*model) : tuningForAnotherModel(*model);
        if (!tuning) {
            showError(qString(tuning.error().message));
            return;
        }
        m_tuning = inRecordedTarget(std::move(*tuning), *model);
        m_path = path;
        if (const QStringList watched = m_watcher.files() + m_watcher.directories(); !watched.isEmpty()) {
            m_watcher.removePaths(watched);
        }
        m_watcher.addPaths({pathText(path), QFileInfo(pathText(path)).absolutePath()});
        // Nothing watched this file while it was read, and a change to the last one no longer matters.
        stampOf(path) == stamp ? m_reloadTimer.stop() : m_reloadTimer.start();
        adoptModel(std::move(model), true);
    });
}

void Document::reload()
{
    if (m_loading.isRunning()) {
        // That load may have read the file too early, or be of another file that cannot be opened.
        m_reloadTimer.start();
    } else if (m_model) {
        load(m_path, [this](std::shared_ptr<const Model> model) { adoptReloaded(std::move(model)); });
    }
}

void Document::adoptReloaded(std::shared_ptr<const Model> model)
{
    const Settings before = m_tuning.settings;
    if (const Result<ResolvedTarget> resolved = resolveTarget(m_tuning.target)) {
        m_tuning.settings.target = resolved->target;
    } else {
        showError(qString(resolved.error().message));
    }
    if (*model->file == *m_model->file && before == m_tuning.settings) {
        if (isStale()) {
            recompile();
        }
        return;
    }

    std::vector<SavedPin> saved;
    saved.reserve(before.pins.size());
    for (const Pin& pin : before.pins) {
        saved.push_back(savePin(pin, *m_model));
    }
    MatchedPins matched = matchPins(saved, *model);
    m_tuning.settings.pins = matched.pins;
    for (const UnmatchedPin& lost : matched.unmatched) {
        matched.notes.push_back(lost.reason);
    }
    showWarnings(matched.notes);

    const SharedCompilation previous = m_compilation;
    adoptModel(isPte() ? counterpartIn(std::move(model), m_model) : std::move(model), false);
    if (previous) {
        setBaseline(previous, "before reloading");
    }
}

void Document::showPart(const pte::Part& part)
{
    if (!isPte() || part == *m_model->ptePart) {
        return;
    }
    auto model = std::make_shared<const Model>(pte::modelOf(part, m_model->file));
    // Parts may be for different systems. One that the user has chosen stays.
    Tuning bare = m_tuning;
    bare.target = {.configFiles = m_tuning.target.configFiles};
    if (model->ptePart->firstEthosDelegate() != nullptr &&
        (m_model->ptePart->firstEthosDelegate() == nullptr
             ? m_tuning.target.board.empty()
             : withRecordedTarget(bare.target, *m_model) == m_tuning.target)) {
        m_tuning = inRecordedTarget(std::move(bare), *model);
    }
    adoptModel(std::move(model), false);
}

void Document::adoptModel(std::shared_ptr<const Model> model, bool isAnotherFile)
{
    m_compiling.cancel();
    m_comparing.cancel();
    m_model = std::move(model);
    m_compiler = formats::isCompiled(*m_model) ? nullptr : std::make_shared<Compiler>(m_model);
    m_compilation.reset();
    m_refusals.clear();
    if (isAnotherFile) {
        m_baseline.reset();
        m_baselineName.clear();
        m_baselinePath.clear();
        m_source.reset();
        Q_EMIT opened();
    }
    Q_EMIT modelChanged();
    Q_EMIT compilationChanged();
    if (isAnotherFile) {
        Q_EMIT baselineChanged();
    }
    recompile();
}

Tuning Document::tuningForAnotherModel(const Model& next) const
{
    Tuning tuning = m_tuning;
    tuning.settings.pins.clear();
    tuning.settings.edits = {};
    tuning.settings.runtimeAllowance.reset();
    if (next.dialect == Dialect::Tosa) {
        tuning.settings.ignoredOps.clear();
    }
    if (next.ptePart && next.ptePart->firstEthosDelegate() != nullptr && tuning.target.board.empty()) {
        tuning.target = {.configFiles = tuning.target.configFiles};
    }
    return tuning;
}

void Document::setTuning(const Tuning& tuning)
{
    if (tuning == m_tuning) {
        return;
    }
    const Tuning previous = std::exchange(m_tuning, tuning);
    m_error.clear();
    if (!isCompilingSameSchedule()) {
        recompile();
    }
    Q_EMIT tuningChanged(previous);
    Q_EMIT statusChanged();
}

/// A drag asks many times for one schedule. Cancelling it each time would show nothing until the mouse rests.
bool Document::isCompilingSameSchedule() const
{
    const Settings& wanted = m_tuning.settings;
    if (!m_compiling.isRunning() || searchKeyOf(wanted) != searchKeyOf(m_compilingFor) ||
        wanted.effectiveBudgets() != m_compilingFor.effectiveBudgets()) {
        return false;
    }
    if (!m_compilation || m_compilation->frontier.empty() || searchKeyOf(wanted) != searchKeyOf(m_compiledFor)) {
        return true;
    }
    const auto pointOf = [this](const Settings& settings) {
        return choosePoint(m_compilation->frontier, settings.strategy, settings.effectiveLimit());
    };
    return m_compilation->frontierIsWhole && pointOf(wanted) == pointOf(m_compilingFor);
}

TargetChoice Document::shownTarget() const
{
    TargetChoice choice = m_tuning.target;
    const Target& target = isInspection() && !isStale() ? m_compilation->settings.target : m_tuning.settings.target;
    if (target != m_tuning.settings.target) {
        choice = {.configFiles = choice.configFiles};
    }
    choice.accelerator = target.accelerator;
    choice.system = target.systemName;
    choice.memoryMode = target.memoryModeName;
    return choice;
}

void Document::setTarget(const TargetChoice& target)
{
    const Result<ResolvedTarget> resolved = resolveTarget(target);
    if (!resolved) {
        showError(qString(resolved.error().message));
        return;
    }
    Tuning tuning = m_tuning;
    tuning.target = target;
    tuning.settings.target = resolved->target;
    m_warnings.clear();
    setTuning(tuning);
    showWarnings(resolved->warnings);
}

void Document::recompile()
{
    if (!m_model) {
        return;
    }
    m_compilingFor = m_tuning.settings;
    m_firstResult.reset();
    m_compiling.start(
        [model = m_model, source = m_source, compiler = m_compiler, compile = m_compileStep,
         settings = m_compilingFor](const Task& task, const FirstResult& send) {
            auto result =
                compiler ? compile(*compiler, settings, task, send) : inspect(model, {source}, settings, task);
            Refusals refusals =
                result || !compiler ? Refusals() : compiler->refusals(settings, task).value_or(Refusals());
            return std::pair(std::move(result), std::move(refusals));
        },
        [this](const SharedCompilation& first) {
            m_firstResult = first;
            showFirstResult();
        },
        [this](std::pair<Result<SharedCompilation>, Refusals> outcome) {
            adoptCompilation(std::move(outcome.first), std::move(outcome.second));
        });
}

/// Where the other schedules follow at once, it would only make the window flicker.
void Document::showFirstResult()
{
    if (m_firstResult && m_compiling.isSlow() && m_compilingFor == m_tuning.settings) {
        adoptCompilation(std::exchange(m_firstResult, nullptr));
    }
}

void Document::adoptCompilation(Result<SharedCompilation> result, Refusals refusals)
{
    const Settings settings = m_compilingFor;
    m_firstResult.reset();
    if (settings != m_tuning.settings) {
        recompile();
    }
    const bool wasRefused = !std::exchange(m_refusals, std::move(refusals)).empty();
    if (!result) {
        // A result for another NPU would hide the layers that this one cannot run.
        if (wasRefused || !m_refusals.empty()) {
            m_compilation.reset();
            Q_EMIT compilationChanged();
        }
        showError(qString(result.error().message));
        return;
    }
    m_compiledFor = settings;
    m_compilation = std::move(*result);
    Q_EMIT compilationChanged();
    renewBaseline();
}

/// A compiled file records no system, so it follows the user's choice; and it follows a source that is named later.
void Document::renewBaseline()
{
    if (m_baselinePath.empty() || !m_baseline->isInspection || m_comparing.isRunning()) {
        return;
    }
    const Settings& own = m_baseline->settings;
    const Settings& wanted = m_compilation->settings;
    const bool isOutdated =
        own.target.accelerator == wanted.target.accelerator && (own.target != wanted.target || own.cpu != wanted.cpu);
    if (isOutdated || (m_source && !m_baseline->match && m_baseline->warnings.empty())) {
        openBaseline(m_baselinePath);
    }
}

void Document::openSource(const std::filesystem::path& path)
{
    m_loading.start(
        [path, model = m_model](const Task& task) {
            return loadModel(path).and_then([&](const std::shared_ptr<const Model>& source) {
                return inspectCompiled(model, {}, task)
                    .and_then([&](const SharedCompilation& file) { return matchToSource(*file, source, task); })
                    .map_error([&](const Error& error) {
                        return Error{fmt::format("{}: {}.", path.filename().string(), error.message)};
                    });
            });
        },
        [this, path](const Result<SharedCompilation>& matched) {
            if (!matched) {
                showError(qString(matched.error().message));
                return;
            }
            m_error.clear();
            m_source = (*matched)->match->source;
            m_sourcePath = path;
            recompile();
        });
}

void Document::openBaseline(const std::filesystem::path& path)
{
    if (!m_compilation) {
        return;
    }
    Settings settings = m_tuning.settings;
    settings.target = isInspection() ? m_compilation->settings.target : settings.target;
    settings.pins.clear();
    m_comparing.start(
        [path, settings, open = m_model,
         sources = isInspection() ? Sources{m_source} : Sources{m_model, m_compilation->model}](const Task& task) {
            return loadModel(path).and_then([&](const std::shared_ptr<const Model>& model) {
                return formats::isCompiled(*model) ? inspect(counterpartIn(model, open, task), sources, settings, task)
                                                   : Compiler(model).compile(settings, task);
            });
        },
        [this, path](const Result<SharedCompilation>& other) {
            if (!other) {
                showError(qString(other.error().message));
                m_baselinePath.clear();
                Q_EMIT baselineChanged();
                return;
            }
            setBaseline(*other, pathText(path.filename()));
            m_baselinePath = path;
            if (isInspection() && !isPte() && !m_source && !(*other)->isForExecuTorch() && !(*other)->isInspection) {
                openSource(path);
            }
        });
}

Result<> Document::checkNotAnInput(const std::filesystem::path& path) const
{
    const auto isSame = [&](const std::filesystem::path& input) {
        std::error_code missing;
        return std::filesystem::equivalent(path, input, missing);
    };
    const std::vector<std::string>& configurations = m_tuning.target.configFiles;
    if (isSame(m_path) || std::any_of(configurations.begin(), configurations.end(), isSame)) {
        return fail("{} is {}, which Weir never overwrites. Choose another name.", path.filename().string(),
                    isSame(m_path) ? "the open model" : "a configuration in use");
    }
    return {};
}

void Document::setBaseline(SharedCompilation baseline, const QString& name)
{
    m_comparing.cancel();
    m_baselinePath.clear();
    m_baseline = std::move(baseline);
    m_baselineName = name;
    Q_EMIT baselineChanged();
}

const Job& Document::job() const
{
    return m_loading.isRunning() ? m_loading : m_comparing.isRunning() ? m_comparing : m_compiling;
}

void Document::cancel()
{
    (m_loading.isRunning() ? m_loading : m_comparing.isRunning() ? m_comparing : m_compiling).cancel();
}

void Document::showError(const QString& message)
{
    m_error = message;
    Q_EMIT statusChanged();
}

void Document::showBug(const QString& activity, const QString& message)
{
    showError(QString("Weir has met a bug of its own while %1: %2\nYour settings are kept. Please report this text, "
                      "with the model and a saved project (Weir %3).")
                  .arg(activity, message, qString(version())));
}

void Document::showWarnings(const std::vector<std::string>& warnings)
{
    for (const std::string& warning : warnings) {
        m_warnings << qString(warning);
    }
    m_warnings.removeDuplicates();
    Q_EMIT statusChanged();
}

void Document::dismissMessages()
{
    m_error.clear();
    m_warnings.clear();
    Q_EMIT statusChanged();
}

} // namespace weir::ui
