#include "ui/state/subject.h"

#include <algorithm>
#include <cmath>

namespace weir::ui {
namespace {

using analyse::Analysis;

/// A fused layer has no steps of its own.
const analyse::Layer& runningLayer(const Analysis& analysis, LayerId id)
{
    const analyse::Layer& layer = analysis.layers[id];
    return layer.steps.empty() && exists(layer.host) ? analysis.layers[layer.host] : layer;
}

Subject carryBuffer(const analyse::Buffer& old, const Analysis& to)
{
    const bool weights = old.kind == program::BufferKind::Weights;
    for (const BufferId id : to.buffers.ids()) {
        const analyse::Buffer& buffer = to.buffers[id];
        const bool same = old.tensors.empty()
                              ? buffer.tensors.empty() && buffer.writer == old.writer
                              : std::count(buffer.tensors.begin(), buffer.tensors.end(), old.tensors.front()) > 0;
        if (same && weights == (buffer.kind == program::BufferKind::Weights)) {
            return id;
        }
    }
    return to.layers.has(old.writer) ? Subject(old.writer) : Subject();
}

Subject carryCascade(const analyse::Cascade& old, const Analysis& to)
{
    for (const LayerId layer : old.layers) {
        if (to.layers.has(layer) && exists(to.layers[layer].cascade)) {
            return to.layers[layer].cascade;
        }
    }
    return !old.layers.empty() && to.layers.has(old.layers.front()) ? Subject(old.layers.front()) : Subject();
}

} // namespace

Highlight::Highlight(const Subject& subject, const Analysis* analysis) : m_subject(subject)
{
    if (const auto* layer = as<LayerId>()) {
        m_mainLayer = *layer;
        m_layers = {*layer};
    }
    if (analysis != nullptr) {
        gather(*analysis);
    }
}

void Highlight::gather(const Analysis& analysis)
{
    if (const auto* id = as<LayerId>()) {
        const analyse::Layer& layer = runningLayer(analysis, *id);
        m_buffers = {layer.buffers.begin(), layer.buffers.end()};
        m_cascade = layer.cascade;
        if (!layer.steps.empty()) {
            m_steps = {layer.steps.front(), layer.steps.back() + 1};
            m_layers.insert(analysis.steps[layer.steps.front()].layer);
        }
    } else if (const auto* cascadeId = as<CascadeId>()) {
        const analyse::Cascade& cascade = analysis.cascades[*cascadeId];
        m_cascade = *cascadeId;
        m_layers = {cascade.layers.begin(), cascade.layers.end()};
        m_buffers = {cascade.buffers.begin(), cascade.buffers.end()};
        m_mainLayer = cascade.layers.empty() ? none<LayerId> : cascade.layers.front();
        m_steps = cascade.steps;
    } else if (const auto* bufferId = as<BufferId>()) {
        const analyse::Buffer& buffer = analysis.buffers[*bufferId];
        m_buffers = {*bufferId};
        m_mainLayer = exists(buffer.writer) || buffer.readers.empty() ? buffer.writer : buffer.readers.front();
        if (exists(m_mainLayer)) {
            m_layers = {m_mainLayer};
            m_cascade = analysis.layers[m_mainLayer].cascade;
        }
        m_steps = buffer.steps;
    } else if (const auto* step = as<StepRef>()) {
        gatherStep(analysis, step->step);
    } else if (const auto* ref = as<PeakRef>()) {
        const analyse::Peak& peak = analysis.memories[ref->memory].peaks[ref->rank];
        gatherStep(analysis, peak.step);
        for (const analyse::LiveBuffer& term : peak.terms) {
            m_buffers.insert(term.buffer);
        }
    } else if (const auto* range = as<Range>()) {
        m_steps = *range;
    }
}

void Highlight::gatherStep(const Analysis& analysis, int index)
{
    const analyse::Step& step = analysis.steps[index];
    m_steps = {index, index + 1};
    m_cascade = step.cascade;
    m_mainLayer = step.layer;
    m_layers = {step.layer};
    const auto read = step.note.buffersRead();
    m_buffers = {read.begin(), read.end()};
    m_buffers.insert(step.note.output.buffer);
    m_layers.erase(none<LayerId>);
    m_buffers.erase(none<BufferId>);
}

bool Highlight::covers(int index, const analyse::Step& step) const
{
    if (!m_steps.contains(index) || as<Range>() != nullptr) {
        return false;
    }
    if (const auto* buffer = as<BufferId>()) {
        return step.note.reads(*buffer) || *buffer == step.note.output.buffer;
    }
    return m_steps.size() == 1 || m_layers.contains(step.layer);
}

double carryPosition(double position, const Analysis& from, const Analysis& to)
{
    if (from.steps.empty() || to.steps.empty()) {
        return 0;
    }
    const int step = std::clamp(static_cast<int>(position), 0, static_cast<int>(from.steps.size()) - 1);
    const LayerId layer = from.steps[step].layer;
    if (!to.layers.has(layer) || to.layers[layer].steps.empty() || from.layers[layer].steps.empty()) {
        return position / static_cast<double>(from.steps.size()) * static_cast<double>(to.steps.size());
    }
    const std::vector<int>& before = from.layers[layer].steps;
    const std::vector<int>& after = to.layers[layer].steps;
    const auto done = std::lower_bound(before.begin(), before.end(), step) - before.begin();
    const double place = (static_cast<double>(done) + position - step) * static_cast<double>(after.size()) /
                         static_cast<double>(before.size());
    const auto whole = std::min(static_cast<std::size_t>(place), after.size() - 1);
    return after[whole] + std::min(place - static_cast<double>(whole), 0.999);
}

Subject carrySubject(const Subject& subject, const Analysis& from, const Analysis& to)
{
    if (const auto* layer = std::get_if<LayerId>(&subject)) {
        return to.layers.has(*layer) ? subject : Subject();
    }
    if (const auto* cascade = std::get_if<CascadeId>(&subject)) {
        return carryCascade(from.cascades[*cascade], to);
    }
    if (const auto* buffer = std::get_if<BufferId>(&subject)) {
        return carryBuffer(from.buffers[*buffer], to);
    }
    if (to.steps.empty()) {
        return {};
    }
    const auto carryStep = [&](int step) {
        return std::min(static_cast<int>(carryPosition(step + 0.5, from, to)), static_cast<int>(to.steps.size()) - 1);
    };
    if (const auto* step = std::get_if<StepRef>(&subject)) {
        return StepRef{carryStep(step->step)};
    }
    if (const auto* peak = std::get_if<PeakRef>(&subject)) {
        const bool kept =
            peak->memory < std::ssize(to.memories) && peak->rank < std::ssize(to.memories[peak->memory].peaks);
        return kept ? subject : (to.sram().peaks.empty() ? Subject() : Subject(PeakRef{}));
    }
    if (const auto* range = std::get_if<Range>(&subject)) {
        const int first = carryStep(range->begin);
        const int last = carryStep(range->end - 1);
        return Range{std::min(first, last), std::max(first, last) + 1};
    }
    return {};
}

} // namespace weir::ui
