#include "ui/views/layers/layer_model.h"

#include "analyse/queries.h"
#include "ui/theme/text.h"
#include "ui/theme/theme.h"
#include "ui/widgets/selection_delegate.h"
#include "ui/widgets/wording.h"

namespace weir::ui {
namespace {

QVariant alignmentOf(int column)
{
    return static_cast<int>((LayerModel::isNumeric(column) ? Qt::AlignRight : Qt::AlignLeft) | Qt::AlignVCenter);
}

} // namespace

void LayerModel::setCompilation(SharedCompilation compilation)
{
    beginResetModel();
    m_compilation = std::move(compilation);
    m_totals = {};
    m_slowest = 0;
    if (m_compilation) {
        const analyse::Analysis& analysis = m_compilation->analysis;
        m_totals.cycles = analysis.cycles;
        m_totals.macs = analysis.totals.macs;
        m_totals.macUtilisation = analysis.totals.macUtilisation;
        for (const analyse::Layer& layer : analysis.layers) {
            m_slowest = std::max(m_slowest, layer.cycles);
            m_totals.liveBytes = std::max(m_totals.liveBytes, layer.liveBytes);
            m_totals.weightBytes += layer.weightBytes;
        }
    }
    endResetModel();
}

int LayerModel::rowCount(const QModelIndex& parent) const
{
    return parent.isValid() || !m_compilation ? 0 : m_isTotals ? 1 : m_compilation->analysis.layers.count();
}

int LayerModel::columnCount(const QModelIndex& parent) const
{
    return parent.isValid() ? 0 : ColumnCount;
}

LayerModel::Cell LayerModel::cellAt(const analyse::Layer& layer, int row, int column) const
{
    const analyse::Analysis& analysis = m_compilation->analysis;
    const auto bytesCell = [](Bytes bytes) {
        return Cell{bytes > 0 ? bytesText(bytes) : QString(), static_cast<double>(bytes), exactBytesText(bytes)};
    };
    if (m_isTotals && (column < Live || column == Bound)) {
        return {column == Name ? QString("Total") : QString()};
    }
    switch (column) {
    case Index: return {QString::number(row), row};
    case Name: return {qString(layer.name), {}, describeSubject(*m_compilation, LayerId{row})};
    case Type: return {qString(layer.type).toLower().remove("_conv_2d"), {}, qString(layer.type)};
    case Shape:
        return {shapeText(layer.shape), static_cast<double>(elementsOf(layer.shape)),
                qString(formatShape(layer.shape))};
    case Placement: return {qString(nameOf(layer.placement))};
    case Cascade:
        return {exists(layer.cascade) ? qString(analysis.cascades[layer.cascade].name) : QString(),
                indexOf(layer.cascade)};
    case Live: return bytesCell(layer.liveBytes);
    case Time:
        return layer.cycles > 0 ? Cell{countText(layer.cycles), layer.cycles,
                                       timeText(analysis, layer.cycles) + ", " +
                                           percentText(layer.cycles / analysis.cycles) + " of the estimate"}
                                : Cell{{}, 0.0};
    case Utilisation:
        return {layer.macs > 0 ? percentText(layer.macUtilisation) : QString(), layer.macUtilisation,
                countOf(layer.macs, "MAC")};
    case Weights:
        return layer.sharing == program::WeightSharing::Shared && layer.weightBytes == 0
                   ? Cell{"shared", 0.0, sharingText(layer.sharing)}
                   : bytesCell(layer.weightBytes);
    default: return {qString(nameOf(layer.bound)), {}, qString(analyse::explainTime(analysis, LayerId{row}))};
    }
}

QVariant LayerModel::data(const QModelIndex& index, int role) const
{
    if (!index.isValid()) {
        return {};
    }
    const LayerId id{index.row()};
    const analyse::Layer& layer = m_isTotals ? m_totals : m_compilation->analysis.layers[id];
    const auto cell = [&] { return cellAt(layer, index.row(), index.column()); };
    switch (role) {

    case Qt::DisplayRole: return cell().text;
    case Qt::ToolTipRole: return plainToolTip(cell().toolTip);
    case sortRole: return cell().key.isValid() ? cell().key : cell().text;
    case Qt::TextAlignmentRole: return alignmentOf(index.column());
    case Qt::FontRole: return isNumeric(index.column()) ? numberFont() : m_isTotals ? boldFont() : QVariant();
    case Qt::ForegroundRole: return !m_isTotals && layer.steps.empty() ? colours().mutedText : QVariant();
    case SelectionDelegate::barRole:
        return index.column() == Time && !m_isTotals && m_slowest > 0 ? layer.cycles / m_slowest : 0;
    case Qt::DecorationRole:
        return index.column() == Name && !m_isTotals && !pinsOn(*m_compilation, id).isEmpty()
                   ? themedIcon("pin-angle-fill")
                   : QVariant();
    default: return {};
    }
}

QVariant LayerModel::headerData(int section, Qt::Orientation orientation, int role) const
{
    static const std::array<std::pair<QString, QString>, ColumnCount> headers = {{
        {"#", "The operator's index in the model"},
        {"Name", "Hover over a name for the whole of it"},
        {"Type", {}},
        {"Shape", "Of its output"},
        {"On", "NPU or CPU; or fused into another layer, or removed"},
        {"Casc.", "Its cascade"},
        {"Live", "The most SRAM that is live while it runs"},
        {"Cycles", "Estimated"},
        {"MACs", "How much of the MAC array it keeps busy"},
        {"Weights", "Encoded, with scale records"},
        {"Bound by", "What takes most of its time"},
    }};
    if (orientation != Qt::Horizontal || section < 0 || section >= ColumnCount) {
        return {};
    }
    return role == Qt::DisplayRole         ? headers[section].first + (isNumeric(section) ? " " : "")
           : role == Qt::ToolTipRole       ? headers[section].second
           : role == Qt::TextAlignmentRole ? alignmentOf(section)
                                           : QVariant();
}

} // namespace weir::ui
