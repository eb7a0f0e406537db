#include "board/timing_streams.h"

#include "npu/npu.h"
#include "settings/text.h"
#include "verify/families.h"
#include "verify/probes/shared_probes.h"

#include <algorithm>

namespace weir::board {
namespace {

constexpr Bytes shortCopyBytes = alignment;
constexpr Bytes longestCopyBytes = Bytes{32} * 1024;
constexpr int mostRepeats = 64;

constexpr std::array<std::pair<int, std::string_view>, 4> regionWords = {{{program::constantsRegion, "constants"},
                                                                          {program::arenaRegion, "arena"},
                                                                          {program::cacheRegion, "fast"},
                                                                          {program::shramRegion, "table"}}};

std::string_view wordOfRegion(int region)
{
    return std::ranges::find(regionWords, region, &decltype(regionWords)::value_type::first)->second;
}

int regionOfWord(std::string_view word)
{
    const auto* found = std::ranges::find(regionWords, word, &decltype(regionWords)::value_type::second);
    return found == regionWords.end() ? program::noRegion : found->first;
}

/// Where the NPU takes its first table.
Bytes tableAddressOf(Accelerator accelerator)
{
    const program::Kernel user = {.arithmetic = {.activation = {.function = program::ActivationFunction::Table,
                                                                .tableFormat = program::TableFormat::Int8}}};
    return verify::judgeOf(accelerator).tableBytes(user, accelerator).begin;
}

void addCopies(verify::ProbeBuilder& builder, const TimingStream& stream, Bytes constantBytes)
{
    // Short reads lie further apart than a flash controller reads ahead.
    const Bytes step = std::max<Bytes>(stream.bytes, 1024);
    const std::int64_t places = std::max<std::int64_t>(constantBytes / step, 2);
    const Bytes destination = stream.to == program::shramRegion ? tableAddressOf(builder.accelerator()) : stream.bytes;
    for (int index = 0; index < stream.count; ++index) {
        const Bytes source = stream.from == program::constantsRegion ? index % places * step : 0;
        builder.append(program::Dma{stream.from, source, stream.to, destination, stream.bytes});
        builder.append(program::Wait{program::Wait::Queue::Dmas, 0});
    }
    builder.keepOwnWaits();
}

/// Nearly all the weights are 0, so that fetching them takes no time. The MACs take as long over those.
void addConvolutions(verify::ProbeBuilder& builder, int count)
{
    const verify::ProbeOperand input = builder.memory({8, 8, 32});
    verify::KernelDraft draft =
        builder.filtered(program::KernelKind::Convolution, input, builder.memory(input.size), {1, 8}, 5);
    for (std::int16_t& weight : draft.filter.values) {
        weight = static_cast<std::int16_t>(builder.draw(0, 127) == 0 ? 1 : 0);
    }
    program::Kernel kernel = builder.prepared(draft);
    for (const auto& [stored, moved] : {builder.moveConstants(kernel.weights.region, kernel.weights.cores),
                                        builder.moveConstants(kernel.scales.region, kernel.scales.cores)}) {
        builder.append(verify::dmaBetween(stored, moved));
    }
    for (int index = 0; index < count; ++index) {
        builder.append(kernel);
    }
}

} // namespace

std::string TimingStream::label() const
{
    return computes ? fmt::format("compute {} {}", wordOfRegion(to), count)
                    : fmt::format("copy {} {} {} {}", wordOfRegion(from), wordOfRegion(to), bytes, count);
}

Bytes TimingStream::bytesOf(int region) const
{
    return region != to ? 0 : computes ? verify::probeArenaBytes : 2 * bytes;
}

std::optional<TimingStream> parseTimingStream(const std::vector<std::string>& label)
{
    const auto numberAt = [&](std::size_t index, std::int64_t most) {
        const std::int64_t number = parseInteger(label[index]).value_or(0);
        return number > 0 && number <= most ? static_cast<int>(number) : 0;
    };
    TimingStream stream;
    if (label.size() == 3 && label[0] == "compute") {
        stream = {.computes = true, .to = regionOfWord(label[1]), .count = numberAt(2, mostRepeats)};
    } else if (label.size() == 5 && label[0] == "copy") {
        stream = {false, regionOfWord(label[1]), regionOfWord(label[2]), numberAt(3, longestCopyBytes),
                  numberAt(4, mostRepeats)};
    }
    const bool readsConstants = stream.from == program::constantsRegion;
    const bool hasEnds = stream.to == program::shramRegion
                             ? readsConstants && stream.bytes == shortCopyBytes
                             : (stream.to == program::arenaRegion || stream.to == program::cacheRegion) &&
                                   (readsConstants || stream.from == stream.to);
    const bool hasLength = stream.computes || (stream.bytes > 0 && stream.bytes % alignment == 0);
    return stream.count > 0 && hasEnds && hasLength ? std::optional(stream) : std::nullopt;
}

SystemFigure figureToldBy(const TimingStream& stream, const Target& target)
{
    using enum SystemFigure::Kind;
    const npu::Buses buses(target);
    if (stream.computes) {
        return {};
    }
    if (stream.bytes > shortCopyBytes) {
        return {Bandwidth, buses.portOf(stream.from)};
    }
    // A short copy takes one latency of each kind, and the table memory has none.
    const bool isFirstToWrite = stream.from == program::constantsRegion && stream.to != program::shramRegion;
    return isFirstToWrite ? SystemFigure{WriteLatency, buses.portOf(stream.to)}
                          : SystemFigure{ReadLatency, buses.portOf(stream.from)};
}

std::vector<TimingStream> timingStreamsFor(const Target& target, Bytes arenaBytes, Bytes constantBytes)
{
    constexpr int constants = program::constantsRegion;
    constexpr int arena = program::arenaRegion;
    constexpr int fast = program::cacheRegion;
    const auto shortCopies = [](int from, int to) {
        return TimingStream{false, from, to, shortCopyBytes, mostRepeats};
    };
    const auto longCopies = [&](int from, int to) {
        const Bytes room = std::min(to == fast ? verify::probeArenaBytes : arenaBytes, constantBytes);
        const Bytes bytes = std::min(roundDown(room / 2, 256), longestCopyBytes);
        return TimingStream{false, from, to, bytes, static_cast<int>(4 * longestCopyBytes / bytes)};
    };
    const AcceleratorSpec& spec = specOf(target.accelerator);
    const bool hasFast = target.mode() == MemoryMode::DedicatedSram;
    const std::array all = {shortCopies(constants, program::shramRegion),
                            shortCopies(constants, arena),
                            shortCopies(arena, arena),
                            shortCopies(constants, fast),
                            shortCopies(fast, fast),
                            longCopies(constants, fast),
                            longCopies(constants, arena),
                            longCopies(arena, arena),
                            longCopies(fast, fast),
                            TimingStream{.computes = true,
                                         .to = hasFast ? fast : arena,
                                         .count = std::max(2, spec.cores * spec.macsPerCore / 64)}};
    std::vector<TimingStream> streams;
    std::set<SystemFigure> told; // By a stream that runs without a fast memory too.
    for (const TimingStream& stream : all) {
        const SystemFigure figure = figureToldBy(stream, target);
        if (stream.to == fast ? hasFast : told.insert(figure).second) {
            streams.push_back(stream);
        }
    }
    return streams;
}

program::Segment buildTimingStream(const TimingStream& stream, Accelerator accelerator, Bytes constantBytes)
{
    verify::ProbeBuilder builder(accelerator, {}, stream.to);
    if (stream.computes) {
        addConvolutions(builder, stream.count);
    } else {
        addCopies(builder, stream, constantBytes);
    }
    verify::Probe built = builder.finish();
    program::Segment segment = segmentOfWords(std::move(built.words), accelerator);
    segment.constants = stream.computes ? share(std::move(built.constants)) : nullptr;
    return segment;
}

program::Segment segmentOfWords(std::vector<std::uint32_t> words, Accelerator accelerator)
{
    program::Segment segment;
    segment.commands = npu::makeNpu({.accelerator = accelerator})->decode(words).commands;
    segment.words = std::move(words);
    return segment;
}

double estimatedSecondsOf(const program::Segment& segment, const Target& target)
{
    return npu::makeNpu(target)->time(segment).end / target.clockHz;
}

} // namespace weir::board
