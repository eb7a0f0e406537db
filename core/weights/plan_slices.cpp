// A shortest path through groups of values, whose state is the mode of the current slice. The costs of all modes of
// the index lane travel in one vector.
#include "weights/slices.h"

#include <algorithm>

#ifdef WEIR_WITH_AVX2
#include <immintrin.h>
#endif

namespace weir::weights {
namespace {

constexpr std::size_t groupSize = 8;
constexpr int remainderWidths = 6;
constexpr int truncatedMode = remainderWidths; ///< The first; Rice modes come before.
constexpr int rawMode = 2 * remainderWidths;
constexpr int gapMode = rawMode + 1;
constexpr int modeCount = 16;
constexpr int runWidths = 4;
constexpr std::int16_t averageFiller = 5;

/// More than a group can cost in the best mode together with two headers, and small enough to add up in 16 bits.
constexpr std::int16_t impossible = 1000;

using Octet = std::int16_t __attribute__((vector_size(16)));

Octet lesser(Octet a, Octet b)
{
    return a < b ? a : b;
}

/// Bits for each mode.
struct alignas(32) Costs {
    Octet low;
    Octet high;

    [[nodiscard]] int operator[](int mode) const { return mode < 8 ? low[mode] : high[mode - 8]; }
    void set(int mode, int bits) { (mode < 8 ? low : high)[mode % 8] = static_cast<std::int16_t>(bits); }

    [[nodiscard]] Costs cappedBy(const Costs& cap) const { return {lesser(low, cap.low), lesser(high, cap.high)}; }
    friend Costs operator+(const Costs& a, const Costs& b) { return {a.low + b.low, a.high + b.high}; }
    friend Costs operator+(const Costs& a, std::int16_t b) { return {a.low + b, a.high + b}; }
    friend Costs operator-(const Costs& a, std::int16_t b) { return {a.low - b, a.high - b}; }

    [[nodiscard]] std::int16_t least() const
    {
        Octet all = lesser(low, high);
        all = lesser(all, __builtin_shufflevector(all, all, 4, 5, 6, 7, 0, 1, 2, 3));
        all = lesser(all, __builtin_shufflevector(all, all, 2, 3, 0, 1, 4, 5, 6, 7));
        return lesser(all, __builtin_shufflevector(all, all, 1, 0, 2, 3, 4, 5, 6, 7))[0];
    }
};

#ifdef WEIR_WITH_AVX2
/// Costs in one register, for the inner loop.
struct WideCosts {
    using Vector = std::int16_t __attribute__((vector_size(32)));
    Vector all;

    WideCosts() = default;
    WEIR_WITH_AVX2 explicit WideCosts(const Vector& vector) : all(vector) {}
    WEIR_WITH_AVX2 explicit WideCosts(const Costs& costs) { std::memcpy(&all, &costs, sizeof all); }

    WEIR_WITH_AVX2 explicit operator Costs() const { return std::bit_cast<Costs>(all); }

    [[nodiscard]] WEIR_WITH_AVX2 WideCosts cappedBy(const WideCosts& cap) const
    {
        return WideCosts(all < cap.all ? all : cap.all);
    }
    WEIR_WITH_AVX2 WideCosts operator+(const WideCosts& other) const { return WideCosts(all + other.all); }
    WEIR_WITH_AVX2 WideCosts operator+(std::int16_t bits) const { return WideCosts(all + bits); }
    WEIR_WITH_AVX2 WideCosts operator-(std::int16_t bits) const { return WideCosts(all - bits); }

    [[nodiscard]] WEIR_WITH_AVX2 std::int16_t least() const
    {
        const Octet half = lesser(__builtin_shufflevector(all, all, 0, 1, 2, 3, 4, 5, 6, 7),
                                  __builtin_shufflevector(all, all, 8, 9, 10, 11, 12, 13, 14, 15));
        return reinterpret_cast<Octet>(_mm_minpos_epu16(reinterpret_cast<__m128i>(half)))[0];
    }
};
#endif

const std::array<Costs, codeCount>& compressedCostsOfIndices()
{
    static const std::array<Costs, codeCount> table = [] {
        std::array<Costs, codeCount> costs{};
        for (int index = 0; index < codeCount; ++index) {
            costs[index] = Costs{} + impossible;
            for (int width = 0; width < remainderWidths; ++width) {
                const int quotient = index >> width;
                costs[index].set(width, quotient <= 31 ? quotient + 1 + width : impossible);
                costs[index].set(truncatedMode + width, quotient <= 2 ? std::min(quotient, 1) + 1 + width : impossible);
            }
        }
        return costs;
    }();
    return table;
}

Coding codingOf(int mode)
{
    if (mode < rawMode) {
        return mode < truncatedMode ? Coding::Rice : Coding::Truncated;
    }
    return mode == rawMode ? Coding::Raw : Coding::Gap;
}

/// With `RunModes` choices for the run lane, where 1 means that there is no such lane.
template <int RunModes>
class SlicePlanner {
public:
    SlicePlanner(const Lanes& lanes, const Alphabet& alphabet, std::span<const Symbol> symbols)
        : m_lanes(lanes), m_alphabet(alphabet), m_groups((lanes.values.size() + groupSize - 1) / groupSize),
          m_excess(std::make_unique_for_overwrite<State[]>(m_groups))
    {
        const auto indices = alphabet.indices(symbols);
        const auto& compressed = compressedCostsOfIndices();
        for (const Symbol& symbol : symbols) {
            const int index = indices[symbol.code];
            Costs costs = compressed[index];
            costs.set(rawMode, index < alphabet.rawLimit ? alphabet.rawBits : impossible);
            costs.set(gapMode, RunModes == 1 && symbol.weight == 0 ? 0 : impossible);
            m_weightCosts[slotOf(symbol.weight)] = costs;
        }
        const int header = sliceHeaderBits + (RunModes > 1 ? averageFiller : 0);
        m_opening = Costs{} + static_cast<std::int16_t>(header + averageFiller);
        m_opening.set(rawMode, header);
        m_opening.set(gapMode, gapBits + alphabet.blockBits());
        m_groupCosts.set(gapMode, groupSize / 8);
    }

