#include "analyse/queries.h"
#include "report/exports.h"
#include "report/json.h"
#include "report/text.h"

#include <cmath>

namespace weir::report {
namespace {

enum class Track { Cascades = 1, Kernels, Dma, Stalls, Cpu };

/// Writes events one by one, since a document of them all would take many times their text.
class TraceWriter {
public:
    explicit TraceWriter(const analyse::Analysis& analysis) : m_analysis(analysis) {}

    void add(Json event)
    {
        event["pid"] = 1;
        m_text += (m_text.empty() ? "" : ",\n") + event.dump(-1, ' ', false, Json::error_handler_t::replace);
    }

    void name(Track track, const char* title)
    {
        add({{"ph", "M"}, {"name", "thread_name"}, {"tid", track}, {"args", {{"name", title}}}});
        add({{"ph", "M"}, {"name", "thread_sort_index"}, {"tid", track}, {"args", {{"sort_index", track}}}});
    }

    void slice(Track track, const std::string& title, analyse::TimeRange time, const Json& details)
    {
        // Perfetto drops a slice that overlaps its neighbour, so both ends are rounded alike, to its nanoseconds.
        const double begin = nanosecondsOf(time.begin);
        Json event = {
            {"ph", time.empty() ? "i" : "X"}, {"name", title}, {"tid", track}, {"ts", begin / 1000}, {"args", details}};
        if (time.empty()) {
            event["s"] = "t";
        } else {
            event["dur"] = (nanosecondsOf(time.end) - begin) / 1000;
        }
        add(std::move(event));
    }

    void counters(const analyse::MemoryUse& memory)
    {
        const analyse::LiveBytes* shown = nullptr;
        for (std::size_t i = 0; i < memory.live.size(); ++i) {
            const analyse::TimeRange span = m_analysis.steps[i].wallSpan();
            if (span.empty() || (shown && shown->bands == memory.live[i].bands)) {
                continue;
            }
            shown = &memory.live[i];
            Json values = {{"live bytes", shown->total()}};
            for (const analyse::Band band : analyse::allBands) {
                values[std::string(nameOf(band))] = shown->of(band);
            }
            add({{"ph", "C"}, {"name", memory.name}, {"ts", nanosecondsOf(span.begin) / 1000}, {"args", values}});
        }
    }

    [[nodiscard]] std::string finish() const
    {
        return "{\"displayTimeUnit\":\"ns\",\"traceEvents\":[\n" + m_text + "\n]}\n";
    }

private:
    [[nodiscard]] double nanosecondsOf(Cycles cycles) const { return std::round(m_analysis.secondsOf(cycles) * 1e9); }

    const analyse::Analysis& m_analysis;
    std::string m_text;
};

} // namespace

std::string traceJson(const Compilation& compilation)
{
    using analyse::StepKind;
    const analyse::Analysis& analysis = compilation.analysis;
    TraceWriter trace(analysis);
    trace.add({{"ph", "M"},
               {"name", "process_name"},
               {"args", {{"name", targetPhrase(compilation.settings.target) + " (estimated)"}}}});
    trace.name(Track::Cascades, "Cascades");
    trace.name(Track::Kernels, "Kernels");
    trace.name(Track::Dma, "DMA");
    trace.name(Track::Stalls, "Stalls");
    trace.name(Track::Cpu, "CPU (rough)");
    for (const analyse::Cascade& cascade : analysis.cascades) {
        trace.slice(Track::Cascades, cascade.name, analysis.steps[cascade.steps.begin].onWallClock(cascade.time),
                    {{"bytes saved", cascade.bytesSaved}});
    }
    for (int i = 0; i < std::ssize(analysis.steps); ++i) {
        const analyse::Step& step = analysis.steps[i];
        const bool isWait = step.kind == StepKind::Wait;
        if (isWait && step.span.empty()) {
            continue;
        }
        const Track track = isWait                          ? Track::Stalls
                            : step.kind == StepKind::Kernel ? Track::Kernels
                            : step.kind == StepKind::Cpu    ? Track::Cpu
                                                            : Track::Dma;
        trace.slice(
            track, analyse::labelOf(analysis, step.layer),
            isWait || step.kind == StepKind::Cpu ? step.wallSpan() : step.onWallClock(step.slice),
            {{"step", i}, {"what", analyse::describeStep(analysis, compilation.program, i)}, {"bytes", step.bytes}});
    }
    for (const analyse::MemoryUse& memory : analysis.memories) {
        trace.counters(memory);
    }
    return trace.finish();
}

} // namespace weir::report
