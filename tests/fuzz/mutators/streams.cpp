#include "formats/formats.h"
#include "fuzz/mutators/mutators.h"

#include <algorithm>
#include <cstring>

namespace weir::fuzz {
namespace {

/// The lower half of a command is its code, and the upper half its parameter. Some have a word of payload.
void changeWords(std::vector<std::uint32_t>& words, Dice& dice)
{
    const int at = anyIndexOf(words, dice);
    const int other = anyIndexOf(words, dice);
    const int length = std::min(dice.between(1, 12), static_cast<int>(words.size()) - std::max(at, other));
    std::uint32_t& word = words[at];
    const bool isPayload = at > 0 && (words[at - 1] & 0xFF00U) == 0x4000U;
    switch (dice.between(0, 9)) {
    case 0: word = (word & 0xFFFF0000U) | (words[other] & 0xFFFFU); break;
    case 1: std::memmove(&word, &words[other], length * sizeof word); break;
    case 2: word ^= 1U << dice.between(0, 31); break;
    case 3:
    case 4: word ^= 1U << dice.between(16, 31); break;
    default:
        const auto value = static_cast<std::uint32_t>(oddNumber(isPayload ? word : word >> 16, dice));
        word = isPayload ? value * dice.among({1, 16}) : (word & 0xFFFFU) | value << 16;
    }
}

} // namespace

bool changeStream(Blob& file, Dice& dice)
{
    const Result<Model> model = formats::readModel(share(file));
    std::vector<SharedBlob> parts;
    for (const Operator& op : model ? model->operators : IdVector<OperatorId, Operator>()) {
        const TensorId id = op.input(dice.chance(85) ? 0 : 1);
        if (isNpuOperator(op) && !model->ptePart && exists(id) && model->tensors[id].isConstant() &&
            model->tensors[id].data->size() >= 4) {
            parts.push_back(model->tensors[id].data);
        }
    }
    const formats::Package program = model && model->ptePart ? *formats::readPackage(*model) : formats::Package();
    for (const formats::PackageStep& step : program.steps) {
        if (const SharedBlob& part = dice.chance(85) ? step.payload : step.constants; part && part->size() >= 4) {
            parts.push_back(part);
        }
    }
    if (parts.empty()) {
        return false;
    }
    const SharedBlob part = dice.among(parts);
    // The reader rewrites some constants, such as booleans, so the file may lack these bytes.
    const auto place = std::search(file.begin(), file.end(), part->begin(), part->end());
    if (place == file.end()) {
        return false;
    }
    std::vector<std::uint32_t> words(part->size() / 4);
    std::memcpy(words.data(), part->data(), 4 * words.size());
    do {
        changeWords(words, dice);
    } while (dice.chance(40));
    std::memcpy(&*place, words.data(), 4 * words.size());
    return true;
}

} // namespace weir::fuzz
