#include "ui/views/commands/commands_view.h"

#include "ui/theme/text.h"
#include "ui/theme/theme.h"
#include "ui/widgets/controls.h"
#include "ui/widgets/painting.h"
#include "ui/widgets/selection_delegate.h"

#include <QBoxLayout>
#include <QComboBox>
#include <QHeaderView>
#include <QLabel>
#include <QLineEdit>
#include <QTreeView>

namespace weir::ui {
namespace {

/// A tree cannot span some of a row's columns, so this one writes over them.
class CommandTree : public QTreeView {
public:
    /// From the largest values, since measuring every row would take as long as the program is.
    void fitColumns(const analyse::Analysis& analysis)
    {
        int lastRow = 0;
        Bytes mostBytes = 0;
        for (const analyse::Step& step : analysis.steps) {
            lastRow = std::max(lastRow, step.note.outputRows.end - 1);
            mostBytes = std::max(mostBytes, step.bytes);
        }
        Bytes lastAddress = analysis.totals.constantBytes;
        for (const analyse::MemoryUse& memory : analysis.memories) {
            lastAddress = std::max(lastAddress, memory.size);
        }
        const QString place = "arena " + addressText(lastAddress);
        fitColumn(CommandModel::Step,
                  "__" + QString::number(std::max<std::size_t>(analysis.steps.size(), 100)) + " __");
        fitColumn(CommandModel::Command, "__AVERAGE_POOL");
        fitColumn(CommandModel::Start, "000.00 ms");
        fitColumn(CommandModel::Rows, QString("%1-%1").arg(std::max(lastRow, 10)));
        fitColumn(CommandModel::Source, place);
        fitColumn(CommandModel::Destination, place);
        fitColumn(CommandModel::Size, countText(static_cast<double>(std::max<Bytes>(mostBytes, 10'000))));
        fitColumn(CommandModel::Note, "Note");
        fitLayerColumn();
    }

protected:
    void resizeEvent(QResizeEvent* event) override
    {
        QTreeView::resizeEvent(event);
        fitLayerColumn();
    }

    void drawRow(QPainter* painter, const QStyleOptionViewItem& option, const QModelIndex& index) const override
    {
        QTreeView::drawRow(painter, option, index);
        const QRect area(QPoint(columnViewportPosition(CommandModel::Rows) + 3, option.rect.top()),
                         QPoint(viewport()->width() - 3, option.rect.bottom()));
        drawElided(*painter, area, index.data(CommandModel::sentenceRole).toString(), colours().mutedText);
    }

private:
    void fitColumn(int column, const QString& widest)
    {
        setColumnWidth(column, QFontMetrics(monoFont()).horizontalAdvance(widest) + 9);
    }

    /// It takes what the others leave, but for a short note.
    void fitLayerColumn()
    {
        const int character = QFontMetrics(monoFont()).horizontalAdvance('0');
        int room = width() - 12 * character;
        for (int column = 0; column < CommandModel::Note; ++column) {
            room -= column == CommandModel::Layer ? 0 : columnWidth(column);
        }
        setColumnWidth(CommandModel::Layer, std::clamp(room, 12 * character, 32 * character));
    }
};

} // namespace

CommandsView::CommandsView(Workspace& workspace)
    : View(workspace), m_tree(new CommandTree),
      m_kind(choiceBox("Kind of command", {"All kinds", "Kernels", "DMAs", "Waits", "NOPs", "CPU"})),
      m_query(searchField("Filter by layer (#3, a name) or address (0x1f40)")), m_count(plainLabel())
{
    setUpTree();
    m_delegate = new SelectionDelegate(
        m_tree, workspace, [this](const QModelIndex& index) { return StepRef{m_model.stepAt(index)}; },
        [this](const Highlight& highlight, const QModelIndex& index) {
            const int step = m_model.stepAt(index);
            return !index.parent().isValid() && highlight.steps().contains(step) &&
                   (highlight.as<Range>() != nullptr ||
                    highlight.covers(step, document().compilation()->analysis.steps[step]));
        });
    m_tree->setTextElideMode(Qt::ElideRight);

    m_query->setMaximumWidth(340);
    m_count->setForegroundRole(QPalette::PlaceholderText);
    QBoxLayout* bar = layOutView(*this, m_tree);
    bar->addWidget(m_kind);
    bar->addWidget(m_query, 10);
    bar->addStretch(1);
    bar->addWidget(m_count);

    const auto refilter = [this] {
        showCompilation();
        showCursor();
    };
    connect(m_kind, &QComboBox::currentIndexChanged, this, refilter);
    connect(m_query, &QLineEdit::textChanged, this, refilter);
}

void CommandsView::setUpTree()
{
    m_tree->setModel(&m_model);
    m_tree->setAccessibleName("Commands");
    m_tree->setUniformRowHeights(true);
    m_tree->setAlternatingRowColors(true);
    m_tree->setIndentation(14);
    m_tree->setIconSize({8, 8});

    connect(m_tree, &QTreeView::expanded, this, [this](const QModelIndex& parent) {
        for (int row = 0; row < m_model.rowCount(parent); ++row) {
            m_tree->setFirstColumnSpanned(row, parent, true);
        }
    });
}

void CommandsView::showCompilation()
{
    CommandFilter filter{.query = m_query->text().trimmed()};
    if (m_kind->currentIndex() > 0) {
        filter.kind = static_cast<analyse::StepKind>(m_kind->currentIndex() - 1);
    }
    m_model.setContent(document().compilation(), filter);
    if (document().compilation()) {
        static_cast<CommandTree*>(m_tree)->fitColumns(document().compilation()->analysis);
    }
    const auto all = document().compilation() ? std::ssize(document().compilation()->analysis.steps) : 0;
    m_count->setText((m_model.rowCount() < all ? countText(m_model.rowCount()) + " of " : QString()) +
                     countOf(all, "step"));
}

void CommandsView::showCursor()
{
    m_model.setCurrentStep(selection().currentStep());
    m_delegate->reveal(m_model.rowNear(selection().currentStep()));
}

} // namespace weir::ui
