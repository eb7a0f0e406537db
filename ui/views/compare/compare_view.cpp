#include "ui/views/compare/compare_view.h"

#include "formats/formats.h"
#include "settings/names.h"
#include "ui/theme/text.h"
#include "ui/views/compare/changes_table.h"
#include "ui/widgets/controls.h"

#include <QAction>
#include <QBoxLayout>
#include <QComboBox>
#include <QFileDialog>
#include <QSplitter>
#include <QToolButton>

namespace weir::ui {
namespace {

enum CompareMode { StrategiesMode, BaselineMode };

/// Another model with the same settings, or a compiled file on the same system.
Result<SharedCompilation> compileOther(const std::filesystem::path& path, Settings settings, const Task& task)
{
    settings.pins.clear();
    return loadModel(path).and_then([&](const std::shared_ptr<const Model>& model) {
        return formats::isCompiled(*model) ? inspectCompiled(model, settings.target, task)
                                           : Compiler(model).compile(settings, task);
    });
}

} // namespace

CompareView::CompareView(Tuner& tuner)
    : View(tuner.workspace()), m_tuner(tuner),
      m_mode(choiceBox("What to compare", {"Size against Performance", "Baseline against current"})),
      m_table(new ChangesTable(tuner.workspace())), m_charts(new MemoryCharts)
{
    m_mode->setObjectName("compareMode");
    auto* halves = new QSplitter;
    halves->addWidget(m_table);
    halves->addWidget(m_charts);
    halves->setChildrenCollapsible(false);
    halves->setSizes({6500, 3500});
    QBoxLayout* controls = layOutView(*this, halves);
    controls->addWidget(m_mode);
    controls->addStretch();
    addBaselineActions();
    for (QAction* action : actions()) {
        QToolButton* button = toolButtonFor(action);
        button->setObjectName(action->objectName());
        button->setToolButtonStyle(Qt::ToolButtonTextBesideIcon);
        controls->addWidget(button);
    }

    connect(m_mode, &QComboBox::activated, this, &CompareView::showCompilation);
    connect(&document(), &Document::modelChanged, this, [this] {
        m_compiling.cancel();
        m_opening.cancel();
        m_strategies = {};
        m_strategiesFor.reset();
        m_mode->setEnabled(m_tuner.canTune());
    });
    connect(&document(), &Document::baselineChanged, this, [this] {
        m_mode->setCurrentIndex(document().baseline() || !m_tuner.canTune() ? BaselineMode : StrategiesMode);
        if (isVisible()) {
            showCompilation();
        }
    });
    for (Job* job : {&m_compiling, &m_opening}) {
        connect(job, &Job::crashed, this, [this](const QString& message) { document().showBug("comparing", message); });
        workspace().addBusyCheck([job] { return job->isRunning(); });
    }
}

void CompareView::addBaselineActions()
{
    QAction* pin = makeAction(this, "Pin as &baseline", "B", "bookmark");
    QAction* open = makeAction(this, "Compare with a &file…", {}, "layout-split");
    QAction* clear = makeAction(this, "&Clear baseline", {}, "x-lg");
    connect(pin, &QAction::triggered, this, &CompareView::pinBaseline);
    connect(open, &QAction::triggered, this, &CompareView::openBaseline);
    connect(clear, &QAction::triggered, this, [this] { document().setBaseline(nullptr, {}); });
    open->setObjectName("compareWithFile");
    open->setToolTip("Another model, or a compiled file such as Vela's");
    addActions({pin, open, clear});
    m_tuner.observe(this, [this, pin, open, clear] {
        pin->setEnabled(document().compilation() != nullptr);
        open->setEnabled(document().compilation() != nullptr);
        clear->setEnabled(document().baseline() != nullptr);
    });
}

bool CompareView::showsBaseline() const
{
    return m_mode->currentIndex() == BaselineMode || !m_tuner.canTune();
}

void CompareView::pinBaseline()
{
    const SharedCompilation& compilation = document().compilation();
    document().setBaseline(compilation, QString("baseline (%1, %2)")
                                            .arg(qString(specOf(compilation->program.accelerator).shortName),
                                                 bytesText(compilation->sramBytes())));
}

void CompareView::openBaseline()
{
    const QString path = QFileDialog::getOpenFileName(this, "Compare with", pathText(document().path().parent_path()),
                                                      "Models (*.tflite);;All files (*)");
    if (path.isEmpty() || !document().compilation()) {
        return;
    }
    m_opening.start([file = pathFrom(path), settings = document().compilation()->settings](
                        const Task& task) { return compileOther(file, settings, task); },
                    [this, path](const Result<SharedCompilation>& other) {
                        if (other) {
                            document().setBaseline(*other, QFileInfo(path).fileName());
                        } else {
                            document().showError(qString(other.error().message));
                            showCompilation();
                        }
                    });
    m_mode->setCurrentIndex(BaselineMode);
    workspace().revealView("compare");
    showCompilation();
}

void CompareView::findStrategies()
{
    const SharedCompilation shown = document().compilation();
    Settings settings = shown->settings;
    settings.strategy = Strategy::Performance;
    if (std::exchange(m_strategiesFor, settings) == settings) {
        return;
    }
    m_compiling.start(
        [compiler = document().compiler(), shown, settings](const Task& task) {
            const auto compileFor = [&](Strategy strategy) {
                Settings own = settings;
                own.strategy = strategy;
                return own == shown->settings ? shown : compiler->compile(own, task).value_or(nullptr);
            };
            return std::array{compileFor(Strategy::Size), compileFor(Strategy::Performance)};
        },
        [this](const std::array<SharedCompilation, 2>& both) {
            m_strategies = both;
            showCompilation();
        });
}

void CompareView::showCompilation()
{
    std::array<NamedCompilation, 2> sides;
    QString placeholder = "Compiling…";
    if (!showsBaseline()) {
        if (document().compilation()) {
            findStrategies();
        }
        sides = {NamedCompilation{qString(nameOf(Strategy::Size)), m_strategies[0]},
                 NamedCompilation{qString(nameOf(Strategy::Performance)), m_strategies[1]}};
    } else if (!m_opening.isRunning()) {
        sides = {
            NamedCompilation{document().baseline() ? document().baselineName() : "baseline", document().baseline()},
            NamedCompilation{"current", document().compilation()}};
        if (!document().baseline()) {
            placeholder = "Pin the current result as a baseline, or compare with a file.";
        }
    }
    m_table->setSides(sides);
    m_charts->setSides(sides, placeholder);
}

} // namespace weir::ui
