#include "ui/widgets/wording.h"

#include "analyse/queries.h"
#include "report/measured.h"
#include "settings/names.h"
#include "ui/theme/text.h"

#include <QRegularExpression>

#include <algorithm>

namespace weir::ui {
namespace {

QStringList layerLines(const Compilation& compilation, LayerId id)
{
    const analyse::Analysis& analysis = compilation.analysis;
    const analyse::Layer& layer = analysis.layers[id];
    QStringList lines = {layerText(analysis, id) + " · " + qString(layer.type), qString(layer.fullName)};
    if (layer.placement == analyse::Placement::Cpu) {
        lines << qString(analyse::explainTime(analysis, id));
    } else if (layer.cycles > 0) {
        lines << timeText(analysis, layer.cycles) + ", " + countText(layer.cycles) + " cycles";
    }
    for (const QString& pin : pinsOn(compilation, id)) {
        lines << "Constraint: " + pin;
    }
    return lines;
}

QStringList bufferLines(const analyse::Analysis& analysis, const analyse::Buffer& buffer)
{
    QStringList lines = {qString(buffer.name) + " · " + qString(analyse::nameOf(buffer.kind)),
                         exactBytesText(buffer.bytes.size()) + " at " + addressRangeText(buffer.bytes)};
    if (buffer.kind == program::BufferKind::Rolling) {
        lines << QString("Holds %1 of %2 rows").arg(buffer.slots).arg(buffer.shape.height);
    }
    if (const auto others = std::ssize(buffer.sharesWith); others > 0) {
        lines << "Shares storage with " + qString(analysis.buffers[buffer.sharesWith.front()].name) +
                     (others > 1 ? " and " + countOf(others - 1, "other") : "");
    }
    return lines;
}

QStringList stepLines(const Compilation& compilation, int index)
{
    const analyse::Analysis& analysis = compilation.analysis;
    const analyse::Step& step = analysis.steps[index];
    const bool takesTime = step.kind != analyse::StepKind::Wait && !step.slice.empty();
    QStringList lines = {
        exists(step.layer) ? layerText(analysis, step.layer) : QString(),
        QString("Step %1: ").arg(index) + qString(analyse::describeStep(analysis, compilation.program, index)),
        takesTime ? timeText(analysis, step.slice.size()) + ", " + exactBytesText(step.bytes) : QString()};
    for (const analyse::Stall& stall : analyse::stallsOf(analysis, {index, index + 1})) {
        lines << "Stall of " + timeText(analysis, stall.time.size()) + ". " +
                     qString(analyse::describeStall(analysis, stall));
    }
    return lines;
}

} // namespace

QString shapeText(const Shape& shape)
{
    const bool dropsBatch = shape.size() > 2 && shape.front() == 1;
    return qString(formatShape(Shape(shape.begin() + (dropsBatch ? 1 : 0), shape.end()))).replace('x', "×");
}

QString extentText(Extent extent)
{
    return QString("%1×%2×%3").arg(extent.height).arg(extent.width).arg(extent.depth);
}

QString withTimesSigns(std::string_view text)
{
    static const QRegularExpression between("(?<=\\d)x(?=\\d)");
    return qString(text).replace(between, "×");
}

QString remedyWithoutFlags(const std::string& remedy)
{
    static const QRegularExpression flag(R"( \((--|weirc )[^)]+\))");
    return qString(remedy).remove(flag);
}

QString spanText(Range range)
{
    if (range.empty()) {
        return {};
    }
    return range.size() == 1 ? QString::number(range.begin) : QString("%1–%2").arg(range.begin).arg(range.end - 1);
}

QString addressRangeText(ByteRange bytes)
{
    return addressText(bytes.begin) + "–" + addressText(std::max(bytes.begin, bytes.end - 1));
}

QString percentText(double fraction)
{
    return QString::number(fraction * 100, 'f', fraction > 0 && fraction < 0.0995 ? 1 : 0) + '%';
}

QString timeText(const analyse::Analysis& analysis, Cycles cycles)
{
    return qString(formatSeconds(analysis.secondsOf(cycles)));
}

QString layerTimeText(const analyse::Analysis& analysis, const analyse::Layer& layer)
{
    if (layer.placement == analyse::Placement::Cpu) {
        return layer.cpuTime ? '~' + qString(formatSeconds(layer.cpuTime->seconds)) : "unknown";
    }
    return layer.cycles > 0 ? timeText(analysis, layer.cycles) : QString();
}

QString layerText(const analyse::Analysis& analysis, LayerId layer)
{
    return qString(analyse::labelOf(analysis, layer));
}

QString layerSpanText(const analyse::Cascade& cascade)
{
    if (cascade.layers.empty()) {
        return {};
    }
    const auto [first, last] = std::minmax_element(cascade.layers.begin(), cascade.layers.end());
    return '#' + spanText({indexOf(*first), indexOf(*last) + 1}).replace("–", "–#");
}

QString cascadeGainText(const analyse::Analysis& analysis, const analyse::Cascade& cascade)
{
    // The peak may lie elsewhere, so the whole model can save less.
    const QString bytes = (cascade.bytesSaved == 0  ? "Saves no memory"
                           : cascade.bytesSaved < 0 ? "Takes a further " + bytesText(-cascade.bytesSaved)
                                                    : "Saves up to " + bytesText(cascade.bytesSaved)) +
                          " against running its layers whole";
    if (analysis.isInferred) {
        return cascade.bytesSaved == 0 ? QString() : bytes + '.';
    }
    const Cycles cycles = std::abs(cascade.cyclesAdded);
    if (cycles < 1) {
        return bytes + ", in about the same time.";
    }
    return bytes + ", and is about " + timeText(analysis, cycles) + (cascade.cyclesAdded > 0 ? " slower." : " faster.");
}

QString cascadeEndText(const analyse::Cascade& cascade)
{
    const QString reason = qString(cascade.endReason);
    return reason.isEmpty() ? QString() : "Why it ends: " + reason.left(1).toLower() + reason.mid(1);
}

QString sharingText(program::WeightSharing sharing)
{
    switch (sharing) {
    case program::WeightSharing::Shared: return "shared weights";
    case program::WeightSharing::RecordsOnly: return "shared weights, own scale records";
    default: return {};
    }
}

QString purposeText(program::DmaPurpose purpose)
{
    return std::array{"transfer", "weights", "lookup table", "copy"}.at(static_cast<std::size_t>(purpose));
}

QStringList pinsOn(const Compilation& compilation, LayerId layer)
{
    QStringList lines;
    for (const Pin& pin : compilation.settings.pins) {
        if (!compilation.isInspection && indexOf(pin.op) == indexOf(layer)) {
            const bool unmet = std::any_of(compilation.unmetPins.begin(), compilation.unmetPins.end(),
                                           [&](const UnmetPin& other) { return other.pin == pin; });
            lines << qString(labelOf(pin.kind)) +
                         (pin.kind == PinKind::StripeHeight ? " (" + countOf(pin.rows, "row") + ')' : QString()) +
                         (unmet ? ": cannot be met" : "");
        }
    }
    return lines;
}

QString describeSubject(const Compilation& compilation, const Subject& subject)
{
    const analyse::Analysis& analysis = compilation.analysis;
    QStringList lines;
    if (const auto* layer = std::get_if<LayerId>(&subject)) {
        lines = layerLines(compilation, *layer);
    } else if (const auto* buffer = std::get_if<BufferId>(&subject)) {
        lines = bufferLines(analysis, analysis.buffers[*buffer]);
    } else if (const auto* step = std::get_if<StepRef>(&subject)) {
        lines = stepLines(compilation, step->step);
    } else if (const auto* id = std::get_if<CascadeId>(&subject)) {
        const analyse::Cascade& cascade = analysis.cascades[*id];
        lines = {"Cascade " + qString(cascade.name) + " · " + layerSpanText(cascade),
                 cascadeGainText(analysis, cascade), cascadeEndText(cascade)};
    } else if (const auto* ref = std::get_if<PeakRef>(&subject)) {
        const analyse::Peak& peak = analysis.memories[ref->memory].peaks[ref->rank];
        lines = {exactBytesText(peak.liveBytes) + " are live. Click to see them as a sum."};
    }
    lines.removeAll(QString());
    return lines.join('\n');
}

QString measuredWorkText(const board::Measurement& measurement, const board::TimedWork& work)
{
    QStringList lines = {qString(work.label)};
    if (work.seconds) {
        lines << qString(fmt::format("{} {}, est. {}", formatSeconds(*work.seconds), report::originPhrase(measurement),
                                     formatSeconds(work.estimatedSeconds)));
    }
    if (work.result != board::JobResult::Ok && work.result != board::JobResult::Ran) {
        lines << "Result: " + qString(nameOf(work.result));
    }
    return lines.join('\n');
}

Subject subjectOfWork(const board::TimedWork& work)
{
    if (exists(work.cascade)) {
        return work.cascade;
    }
    return work.layers.size() == 1 ? Subject(work.layers.front())
           : work.steps.empty()    ? Subject()
                                   : Subject(work.steps);
}

bool matchesLayer(const QString& query, int index, std::initializer_list<QString> names)
{
    bool isNumber = false;
    const int number = query.mid(query.startsWith('#') ? 1 : 0).toInt(&isNumber);
    if (isNumber) {
        return number == index;
    }
    return std::any_of(names.begin(), names.end(),
                       [&](const QString& name) { return name.contains(query, Qt::CaseInsensitive); });
}

} // namespace weir::ui
