#include "board/parts.h"

#include "npu/stream_excerpt.h"
#include "verify/families.h"

#include <algorithm>

namespace weir::board {
namespace {

/// Each takes a few hundred bytes and a line of the log.
constexpr int mostPartsOfRegion = 256;

bool hasBranch(const program::Segment& segment)
{
    return std::ranges::any_of(segment.commands, [](const program::Command& command) {
        return std::holds_alternative<program::Branch>(command.action);
    });
}

/// The words after which nothing is handed on inside the NPU, in order.
std::vector<int> possibleCuts(const program::Segment& segment)
{
    std::vector<int> cuts = {0};
    bool isHandingOn = false;
    for (const program::Command& command : segment.commands) {
        const auto* kernel = std::get_if<program::Kernel>(&command.action);
        isHandingOn = kernel != nullptr ? !kernel->ofm.isInMemory() : isHandingOn;
        if (!isHandingOn && (kernel != nullptr || std::holds_alternative<program::Dma>(command.action))) {
            cuts.push_back(command.words.end);
        }
    }
    cuts.push_back(static_cast<int>(segment.words.size()) - 1);
    return cuts;
}

/// The own words of the loads before `words` whose tables a kernel there uses.
std::vector<int> loadsNeededBy(const program::Segment& segment, Accelerator accelerator, Range words)
{
    std::vector<std::pair<int, ByteRange>> held;
    std::set<int> needed;
    for (const program::Command& command : segment.commands) {
        const auto* dma = std::get_if<program::Dma>(&command.action);
        const auto* kernel = std::get_if<program::Kernel>(&command.action);
        if (dma != nullptr && dma->destinationRegion == program::shramRegion) {
            const ByteRange place = {dma->destination, dma->destination + dma->length};
            std::erase_if(held, [&](const auto& load) { return place.intersection(load.second) == load.second; });
            held.emplace_back(command.ownWord(), place);
        } else if (kernel != nullptr && words.contains(command.ownWord())) {
            const ByteRange table = verify::judgeOf(accelerator).tableBytes(*kernel, accelerator);
            for (const auto& [word, place] : held) {
                if (word < words.begin && place.overlaps(table)) {
                    needed.insert(word);
                }
            }
        }
    }
    return {needed.begin(), needed.end()};
}

} // namespace

bool isWorkingRegion(const program::Segment& segment)
{
    return std::ranges::any_of(segment.commands, [](const program::Command& command) {
        return std::holds_alternative<program::Kernel>(command.action) ||
               std::holds_alternative<program::Dma>(command.action);
    });
}

bool isLayersWork(const analyse::Step& step)
{
    const program::DmaPurpose purpose = step.note.purpose;
    return step.kind == analyse::StepKind::Kernel ||
           (step.kind == analyse::StepKind::Dma && purpose != program::DmaPurpose::Weights &&
            purpose != program::DmaPurpose::Table);
}

Range stepsOfWords(const Compilation& compilation, int segment, Range words)
{
    const std::vector<analyse::Step>& steps = compilation.analysis.steps;
    const auto own = std::ranges::equal_range(steps, segment, {}, &analyse::Step::segment);
    const auto firstBeyond = [&](int word) {
        const auto endOf = [&](const analyse::Step& step) {
            return compilation.program.segments[segment].commands[step.command].words.end;
        };
        return static_cast<int>(std::ranges::upper_bound(own, word, {}, endOf) - steps.begin());
    };
    return {firstBeyond(words.begin), firstBeyond(words.end)};
}

std::vector<Range> partsOf(const Compilation& compilation, int segment)
{
    const program::Segment& stream = compilation.program.segments[segment];
    if (hasBranch(stream)) {
        return {};
    }
    const std::vector<int> possible = possibleCuts(stream);
    const Range steps = stepsOfWords(compilation, segment, {0, possible.back()});
    std::vector<int> ends;
    const analyse::Step* previous = nullptr;
    for (const analyse::Step& step : std::span(compilation.analysis.steps).subspan(steps.begin, steps.size())) {
        if (!isLayersWork(step)) {
            continue;
        }
        if (previous != nullptr &&
            (step.cascade != previous->cascade || (!exists(step.cascade) && step.layer != previous->layer))) {
            if (const int end = stream.commands[previous->command].words.end;
                std::ranges::binary_search(possible, end)) {
                ends.push_back(end);
            }
        }
        previous = &step;
    }
    ends.push_back(possible.back());
    const int count = static_cast<int>(ends.size());
    const int joined = ceilDiv(count, mostPartsOfRegion);
    std::vector<Range> parts;
    parts.reserve(ceilDiv(count, joined));
    for (int first = 0; first < count; first += joined) {
        parts.push_back({first == 0 ? 0 : ends[first - 1], ends[std::min(first + joined, count) - 1]});
    }
    return parts;
}

std::optional<std::vector<std::uint32_t>> streamOfPart(const program::Segment& segment, Accelerator accelerator,
                                                       Range words)
{
    const std::vector<int> possible = possibleCuts(segment);
    if (words.empty() || hasBranch(segment) || !std::ranges::binary_search(possible, words.begin) ||
        !std::ranges::binary_search(possible, words.end)) {
        return std::nullopt;
    }
    return npu::excerptOf(segment.words, words, loadsNeededBy(segment, accelerator, words));
}

} // namespace weir::board
