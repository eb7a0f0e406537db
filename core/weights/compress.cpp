// A piece is cut into parts that are short enough to be one slice. For each part the promising approaches are planned
// (with or without a palette, with or without runs of zeros), and the one with the fewest bits is kept.

#include "weights/compress.h"

#include "base/invariant.h"
#include "base/parallel.h"

#include <algorithm>
#include <optional>

namespace weir::weights {
namespace {

constexpr int endMarkerBits = 3;
constexpr int usualFillerBits = 8;
/// In so short a piece the estimates cannot rank the approaches, and planning costs little.
constexpr std::size_t mostWeightsToPlanEveryWay = 1024;

void ensureInRange(std::span<const std::int16_t> weights)
{
    std::uint16_t magnitudes = 0;
    for (const std::int16_t weight : weights) {
        magnitudes |= std::max<std::int16_t>(weight, -weight);
    }
    ensure(magnitudes <= 255, "weights lie between -255 and 255");
}

/// Weights split into those that are not zero and the runs between them.
class SparseWeights {
public:
    explicit SparseWeights(std::span<const std::int16_t> weights)
        : m_values(weights.size() + 1), m_runs(weights.size() + 1)
    {
        std::size_t count = 0;
        unsigned run = 0;
        for (const std::int16_t weight : weights) {
            const unsigned isValue = weight != 0 ? 1 : 0;
            m_values[count] = weight;
            m_runs[count] = run;
            count += isValue;
            run = (run + 1) & (isValue - 1);
        }
        m_runs[count] = run;
        if (count == 0) {
            // A slice cannot be empty, so the last zero is spelt as a value.
            --m_runs[0];
            count = 1;
        }
        m_values.resize(count);
        m_runs.resize(count + 1);
    }

    [[nodiscard]] Lanes lanes() const { return {m_values, m_runs}; }

private:
    std::vector<std::int16_t> m_values;
    std::vector<std::uint16_t> m_runs;
};

/// One way to code a piece, with an estimate of its size.
struct Approach {
    Alphabet alphabet;
    std::span<const Symbol> symbols;
    bool hasRuns = false;
    int laneBits = 0;
    bool hasGaps = false;

    [[nodiscard]] int openingBits() const { return sliceHeaderBits + usualFillerBits + alphabet.blockBits(); }
    [[nodiscard]] int bits() const { return laneBits + openingBits(); }
};

int estimateRunBits(int values, int zeros)
{
    int least = values + zeros;
    for (int width = 1; width <= 3; ++width) {
        // On average, the remainder takes nearly half a quotient from each run.
        least = std::min(least, values * (1 + width) + std::max(0, (zeros >> width) - values / 3));
    }
    return least;
}

/// Long stretches of zeros, as padding leaves them. Each can be a slice of its own.
struct Gaps {
    int count = 0;
    int zeros = 0;

