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
        parts << bytesText(term.sharedBytes) + " more is shared with another buffer";
    }
    if (parts.size() > 1) {
        // The layer's index is enough, where its name would push the rest onto another line.
        static const QRegularExpression name("(#\\d+) .*");
        parts.front().replace(name, "\\1");
    }
    return parts.join(" · ");
}

using Terms = std::vector<analyse::LiveBuffer>;

Terms takePrefetched(Terms& terms)
{
    const auto early = std::ranges::stable_partition(terms, [](const auto& term) { return !term.isPrefetched; });
    Terms taken(early.begin(), early.end());
    terms.erase(early.begin(), early.end());
    return taken;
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
    Terms prefetched = takePrefetched(terms);
    const auto shareOf = [&](Bytes bytes) {
        return static_cast<double>(bytes) / static_cast<double>(std::max<Bytes>(1, memory.size));
    };
    std::vector<SheetRow::Part>& parts = page.add(Bar, {}).parts;
    for (const analyse::LiveBuffer& term : terms) {
        parts.push_back({colourOf(page.analysis().buffers[term.buffer].kind), shareOf(term.bytes)});
    }
    parts.push_back({prefetchColour(), shareOf(sumOf(prefetched))});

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
        SheetRow& row = page.add(Item, "Prefetched weights", "+ " + bytesText(sumOf(prefetched)),
                                 countOf(std::ssize(prefetched), "buffer") + ", loaded early into spare room");
        row.swatch = prefetchColour();
        row.toolTip = exactBytesText(sumOf(prefetched));
    }
    return prefetched;
}

} // namespace

void writeLeastSram(InspectorPage& page)
{
    using enum SheetRow::Style;
    constexpr std::size_t mostTerms = 6;
    const analyse::Analysis* smallest =
        page.compilation().isInspection ? nullptr : page.compilation().smallestSchedule();
    const analyse::Peak peak = smallest != nullptr ? analyse::featureMapPeak(*smallest) : analyse::Peak();
    if (peak.terms.empty()) {
        return;
    }
    const analyse::MemoryUse& memory = smallest->sram();
    page.add(Heading, "What sets the least " + qString(memory.name), bytesText(memory.size),
             "These tensors are live together in the smallest schedule.")
        .toolTip = exactBytesText(memory.size) + ", as planned";
    page.layerProperty("During", smallest->steps[peak.step].layer);
    const std::size_t listed = std::min(peak.terms.size(), mostTerms);
    for (const analyse::LiveBuffer& term : std::span(peak.terms).first(listed)) {
        const analyse::Buffer& buffer = smallest->buffers[term.buffer];
        SheetRow& row = page.add(Item, qString(buffer.name), bytesText(term.bytes));
        row.swatch = colourOf(buffer.kind);
        row.toolTip = exactBytesText(term.bytes) + " live\n" + termDetail(buffer, term);
        // Its buffers may not be this schedule's, but its layers are.
        if (const LayerId layer =
                exists(buffer.writer) || buffer.readers.empty() ? buffer.writer : buffer.readers.front();
            exists(layer)) {
            row.link = layer;
        }
    }
    if (const auto rest = std::span(peak.terms).subspan(listed); !rest.empty()) {
        page.add(Item, countOf(std::ssize(rest), "smaller buffer"), bytesText(sumOf(rest)));
    }
    if (peak.unusedBytes > 0) {
        page.add(Item, "Fragmentation, and any weights", bytesText(peak.unusedBytes)).swatch = colours().border;
    }
}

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
        SheetRow& row = page.add(Item, "Fragmentation", "+ " + bytesText(peak.unusedBytes),
                                 "gaps between buffers, and empty slots");
        row.swatch = colours().border;
        row.toolTip = exactBytesText(peak.unusedBytes);
    }
    const QString scratch = memory.region == program::cacheRegion ? "Fast scratch" : "Scratch in " + name;
    page.add(Total, page.compilation().isForExecuTorch() ? scratch : name + " planned", "= " + bytesText(memory.size))
        .toolTip = exactBytesText(memory.size);
    if (ref.memory == 0) {
        if (page.compilation().needs.sramBytes > memory.size) {
            page.bytesProperty("SRAM in all", page.compilation().needs.sramBytes);
        }
        writeLeastSram(page);
    }

    if (memory.peaks.size() > 1) {
        page.add(Heading, ref.rank == 0 ? "Next peaks" : "Other peaks");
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
        page.add(Heading, "Prefetched weights");
    }
    for (const analyse::LiveBuffer& term : prefetched) {
        page.bufferItem(term.buffer, {}).swatch = prefetchColour();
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
