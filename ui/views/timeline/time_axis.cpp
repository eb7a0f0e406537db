#include "ui/views/timeline/time_axis.h"

#include "ui/theme/text.h"

#include <algorithm>
#include <cmath>

namespace weir::ui {
namespace {

double roundInterval(double least)
{
    const double decade = std::pow(10, std::floor(std::log10(least)));
    const double ratio = least / decade;
    return decade * (ratio <= 1 ? 1 : ratio <= 2 ? 2 : ratio <= 5 ? 5 : 10);
}

QString tickText(double seconds, double largest, double interval)
{
    const auto [unit, name] = largest >= 1      ? std::pair{1.0, " s"}
                              : largest >= 1e-3 ? std::pair{1e-3, " ms"}
                                                : std::pair{1e-6, " µs"};
    const int decimals = std::max(0, static_cast<int>(std::ceil(-std::log10(interval / unit) - 1e-6)));
    return seconds == 0 ? "0" : QString::number(seconds / unit, 'f', decimals) + name;
}

} // namespace

TimeAxis::TimeAxis(const analyse::Analysis& analysis, AxisMode mode) : m_analysis(&analysis), m_edges{0}
{
    const double seconds = analysis.steps.empty() ? 0 : analysis.secondsOf(analysis.steps.back().wallSpan().end);
    m_isTime = mode == AxisMode::Time && seconds > 0;
    // Room for a label where such operators are few, and never more than half the width of the rest.
    const double nominal = seconds * std::min(0.13, 0.5 / std::max(1, analysis.totals.cpu.untimedOperators));
    double gaps = 0;
    m_edges.reserve(analysis.steps.size() + 1);
    for (const analyse::Step& step : analysis.steps) {
        gaps += step.kind == analyse::StepKind::Cpu && !analysis.layers[step.layer].cpuTime ? nominal : 0;
        m_edges.push_back(m_isTime ? std::max(m_edges.back(), analysis.secondsOf(step.wallSpan().end) + gaps)
                                   : m_edges.back() + 1);
    }
}

double TimeAxis::xOf(double position) const
{
    const int step = static_cast<int>(std::max(0.0, position));
    return step >= stepCount() ? length() : std::lerp(m_edges[step], m_edges[step + 1], position - step);
}

int TimeAxis::stepAt(double x) const
{
    return static_cast<int>(std::upper_bound(m_edges.begin() + 1, m_edges.end(), x) - m_edges.begin()) - 1;
}

double TimeAxis::positionAt(double x) const
{
    x = std::max(0.0, x);
    const int step = stepAt(x);
    return step >= stepCount() ? step : step + (x - m_edges[step]) / (m_edges[step + 1] - m_edges[step]);
}

Interval<double> TimeAxis::extentOf(Range steps) const
{
    return {xOf(steps.begin), xOf(steps.end)};
}

Interval<double> TimeAxis::sliceOf(int index) const
{
    const analyse::Step& step = m_analysis->steps[index];
    // A wait for kernels adds no time, since they work on, but it holds the next transfer up for all of its slice.
    const bool waitsForKernel =
        step.cause != analyse::noStep && m_analysis->steps[step.cause].kind == analyse::StepKind::Kernel;
    if (!m_isTime || step.kind == analyse::StepKind::Cpu || (step.kind == analyse::StepKind::Wait && !waitsForKernel)) {
        return extentOf({index, index + 1});
    }
    return extentOf(index, step.slice);
}

Interval<double> TimeAxis::extentOf(int index, analyse::TimeRange time) const
{
    const analyse::TimeRange span = m_analysis->steps[index].span;
    const double scale = m_isTime ? m_analysis->secondsOf(1) : 1 / span.size();
    return {m_edges[index] + (time.begin - span.begin) * scale, m_edges[index] + (time.end - span.begin) * scale};
}

TimeAxis::Moment TimeAxis::momentAt(double position) const
{
    const int index = std::min(static_cast<int>(position), stepCount() - 1);
    const analyse::Step& step = m_analysis->steps[index];
    return {std::lerp(step.span.begin, step.span.end, position - index),
            std::lerp(step.wallSpan().begin, step.wallSpan().end, position - index)};
}

double TimeAxis::secondsAt(double position) const
{
    return m_analysis->secondsOf(momentAt(position).wall);
}

std::vector<TimeAxis::Tick> TimeAxis::ticksIn(Interval<double> range, int count) const
{
    std::vector<Tick> ticks;
    if (range.empty() || stepCount() == 0) {
        return ticks;
    }
    const double interval = roundInterval(std::max(range.size() / std::max(1, count), m_isTime ? 0.0 : 1.0));
    // Past the end, where only a slower baseline reaches, time runs on.
    const auto valueAt = [&](double x) {
        return m_isTime ? secondsAt(positionAt(x)) + std::max(0.0, x - length()) : x;
    };
    const double last = valueAt(range.end);
    for (auto n = static_cast<std::int64_t>(std::ceil(valueAt(range.begin) / interval)); n * interval <= last; ++n) {
        const double value = static_cast<double>(n) * interval;
        if (!m_isTime) {
            ticks.push_back({value, countText(value)});
            continue;
        }
        const std::vector<analyse::Step>& steps = m_analysis->steps;
        const auto step = std::partition_point(steps.begin(), steps.end() - 1, [&](const analyse::Step& one) {
            return m_analysis->secondsOf(one.wallSpan().end) <= value;
        });
        const double gaps = m_edges[step - steps.begin() + 1] - m_analysis->secondsOf(step->wallSpan().end);
        ticks.push_back({value + gaps, tickText(value, last, interval)});
    }
    return ticks;
}

QString TimeAxis::labelOf(double position) const
{
    return m_isTime ? qString(formatSeconds(secondsAt(position)))
                    : "step " + countText(std::min(static_cast<int>(position), stepCount() - 1));
}

} // namespace weir::ui
