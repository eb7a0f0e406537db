#include "ui/views/layers/layer_model.h"

#include "analyse/kernel_facts.h"
#include "analyse/queries.h"
#include "report/measured.h"
#include "ui/theme/text.h"
#include "ui/theme/theme.h"
#include "ui/widgets/selection_delegate.h"
#include "ui/widgets/sorting.h"
#include "ui/widgets/wording.h"

namespace weir::ui {
namespace {

QVariant alignmentOf(int column)
{
    return static_cast<int>((LayerModel::isNumeric(column) ? Qt::AlignRight : Qt::AlignLeft) | Qt::AlignVCenter);
}

} // namespace

void LayerModel::setCompilation(SharedCompilation compilation, board::SharedMeasurement measurement)
{
    beginResetModel();
    m_compilation = std::move(compilation);
    m_measurement = std::move(measurement);
    m_totals = {};
    m_slowestSeconds = 0;
    if (m_compilation) {
        const analyse::Analysis& analysis = m_compilation->analysis;
        m_totals.cycles = analysis.cycles;
        m_totals.macs = analysis.totals.macs;
        m_totals.macUtilisation = analysis.totals.macUtilisation;
        for (const analyse::Layer& layer : analysis.layers) {
            m_slowestSeconds = std::max(m_slowestSeconds, analysis.secondsOf(layer));
            if (layer.cpuTime) {
                m_totals.cpuTime = {m_totals.cpuTime.value_or(cpu::OperatorTime()).instructions +
                                    layer.cpuTime->instructions};
            }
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

LayerModel::Cell LayerModel::timeCell(const analyse::Layer& layer) const
{
    if (m_isTotals) {
        const FirmwareNeeds& needs = m_compilation->needs;
        const char* mark = needs.cpu.untimedOperators > 0 ? ">" : needs.cpu.timedOperators > 0 ? "~" : "";
        return {mark + qString(formatSeconds(needs.seconds()))};
    }
    const QString text = layerTimeText(m_compilation->analysis, layer);
    return {text, text.isEmpty() ? QVariant() : m_compilation->analysis.secondsOf(layer)};
}

LayerModel::Cell LayerModel::measuredCell(int row, int column) const
{
    if (!m_measurement) {
        return {};
    }
    const std::optional<board::TimePair>& times =
        m_isTotals ? m_measurement->total : m_measurement->layers[LayerId{row}].own;
    if (times) {
        const double seconds = column == Measured ? times->measured : times->estimated;
        const char* mark = m_isTotals && m_compilation->analysis.totals.cpuOperators > 0 ? "NPU " : "";
        return {mark + qString(formatSeconds(seconds)), seconds};
    }
    return m_isTotals || column != Measured
               ? Cell()
               : Cell{qString(report::measuredLayerPhrase(*m_compilation, *m_measurement, LayerId{row}))};
}

QString LayerModel::measuredToolTip(int row) const
{
    if (!m_measurement) {
        return {};
    }
    if (m_isTotals) {
        return m_measurement->total
                   ? "Run whole: " + qString(report::measuredTimePhrase(*m_compilation, *m_measurement))
                   : QString();
    }
    const int part = m_measurement->layers[LayerId{row}].part;
    return part < 0 ? QString("Not measured") : measuredWorkText(*m_measurement, m_measurement->parts[part]);
}

LayerModel::Cell LayerModel::cellAt(const analyse::Layer& layer, int row, int column) const
{
    const auto textCell = [](std::string_view text) {
        return text.empty() ? Cell() : Cell{qString(text), qString(text)};
    };
    const auto bytesCell = [](Bytes bytes) {
        return bytes > 0 ? Cell{bytesText(bytes), static_cast<double>(bytes)} : Cell();
    };
    if (column >= Measured) {
        return measuredCell(row, column);
    }
    if (m_isTotals && (column < Live || column >= Bound)) {
        return {column == Name ? QString("Total") : QString()};
    }
    const bool onCpu = layer.placement == analyse::Placement::Cpu;
    switch (column) {
    case Index: return {QString::number(row), row};
    case Name: return textCell(layer.name);
    case Type: return textCell(layer.type);
    case Shape: return {shapeText(layer.shape), static_cast<double>(elementsOf(layer.shape))};
    case Placement: return textCell(nameOf(layer.placement));
    case Cascade:
        return exists(layer.cascade)
                   ? Cell{qString(m_compilation->analysis.cascades[layer.cascade].name), indexOf(layer.cascade)}
                   : Cell();
    case Live: return bytesCell(layer.liveBytes);
    case NpuCycles: return layer.cycles > 0 ? Cell{countText(layer.cycles), layer.cycles} : Cell();
    case Time: return timeCell(layer);
    case Instructions:
        return layer.cpuTime ? Cell{countText(layer.cpuTime->instructions), layer.cpuTime->instructions}
                             : Cell{onCpu ? "unknown" : ""};
    case Utilisation: return layer.macs > 0 ? Cell{percentText(layer.macUtilisation), layer.macUtilisation} : Cell();
    case Weights:
        return layer.sharing == program::WeightSharing::Shared && layer.weightBytes == 0 ? Cell{"shared", 0.0}
                                                                                         : bytesCell(layer.weightBytes);
    case WeightFormat: return layer.weightCoding ? textCell(analyse::nameOf(*layer.weightCoding)) : Cell();
    case Chain:
        return exists(layer.chain)
                   ? Cell{qString(m_compilation->analysis.chains[layer.chain].name), indexOf(layer.chain)}
                   : Cell();
    default: return textCell(onCpu ? "CPU" : nameOf(layer.bound));
    }
}

QString LayerModel::toolTipAt(const analyse::Layer& layer, int row, int column) const
{
    const Compilation& c = *m_compilation;
    if (column >= Measured) {
        return measuredToolTip(row);
    }
    if (column == Live || column == Weights) {
        return exactBytesText(column == Live ? layer.liveBytes : layer.weightBytes);
    }
    if (m_isTotals) {
        return {};
    }
    if (column == Chain && exists(layer.chain)) {
        return qString(analyse::describeChain(c.analysis, layer.chain));
    }
    if (column == Utilisation) {
        QStringList lines = {countOf(layer.macs, "MAC")};
        for (const std::string& limit : analyse::macLimitsOf(c.analysis, c.program, c.settings.target, LayerId{row})) {
            lines << qString(limit);
        }
        return lines.join('\n');
    }
    return column > Live     ? qString(analyse::explainTime(c.analysis, LayerId{row}))
           : column == Shape ? qString(formatShape(layer.shape))
                             : describeSubject(c, LayerId{row});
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
    case Qt::ToolTipRole: return plainToolTip(toolTipAt(layer, index.row(), index.column()));
    case BlanksLastSorter::keyRole: return cell().key;
    case Qt::TextAlignmentRole: return alignmentOf(index.column());
    case Qt::FontRole: return isNumeric(index.column()) ? numberFont() : m_isTotals ? boldFont() : QVariant();
    case Qt::ForegroundRole: return !m_isTotals && layer.steps.empty() ? colours().mutedText : QVariant();
    case SelectionDelegate::barRole:
        return index.column() == Time && !m_isTotals && m_slowestSeconds > 0
                   ? m_compilation->analysis.secondsOf(layer) / m_slowestSeconds
                   : 0;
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
        {"Cascade", {}},
        {"Live SRAM", "The most SRAM that is live while it runs"},
        {"Cycles", "Estimated, on the NPU"},
        {"Time", "Estimated. The CPU's is marked ~, and good to a factor of two"},
        {"CPU instr.", "Estimated instructions, for an operator on the CPU"},
        {"MAC util.", "MAC utilisation: how much of the MAC array it keeps busy"},
        {"Weights", "Encoded, with scale records"},
        {"Bound by", "What takes most of its time"},
        {"Format", "Of its weights. Fast ones are larger, and quicker to decode; sparse ones take half the MACs' time"},
        {"Chain", "Operations that run as one, with no buffer between them. The first has all their time"},
        {"Measured", "From the board's log, or the trace. A layer that ran with others has no time of its own"},
        {"Est. part", "The estimate of just the commands that were measured, with the loads that they start"},
    }};
    if (orientation != Qt::Horizontal || section < 0 || section >= ColumnCount) {
        return {};
    }
    if (role == Qt::InitialSortOrderRole) {
        return section != Index && (isNumeric(section) || section == Shape) ? Qt::DescendingOrder : Qt::AscendingOrder;
    }
    if (role == Qt::DisplayRole && m_measurement && section == Time) {
        return "Est. time ";
    }
    return role == Qt::DisplayRole         ? headers[section].first + (isNumeric(section) ? " " : "")
           : role == Qt::ToolTipRole       ? headers[section].second
           : role == Qt::TextAlignmentRole ? alignmentOf(section)
                                           : QVariant();
}

} // namespace weir::ui
