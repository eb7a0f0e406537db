#include "verify/rules/overlays.h"

#include "verify/rules/operands.h"

#include <algorithm>

namespace weir::verify {
namespace {

/// How many kernels may lie between two stripes of one operation.
constexpr int longestRound = 256;

/// What the stripes of one operation and depth slice have in common.
using StripeKey = std::array<std::int64_t, 14>;

StripeKey stripeKeyOf(const isa::Kernel& kernel)
{
    const isa::Arithmetic& arithmetic = kernel.arithmetic;
    return {static_cast<int>(arithmetic.kind),
            arithmetic.kind == isa::KernelKind::AveragePool ? 0 : arithmetic.outputScale.multiplier,
            kernel.weights.bytes(),
            kernel.scales.region == isa::constantsRegion ? kernel.scales.cores[0].begin : -1,
            kernel.window.y.extent(),
            kernel.window.y.stride,
            kernel.size.width,
            kernel.size.depth,
            kernel.ifmDepth,
            kernel.ifm.zeroPoint,
            kernel.ofm.zeroPoint,
            static_cast<int>(kernel.ifm.type),
            static_cast<int>(kernel.ofm.type),
            kernel.ifm.region};
}

/// Whether the input of `lower` goes on where that of `upper` stops. A box of one row may go on along that row, and
/// need not have a true row stride.
bool readsOn(const isa::Kernel& upper, const isa::Kernel& lower)
{
    const isa::WindowAxis& y = upper.window.y;
    const int rows = (upper.size.height * y.stride - y.padBefore + lower.window.y.padBefore) /
                     (upper.window.upscale == isa::Upscale::None ? 1 : 2);
    const isa::FeatureMap& map = upper.ifm;
    const Extent box = upper.ifmSize();
    const Bytes pixel =
        map.layout == isa::Layout::Nhwc ? map.strideX : roundUp(box.depth, isa::brickDepth) * isa::bytesOf(map.type);
    const Bytes step = lower.ifm.bases[0] - map.bases[0];
    const isa::WindowAxis& x = upper.window.x;
    const Bytes columns = upper.size.width * x.stride - x.padBefore + lower.window.x.padBefore;
    if (box.height == 1 && columns > 0 && step == columns * map.strideX) {
        return true;
    }
    return rows > 0 && (step == rows * map.strideY || (box.height == 1 && step == pixel * box.width * rows));
}

class OverlayFinder {
public:
    OverlayFinder(const Stream& stream, Effort& effort) : m_stream(stream), m_effort(effort)
    {
        std::map<StripeKey, int> keys;
        m_stripes.reserve(stream.commands.size());
        for (const isa::Command& command : stream.commands) {
            if (const auto* kernel = std::get_if<isa::Kernel>(&command.action)) {
                const int key = keys.try_emplace(stripeKeyOf(*kernel), static_cast<int>(keys.size())).first->second;
                m_stripes.push_back({kernel, wordOf(command), key, inputOf(*kernel).hull(), outputOf(*kernel).hull()});
            }
        }
        m_filled.resize(keys.size());
    }

    void run(Log& log)
    {
        for (int i = 0; i < std::ssize(m_stripes); ++i) {
            link(i);
        }
        std::for_each(m_stripes.begin(), m_stripes.end(), [this](Stripe& stripe) { dropChancePair(stripe); });
        std::vector<int> unfinished; // The newest stripe of each operation that has more to come.
        for (int i = 0; i < std::ssize(m_stripes); ++i) {
            const Stripe& stripe = m_stripes[i];
            const bool refills = m_filled[stripe.key].overlaps(stripe.output);
            m_filled[stripe.key] = m_filled[stripe.key].hull(stripe.output);
            if (!refills && std::any_of(unfinished.begin(), unfinished.end(), [&](int reader) {
                    return overwrites(stripe, m_stripes[reader]) && !feeds(i, m_stripes[reader].key);
                })) {
                log.moveTo(m_stream.segment, stripe.word);
                log.use(outputOverInput);
            }
            std::erase(unfinished, stripe.previous);
            if (stripe.hasNext) {
                unfinished.push_back(i);
            }
        }
    }

private:
    struct Stripe {
        const isa::Kernel* kernel;
        int word;
        int key;
        ByteRange input; ///< Once it is linked, with that of the stripes before it.
        ByteRange output;
        int previous = -1;
        bool hasNext = false;
    };

