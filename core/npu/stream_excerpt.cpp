// The families frame their words alike, and have the same codes for the few commands that matter here
// (docs/hardware/commands.md, section 1).

#include "npu/stream_excerpt.h"

#include <algorithm>

namespace weir::npu {
namespace {

constexpr std::uint32_t longCommandBit = 0x4000;
constexpr std::uint32_t waitForAllDmas = 0x00000011;
constexpr std::uint32_t stopWord = 0xFFFF0000;

int lengthOfCommand(std::uint32_t word)
{
    return (word & longCommandBit) != 0 ? 2 : 1;
}

bool isOperationWord(std::uint32_t word)
{
    return (word & 0xFFFF) < 0x100;
}

bool setsDmaRegister(std::uint32_t word)
{
    return (word & 0xFFF0) == 0x0130 || (word & 0xFFF0) == 0x4030;
}

/// The words that last wrote each register before `end`, in their order. A register that is written again before the
/// next operation is left out.
std::vector<int> latestWrites(std::span<const std::uint32_t> words, int end)
{
    constexpr std::uint32_t opcodes = 0x400;
    std::vector<int> latest(2 * opcodes, -1);
    const auto entryOf = [&](int word) -> int& {
        return latest[words[word] % opcodes + (lengthOfCommand(words[word]) - 1) * opcodes];
    };
    for (int word = 0; word < end; word += lengthOfCommand(words[word])) {
        entryOf(word) = isOperationWord(words[word]) ? -1 : word;
    }
    for (int word = end; word < std::ssize(words) && !isOperationWord(words[word]);
         word += lengthOfCommand(words[word])) {
        entryOf(word) = -1;
    }
    std::erase(latest, -1);
    std::ranges::sort(latest);
    return latest;
}

} // namespace

std::vector<std::uint32_t> excerptOf(std::span<const std::uint32_t> words, Range range,
                                     std::span<const int> repeatedDmas)
{
    std::vector<std::uint32_t> excerpt;
    const auto append = [&](int first, int count) {
        excerpt.insert(excerpt.end(), words.begin() + first, words.begin() + first + count);
    };
    const auto restore = [&](int end, bool ofDma) {
        for (const int word : latestWrites(words, end)) {
            if (setsDmaRegister(words[word]) == ofDma) {
                append(word, lengthOfCommand(words[word]));
            }
        }
    };
    // These come first, since the number of cores decides where a table goes.
    restore(range.begin, false);
    for (const int dma : repeatedDmas) {
        restore(dma, true);
        append(dma, 1);
        excerpt.push_back(waitForAllDmas);
    }
    restore(range.begin, true);
    append(range.begin, range.size());
    excerpt.push_back(stopWord);
    return excerpt;
}

} // namespace weir::npu
