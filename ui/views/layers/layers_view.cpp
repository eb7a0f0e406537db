#include "ui/views/layers/layers_view.h"

#include "report/exports.h"
#include "ui/theme/text.h"
#include "ui/theme/theme.h"
#include "ui/widgets/controls.h"
#include "ui/widgets/selection_delegate.h"

#include <QAction>
#include <QApplication>
#include <QBoxLayout>
#include <QClipboard>
#include <QHeaderView>
#include <QScrollBar>
#include <QTableView>

namespace weir::ui {
namespace {

QTableView* denseTable(QAbstractItemModel& model, const QString& name)
{
    auto* table = new QTableView;
    table->setModel(&model);
    table->setAccessibleName(name);
    table->setShowGrid(false);
    table->setWordWrap(false);
    table->setIconSize({12, 12});
    table->verticalHeader()->hide();
    table->verticalHeader()->setMinimumSectionSize(1);
    table->verticalHeader()->setDefaultSectionSize(table->fontMetrics().height() + 6);
    table->horizontalHeader()->setHighlightSections(false);
    table->horizontalHeader()->setMinimumSectionSize(24);
    // The costs come first, since a small window shows only some of the columns.
    int place = LayerModel::Type;
    for (const int column : {LayerModel::Time, LayerModel::Measured, LayerModel::EstimatedPart, LayerModel::NpuCycles,
                             LayerModel::Live, LayerModel::Placement, LayerModel::Instructions, LayerModel::Utilisation,
                             LayerModel::Bound, LayerModel::Chain}) {
        table->horizontalHeader()->moveSection(table->horizontalHeader()->visualIndex(column), ++place);
    }
    return table;
}

/// A column that would say the same of every layer is left out.
bool tellsAnything(int column, const Compilation* compilation, const board::Measurement* measurement)
{
    const auto hasOtherFormat = [](const analyse::Layer& layer) {
        return layer.weightCoding.value_or(program::WeightCoding()) != program::WeightCoding();
    };
    switch (column) {
    case LayerModel::Instructions: return compilation != nullptr && compilation->analysis.totals.cpuOperators > 0;
    case LayerModel::Chain: return compilation != nullptr && !compilation->analysis.chains.empty();
    case LayerModel::WeightFormat:
        return compilation != nullptr && std::ranges::any_of(compilation->analysis.layers, hasOtherFormat);
    case LayerModel::Measured:
    case LayerModel::EstimatedPart:
        return measurement != nullptr && (measurement->total || !measurement->parts.empty());
    default: return true;
    }
}

} // namespace

LayersView::LayersView(Workspace& workspace)
    : View(workspace), m_table(denseTable(m_sorted, "Layers")), m_footer(denseTable(m_totals, "Totals")),
      m_copy(makeAction(this, "Copy the layers as CSV", {}, "clipboard"))
{
    scrollToTopOnSort(*m_table, *m_table->horizontalHeader());
    m_table->setAlternatingRowColors(true);
    m_table->setSortingEnabled(true);
    m_table->sortByColumn(LayerModel::Index, Qt::AscendingOrder);
    m_table->viewport()->installEventFilter(this);
    const auto layerAt = [this](const QModelIndex& index) { return LayerId{m_sorted.mapToSource(index).row()}; };
    m_delegate = new SelectionDelegate(m_table, workspace, layerAt,
                                       [layerAt](const Highlight& highlight, const QModelIndex& index) {
                                           return highlight.layers().contains(layerAt(index));
                                       });
    m_delegate->setCopyAction(m_copy);
    new SelectionDelegate(
        m_footer, workspace, [](const QModelIndex&) { return Subject(); },
        [](const Highlight&, const QModelIndex&) { return false; });
    pinTotals();
    measureColumns();

    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins(0, 0, 0, 0);
    layout->setSpacing(0);
    layout->addWidget(m_table, 1);
    layout->addWidget(m_footer);

    connect(m_copy, &QAction::triggered, this, [this] {
        if (document().compilation()) {
            QApplication::clipboard()->setText(qString(report::layersCsv(*document().compilation())));
        }
    });
}

void LayersView::pinTotals()
{
    m_footer->horizontalHeader()->hide();

    m_footer->setFixedHeight(m_footer->verticalHeader()->defaultSectionSize());

    m_footer->setFocusPolicy(Qt::NoFocus);

    m_footer->setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    m_footer->setVerticalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    m_footer->viewport()->setBackgroundRole(QPalette::Window);
    connect(m_table->horizontalHeader(), &QHeaderView::sectionResized, m_footer,
            [this](int column, int /*old*/, int width) { m_footer->setColumnWidth(column, width); });
    connect(m_table->horizontalScrollBar(), &QScrollBar::valueChanged, m_footer->horizontalHeader(),
            [this](int offset) {
                m_footer->horizontalHeader()->setOffset(offset);
                m_footer->viewport()->update();
            });
}

/// Only what the model fixes is measured, so that columns stand still while the limit is dragged.
void LayersView::measureColumns()
{
    const QFontMetrics words(font());
    const QFontMetrics digits(numberFont());
    m_widths = {digits.horizontalAdvance("000"),
                words.horizontalAdvance("conv2d_10_1"),
                0,
                0,
                words.horizontalAdvance("removed"),
                words.horizontalAdvance("Cascade") + 2,
                digits.horizontalAdvance("0000.0 KiB"),
                digits.horizontalAdvance("00,000,000"),
                digits.horizontalAdvance("~000.00 ms"),
                digits.horizontalAdvance("000,000,000"),
                words.horizontalAdvance("MAC util.") + 2,
                digits.horizontalAdvance("000.0 KiB"),
                words.horizontalAdvance("Bound by") + 2,
                words.horizontalAdvance("standard") + 2,
                words.horizontalAdvance("Ch000"),
                digits.horizontalAdvance("NPU 00.00 ms"),
                digits.horizontalAdvance("NPU 00.00 ms")};
    for (const int column : {LayerModel::Index, LayerModel::Name, LayerModel::Type, LayerModel::Shape}) {
        QSet<QString> texts = {m_layers.headerData(column, Qt::Horizontal, Qt::DisplayRole).toString()};
        for (int row = 0; row < m_layers.rowCount(); ++row) {
            texts << m_layers.index(row, column).data().toString();
        }
        for (const QString& text : texts) {
            const int width = (column == LayerModel::Index ? digits : words).horizontalAdvance(text) + 2;
            m_widths[column] =
                std::max(m_widths[column], std::min(width, (column == LayerModel::Name ? 14 : 10) * words.height()));
        }
    }
}

void LayersView::fitColumns()
{
    std::array widths = m_widths;
    int spare = m_table->viewport()->width();
    for (int column = 0; column < LayerModel::ColumnCount; ++column) {
        widths[column] += 7 + (LayerModel::isNumeric(column) ? SelectionDelegate::numberMargin : 0);
        spare -= widths[column];
    }
    // Names give way a little, and then columns that the inspector repeats, so that the table need not scroll sideways.
    const int slack = std::max(0, widths[LayerModel::Name] - 9 * fontMetrics().height());
    const int sorted = m_table->horizontalHeader()->sortIndicatorSection();
    std::array columns = {LayerModel::Instructions, LayerModel::Weights, LayerModel::Cascade,     LayerModel::Shape,
                          LayerModel::WeightFormat, LayerModel::Chain,   LayerModel::Utilisation, LayerModel::Bound,
                          LayerModel::Placement,    LayerModel::Type,    LayerModel::NpuCycles};
    const auto isIdle = [&](int column) {
        return !tellsAnything(column, document().compilation().get(), measurement().get());
    };
    for (const int column : {LayerModel::Measured, LayerModel::EstimatedPart}) {
        m_table->setColumnHidden(column, isIdle(column));
        m_footer->setColumnHidden(column, isIdle(column));
        spare += isIdle(column) ? widths[column] : 0;
    }
    std::ranges::stable_partition(columns, isIdle);
    for (const int column : columns) {
        const bool mayGiveWay = column != sorted && (column != LayerModel::NpuCycles || !isIdle(LayerModel::Measured));
        const bool isHidden = isIdle(column) || (spare + slack < 0 && mayGiveWay);
        m_table->setColumnHidden(column, isHidden);
        m_footer->setColumnHidden(column, isHidden);
        spare += isHidden ? widths[column] : 0;
    }
    widths[LayerModel::Name] -= std::clamp(-spare, 0, slack);
    spare = std::max(0, spare);
    const int forName = std::min(spare, 3 * fontMetrics().height());
    spare -= forName;
    const int each = spare / 24;
    widths[LayerModel::Time] += spare / 6;
    widths[LayerModel::Name] += forName + spare - spare / 6 -
                                each * (LayerModel::ColumnCount - m_table->horizontalHeader()->hiddenSectionCount());
    for (int column = 0; column < LayerModel::ColumnCount; ++column) {
        m_table->setColumnWidth(column, widths[column] + each);
        m_footer->setColumnWidth(column, widths[column] + each);
    }
}

void LayersView::showCompilation()
{
    const int scrolled = m_table->verticalScrollBar()->value();
    m_layers.setCompilation(document().compilation(), measurement());
    m_totals.setCompilation(document().compilation(), measurement());
    m_table->doItemsLayout();
    m_table->verticalScrollBar()->setValue(scrolled);
    if (const auto& compilation = document().compilation();
        compilation && std::exchange(m_measured, compilation->model) != compilation->model) {
        measureColumns();
    }
    fitColumns();
}

void LayersView::showSelection()
{
    if (!selection().holdsAxes()) {
        m_delegate->reveal(m_sorted.mapFromSource(m_layers.index(indexOf(selection().selected().mainLayer()), 0)));
    }
}

bool LayersView::eventFilter(QObject* /*watched*/, QEvent* event)
{
    if (event->type() == QEvent::Resize) {
        fitColumns();
    }
    return false;
}

} // namespace weir::ui
