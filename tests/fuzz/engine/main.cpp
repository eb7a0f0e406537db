// What libFuzzer calls. tests/fuzz/run starts it: fuzzer --target=NAME --folder=DIR [libFuzzer's arguments].

#include "base/files.h"
#include "base/parallel.h"
#include "formats/formats.h"
#include "fuzz/engine/seeds.h"
#include "fuzz/mutators/mutators.h"
#include "fuzz/targets/targets.h"
#include "support/tflite_writer.h"

#include <algorithm>
#include <cctype>
#include <ctime>

// NOLINTBEGIN(readability-identifier-naming): libFuzzer chose these names.

extern "C" std::size_t LLVMFuzzerMutate(std::uint8_t* data, std::size_t size, std::size_t room);

namespace {

using namespace weir;

struct Job {
    std::string target;
    std::filesystem::path folder; ///< Holds `corpus` and `findings`.
    fuzz::Trial trial = nullptr;
};

Job& job()
{
    static Job only;
    return only;
}

void save(const std::filesystem::path& path, BlobView bytes)
{
    if (const Result<> written = writeFile(path, bytes); !written) {
        throw std::runtime_error(written.error().message);
    }
}

/// One input is kept for each kind of message, and the search goes on.
void keepFinding(std::string_view message, BlobView input)
{
    std::string kind(message);
    std::erase_if(kind, [](unsigned char c) { return std::isalpha(c) == 0; });
    const auto path = job().folder / "findings" / fmt::format("error-{:016x}", std::hash<std::string>()(kind));
    if (std::error_code absent; input.size() < std::filesystem::file_size(path, absent)) {
        fmt::print(stderr, "FINDING {}: {}\n", path.string(), message);
        save(path, input);
    }
}

/// Tries a few times for a change that validation lets through, since a refusal teaches little.
template <typename Change>
Blob validIfPossible(BlobView input, fuzz::Dice& dice, const Change& change)
{
    Blob file;
    for (int tries = dice.between(1, 8); tries > 0; --tries) {
        file = tflite::writeModel(change());
        tries = formats::readModel(share(file)) ? 0 : tries;
    }
    const BlobView settings = input.last(fuzz::settingsBytes);
    file.insert(file.end(), settings.begin(), settings.end());
    return file;
}

/// False if it is left to libFuzzer.
bool changeStructure(Blob& input, fuzz::Dice& dice)
{
    const int kind = dice.between(0, 99);
    if (job().target == "compiled") {
        return kind < 65 ? fuzz::changeStream(input, dice) : kind < 92 && fuzz::changeField(input, dice);
    }
    if (job().target != "model" || kind < 8) {
        return false;
    }
    const auto model = formats::readModel(share(input));
    if (!model || kind < 28 || model->dialect != Dialect::Tflite) {
        return fuzz::changeField(input, dice);
    }
    input = validIfPossible(input, dice, [&] { return fuzz::changedModel(*model, dice); });
    input.back() = dice.chance(30) ? dice.between(0, 255) : input.back();
    return true;
}

std::size_t handBack(const Blob& bytes, std::uint8_t* place, std::size_t room)
{
    return std::copy_n(bytes.begin(), std::min(bytes.size(), room), place) - place;
}

} // namespace

extern "C" int LLVMFuzzerInitialize(const int* count, char*** arguments)
{
    for (const std::string_view argument : std::span(*arguments, *count)) {
        const std::string_view value = argument.substr(argument.find('=') + 1);
        job().target = argument.starts_with("--target=") ? value : job().target;
        job().folder = argument.starts_with("--folder=") ? value : job().folder;
    }
    job().trial = fuzz::trialNamed(job().target);
    if (job().trial == nullptr) {
        fmt::print(stderr, "give --target=model, compiled, weights, ini, project, npy or log\n");
        std::exit(2);
    }
    if (const auto corpus = job().folder / "corpus"; !job().folder.empty() && !std::filesystem::exists(corpus)) {
        int index = 0;
        for (const Blob& seed : fuzz::seedsOf(job().target)) {
            save(corpus / fmt::format("seed-{}", index++), seed);
        }
    }
    return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size)
{
    const std::clock_t start = std::clock();
    try {
        // Coverage would otherwise depend on which thread took what.
        withThreadLimit(1, [&] { job().trial({data, size}); });
    } catch (const std::exception& error) {
        if (job().folder.empty()) {
            throw;
        }
        keepFinding(error.what(), {data, size});
        return -1;
    }
    // The offspring of a slow input would take all the time.
    return std::clock() - start > CLOCKS_PER_SEC / 2 ? -1 : 0;
}

extern "C" std::size_t LLVMFuzzerCustomMutator(std::uint8_t* data, std::size_t size, std::size_t room, unsigned seed)
{
    fuzz::Dice dice(seed);
    Blob input(data, data + size);
    return size > 8 && changeStructure(input, dice) ? handBack(input, data, room) : LLVMFuzzerMutate(data, size, room);
}

extern "C" std::size_t LLVMFuzzerCustomCrossOver(const std::uint8_t* firstData, std::size_t firstSize,
                                                 const std::uint8_t* secondData, std::size_t secondSize,
                                                 std::uint8_t* result, std::size_t room, unsigned seed)
{
    constexpr int mostOperators = 12;
    fuzz::Dice dice(seed);
    Blob head(firstData, firstData + firstSize);
    const Blob tail(secondData, secondData + secondSize);
    if (job().target == "model" || job().target == "compiled") {
        const auto first = formats::readModel(share(head));
        const auto second = formats::readModel(share(tail));
        if (!first || !second || job().target != "model" || dice.chance(60) ||
            first->operators.count() + second->operators.count() > mostOperators) {
            return 0;
        }
        head = validIfPossible(head, dice, [&] { return fuzz::joinedModels(*first, *second, dice); });
    } else {
        head.resize(dice.between(0, static_cast<int>(firstSize)));
        head.insert(head.end(), tail.begin() + dice.between(0, static_cast<int>(secondSize)), tail.end());
    }
    return handBack(head, result, room);
}

// NOLINTEND(readability-identifier-naming)