    [[nodiscard]] int bits() const { return count * (gapBits + sliceHeaderBits) + zeros / 8; }
};

int zerosAmong(std::span<const Symbol> symbols)
{
    return symbols.front().weight == 0 ? symbols.front().count : 0;
}

Gaps gapsIn(std::span<const std::int16_t> weights, std::span<const Symbol> symbols)
{
    constexpr int step = 32;
    if (zerosAmong(symbols) < 2 * step) {
        return {};
    }
    constexpr std::array<std::int16_t, step> zeros{};
    Gaps gaps;
    int run = 0;
    for (std::size_t first = 0; first + step <= weights.size(); first += step) {
        run = std::ranges::equal(weights.subspan(first, step), zeros) ? run + 1 : 0;
        gaps.count += run == 2 ? 1 : 0;
        gaps.zeros += run == 2 ? 2 * step : run > 2 ? step : 0;
    }
    return gaps;
}

/// With and without a palette, and each of those with and without runs if there are zeros enough. The best is first.
std::vector<Approach> approachesFor(std::span<const Symbol> symbols, int count, Gaps gaps, bool conservative)
{
    static constexpr std::array<Symbol, 1> loneZero = {{{0, zeroCode, 1}}};
    std::vector<Approach> approaches;
    std::vector<Symbol> outsideGaps(symbols.begin(), symbols.end());
    outsideGaps.front().count = std::max(symbols.front().count - gaps.zeros, 1);
    for (const Proposal& proposal : proposeAlphabets(outsideGaps, conservative)) {
        approaches.push_back({proposal.alphabet, symbols, false, proposal.indexBits + gaps.bits(), gaps.count > 0});
    }
    // Runs cost a bit for every weight, and a zero saves at most nine.
    if (const int zeros = zerosAmong(symbols); zeros > count / 10) {
        const std::span<const Symbol> indexed = zeros == count ? std::span<const Symbol>(loneZero) : symbols.subspan(1);
        for (const Proposal& proposal : proposeAlphabets(indexed, conservative)) {
            approaches.push_back(
                {proposal.alphabet, indexed, true, proposal.indexBits + estimateRunBits(count - zeros, zeros)});
        }
    }
    std::stable_sort(approaches.begin(), approaches.end(),
                     [](const Approach& a, const Approach& b) { return a.bits() < b.bits(); });
    return approaches;
}

/// Whether changes of mode might let `other` overtake the approach that is best in one mode.
bool isWorthPlanning(const Approach& other, const Approach& best)
{
    // Changes of mode do much of the work of runs and of a palette, but the estimates do not count them.
    const bool isSimpler = (best.hasRuns && !other.hasRuns) || other.alphabet.paletteSize < best.alphabet.paletteSize;
    const bool mayBeatGaps = best.hasGaps && other.hasRuns && other.bits() <= best.bits() + best.bits() / 8;
    return mayBeatGaps || (isSimpler && other.bits() <= best.bits() + best.bits() / 2);
}

} // namespace

PiecePlan::PiecePlan(std::span<const std::int16_t> weights, bool conservative, InstructionSet instructions)
    : m_partLength(longestSlice), m_instructions(instructions)
{
    if (weights.size() > longestSlice) {
        // Equal parts of whole micro-blocks.
        constexpr std::size_t microBlock = 64;
        const std::size_t count = ceilDiv(weights.size(), roundDown<std::size_t>(longestSlice, microBlock));
        m_partLength = roundUp(ceilDiv(weights.size(), count), microBlock);
    }
    m_parts.resize(ceilDiv(weights.size(), m_partLength));
    parallelFor(static_cast<int>(m_parts.size()),
                [&](int part) { m_parts[part] = planPart(weightsOf(part, weights), conservative); });
}

std::span<const std::int16_t> PiecePlan::weightsOf(std::size_t part, std::span<const std::int16_t> all) const
{
    const auto rest = all.subspan(part * m_partLength);
    return rest.first(std::min(m_partLength, rest.size()));
}

PiecePlan::Part PiecePlan::planPart(std::span<const std::int16_t> weights, bool conservative) const
{
    compiledFor(m_instructions, [&] { ensureInRange(weights); });
    const std::vector<Symbol> symbols = symbolsOf(weights);
    const std::vector<Approach> approaches =
        approachesFor(symbols, static_cast<int>(weights.size()), gapsIn(weights, symbols), conservative);
    std::optional<SparseWeights> sparse;
    const auto lanesFor = [&](const Approach& approach) {
        if (approach.hasRuns && !sparse) {
            sparse.emplace(weights);
        }
        return approach.hasRuns ? sparse->lanes() : Lanes{weights, {}};
    };

    const Approach* chosen = &approaches.front();
    SlicePlan best = planSlices(lanesFor(*chosen), chosen->alphabet, chosen->symbols, m_instructions);
    for (const Approach& approach : std::span(approaches).subspan(1)) {
        if (weights.size() <= mostWeightsToPlanEveryWay || isWorthPlanning(approach, approaches.front())) {
            SlicePlan plan = planSlices(lanesFor(approach), approach.alphabet, approach.symbols, m_instructions);
            if (plan.bits < best.bits) {
                best = std::move(plan);
                chosen = &approach;
            }
        }
    }
    const int bits = measureSlices(lanesFor(*chosen), chosen->alphabet, best.slices, m_instructions);
    return {chosen->alphabet, std::move(best.slices), chosen->hasRuns, bits};
}

std::int64_t PiecePlan::bits() const
{
    std::int64_t bits = 0;
    for (const Part& part : m_parts) {
        bits += part.bits;
    }
    return bits;
}

BitString PiecePlan::write(std::span<const std::int16_t> weights) const
{
    BitString written(bits(), [&](BitWriter& out) {
        for (std::size_t index = 0; index < m_parts.size(); ++index) {
            const Part& part = m_parts[index];
            const std::span<const std::int16_t> values = weightsOf(index, weights);
            const std::optional<SparseWeights> sparse =
                part.hasRuns ? std::make_optional<SparseWeights>(values) : std::nullopt;
            writeSlices(sparse ? sparse->lanes() : Lanes{values, {}}, part.alphabet, part.slices, m_instructions, out);
        }
    });
    ensure(written.size() == bits(), "weights take the bits that were planned");
    return written;
}

Bytes streamBytesFor(std::int64_t bits)
{
    return bits == 0 ? 0 : roundUp(ceilDiv(bits + endMarkerBits, 8), alignment);
}

void appendStreamOf(std::int64_t bits, const std::function<void(BitWriter&)>& write, Blob& out)
{
    const std::size_t start = out.size();
    const Bytes bytes = streamBytesFor(bits);
    out.resize(start + bytes + BitString::spareBytes);
    BitWriter writer(out.data() + start);
    write(writer);
    while (writer.bits() < 8 * bytes) {
        writer.put(lowBits(8), 8);
    }
    out.resize(start + bytes);
}

std::int64_t affordablePieces(const Values& weights, double share, bool conservative)
{
    const std::vector<std::int16_t> sample = weights.sample();
    const double step = static_cast<double>(weights.size()) / static_cast<double>(sample.size());
    ensureInRange(sample);
    const std::vector<Symbol> symbols = symbolsOf(sample);
    const std::vector<Approach> approaches = approachesFor(symbols, static_cast<int>(sample.size()), {}, conservative);
    const auto laneBits = [&](const Approach& approach) { return static_cast<double>(approach.laneBits) * step; };
    const double budget = (laneBits(approaches.front()) + approaches.front().openingBits()) * (1 + share);

    double most = 1;
    for (const Approach& approach : approaches) {
        most = std::max(most, (budget - laneBits(approach)) / approach.openingBits());
    }
    return static_cast<std::int64_t>(most);
}

} // namespace weir::weights
