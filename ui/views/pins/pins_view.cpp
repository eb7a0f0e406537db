#include "ui/views/pins/pins_view.h"

#include "analyse/queries.h"
#include "report/comparison.h"
#include "report/text.h"
#include "ui/theme/text.h"
#include "ui/theme/theme.h"
#include "ui/widgets/controls.h"

#include <QAction>
#include <QBoxLayout>
#include <QHeaderView>
#include <QLabel>
#include <QToolButton>
#include <QTreeWidget>

namespace weir::ui {
namespace {

enum PinColumn { PhraseColumn, SramColumn, TimeColumn, LeastColumn };

QString asSentence(const std::string& phrase)
{
    const QString text = qString(phrase);
    return text.left(1).toUpper() + text.mid(1);
}

/// On a line of its own, where a long reason has room.
void addNote(QTreeWidgetItem& item, const QString& note)
{
    auto* line = new QTreeWidgetItem(&item, {note});
    line->setFlags(Qt::NoItemFlags);
    line->setForeground(PhraseColumn, colours().mutedText);
    line->setToolTip(PhraseColumn, plainToolTip(note));
    line->setFirstColumnSpanned(true);
    item.setExpanded(true);
}

} // namespace

PinsView::PinsView(Tuner& tuner, ProjectState& project)
    : View(tuner.workspace()), m_tuner(tuner), m_project(project), m_list(new QTreeWidget), m_hint(plainLabel()),
      m_remove(makeAction(this, "Remove", "Del", "trash")), m_removeAll(makeAction(this, "Remove all", {}))
{
    m_list->setAccessibleName("Constraints");
    m_list->setHeaderLabels({"Constraint", "SRAM", "Est. time", "Least SRAM", ""});
    m_list->headerItem()->setToolTip(LeastColumn, "How much the constraint adds to the smallest schedule");
    m_list->setRootIsDecorated(false);
    m_list->setItemsExpandable(false);
    m_list->setFrameShape(QFrame::NoFrame);
    m_list->setTextElideMode(Qt::ElideRight);
    m_list->header()->setDefaultSectionSize(90);
    for (const int column : {SramColumn, TimeColumn, LeastColumn}) {
        m_list->headerItem()->setTextAlignment(column, Qt::AlignRight | Qt::AlignVCenter);
    }
    m_hint->setForegroundRole(QPalette::PlaceholderText);
    m_hint->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);
    m_remove->setShortcutContext(Qt::WidgetWithChildrenShortcut);
    addAction(m_remove);
    QBoxLayout* controls = layOutView(*this, m_list);
    controls->addWidget(m_hint, 1);
    for (QAction* action : {m_remove, m_removeAll}) {
        QToolButton* button = toolButtonFor(action);
        button->setToolButtonStyle(Qt::ToolButtonTextBesideIcon);
        controls->addWidget(button);
    }

    connect(m_remove, &QAction::triggered, this, &PinsView::removeCurrent);
    connect(m_removeAll, &QAction::triggered, this, [&tuner] {
        tuner.edit([](Settings& settings) {
            settings.pins.clear();
            settings.ignoredOps.clear();
        });
    });
    connect(m_list, &QTreeWidget::currentItemChanged, this, [this](QTreeWidgetItem* item) {
        m_remove->setEnabled(item != nullptr);
        if (const int row = m_list->indexOfTopLevelItem(item); row >= 0 && exists(m_rows[row].layer)) {
            selection().select(m_rows[row].layer);
        }
    });
    connect(&tuner.assessments(), &AssessmentCache::found, this, &PinsView::refresh);
    connect(&project, &ProjectState::changed, this, &PinsView::refresh);
}

void PinsView::showEvent(QShowEvent* event)
{
    refresh();
    View::showEvent(event);
}

void PinsView::showSelection()
{
    const QSignalBlocker blocker(m_list);
    const int current = m_list->currentIndex().row();
    if (current < 0 || m_rows[current].layer != selection().selected().mainLayer()) {
        const auto row = std::find_if(m_rows.begin(), m_rows.end(),
                                      [&](const Row& r) { return selection().selected().layers().contains(r.layer); });
        m_list->setCurrentItem(m_list->topLevelItem(static_cast<int>(row - m_rows.begin())));
    }
    m_remove->setEnabled(m_list->currentItem() != nullptr);
}

