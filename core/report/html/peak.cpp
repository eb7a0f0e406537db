#include "analyse/queries.h"
#include "report/bottlenecks.h"
#include "report/html/sections.h"
#include "report/table.h"

namespace weir::report::html {
namespace {

constexpr std::size_t mostTerms = 12;

Markup placeOfPeak(const analyse::Analysis& analysis, const analyse::Peak& peak)
{
    const analyse::Step& step = analysis.steps[peak.step];
    return shortened(analyse::labelOf(analysis, step.layer)) +
           (exists(step.cascade) ? " in cascade " + analysis.cascades[step.cascade].name : "");
}

/// The rows add up to the memory's size.
Markup sumTable(const analyse::Analysis& analysis, const analyse::Peak& peak, const Markup& restLabel)
{
    const Bytes total = peak.liveBytes + peak.unusedBytes;
    std::vector<TableRow> rows;
    const auto add = [&](const Markup& name, const Markup& kind, const Markup& reason, Bytes bytes, bool isNeeded) {
        const double share = static_cast<double>(bytes) / static_cast<double>(total);
        rows.push_back({{name, kind, reason, formatCount(bytes), meter(share, isNeeded ? "npu" : "cpu")},
                        isNeeded ? "" : "faint"});
    };
    Bytes smaller = 0;
    for (const analyse::LiveBuffer& term : peak.terms) {
        const analyse::Buffer& buffer = analysis.buffers[term.buffer];
        if (rows.size() == mostTerms) {
            smaller += term.bytes;
            continue;
        }
        const std::string part =
            term.rows < std::ssize(buffer.rows) ? fmt::format("; {} of {} rows", term.rows, buffer.rows.size()) : "";
        add(shortened(buffer.name), analyse::nameOf(buffer.kind), elided(term.reason, 80) + part, term.bytes,
            buffer.kind != program::BufferKind::Weights);
    }
    if (smaller > 0) {
        add(fmt::format("{} smaller buffers", peak.terms.size() - mostTerms), {}, {}, smaller, true);
    }
    if (peak.unusedBytes > 0) {
        add(restLabel, {}, {}, peak.unusedBytes, false);
    }
    rows.push_back({{"Planned in all", {}, {}, formatCount(total)}, "total"});
    return table({"Buffer", "Kind", "Why it is live", "Bytes", "Share"}, rows, "llwrl");
}

Markup leastSramPart(const Compilation& c)
{
    const std::string sentence = leastSramSentence(c);
    if (sentence.empty()) {
        return {};
    }
    const analyse::Analysis& smallest = *c.smallestSchedule();
    const analyse::Peak peak = analyse::featureMapPeak(smallest);
    const bool isShownAbove = c.chosen == 0 && peak.step == smallest.sram().peaks.front().step;
    return tag("h3", "What sets the least SRAM") + paragraph(sentence) +
           (isShownAbove ? Markup() : sumTable(smallest, peak, "Weight buffers and fragmentation"));
}

} // namespace

Markup peakSection(const Subject& subject)
{
    const analyse::Analysis& analysis = subject.compilation.analysis;
    Markup content;
    for (const analyse::MemoryUse& memory : analysis.memories) {
        if (!memory.peaks.empty() && memory.size > 0) {
            const analyse::Peak& peak = memory.peaks.front();
            content += tag("h3", memory.name + " is fullest at " + placeOfPeak(analysis, peak)) +
                       sumTable(analysis, peak, "Fragmentation and empty slots");
        }
    }
    return content + leastSramPart(subject.compilation);
}

} // namespace weir::report::html
