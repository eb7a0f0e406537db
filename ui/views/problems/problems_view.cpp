#include "ui/views/problems/problems_view.h"

#include "report/executorch.h"
#include "ui/theme/text.h"
#include "ui/theme/theme.h"
#include "ui/views/problems/problem_rows.h"
#include "ui/widgets/controls.h"
#include "ui/widgets/painting.h"
#include "ui/widgets/selection_delegate.h"

#include <QAction>
#include <QApplication>
#include <QBoxLayout>
#include <QCheckBox>
#include <QClipboard>
#include <QHeaderView>
#include <QPainter>
#include <QTreeView>

namespace weir::ui {
namespace {

bool isSentence(const QModelIndex& index)
{
    return index.data(BlanksLastSorter::staysFirstRole).toBool();
}

Subject subjectOfRow(const QModelIndex& index)
{
    const QVariant layer = index.siblingAtColumn(0).data(ProblemColumns::layerRole);
    return layer.isValid() ? Subject(LayerId{layer.toInt()}) : Subject();
}

/// Its rows grow with their text, and it says why it is empty.
class ProblemTree : public QTreeView {
public:
    QString placeholder;

    [[nodiscard]] int textWidthOf(const QModelIndex& index) const
    {
        const int right = isSentence(index) ? header()->length() : columnWidth(ProblemColumns::Title);
        return std::max(60, right - indentation() * (index.parent().isValid() ? 2 : 1) -
                                (index.parent().isValid() ? 10 : iconSize().width() + 16));
    }

protected:
    void paintEvent(QPaintEvent* event) override
    {
        QTreeView::paintEvent(event);
        if (model()->rowCount() == 0) {
            QPainter painter(viewport());
            drawPlaceholder(painter, viewport()->rect(), placeholder);
        }
    }
};

class WrappingDelegate : public SelectionDelegate {
public:
    WrappingDelegate(ProblemTree* tree, Workspace& workspace)
        : SelectionDelegate(tree, workspace, subjectOfRow,
                            [](const Highlight& highlight, const QModelIndex& index) {
                                return !highlight.isEmpty() && highlight.subject() == subjectOfRow(index);
                            }),
          m_tree(tree)
    {
    }

