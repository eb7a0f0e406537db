#include "ui/state/selection.h"

#include <algorithm>

namespace weir::ui {

Selection::Selection()
{
    setStepsPerSecond(4);
    connect(&m_player, &QTimer::timeout, this, &Selection::advance);
}

void Selection::reset()
{
    setPlaying(false);
    m_compilation.reset();
    m_selected = {};
    m_hovered = {};
    m_cursor = 0;
    m_visibleRange.reset();
}

void Selection::follow(const SharedCompilation& compilation)
{
    setPlaying(false);
    const SharedCompilation previous = std::exchange(m_compilation, compilation);
    m_hovered = {};
    if (!compilation) {
        reset();
        return;
    }
    const analyse::Analysis& now = compilation->analysis;
    Subject subject = m_selected.subject();
    bool followsSubject = true;
    if (previous) {
        followsSubject = m_selected.as<PeakRef>() != nullptr && m_selected.steps().contains(static_cast<int>(m_cursor));
        subject = carrySubject(subject, previous->analysis, now);
        m_cursor = carryPosition(m_cursor, previous->analysis, now);
    } else if (const auto* layer = m_selected.as<LayerId>(); layer == nullptr || !now.layers.has(*layer)) {
        subject = now.sram().peaks.empty() ? Subject() : Subject(PeakRef{});
    }
    m_selected = Highlight(subject, &now);
    if (followsSubject && !m_selected.steps().empty()) {
        m_cursor = startOf(m_selected) + 0.5;
    }
}

void Selection::select(const Subject& subject, bool keepCursor)
{
    m_selected = Highlight(subject, analysis());
    Q_EMIT selectedChanged();
    if (!keepCursor && !m_selected.steps().empty()) {
        setPlaying(false);
        setCursor(startOf(m_selected) + (m_selected.steps().size() == 1 ? 0.5 : 0));
    }
}

void Selection::selectPeak()
{
    if (m_compilation && !analysis()->sram().peaks.empty()) {
        select(PeakRef{});
    }
}

void Selection::hover(const Subject& subject)
{
    if (subject != m_hovered.subject()) {
        m_hovered = Highlight(subject, analysis());
        Q_EMIT hoveredChanged();
    }
}

int Selection::currentStep() const
{
    return std::min(static_cast<int>(m_cursor), stepCount() - 1);
}

void Selection::setCursor(double position)
{
    position = std::clamp<double>(position, 0, stepCount());
    if (position != m_cursor) {
        m_cursor = position;
        Q_EMIT cursorChanged();
    }
}

void Selection::stepBy(int steps)
{
    if (stepCount() > 0) {
        setCursor(std::clamp(currentStep() + steps, 0, stepCount() - 1) + 0.5);
    }
}

void Selection::setPlaying(bool playing)
{
    if (playing == isPlaying() || (playing && stepCount() == 0)) {
        return;
    }
    if (playing) {
        const CascadeId cascade = analysis()->steps[currentStep()].cascade;
        const Range steps = exists(cascade) ? analysis()->cascades[cascade].steps : Range{0, stepCount()};
        m_lastPlayedStep = steps.end - 1;
        if (currentStep() >= m_lastPlayedStep) {
            setCursor(steps.begin + 0.5);
        }
        m_player.start();
    } else {
        m_player.stop();
    }
    Q_EMIT playingChanged(playing);
}

void Selection::setStepsPerSecond(double speed)
{
    m_player.setInterval(static_cast<int>(1000 / speed));
}

void Selection::setAxisMode(AxisMode mode)
{
    if (mode != m_axisMode) {
        m_axisMode = mode;
        m_visibleRange.reset();
        Q_EMIT axisChanged();
    }
}

void Selection::setVisibleRange(const std::optional<Interval<double>>& range)
{
    if (range != m_visibleRange) {
        m_visibleRange = range;
        Q_EMIT axisChanged();
    }
}

void Selection::holdAxes(bool hold)
{
    if (std::exchange(m_holdsAxes, hold) != hold) {
        Q_EMIT axisChanged();
    }
}

const analyse::Analysis* Selection::analysis() const
{
    return m_compilation ? &m_compilation->analysis : nullptr;
}

int Selection::stepCount() const
{
    return m_compilation ? static_cast<int>(analysis()->steps.size()) : 0;
}

/// Weights may be fetched long before a layer runs, so a layer starts at its first kernel.
int Selection::startOf(const Highlight& highlight) const
{
    if (highlight.as<LayerId>() != nullptr) {
        for (int index = highlight.steps().begin; index < highlight.steps().end; ++index) {
            const analyse::Step& step = analysis()->steps[index];
            if (step.kind == analyse::StepKind::Kernel && highlight.covers(index, step)) {
                return index;
            }
        }
    }
    return highlight.steps().begin;
}

void Selection::advance()
{
    stepBy(1);
    if (currentStep() >= m_lastPlayedStep) {
        setPlaying(false);
    }
}

} // namespace weir::ui