    [[nodiscard]] Footprint inputOf(const isa::Kernel& kernel) const
    {
        return {m_stream.spaceOf(kernel.ifm.region), kernel.ifm, Box::whole(kernel.ifmSize())};
    }

    [[nodiscard]] Footprint outputOf(const isa::Kernel& kernel) const
    {
        return {m_stream.spaceOf(kernel.ofm.region), kernel.ofm, Box::whole(kernel.size)};
    }

    /// Finds the stripe before this one. There is none if its input has been written since.
    void link(int index)
    {
        Stripe& stripe = m_stripes[index];
        for (int i = index - 1; i >= std::max(0, index - longestRound); --i) {
            Stripe& earlier = m_stripes[i];
            if (earlier.kernel->ofm.region == stripe.kernel->ifm.region && earlier.output.overlaps(stripe.input)) {
                return;
            }
            if (earlier.key == stripe.key && !earlier.hasNext &&
                (readsOn(*earlier.kernel, *stripe.kernel) || readsOn(*stripe.kernel, *earlier.kernel))) {
                earlier.hasNext = true;
                stripe.previous = i;
                stripe.input = stripe.input.hull(earlier.input);
                return;
            }
        }
    }

    /// Two tensors may adjoin by chance, so an operation of only two stripes must write on where it stopped too.
    void dropChancePair(Stripe& second)
    {
        if (second.previous < 0 || second.hasNext || m_stripes[second.previous].previous >= 0) {
            return;
        }
        Stripe& first = m_stripes[second.previous];
        if (-first.output.intersection(second.output).size() >= std::abs(second.kernel->ofm.strideY)) {
            first.hasNext = false;
            second.previous = -1;
        }
    }

    bool overwrites(const Stripe& writer, const Stripe& reader)
    {
        const isa::Kernel& kernel = *writer.kernel;
        if (kernel.ofm.region != reader.kernel->ifm.region || !writer.output.overlaps(reader.input) ||
            isInPlace(kernel, kernel.ifm, kernel.ifmSize()) ||
            (kernel.readsIfm2() && isInPlace(kernel, kernel.ifm2, kernel.ifm2Size()))) {
            return false;
        }
        const Footprint output = outputOf(kernel);
        for (const Stripe* read = &reader; read != nullptr && writer.output.overlaps(read->input);
             read = read->previous < 0 ? nullptr : &m_stripes[read->previous]) {
            m_effort.spend();
            if (output.overlaps(inputOf(*read->kernel), m_effort)) {
                return true;
            }
        }
        return false;
    }

    /// Whether that operation goes on to read what the stripe wrote, as when several writers share a rolling buffer.
    bool feeds(int writer, int readerKey)
    {
        const Footprint output = outputOf(*m_stripes[writer].kernel);
        const auto first = m_stripes.begin() + writer + 1;
        return std::any_of(first, first + std::min<std::ptrdiff_t>(longestRound, m_stripes.end() - first),
                           [&](const Stripe& later) {
                               return later.key == readerKey && output.overlaps(inputOf(*later.kernel), m_effort);
                           });
    }

    const Stream& m_stream;
    Effort& m_effort;
    std::vector<Stripe> m_stripes;
    std::vector<ByteRange> m_filled; ///< For each key, what its kernels have written.
};

} // namespace

void noteOverlays(const Stream& stream, Effort& effort, Log& log)
{
    OverlayFinder(stream, effort).run(log);
}

} // namespace weir::verify
