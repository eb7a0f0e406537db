#include "lower/passes/relocation.h"

#include "lower/arrays/filters.h"

#include <algorithm>

// An offset into the move's source is a number whose digits are the move's loops, and the move gives each digit another
// stride. An axis of some other view can follow if stepping along it never carries from one digit into the next.
namespace weir::lower {

namespace {

/// The channel that lands in each place, if the bytes of a pixel stay together and its elements whole.
std::optional<std::vector<int>> channelOrderOf(const Axes& pixel, int elementBytes)
{
    const std::vector<Bytes> offsets = offsetsAlong(pixel);
    if (offsets.back() + 1 != std::ssize(offsets) || offsets[elementBytes - 1] != elementBytes - 1) {
        return std::nullopt;
    }
    std::vector<int> channels(offsets.size() / elementBytes);
    for (int channel = 0; channel < std::ssize(channels); ++channel) {
        channels[offsets[channel * elementBytes] / elementBytes] = channel;
    }
    return channels;
}

} // namespace

std::optional<Relocation> Relocation::of(const Move& move, Bytes sourceBytes)
{
    LoopNest levels = move.nest;
    levels.push_back({move.elementBytes, {1, 1}});
    Relocation relocation;
    relocation.m_source = move.source;
    relocation.m_destination = move.destination;
    relocation.m_offset = move.destinationOffset;
    relocation.m_levels = simplified(std::move(levels), Input);
    Bytes span = sourceBytes;
    for (const Loop& level : relocation.m_levels) {
        if (level.size * level.strides[Input] != span || level.strides[Output] < 0) {
            return std::nullopt;
        }
        span = level.strides[Input];
    }
    return span == 1 ? std::optional(relocation) : std::nullopt;
}

std::optional<Relocation::RelocatedAxes> Relocation::place(Bytes offset, Axes axes) const
{
    std::vector<bool> isBackward;
    for (Axis& axis : axes) {
        isBackward.push_back(axis.stride < 0);
        offset += std::min<Bytes>(axis.stride, 0) * (axis.size - 1);
        axis.stride = std::abs(axis.stride);
    }
    RelocatedAxes placed{m_offset, {}};
    std::vector<std::int64_t> highest; // The highest value that each digit takes. A carry would break the strides.
    for (const Loop& level : m_levels) {
        highest.push_back(offset / level.strides[Input] % level.size);
        placed.offset += highest.back() * level.strides[Output];
    }
    for (Axis axis : axes) {
        Axes parts = axis.stride == 0 ? Axes{axis} : Axes{};
        while (axis.size > 1 && axis.stride != 0) {
            const auto level =
                std::ranges::find_if(m_levels, [&](const Loop& l) { return l.strides[Input] <= axis.stride; });
            const std::int64_t step = axis.stride / level->strides[Input];
            const std::int64_t count = std::min(axis.size, ceilDiv(level->size, step));
            std::int64_t& digit = highest[level - m_levels.begin()];
            digit += (count - 1) * step;
            if (axis.stride % level->strides[Input] != 0 || count < 2 || axis.size % count != 0 ||
                digit >= level->size) {
                return std::nullopt;
            }
            parts.insert(parts.begin(), {count, step * level->strides[Output]});
            axis = {axis.size / count, axis.stride * count};
        }
        for (Axis& part : parts) {
            if (isBackward[placed.axes.size()]) {
                placed.offset += (part.size - 1) * part.stride;
                part.stride = -part.stride;
            }
        }
        placed.axes.push_back(merged(parts));
    }
    return placed;
}

bool Relocation::update(View& view, std::vector<int>* channels) const
{
    if (view.value != m_source) {
        return true;
    }
    if (view.strideC != 0) {
        return false;
    }
    const int bytes = program::bytesOf(view.type);
    const Axis run{std::int64_t{view.size.depth} * bytes, 1};
    const auto placed = place(view.offset, {{view.size.height, view.strideY}, {view.size.width, view.strideX}, run});
    if (!placed || placed->axes[0].size() > 1 || placed->axes[1].size() > 1) {
        return false;
    }
    if (placed->axes[2] != merged({run})) {
        const auto order = channels ? channelOrderOf(placed->axes[2], bytes) : std::nullopt;
        if (!order) {
            return false;
        }
        *channels = *order;
    }
    view.value = m_destination;
    view.offset = placed->offset;
    view.strideY = placed->axes[0].empty() ? 0 : placed->axes[0].front().stride;
    view.strideX = placed->axes[1].empty() ? 0 : placed->axes[1].front().stride;
    return true;
}

bool Relocation::transpose(View& view) const
{
    // Shorter runs are written so slowly that a copy of its own does better.
    constexpr int shortestRun = 4;
    const Bytes bytes = program::bytesOf(view.type);
    const Extent size = view.size;
    const Axis element{bytes, 1};
    const auto placed =
        place(view.offset,
              {{size.height, view.strideY}, {size.width, view.strideX}, {size.depth, view.channelStride()}, element});
    const auto isSimple = [](const Axes& axes) {
        return axes.empty() || (axes.size() == 1 && axes.front().stride > 0);
    };
    if (!placed || !std::ranges::all_of(placed->axes, isSimple) || placed->axes[3] != merged({element}) ||
        size.depth == 1) {
        return false;
    }
    const auto strideOf = [&](std::size_t axis) {
        return placed->axes[axis].empty() ? 0 : placed->axes[axis].front().stride;
    };
    if (strideOf(2) != bytes && !(strideOf(1) == bytes && size.width >= shortestRun) &&
        !(strideOf(0) == bytes && size.height >= shortestRun)) {
        return false;
    }
    view.value = m_destination;
    view.offset = placed->offset;
    view.strideY = strideOf(0);
    view.strideX = strideOf(1);
    view.strideC = strideOf(2) == bytes ? 0 : strideOf(2);
    return true;
}

bool Relocation::update(Move& move, OperandRole role) const
{
    ValueId& value = role == Input ? move.source : move.destination;
    Bytes& offset = role == Input ? move.sourceOffset : move.destinationOffset;
    if (value != m_source) {
        return true;
    }
    Axes axes;
    for (const Loop& axis : move.nest) {
        axes.push_back({axis.size, axis.strides[role]});
    }
    axes.push_back({move.elementBytes, 1});
    const auto placed = place(offset, axes);
    if (!placed || placed->axes.back() != merged({axes.back()})) {
        return false;
    }
    LoopNest nest;
    for (std::size_t i = 0; i < move.nest.size(); ++i) {
        std::int64_t inner = move.nest[i].size;
        for (const Axis& part : placed->axes[i]) {
            inner /= part.size;
            Loop axis{part.size, {move.nest[i].strides[Output] * inner, move.nest[i].strides[Input] * inner}};
            axis.strides[role] = part.stride;
            nest.push_back(axis);
        }
    }
    move.nest = std::move(nest);
    value = m_destination;
    offset = placed->offset;
    return true;
}

std::optional<WorkingOperation> Relocation::applyTo(WorkingOperation operation, const Capabilities& capabilities) const
{
    bool isPossible = false;
    if (auto* kernel = std::get_if<Compute>(&operation.work)) {
        std::vector<int> channels;
        using enum program::KernelKind;
        const program::KernelKind kind = kernel->arithmetic.kind;
        const bool mayShuffle = kind == Convolution;
        const bool mayTranspose =
            capabilities.rearrangesOutputs() &&
            (kernel->filter || kind == MaxPool || kind == AveragePool || program::isElementwise(kind));
        isPossible =
            std::ranges::all_of(kernel->inputs, [&](View& input) { return update(input); }) &&
            (update(kernel->output, mayShuffle ? &channels : nullptr) || (mayTranspose && transpose(kernel->output)));
        if (!channels.empty()) {
            pickOutputChannels(*kernel, channels);
        }
    } else if (auto* move = std::get_if<Move>(&operation.work)) {
        isPossible = update(*move, Input) && update(*move, Output);
    }
    return isPossible ? std::optional(std::move(operation)) : std::nullopt;
}

} // namespace weir::lower
