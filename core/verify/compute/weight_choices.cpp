#include "verify/compute/weight_choices.h"

#include "base/parallel.h"
#include "verify/compute/weight_stream.h"

#include <algorithm>

namespace weir::verify {
namespace {

constexpr std::array<std::pair<bool StreamChoices::*, UnconfirmedBehaviour>, 3> namedChoices = {{
    {&StreamChoices::hasOffsetOne, {"weight-offset-one", "A weight stream has a direct offset of 1.", true}},
    {&StreamChoices::hasNarrowRawSlice,
     {"weight-narrow-raw", "A weight stream has uncompressed indices of 6 bits or fewer, without a palette.", true}},
    {&StreamChoices::hasCodeBeyondWidth,
     {"weight-beyond-width", "A weight stream without a palette has a code wider than its stated width.", true}},
}};

bool beginsEarlier(BlobView a, BlobView b)
{
    return std::less()(a.data(), b.data());
}

} // namespace

void WeightChoices::report(FindingsLog& log, const Task& task) const
{
    std::vector<BlobView> all;
    for (const KernelStreams& kernel : m_kernels) {
        std::ranges::copy_if(kernel.streams, std::back_inserter(all), [](BlobView bytes) { return !bytes.empty(); });
    }
    std::ranges::stable_sort(all, beginsEarlier);
    // Only in a damaged file does one stream begin inside another. Leaving those out reads no byte twice.
    std::vector<BlobView> streams;
    for (const BlobView bytes : all) {
        if (streams.empty() || !beginsEarlier(bytes, streams.back().last(0))) {
            streams.push_back(bytes);
        }
    }
    std::vector<StreamChoices> choices(streams.size());
    parallelFor(static_cast<int>(streams.size()), [&](int index) {
        task.checkpoint();
        choices[index] = choicesIn(streams[index]);
    });

    for (const KernelStreams& kernel : m_kernels) {
        log.moveTo(kernel.segment, kernel.word);
        for (const auto& [choice, behaviour] : namedChoices) {
            const auto makesChoice = [&, isMade = choice](BlobView bytes) {
                const auto found = std::ranges::lower_bound(streams, bytes, beginsEarlier);
                return found != streams.end() && found->data() == bytes.data() &&
                       choices[found - streams.begin()].*isMade;
            };
            if (std::ranges::any_of(kernel.streams, makesChoice)) {
                log.use(behaviour);
            }
        }
    }
}

} // namespace weir::verify