    [[nodiscard]] QSize sizeHint(const QStyleOptionViewItem& option, const QModelIndex& index) const override
    {
        const QRect room(0, 0, m_tree->textWidthOf(index), 0);
        const int height =
            index.column() == ProblemColumns::Title
                ? option.fontMetrics.boundingRect(room, Qt::TextWordWrap, index.data().toString()).height()
                : option.fontMetrics.height();
        return {0, height + (index.parent().isValid() ? 4 : 8)};
    }

protected:
    void initStyleOption(QStyleOptionViewItem* option, const QModelIndex& index) const override
    {
        SelectionDelegate::initStyleOption(option, index);
        if (index.parent().isValid()) {
            const bool isLink = index.data(ProblemColumns::layerRole).isValid();
            option->palette.setColor(QPalette::Text, isLink ? colours().featureMap : colours().mutedText);
        }
    }

private:
    ProblemTree* m_tree;
};

QString linesUnder(const QAbstractItemModel& model, const QModelIndex& parent)
{
    QString text;
    for (int row = 0; row < model.rowCount(parent); ++row) {
        QStringList cells;
        for (int column = 0; column < ProblemColumns::ColumnCount; ++column) {
            cells << model.index(row, column, parent).data().toString();
        }
        text += (parent.isValid() ? "    " : "") + cells.join('\t').trimmed() + '\n' +
                linesUnder(model, model.index(row, 0, parent));
    }
    return text;
}

std::vector<report::Problem> problemsOf(const Document& document)
{
    if (document.compilation()) {
        return report::findProblems(*document.compilation());
    }
    return document.refusals().empty() ? std::vector<report::Problem>()
                                       : report::problemsOfRefusals(*document.model(), document.refusals());
}

} // namespace

ProblemsView::ProblemsView(Workspace& workspace) : View(workspace), m_tree(new ProblemTree), m_minor(new QCheckBox)
{
    m_tree->setModel(&m_sorted);
    m_tree->setAccessibleName("Problems and their remedies");
    m_tree->setWordWrap(true);
    m_tree->setIndentation(16);
    m_tree->setIconSize({14, 14});
    m_tree->setExpandsOnDoubleClick(false);
    m_tree->setVerticalScrollMode(QAbstractItemView::ScrollPerPixel);
    QAction* copyAction = makeAction(this, "Copy all as text", {}, "clipboard");
    (new WrappingDelegate(static_cast<ProblemTree*>(m_tree), workspace))->setCopyAction(copyAction);
    m_tree->setTextElideMode(Qt::ElideRight);
    setUpColumns();

    m_minor->setAccessibleName("Show what costs under 1%");
    m_minor->setFocusPolicy(Qt::TabFocus);
    auto* footer = new QHBoxLayout;
    footer->setContentsMargins(6, 0, 6, 0);
    footer->addWidget(m_minor);
    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins(0, 0, 0, 0);
    layout->setSpacing(0);
    layout->addWidget(m_tree, 1);
    layout->addLayout(footer);

    connect(copyAction, &QAction::triggered, this, &ProblemsView::copy);
    connect(m_minor, &QCheckBox::toggled, this, &ProblemsView::showCompilation);
    connect(m_tree, &QTreeView::clicked, this, [this](const QModelIndex& index) {
        const QModelIndex row = index.siblingAtColumn(0);
        m_tree->setExpanded(row, !row.parent().isValid() && !m_tree->isExpanded(row));
    });
    connect(m_tree, &QTreeView::expanded, this, [this](const QModelIndex& parent) {
        m_opened << parent.data(ProblemColumns::identityRole).toString();
        for (int row = 0; row < m_sorted.rowCount(parent); ++row) {
            if (isSentence(m_sorted.index(row, 0, parent))) {
                m_tree->setFirstColumnSpanned(row, parent, true);
            }
        }
    });
    connect(m_tree, &QTreeView::collapsed, this, [this](const QModelIndex& parent) {
        m_opened.remove(parent.data(ProblemColumns::identityRole).toString());
    });

    // The title shows the count even while the view is hidden.
    connect(&document(), &Document::compilationChanged, this, [this] {
        const auto count = std::ranges::count(problemsOf(document()), false, &report::Problem::isMinor);
        setWindowTitle(count > 0 ? QString("Problems (%1)").arg(count) : "Problems");
    });
}

void ProblemsView::setUpColumns()
{
    m_problems.setHorizontalHeaderLabels({"Problem", "Count ", "Time ", "Memory "});
    QHeaderView& header = *m_tree->header();
    header.setStretchLastSection(false);
    header.setSectionResizeMode(ProblemColumns::Title, QHeaderView::Stretch);
    for (const auto& [column, widest] : {std::pair{ProblemColumns::Count, "Count"},
                                         {ProblemColumns::Time, "up to 000.00 ms"},
                                         {ProblemColumns::Memory, "up to 000.0 KiB"}}) {
        QStandardItem& item = *m_problems.horizontalHeaderItem(column);
        item.setTextAlignment(Qt::AlignRight | Qt::AlignVCenter);
        item.setData(Qt::DescendingOrder, Qt::InitialSortOrderRole);
        header.resizeSection(column, fontMetrics().horizontalAdvance(widest) + 16);
    }
    m_tree->setSortingEnabled(true);
    m_tree->sortByColumn(ProblemColumns::Title, Qt::AscendingOrder);
    scrollToTopOnSort(*m_tree, header);
    connect(&header, &QHeaderView::sectionResized, m_tree, &QTreeView::doItemsLayout, Qt::QueuedConnection);
}

void ProblemsView::copy() const
{
    QApplication::clipboard()->setText(linesUnder(m_sorted, {}));
}

void ProblemsView::showCompilation()
{
    const SharedCompilation& compilation = document().compilation();
    std::vector<report::Problem> problems = problemsOf(document());
    const Compilation nothing;
    // Among equally grave ones, the slowest first; but nothing matters more than whether the model runs.
    std::ranges::stable_sort(problems, {}, [](const report::Problem& problem) {
        return std::tuple(problem.severity, problem.kind != "missing-kernel", -problem.costCycles);
    });
    m_problems.setRowCount(0);
    int minor = 0;
    for (const report::Problem& problem : problems) {
        minor += problem.isMinor ? 1 : 0;
        if (!problem.isMinor || m_minor->isChecked()) {
            m_problems.appendRow(rowOf(problem, compilation ? *compilation : nothing));
        }
    }
    for (int row = 0; row < m_sorted.rowCount(); ++row) {
        const QModelIndex index = m_sorted.index(row, 0);
        m_tree->setExpanded(index,
                            !compilation || m_opened.contains(index.data(ProblemColumns::identityRole).toString()));
    }
    // In a narrow pane, empty columns would leave the titles no room.
    for (const int column : {ProblemColumns::Time, ProblemColumns::Memory}) {
        bool isEmpty = true;
        for (int row = 0; row < m_problems.rowCount(); ++row) {
            isEmpty &= m_problems.index(row, column).data().toString().isEmpty();
        }
        m_tree->setColumnHidden(column, isEmpty);
    }
    m_minor->setText(QString("Show what costs under 1% (%1)").arg(minor));
    m_minor->setVisible(minor > 0);
    static_cast<ProblemTree*>(m_tree)->placeholder =
        !compilation ? "Problems appear once the model is compiled."
        : minor > 0  ? "Nothing costs 1% of the time or the memory."
                     : "No problems: every operator runs on the NPU, and the model fits.";
    m_tree->viewport()->update();
}

} // namespace weir::ui
