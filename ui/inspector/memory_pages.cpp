#include "analyse/queries.h"
#include "ui/inspector/page.h"
#include "ui/theme/text.h"
#include "ui/theme/theme.h"
#include "ui/widgets/painting.h"
#include "ui/widgets/wording.h"

namespace weir::ui {
namespace {

QString termDetail(const analyse::Buffer& buffer, const analyse::LiveBuffer& term)
{
    QStringList parts = {qString(term.reason)};
    if (buffer.kind != isa::BufferKind::Weights && term.rows < buffer.shape.height) {
        parts << QString("%1 of %2 rows").arg(term.rows).arg(buffer.shape.height);
    }
    if (term.paddingBytes > 0) {
        parts << bytesText(term.paddingBytes) + " is padding";
    }
    if (term.sharedBytes > 0) {
        parts << bytesText(term.sharedBytes) + " more lies over consumed input";
    }
    return parts.join(" · ");
}

void writeSum(Page& page, const analyse::MemoryUse& memory, const analyse::Peak& peak, std::size_t most)
{
    using enum SheetRow::Style;
    std::vector<SheetRow::Part>& parts = page.add(Bar, {}).parts;
    for (const analyse::LiveBuffer& term : peak.terms) {
        parts.push_back({colourOf(page.analysis().buffers[term.buffer].kind),
                         static_cast<double>(term.bytes) / static_cast<double>(std::max<Bytes>(1, memory.size))});
    }
    Bytes rest = peak.liveBytes;
    for (const analyse::LiveBuffer& term : std::span(peak.terms).first(std::min(most, peak.terms.size()))) {
        SheetRow& row = page.bufferItem(term.buffer, termDetail(page.analysis().buffers[term.buffer], term));
        row.value = (&term == peak.terms.data() ? "" : "+ ") + bytesText(term.bytes);
        row.toolTip = exactBytesText(term.bytes) + " live\n" + row.toolTip;
        rest -= term.bytes;
    }
    if (peak.terms.size() > most) {
        page.add(Item, countOf(std::ssize(peak.terms) - static_cast<int>(most), "smaller buffer"),
                 "+ " + bytesText(rest));
    }
}

} // namespace

void writePeak(Page& page, PeakRef ref)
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
    writeSum(page, memory, peak, peak.terms.size());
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
}

void writeLive(Page& page, int step)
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
