// Stands in for the driver and the NPU under ExecuTorch's runtime, whose own part export.py plays.
//
//     run_delegate PAYLOAD CONSTANTS SCRATCH_BYTES FAST_BYTES [in|out REGION OFFSET BYTES FILE]...
//
// It copies each input from its file, runs the stream, and copies each output to its file. It fails if the stream
// breaks a rule, leaves a region, or reads a byte that was neither copied in nor written.

#include "base/files.h"
#include "npu/payload.h"
#include "verify/families.h"

#include <fmt/core.h>

namespace {

using namespace weir;
using namespace weir::verify;

struct Transfer {
    bool isInput = false;
    int region = 0;
    ByteRange bytes;
    std::string file;
};

std::vector<Transfer> transfersIn(std::span<const std::string> words)
{
    constexpr std::size_t wordsOfOne = 5;
    std::vector<Transfer> transfers;
    for (; words.size() >= wordsOfOne; words = words.subspan(wordsOfOne)) {
        const Bytes offset = std::stoll(words[2]);
        transfers.push_back({words[0] == "in", std::stoi(words[1]), {offset, offset + std::stoll(words[3])}, words[4]});
    }
    return transfers;
}

/// Of a region that holds only inputs or only outputs.
Bytes sizeOfRegion(int region, const std::vector<Transfer>& transfers)
{
    Bytes end = 0;
    for (const Transfer& transfer : transfers) {
        end = std::max(end, transfer.region == region ? transfer.bytes.end : 0);
    }
    return roundUp(end, alignment);
}

TrackedMemory& memoryOf(int region, RegionMemories& memories)
{
    if (region == program::arenaRegion) {
        return memories.arena;
    }
    return region == program::inputRegion ? memories.inputs : memories.outputs;
}

int runDelegate(const std::vector<std::string>& words)
{
    const std::vector<Transfer> transfers = transfersIn(std::span(words).subspan(4));
    const npu::Payload payload = npu::readPayload(readFile(words[0]).value()).value();
    // Without fast memory, region 2 is a null base, and not the scratch as under TFLite Micro. One byte is as good.
    CommandStream stream{.accelerator = payload.accelerator,
                         .constants = share(readFile(words[1]).value()),
                         .arenaBytes = std::stoll(words[2]),
                         .cacheBytes = std::max<Bytes>(1, std::stoll(words[3])),
                         .inputBytes = sizeOfRegion(program::inputRegion, transfers),
                         .outputBytes = sizeOfRegion(program::outputRegion, transfers)};
    const NpuJudge& judge = judgeOf(payload.accelerator);
    judge.decode(payload.words, verify::Decoding::Once, stream);

    RegionMemories memories{TrackedMemory(stream.arenaBytes), TrackedMemory(stream.cacheBytes),
                            TrackedMemory(stream.inputBytes), TrackedMemory(stream.outputBytes)};
    for (const Transfer& transfer : transfers) {
        if (transfer.isInput) {
            memoryOf(transfer.region, memories).write(transfer.bytes.begin, readFile(transfer.file).value());
        }
    }
    FindingsLog log;
    const bool hasRun = judge.checkStreams({&stream, 1}, log, {}) &&
                        judge.makeSimulator()->run(stream, memories, log, {}, [](double) {}, {});
    const Findings findings = log.take();
    for (const Violation& violation : findings.violations) {
        fmt::print(stderr, "{} at word {}: {}\n", violation.rule, violation.word, violation.detail);
    }
    for (const Transfer& transfer : transfers) {
        const TrackedMemory& memory = memoryOf(transfer.region, memories);
        if (!transfer.isInput &&
            (memory.firstUnwritten(transfer.bytes) || !writeFile(transfer.file, memory.view(transfer.bytes)))) {
            fmt::print(stderr, "{} is not all written\n", transfer.file);
            return 1;
        }
    }
    return hasRun && findings.violations.empty() ? 0 : 1;
}

} // namespace

int main(int argc, char** argv)
{
    try {
        return runDelegate({argv + 1, argv + argc});
    } catch (const std::exception& error) {
        std::fputs(error.what(), stderr);
        return 1;
    }
}
