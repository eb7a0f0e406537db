#include "ui/views/commands/command_model.h"

#include "analyse/names.h"
#include "analyse/queries.h"
#include "ui/theme/text.h"
#include "ui/theme/theme.h"
#include "ui/widgets/wording.h"

#include <algorithm>

namespace weir::ui {
namespace {

/// Some bytes that a command reads or writes.
struct AccessedBytes {
    int region = 0;
    ByteRange bytes;
};

struct CommandAccesses {
    std::vector<AccessedBytes> sources;
    std::vector<AccessedBytes> destinations;
};

/// One piece for each tile of rows, since those of a rolling buffer wrap round.
void addFeatureMap(std::vector<AccessedBytes>& accesses, const program::FeatureMap& map, Extent size)
{
    for (const Range rows : {Range{0, std::min(map.height0, size.height)}, Range{map.height0, size.height}}) {
        if (!rows.empty()) {
            const Bytes last = map.addressOf(rows.end - 1, size.width - 1, size.depth - 1);
            accesses.push_back({map.region, {map.addressOf(rows.begin, 0, 0), last + program::bytesOf(map.type)}});
        }
    }
}

CommandAccesses accessesOf(const program::Command* command)
{
    CommandAccesses accesses;
    if (command == nullptr) {
        return accesses;
    }
    if (const auto* kernel = std::get_if<program::Kernel>(&command->action)) {
        if (kernel->readsIfm()) {
            addFeatureMap(accesses.sources, kernel->ifm, kernel->ifmSize());
        }
        if (kernel->readsIfm2()) {
            addFeatureMap(accesses.sources, kernel->ifm2, kernel->ifm2Size());
        }
        kernel->forEachWeightRange([&](int region, ByteRange bytes) { accesses.sources.push_back({region, bytes}); });
        if (kernel->ofm.isInMemory()) {
            addFeatureMap(accesses.destinations, kernel->ofm, kernel->ofmSize());
        }
    } else if (const auto* dma = std::get_if<program::Dma>(&command->action)) {
        accesses = {{{dma->sourceRegion, dma->sourceRuns().hull()}},
                    {{dma->destinationRegion, dma->destinationRuns().hull()}}};
        if (dma->isIndexed()) {
            accesses.sources.push_back({dma->indices.region, dma->indexRuns().hull()});
        }
    } else if (const auto* nop = std::get_if<program::Nop>(&command->action)) {
        accesses = {{{nop->region, nop->bytes}}, {{nop->region, nop->bytes}}};
    }
    return accesses;
}

QString firstPlace(const std::vector<AccessedBytes>& accesses)
{
    return accesses.empty() ? QString()
                            : qString(analyse::regionName(accesses.front().region)) + ' ' +
                                  addressText(accesses.front().bytes.begin);
}

const program::Kernel* kernelIn(const program::Command* command)
{
    return command == nullptr ? nullptr : std::get_if<program::Kernel>(&command->action);
}

QString sourceText(const program::Command* command)
{
    const program::Kernel* kernel = kernelIn(command);
    return kernel != nullptr && kernel->isChainLink() ? "chain" : firstPlace(accessesOf(command).sources);
}

QString destinationText(const program::Command* command)
{
    if (const program::Kernel* kernel = kernelIn(command); kernel != nullptr && !kernel->ofm.isInMemory()) {
        return kernel->ofm.isChained() ? "chain" : "accumulators";
    }
    return firstPlace(accessesOf(command).destinations);
}

QString allPlaces(const std::vector<AccessedBytes>& accesses)
{
    QStringList lines;
    for (const AccessedBytes& access : accesses) {
        lines << qString(analyse::regionName(access.region)) + ' ' + addressRangeText(access.bytes);
    }
    return lines.join('\n');
}

std::vector<int> stepsPassing(const Compilation& compilation, const CommandFilter& filter)
{
    const analyse::Analysis& analysis = compilation.analysis;
    bool isAddress = filter.query.startsWith("0x", Qt::CaseInsensitive);
    const Bytes address = isAddress ? filter.query.toLongLong(&isAddress, 16) : 0;
    std::set<LayerId> layers;
    for (const LayerId id : analysis.layers.ids()) {
        const analyse::Layer& layer = analysis.layers[id];
        if (!filter.query.isEmpty() &&
            matchesLayer(filter.query, indexOf(id),
                         {qString(layer.name), qString(layer.fullName), qString(layer.type)})) {
            layers.insert(id);
        }
    }
    const auto touches = [&](const analyse::Step& step) {
        const CommandAccesses accesses = accessesOf(analyse::commandOf(compilation.program, step));
        const auto holds = [address](const AccessedBytes& access) { return access.bytes.contains(address); };
        return std::any_of(accesses.sources.begin(), accesses.sources.end(), holds) ||
               std::any_of(accesses.destinations.begin(), accesses.destinations.end(), holds);
    };
    std::vector<int> steps;
    for (int index = 0; index < std::ssize(analysis.steps); ++index) {
        const analyse::Step& step = analysis.steps[index];
        if (filter.kind.value_or(step.kind) == step.kind &&
            (filter.query.isEmpty() || (isAddress ? touches(step) : layers.contains(step.layer)))) {
            steps.push_back(index);
        }
    }
    return steps;
}

bool accessesMemory(const analyse::Step& step)
{
    return step.kind == analyse::StepKind::Kernel || step.kind == analyse::StepKind::Dma;
}

QString noteOn(const analyse::Analysis& analysis, const analyse::Step& step)
{
    if (step.kind == analyse::StepKind::Dma) {
        return purposeText(step.note.purpose);
    }
    const bool isSliced = exists(step.note.operation) && analysis.operations[step.note.operation].depthSlices > 1;
    QStringList parts = {sharingText(step.note.sharing),
                         isSliced ? "channels " + spanText(step.note.channels) : QString()};
    parts.removeAll(QString());
    return parts.join(", ");
}

QVariant commandAlignment(int column)
{
    const bool isNumber = column == CommandModel::Start || column == CommandModel::Size;
    return static_cast<int>((isNumber ? Qt::AlignRight : Qt::AlignLeft) | Qt::AlignVCenter);
}

} // namespace

void CommandModel::setContent(SharedCompilation compilation, const CommandFilter& filter)
{
    beginResetModel();
    m_compilation = std::move(compilation);
    m_steps = m_compilation ? stepsPassing(*m_compilation, filter) : std::vector<int>();
    m_decoded.clear();
    endResetModel();
}

// A register write's internal id is its parent's row, plus one.
int CommandModel::stepAt(const QModelIndex& index) const
{
    return m_steps[index.internalId() == 0 ? index.row() : index.internalId() - 1];
}

QModelIndex CommandModel::rowNear(int step) const
{
    const auto after = std::upper_bound(m_steps.begin(), m_steps.end(), step) - m_steps.begin();
    return index(std::max(0, static_cast<int>(after) - 1), 0);
}

void CommandModel::setCurrentStep(int step)
{
    for (const int changed : {std::exchange(m_currentStep, step), step}) {
        if (const QModelIndex row = rowNear(changed); row.isValid()) {
            Q_EMIT dataChanged(row, row, {Qt::DisplayRole});
        }
    }
}

QModelIndex CommandModel::index(int row, int column, const QModelIndex& parent) const
{
    const quintptr id = parent.isValid() ? static_cast<quintptr>(parent.row()) + 1 : 0;
    return hasIndex(row, column, parent) ? createIndex(row, column, id) : QModelIndex();
}

QModelIndex CommandModel::parent(const QModelIndex& child) const
{
    return child.internalId() == 0 ? QModelIndex() : createIndex(static_cast<int>(child.internalId()) - 1, 0);
}

bool CommandModel::hasChildren(const QModelIndex& parent) const
{
    if (!parent.isValid()) {
        return !m_steps.empty();
    }
    const analyse::StepKind kind = m_compilation->analysis.steps[stepAt(parent)].kind;
    return parent.internalId() == 0 && parent.column() == 0 && kind != analyse::StepKind::Nop &&
           kind != analyse::StepKind::Cpu;
}

int CommandModel::rowCount(const QModelIndex& parent) const
{
    if (!parent.isValid()) {
        return static_cast<int>(m_steps.size());
    }
    return hasChildren(parent) ? static_cast<int>(instructionsOf(stepAt(parent)).size()) : 0;
}

int CommandModel::columnCount(const QModelIndex& /*parent*/) const
{
    return ColumnCount;
}

const std::vector<npu::Instruction>& CommandModel::instructionsOf(int step) const
{
    const auto [entry, isNew] = m_decoded.try_emplace(step);
    if (isNew) {
        const analyse::Step& known = m_compilation->analysis.steps[step];
        const program::Program& program = m_compilation->program;
        entry->second = npu::disassemble(program.segments[known.segment], program.accelerator, known.command);
    }
    return entry->second;
}

QString CommandModel::stepText(int index, int column) const
{
    using enum analyse::StepKind;
    const analyse::Analysis& analysis = m_compilation->analysis;
    const analyse::Step& step = analysis.steps[index];
    const program::Command* command = analyse::commandOf(m_compilation->program, step);
    switch (column) {
    case Step: return QString::number(index) + (index == m_currentStep ? " ◀" : "");
    case Command: return command != nullptr ? qString(npu::mnemonicOf(command->action)) : "CPU";
    case Start: return timeText(analysis, step.onWallClock(step.kind == Wait ? step.span : step.slice).begin);
    case Layer: return layerText(analysis, step.layer);
    default: break;
    }
    if (!accessesMemory(step)) {
        return {};
    }
    switch (column) {
    case Rows: return step.kind == Kernel ? spanText(step.note.outputRows) : QString();
    case Source: return sourceText(command);
    case Destination: return destinationText(command);
    case Size: return countText(static_cast<double>(step.bytes));
    default: return noteOn(analysis, step);
    }
}

QString CommandModel::textOf(const QModelIndex& index) const
{
    if (index.internalId() == 0) {
        return stepText(stepAt(index), index.column());
    }
    const npu::Instruction& instruction = instructionsOf(stepAt(index))[index.row()];
    return index.column() > 0
               ? QString()
               : addressText(Bytes{instruction.word} * 4) + "  " + qString(instruction.rawText()).leftJustified(19) +
                     qString(instruction.name).leftJustified(20) + qString(instruction.fieldsText());
}

QVariant CommandModel::data(const QModelIndex& index, int role) const
{
    if (!index.isValid()) {
        return {};
    }
    const analyse::Step& step = m_compilation->analysis.steps[stepAt(index)];
    const int column = index.column();
    const bool isWord = index.internalId() != 0;
    switch (role) {
    case Qt::DisplayRole: return textOf(index);
    case sentenceRole:
        return isWord || accessesMemory(step)
                   ? QString()
                   : qString(analyse::describeStep(m_compilation->analysis, m_compilation->program, stepAt(index)));
    case Qt::AccessibleDescriptionRole: return describeSubject(*m_compilation, StepRef{stepAt(index)});
    case Qt::FontRole: return column == Layer || column == Note ? QVariant() : monoFont();
    case Qt::TextAlignmentRole: return commandAlignment(column);
    case Qt::ForegroundRole: return !isWord && step.kind == analyse::StepKind::Wait ? colours().mutedText : QVariant();
    case Qt::DecorationRole:
        // A kernel, a DMA, a wait, a NOP, a CPU operator.
        return isWord || column != Command
                   ? QVariant()
                   : std::array{colours().featureMap, colours().weights, colours().border, colours().background,
                                colours().cpu}[static_cast<std::size_t>(step.kind)];
    case Qt::ToolTipRole:
        if (!isWord && (column == Source || column == Destination)) {
            const CommandAccesses accesses = accessesOf(analyse::commandOf(m_compilation->program, step));
            return plainToolTip(allPlaces(column == Source ? accesses.sources : accesses.destinations));
        }
        return plainToolTip(isWord ? textOf(index) : describeSubject(*m_compilation, StepRef{stepAt(index)}));
    default: return {};
    }
}

QVariant CommandModel::headerData(int section, Qt::Orientation orientation, int role) const
{
    static const QStringList titles = {"Step",   "Command",     "Start ", "Layer", "Rows",
                                       "Source", "Destination", "Bytes ", "Note"};
    if (orientation != Qt::Horizontal) {
        return {};
    }
    return role == Qt::DisplayRole         ? titles.value(section)
           : role == Qt::TextAlignmentRole ? commandAlignment(section)
                                           : QVariant();
}

} // namespace weir::ui
