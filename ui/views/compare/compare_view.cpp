#include "ui/views/compare/compare_view.h"

#include "settings/names.h"
#include "ui/theme/text.h"
#include "ui/views/compare/changes_table.h"
#include "ui/views/compare/paired_timelines.h"
#include "ui/views/compare/start_page.h"
#include "ui/views/compare/totals_table.h"
#include "ui/widgets/controls.h"
#include "ui/widgets/legend.h"
#include "ui/widgets/painting.h"

#include <QAction>
#include <QBoxLayout>
#include <QFileDialog>
#include <QLabel>
#include <QPainter>
#include <QSplitter>
#include <QStackedLayout>
#include <QToolButton>

namespace weir::ui {
namespace {

std::vector<Legend::Entry> bandLegend()
{
    std::vector<Legend::Entry> entries;
    entries.reserve(analyse::allBands.size());
    for (const analyse::Band band : analyse::allBands) {
        entries.push_back({qString(nameOf(band)), [band](QPainter& painter, const QRect& swatch) {
                               painter.fillRect(swatch, colourOf(band));
                           }});
    }
    return entries;
}

QSplitter* splitterOf(Qt::Orientation orientation, QWidget* first, QWidget* second)
{
    auto* splitter = new QSplitter(orientation);
    splitter->addWidget(first);
    splitter->addWidget(second);
    splitter->setChildrenCollapsible(false);
    return splitter;
}

QString baselineHint(const Document& document)
{
    return document.isTosa()  ? "Open a .pte that was exported with Vela. This graph's delegate in it is compared."
           : document.isPte() ? "Open another export of this model. Or choose a delegate above, and open its .tosa."
                              : "Open Vela's output for this model, and see which layers differ and why. Any other "
                                "compiled file or model will do too.";
}

} // namespace

CompareView::CompareView(Tuner& tuner)
    : View(tuner.workspace()), m_tuner(tuner), m_timelines(new PairedTimelines), m_legend(new Legend),
      m_totals(new TotalsTable), m_changes(new ChangesTable), m_caveats(plainLabel())
{
    addChoices();
    auto* page = new QWidget;
    m_results = makeResults();
    QBoxLayout* controls = layOutView(*page, m_results);
    for (QAction* action : actions()) {
        QToolButton* button = toolButtonFor(action);
        button->setObjectName(action->objectName());
        button->setToolButtonStyle(Qt::ToolButtonTextBesideIcon);
        controls->addWidget(button);
        connect(action, &QAction::changed, button, [=] { button->setHidden(!action->isVisible()); });
    }
    controls->addStretch();
    m_start = new CompareStartPage({m_openSource, m_openBaseline, m_showStrategies, m_keep});
    m_pages = new QStackedLayout(this);
    m_pages->addWidget(m_start);
    m_pages->addWidget(page);

    connect(m_timelines, &PairedTimelines::layerClicked, this, &CompareView::choose);
    connect(m_changes, &ChangesTable::rowChosen, this, [this](LayerId before, LayerId after) {
        m_timelines->setMarked({before, after});
        if (exists(after)) {
            choose(1, after);
        }
    });
    connect(&document(), &Document::modelChanged, this, [this] {
        m_compiling.cancel();
        m_strategies = {};
        m_strategiesFor.reset();
    });
    connect(&document(), &Document::baselineChanged, this, [this] {
        if (document().baseline() || !m_tuner.canTune()) {
            m_showStrategies->setChecked(false);
        }
    });
    connect(&m_compiling, &Job::crashed, this,
            [this](const QString& message) { document().showBug("comparing", message); });
    workspace().addBusyCheck([this] { return m_compiling.isRunning(); });
    m_tuner.observe(this, [this] {
        for (QAction* action : actions()) {
            action->setEnabled(action->objectName() == "clearBaseline" ? document().baseline() != nullptr
                                                                       : document().compilation() != nullptr);
        }
        m_showStrategies->setVisible(!document().isInspection());
        m_openSource->setVisible(document().isInspection() && !document().isPte() && !document().source());
        m_openBaseline->setStatusTip(baselineHint(document()));
    });
}

void CompareView::addChoices()
{
    const auto add = [this](const char* name, const QString& text, const QString& key, const QString& icon,
                            const QString& explanation) {
        QAction* action = makeAction(this, text, key, icon);
        action->setObjectName(name);
        action->setStatusTip(explanation);
        addAction(action);
        return action;
    };
    m_openSource =
        add("chooseSourceModel", "Choose the source &model…", {}, "file-earmark",
            "Open the model that this file was compiled from, to see its layers and their names in every view.");
    m_openBaseline = add("compareWithFile", "Compare with Vela's &file…", {}, "folder2-open", baselineHint(document()));
    m_showStrategies = add("compareStrategies", "Si&ze against Performance", {}, "layout-split",
                           "See what the smallest schedule costs in time, and the fastest in SRAM, layer by layer.");
    m_keep = add("keepAsBaseline", "Keep this as the &baseline", "B", "bookmark",
                 "Then change the limit, the board or the model, and see what that changed.");
    QAction* clear = add("clearBaseline", "&Clear the baseline", {}, "x-lg", {});
    m_showStrategies->setCheckable(true);

    connect(m_openSource, &QAction::triggered, this, [this] {
        if (const QString path = askForModel("The model that this file was compiled from"); !path.isEmpty()) {
            document().openSource(pathFrom(path));
        }
    });
    connect(m_openBaseline, &QAction::triggered, this, [this] {
        if (const QString path = askForModel("Compare with"); !path.isEmpty()) {
            document().openBaseline(pathFrom(path));
            workspace().revealView("compare");
        }
    });
    connect(m_showStrategies, &QAction::triggered, this, [this] { workspace().revealView("compare"); });
    connect(m_showStrategies, &QAction::toggled, this, &CompareView::showCompilation);
    connect(m_keep, &QAction::triggered, this, &CompareView::keepAsBaseline);
    connect(clear, &QAction::triggered, this, [this] { document().setBaseline(nullptr, {}); });
}

QWidget* CompareView::makeResults()
{
    m_legend->setEntries(bandLegend());
    auto* charts = new QWidget;
    charts->setAutoFillBackground(true);
    charts->setBackgroundRole(QPalette::Base);
    auto* chartColumn = new QVBoxLayout(charts);
    chartColumn->setContentsMargins(0, 0, 0, 2);
    chartColumn->setSpacing(0);
    chartColumn->addWidget(m_timelines, 1);
    chartColumn->addWidget(m_legend, 0, Qt::AlignHCenter);
    QSplitter* upper = splitterOf(Qt::Horizontal, charts, m_totals);
    upper->setSizes({10'000, 1});
    upper->setStretchFactor(0, 1);
    QSplitter* both = splitterOf(Qt::Vertical, upper, m_changes);
    both->setSizes({5400, 4600});

    m_caveats->setObjectName("caveats");
    m_caveats->setWordWrap(true);
    m_caveats->setContentsMargins(8, 3, 8, 3);
    auto* results = new QWidget;
    auto* column = new QVBoxLayout(results);
    column->setContentsMargins(0, 0, 0, 0);
    column->setSpacing(0);
    column->addWidget(both, 1);
    column->addWidget(m_caveats);
    return results;
}

void CompareView::paintPicture(QPainter& painter)
{
    (m_pages->currentWidget() == m_start ? m_start : m_results)->render(&painter);
}

QSize CompareView::pictureSize() const
{
    return m_pages->currentWidget() == m_start ? size() : m_results->size();
}

QString CompareView::askForModel(const QString& title)
{
    return QFileDialog::getOpenFileName(this, title, pathText(document().path().parent_path()),
                                        "Models (*.tflite *.tosa *.pte);;All files (*)");
}

void CompareView::keepAsBaseline()
{
    const SharedCompilation& compilation = document().compilation();
    document().setBaseline(compilation, QString("baseline (%1, %2)")
                                            .arg(qString(specOf(compilation->program.accelerator).shortName),
                                                 bytesText(compilation->sramBytes())));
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
    Sides sides = {{{document().baselineName(), document().baseline()}, {"Current", document().compilation()}}};
    const bool showsStrategies = m_showStrategies->isChecked() && m_tuner.canTune();
    if (showsStrategies) {
        if (document().compilation()) {
            findStrategies();
        }
        sides = {{{qString(nameOf(Strategy::Size)), m_strategies[0]},
                  {qString(nameOf(Strategy::Performance)), m_strategies[1]}}};
    }
    if (!sides[0].compilation || !sides[1].compilation) {
        m_comparison = {};
        m_timelines->clear();
        m_start->setHeading(showsStrategies || document().baseline() ? "Compiling…"
                                                                     : "What should this result be compared with?");
        m_pages->setCurrentIndex(0);
        return;
    }
    m_comparison = report::compare(*sides[0].compilation, *sides[1].compilation);
    m_timelines->setSides(sides);
    m_totals->setComparison(sides, m_comparison);
    m_changes->setComparison(sides, m_comparison);
    QStringList caveats;
    for (const std::string& caveat : m_comparison.caveats) {
        caveats << qString(caveat);
    }
    m_caveats->setText(caveats.join(' '));
    m_caveats->setHidden(caveats.isEmpty());
    m_pages->setCurrentIndex(1);
}

const report::LayerChange* CompareView::rowOf(int side, LayerId layer) const
{
    for (const auto* rows : {&m_comparison.layers, &m_comparison.unchangedLayers}) {
        const auto found = std::ranges::find(
            *rows, layer, side == 0 ? &report::LayerChange::layerBefore : &report::LayerChange::layer);
        if (exists(layer) && found != rows->end()) {
            return &*found;
        }
    }
    return nullptr;
}

void CompareView::choose(int side, LayerId layer)
{
    const report::LayerChange* row = rowOf(side, layer);
    const LayerId own = side == 1 ? layer : row != nullptr ? row->layer : none<LayerId>;
    if (const SharedCompilation& shown = document().compilation(); shown && shown->analysis.layers.has(own)) {
        selection().select(own);
    } else {
        m_timelines->setMarked({layer, none<LayerId>});
    }
}

void CompareView::showSelection()
{
    const LayerId* selected = selection().selected().as<LayerId>();
    const LayerId layer = selected != nullptr ? *selected : none<LayerId>;
    const report::LayerChange* row = rowOf(1, layer);
    m_timelines->setMarked({row != nullptr ? row->layerBefore : none<LayerId>, layer});
    m_changes->reveal(layer);
}

} // namespace weir::ui
