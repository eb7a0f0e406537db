#include "analyse/queries.h"
#include "ui/theme/text.h"
#include "ui/theme/theme.h"
#include "ui/views/inspector/inspector_page.h"
#include "ui/widgets/painting.h"
#include "ui/widgets/wording.h"

#include <QRegularExpression>

#include <algorithm>
#include <numeric>

namespace weir::ui {
namespace {

QString termDetail(const analyse::Buffer& buffer, const analyse::LiveBuffer& term)
{
    QStringList parts = {qString(term.reason)};
    if (buffer.kind != program::BufferKind::Weights && term.rows < buffer.shape.height) {
        parts << QString("%1 of %2 rows").arg(term.rows).arg(buffer.shape.height);
    }
    if (term.paddingBytes > 0) {
        parts << bytesText(term.paddingBytes) + " is padding";
    }
    if (term.sharedBytes > 0) {
        parts << bytesText(term.sharedBytes) + " more lies over consumed input";
    }
    if (parts.size() > 1) {
        // The layer's index is enough, where its name would push the rest onto another line.
        static const QRegularExpression name("(#\\d+) .*");
        parts.front().replace(name, "\\1");
    }
    return parts.join(" · ");
}

using Terms = std::vector<analyse::LiveBuffer>;

/// The weights of later layers, if they are so many that they would bury the rest of a sum.
Terms takePrefetched(const analyse::Analysis& analysis, Terms& terms, int step)
{
    const auto early = std::stable_partition(terms.begin(), terms.end(), [&](const analyse::LiveBuffer& term) {
        const analyse::Buffer& buffer = analysis.buffers[term.buffer];
        return buffer.kind != program::BufferKind::Weights || buffer.writer == analysis.steps[step].layer;
    });
    Terms taken(early, terms.end());
    terms.erase(early, terms.end());
    if (taken.size() > 2) {
        return taken;
    }
    terms.insert(terms.end(), taken.begin(), taken.end());
    std::stable_sort(terms.begin(), terms.end(), [](const auto& a, const auto& b) { return a.bytes > b.bytes; });
    return {};
}

Bytes sumOf(std::span<const analyse::LiveBuffer> terms)
{
    return std::accumulate(terms.begin(), terms.end(), Bytes{0},
                           [](Bytes sum, const auto& term) { return sum + term.bytes; });
}

/// Returns the terms that it has written as one line.
Terms writeSum(InspectorPage& page, const analyse::MemoryUse& memory, const analyse::Peak& peak, std::size_t most)
{
    using enum SheetRow::Style;
    Terms terms = peak.terms;
    Terms prefetched = takePrefetched(page.analysis(), terms, peak.step);
    const auto shareOf = [&](Bytes bytes) {
        return static_cast<double>(bytes) / static_cast<double>(std::max<Bytes>(1, memory.size));
    };
    std::vector<SheetRow::Part>& parts = page.add(Bar, {}).parts;
    for (const analyse::LiveBuffer& term : terms) {
        parts.push_back({colourOf(page.analysis().buffers[term.buffer].kind), shareOf(term.bytes)});
    }
    parts.push_back({colours().weights, shareOf(sumOf(prefetched))});

    most = std::min(most, terms.size());
    for (const analyse::LiveBuffer& term : std::span(terms).first(most)) {
        SheetRow& row = page.bufferItem(term.buffer, termDetail(page.analysis().buffers[term.buffer], term));
        row.value = (&term == terms.data() ? "" : "+ ") + bytesText(term.bytes);
        row.toolTip = exactBytesText(term.bytes) + " live\n" + row.toolTip;
    }
    if (const auto rest = std::span(terms).subspan(most); !rest.empty()) {
        page.add(Item, countOf(std::ssize(rest), "smaller buffer"), "+ " + bytesText(sumOf(rest)));
    }
    if (!prefetched.empty()) {
        SheetRow& row = page.add(Item, countOf(std::ssize(prefetched), "weight buffer"),
                                 "+ " + bytesText(sumOf(prefetched)), "fetched early, or kept, for other layers");
        row.swatch = colours().weights;
        row.toolTip = exactBytesText(sumOf(prefetched));
    }
    return prefetched;
}

} // namespace

void writePeak(InspectorPage& page, PeakRef ref)
{
    using enum SheetRow::Style;
    const analyse::Analysis& analysis = page.analysis();
    const analyse::MemoryUse& memory = analysis.memories[ref.memory];
    const analyse::Peak& peak = memory.peaks[ref.rank];
    const analyse::Step& step = analysis.steps[peak.step];
    const QString name = qString(memory.name);
    page.add(Title, name + std::array{" peak", ", second peak", ", third peak"}.at(ref.rank), bytesText(peak.liveBytes))
        .toolTip = exactBytesText(peak.liveBytes);
    page.layerProperty("During", step.layer);
    page.cascadeProperty(step.cascade);
    const Terms prefetched = writeSum(page, memory, peak, peak.terms.size());
    if (peak.unusedBytes > 0) {
        SheetRow& row =
            page.add(Item, "Unused just then", "+ " + bytesText(peak.unusedBytes), "gaps, and slots that are empty");
        row.swatch = colours().grid;
        row.toolTip = exactBytesText(peak.unusedBytes);
    }
    page.add(Total, name + " needed", "= " + bytesText(memory.size)).toolTip = exactBytesText(memory.size);

    if (memory.peaks.size() > 1) {
        const Bytes margin = memory.peaks[0].liveBytes - memory.peaks[1].liveBytes;
        page.add(Heading, ref.rank == 0 ? "Next peaks" : "Other peaks", {},
                 margin > 0 ? "Lowering the highest alone saves at most " + bytesText(margin) + " of live bytes."
                            : "The second is as high, so lowering one alone saves nothing.");
    }
    for (int rank = 0; rank < std::ssize(memory.peaks); ++rank) {
        if (const analyse::Peak& other = memory.peaks[rank]; rank != ref.rank) {
            SheetRow& row =
                page.add(Item, layerText(analysis, analysis.steps[other.step].layer), bytesText(other.liveBytes));
            row.link = PeakRef{ref.memory, rank};
            row.toolTip = exactBytesText(other.liveBytes);
        }
    }
    if (!prefetched.empty()) {
        page.add(Heading, "Those weight buffers");
    }
    for (const analyse::LiveBuffer& term : prefetched) {
        page.bufferItem(term.buffer, {});
    }
}

void writeLive(InspectorPage& page, int step)
{
    // This is written again at every move of the cursor.
    constexpr std::size_t most = 12;
    for (const analyse::MemoryUse& memory : page.analysis().memories) {
        const analyse::Peak live = analyse::liveAt(page.analysis(), memory, step);
        page.add(SheetRow::Style::Heading, qString(memory.name) + " at the cursor", bytesText(live.liveBytes),
                 QString("Step %1, ").arg(step) + layerText(page.analysis(), page.analysis().steps[step].layer))
            .toolTip = exactBytesText(live.liveBytes);
        writeSum(page, memory, live, most);
    }
}

} // namespace weir::ui