    SlicePlan plan([[maybe_unused]] InstructionSet instructions)
    {
#ifdef WEIR_WITH_AVX2
        if (instructions == InstructionSet::Avx2) {
            return planWithAvx2();
        }
#endif
        return planIn<Costs>();
    }

private:
    using State = std::array<Costs, RunModes>;

#ifdef WEIR_WITH_AVX2
    WEIR_WITH_AVX2 SlicePlan planWithAvx2() { return planIn<WideCosts>(); }
#endif

    template <typename Register>
    SlicePlan planIn()
    {
        const int bits = m_alphabet.blockBits() + searchForwards<Register>();
        return {traceBack(), bits};
    }

    template <typename Register>
    [[nodiscard]] Register indexCosts(std::span<const std::int16_t> values) const
    {
        Register sum(m_groupCosts);
        const auto add = [&](std::size_t i) { sum = sum + Register(m_weightCosts[slotOf(values[i])]); };
        if (values.size() == groupSize) {
#pragma GCC unroll 16
            for (std::size_t i = 0; i < groupSize; ++i) {
                add(i);
            }
        } else {
            for (std::size_t i = 0; i < values.size(); ++i) {
                add(i);
            }
        }
        return sum;
    }

    [[nodiscard]] std::array<int, RunModes> runCosts(std::size_t begin, std::size_t end) const
    {
        std::array<int, RunModes> bits{};
        if constexpr (RunModes > 1) {
            for (std::size_t i = begin == 0 ? 0 : begin + 1; i <= end; ++i) {
#pragma GCC unroll 4
                for (int width = 0; width < RunModes; ++width) {
                    bits[width] += (m_lanes.runs[i] >> width) + 1 + width;
                }
            }
        }
        return bits;
    }

    /// Notes, for each group, how far each mode is then behind the best. Returns the bits of the best at the end.
    template <typename Register>
    int searchForwards()
    {
        const std::span<const std::int16_t> values = m_lanes.values;
        const Register opening(m_opening);
        std::array<Register, RunModes> state;
        state.fill(opening);
        State* excess = m_excess.get();
        int total = 0;
        for (std::size_t begin = 0; begin < values.size(); begin += groupSize, ++excess) {
            const std::size_t end = std::min(begin + groupSize, values.size());
            const auto indices = indexCosts<Register>(values.subspan(begin, end - begin));
            const std::array<int, RunModes> runs = runCosts(begin, end);
            const int leastRuns = *std::min_element(runs.begin(), runs.end());

            Register best;
#pragma GCC unroll 4
            for (int width = 0; width < RunModes; ++width) {
                const auto extra = static_cast<std::int16_t>(std::min<int>(runs[width] - leastRuns, impossible));
                state[width] = state[width].cappedBy(opening) + (indices + extra);
                best = width == 0 ? state[0] : best.cappedBy(state[width]);
            }
            const std::int16_t least = best.least();
#pragma GCC unroll 4
            for (int width = 0; width < RunModes; ++width) {
                state[width] = state[width] - least;
                (*excess)[width] = static_cast<Costs>(state[width]);
            }
            total += least + leastRuns;
        }
        return total;
    }

    [[nodiscard]] int excess(std::size_t group, int choice) const
    {
        return m_excess[group][choice / modeCount][choice % modeCount];
    }

    [[nodiscard]] std::vector<CodedSlice> traceBack() const
    {
        std::vector<CodedSlice> slices;
        for (std::size_t end = m_groups; end > 0;) {
            int choice = 0;
            while (excess(end - 1, choice) != 0) {
                ++choice;
            }
            const int mode = choice % modeCount;
            std::size_t begin = end - 1;
            while (begin > 0 && excess(begin - 1, choice) <= m_opening[mode]) {
                --begin;
            }
            slices.push_back({
                .count = static_cast<int>(std::min(end * groupSize, m_lanes.values.size()) - begin * groupSize),
                .coding = codingOf(mode),
                .width = mode == rawMode ? m_alphabet.rawBits : mode % remainderWidths,
                .runWidth = choice / modeCount,
            });
            end = begin;
        }
        std::reverse(slices.begin(), slices.end());
        return slices;
    }

    const Lanes& m_lanes;
    const Alphabet& m_alphabet;
    std::size_t m_groups;
    std::unique_ptr<State[]> m_excess;
    Costs m_groupCosts{};
    Costs m_opening; ///< Of a new slice.
    std::array<Costs, codeCount> m_weightCosts;
};

} // namespace

SlicePlan planSlices(const Lanes& lanes, const Alphabet& alphabet, std::span<const Symbol> symbols,
                     InstructionSet instructions)
{
    return lanes.runs.empty() ? SlicePlanner<1>(lanes, alphabet, symbols).plan(instructions)
                              : SlicePlanner<runWidths>(lanes, alphabet, symbols).plan(instructions);
}

} // namespace weir::weights
