// Each size that is tried costs a search, so the first are guesses: memory and time go roughly with the number of
// pixels. If those miss, it bisects.

#include "advise/largest_input.h"

#include "advise/changes.h"
#include "edit/edit.h"
#include "edit/image_input.h"
#include "model/edit_record.h"

namespace weir::advise {
namespace {

constexpr int mostGuesses = 3;

double pixelsOf(ImageSize size)
{
    return 1.0 * size.height * size.width;
}

/// How many times its budget the worst of the needs that shrink with the input is.
double loadOf(const Option& option)
{
    double load = 0;
    for (const Resource resource : {Resource::Limit, Resource::Sram, Resource::Time}) {
        const FirmwareNeeds& needs = resource == Resource::Time ? option.result.needs : option.result.smallest;
        if (const std::optional<double> budget = budgetOf(option.settings, resource)) {
            load = std::max(load, amountOf(needs, resource) / std::max(*budget, 1e-9));
        }
    }
    return load;
}

/// Those that the model's shapes allow.
std::vector<ImageSize> possibleSizes(const std::shared_ptr<const Model>& source, ModelEdits edits, ImageSize present)
{
    std::vector<ImageSize> sizes = sizesBelow(present);
    std::erase_if(sizes, [&](ImageSize size) {
        edits.inputSize = size;
        return !edit::applyEdits(source, edits);
    });
    return sizes;
}

std::optional<Option> largestThatFits(Compiler& compiler, const Candidate& base, const std::vector<ImageSize>& sizes,
                                      double likelyPixels, const Task& task)
{
    std::optional<Option> largest;
    std::ptrdiff_t low = 0;
    std::ptrdiff_t high = std::ssize(sizes);
    for (int tries = 0; low < high; ++tries) {
        const std::ptrdiff_t guess = std::ranges::upper_bound(sizes, likelyPixels, {}, pixelsOf) - sizes.begin() - 1;
        const std::ptrdiff_t next = tries < mostGuesses ? std::clamp(guess, low, high - 1) : (low + high) / 2;
        const Candidate candidate = withInputSize(base, sizes[next]);
        const Result<Assessment> result = compiler.assessOnce(candidate.settings, task);
        if (result) {
            likelyPixels = pixelsOf(sizes[next]) / std::max(loadOf({candidate, *result}), 1e-9);
        }
        if (result && result->fits()) {
            largest = Option{candidate, *result};
            low = next + 1;
        } else {
            high = next;
        }
    }
    return largest;
}

} // namespace

std::optional<Option> withLargestInput(Compiler& compiler, const Compilation& present, const Option& base, bool mayCut,
                                       const Task& task)
{
    const std::shared_ptr<const Model> source = present.model->edits ? present.model->edits->source : present.model;
    const Result<edit::ImageInputs> images = edit::imageInputsOf(*source);
    // The weights do not shrink.
    const std::optional<Bytes> flash = base.settings.effectiveBudgets().flashBytes;
    if (!images || present.isTosa() || (flash && present.analysis.totals.constantBytes > *flash)) {
        return std::nullopt;
    }
    std::vector<Candidate> bases;
    if (mayCut && base.settings.edits.cutAt.empty()) {
        std::ranges::transform(cutPointsOf(present), std::back_inserter(bases),
                               [&](const CutPoint& cut) { return withCut(base, cut, *source); });
    }
    bases.insert(base.result.missingKernels > 0 ? bases.end() : bases.begin(), base);

    const ImageSize size = base.settings.edits.inputSize.value_or(images->size);
    for (const Candidate& candidate : bases) {
        if (const std::vector<ImageSize> sizes = possibleSizes(source, candidate.settings.edits, size);
            !sizes.empty()) {
            return largestThatFits(compiler, candidate, sizes, pixelsOf(size) / std::max(loadOf(base), 1e-9), task);
        }
    }
    return std::nullopt;
}

} // namespace weir::advise
