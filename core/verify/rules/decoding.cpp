#include "verify/rules/decoding.h"

#include <algorithm>

namespace weir::verify {
namespace {

DecodingFinding findingOf(const npu::StreamFault& fault)
{
    using Fault = npu::StreamFault::Kind;
    using enum DecodingFinding::Kind;
    switch (fault.kind) {
    case Fault::Format:
        return {Unexecutable, fault.word, "stream-format", fmt::format("Damaged stream: {}.", fault.detail)};
    case Fault::FieldRange:
        return {Unexecutable, fault.word, "field-range", fmt::format("Bad value: {}.", fault.detail)};
    // The simulator takes the number of cores from the accelerator.
    case Fault::ParallelMode: return {Illegal, fault.word, "parallel-mode", fault.detail + '.'};
    case Fault::BrokenRule: return {Illegal, fault.word, fault.rule, fault.detail + '.'};
    case Fault::Untested: break;
    }
    if (fault.isLargeTile) {
        return {Unconfirmed, fault.word, "large-tile",
                "A tile is larger than the part of the feature map that the kernel uses."};
    }
    return {Unconfirmed, fault.word, "untested-register-value",
            fmt::format("A setting that no known stream has: {}.", fault.detail)};
}

std::vector<DecodingFinding> findingsOf(const npu::DecodedStream& decoded)
{
    std::vector<DecodingFinding> findings;
    std::ranges::transform(decoded.faults, std::back_inserter(findings), findingOf);
    return findings;
}

} // namespace

void decodeWith(StreamDecoder decoder, std::vector<std::uint32_t> words, Decoding decoding, CommandStream& stream)
{
    if (decoding == Decoding::ForEachReading) {
        stream.decodeFor = [decoder, kept = std::move(words),
                            accelerator = stream.accelerator](const program::CommandVisitor& visit) {
            return findingsOf(decoder(kept, accelerator, visit));
        };
        return;
    }
    npu::DecodedStream decoded = decoder(words, stream.accelerator, {});
    stream.commands = std::move(decoded.commands);
    stream.decodingFindings = findingsOf(decoded);
}

void checkEachCommand(const CommandStream& stream, FindingsLog& log, const program::CommandVisitor& check)
{
    const auto report = [&](const DecodingFinding& finding) { log.report(stream.segment, finding); };
    std::ranges::for_each(stream.decodingFindings, report);
    const std::vector<DecodingFinding> later = stream.forEachCommand([&](const program::Command& command) {
        log.moveTo(stream.segment, wordOf(command));
        check(command);
    });
    std::ranges::for_each(later, report);
}

bool reportForSimulation(const CommandStream& stream, FindingsLog& log)
{
    bool isExecutable = true;
    for (const DecodingFinding& finding : stream.decodingFindings) {
        if (finding.kind != DecodingFinding::Kind::Illegal) {
            log.report(stream.segment, finding);
            isExecutable = isExecutable && finding.kind == DecodingFinding::Kind::Unconfirmed;
        }
    }
    return isExecutable;
}

} // namespace weir::verify