void PinsView::refresh()
{
    const Settings& settings = m_tuner.settings();
    const std::vector<UnmatchedPin>& unmatched = m_project.unmatchedPins();
    const std::size_t count =
        m_tuner.canTune() ? settings.pins.size() + settings.ignoredOps.size() + unmatched.size() : 0;
    setWindowTitle(count > 0 ? QString("Constraints (%1)").arg(count) : "Constraints");
    m_hint->setText(count > 0           ? "What each constraint adds, against the schedule without it"
                    : m_tuner.canTune() ? "No constraints. Right-click a layer or a cascade in any view to add one."
                                        : "A compiled file has no constraints. Open its source model.");
    m_list->setHidden(count == 0);
    m_removeAll->setEnabled(count > unmatched.size());

    const QSignalBlocker blocker(m_list);
    const int current = m_list->currentIndex().row();
    m_list->clear();
    m_rows.clear();
    if (const SharedCompilation& compilation = document().compilation(); compilation && count > 0) {
        for (const Constraint& constraint : constraintsOf(settings)) {
            addConstraint(*compilation, constraint);
        }
    }
    for (int i = 0; i < std::ssize(unmatched); ++i) {
        QTreeWidgetItem* item =
            addRow("No longer matches the model", {none<LayerId>, [this, i] { m_project.forgetUnmatchedPin(i); }});
        item->setIcon(PhraseColumn, themedIcon("exclamation-triangle-fill", &Colours::weights));
        addNote(*item, qString(unmatched[i].reason));
    }
    m_list->setCurrentItem(m_list->topLevelItem(std::min(current, m_list->topLevelItemCount() - 1)));
    m_list->setHeaderHidden(m_rows.empty());
    m_list->resizeColumnToContents(PhraseColumn);
    m_list->setColumnWidth(PhraseColumn, std::clamp(m_list->columnWidth(PhraseColumn) + 12, 200, 380));
    m_remove->setEnabled(m_list->currentItem() != nullptr);
}

QTreeWidgetItem* PinsView::addRow(const QString& text, Row row)
{
    m_rows.push_back(std::move(row));
    auto* item = new QTreeWidgetItem(m_list, {text});
    item->setIcon(PhraseColumn, themedIcon("pin-angle-fill"));
    item->setToolTip(PhraseColumn, plainToolTip(text));
    for (const int column : {SramColumn, TimeColumn, LeastColumn}) {
        item->setTextAlignment(column, Qt::AlignRight | Qt::AlignVCenter);
    }
    return item;
}

void PinsView::addConstraint(const Compilation& compilation, const Constraint& constraint)
{
    const auto* pin = std::get_if<Pin>(&constraint);
    const auto remove = [this, constraint] {
        m_tuner.edit([&](Settings& settings) { settings = without(settings, constraint); });
    };
    QTreeWidgetItem& item = pin ? *addRow(asSentence(report::pinPhrase(*pin, compilation.analysis)),
                                          {analyse::layerOf(compilation.analysis, pin->op), remove})
                                : *addRow("Keep every " + qString(nameOf(std::get<OpCode>(constraint))) + " on the CPU",
                                          {none<LayerId>, remove});
    if (const UnmetPin* unmet = report::findUnmet(compilation, constraint)) {
        item.setIcon(PhraseColumn, themedIcon("exclamation-triangle-fill", &Colours::weights));
        item.setText(SramColumn, "not met");
        addNote(item, qString(unmet->reason));
        return;
    }

    // Each cost is a search of its own, so none is made for a tab that nobody looks at.
    const bool isWanted = isVisible() && compilation.settings == m_tuner.settings();
    const auto lifted = isWanted ? m_tuner.assessments().find(without(compilation.settings, constraint)) : nullptr;
    if (!lifted) {
        item.setText(SramColumn, "…");
    } else if (const std::optional<Assessment>& assessment = *lifted) {
        showCost(item, report::costAgainst(compilation, *assessment));
        if (compilation.needs.cpu.untimedOperators > assessment->needs.cpu.untimedOperators) {
            addNote(item, "Its time on the CPU is unknown, and is not counted.");
        }
    }
}

void PinsView::showCost(QTreeWidgetItem& item, const report::ConstraintCost& cost) const
{
    const auto show = [&](int column, double difference, report::Unit unit) {
        item.setText(column, qString(report::formatDifference(difference, unit)));
    };
    show(SramColumn, static_cast<double>(cost.sramBytes), report::Unit::Size);
    show(TimeColumn, document().compilation()->analysis.secondsOf(cost.cycles) + cost.cpuSeconds,
         report::Unit::Seconds);
    show(LeastColumn, static_cast<double>(cost.leastSramBytes), report::Unit::Size);
    if (cost.cpuSeconds != 0) {
        addNote(item, "The CPU's share of the time is rough.");
    }
    if (cost.preventsFitting) {
        addNote(item, "The model would fit without it.");
    }
}

void PinsView::removeCurrent()
{
    if (const int row = m_list->currentIndex().row(); row >= 0) {
        // A copy, since removing it rebuilds the rows.
        std::function(m_rows[row].remove)();
    }
}

} // namespace weir::ui
