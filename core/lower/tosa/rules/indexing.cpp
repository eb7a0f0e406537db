#include "lower/kernels/gather.h"
#include "lower/kernels/logic.h"
#include "lower/kernels/reduction.h"
#include "lower/tosa/rules/rule_groups.h"

#include <algorithm>
#include <numeric>

// GATHER and SCATTER, whose tables are [N, K, C] and whose indices are [N, W].
namespace weir::lower::tosa {
namespace {

constexpr std::int64_t mostMaskedElements = std::int64_t{1} << 24;

bool hasConstantIndices(const Pattern& pattern)
{
    return pattern.input(1).isConstant();
}

/// The row that each constant index names, counted through all the tables.
std::vector<int> indexedRowsOf(const Pattern& pattern)
{
    std::vector<int> rows = pattern.integers(1);
    for (int i = 0; i < std::ssize(rows); ++i) {
        rows[i] += i / pattern.input(1).shape[1] * pattern.input().shape[1];
    }
    return rows;
}

Finding indexOutOfRange(const Pattern& pattern)
{
    const auto [lowest, highest] = std::ranges::minmax(pattern.integers(1));
    return findingIf(lowest < 0 || highest >= pattern.input().shape[1], "One is {}, for {} rows.",
                     lowest < 0 ? lowest : highest, pattern.input().shape[1]);
}

Array allRowsOf(const Array& tables)
{
    return tables.reshaped({tables.shape[0] * tables.shape[1], tables.shape[2]});
}

void lowerConstantGather(NetworkBuilder& builder, const Pattern& pattern)
{
    const Array rows = allRowsOf(builder.operand(pattern.node.inputs[0]));
    builder.define(pattern.result, gathered(builder, rows, 0, indexedRowsOf(pattern)));
}

void lowerConstantScatter(NetworkBuilder& builder, const Pattern& pattern)
{
    const Array old = builder.addressable(allRowsOf(builder.operand(pattern.node.inputs[0])));
    const Array updates = builder.addressable(allRowsOf(builder.operand(pattern.node.inputs[2])));
    // The updates are numbered after the old rows.
    const int count = old.shape[0];
    std::vector<int> sources(count);
    std::iota(sources.begin(), sources.end(), 0);
    int update = count;
    for (const int row : indexedRowsOf(pattern)) {
        sources[row] = update++;
    }
    const Array result = allRowsOf(builder.produce(pattern.result));
    for (SlicePair pair :
         slicePairsOf(sources, [&](int a, int b) { return (sources[a] < count) == (sources[b] < count); })) {
        const bool isOld = pair.input.first < count;
        pair.input.first -= isOld ? 0 : count;
        builder.move(sliced(isOld ? old : updates, 0, pair.input), sliced(result, 0, pair.output));
    }
}

bool suitsIndexedDma(const Pattern& pattern)
{
    return std::ranges::max(pattern.input(1).shape) < pattern.capabilities().maxSize;
}

void lowerIndexedDma(NetworkBuilder& builder, const Pattern& pattern)
{
    const Shape& shape = pattern.input().shape;
    const Array table = builder.operand(pattern.node.inputs[0]).reshaped({shape[0], 1, shape[1], shape[2]});
    builder.define(pattern.result, lookedUp(builder, table, builder.operand(pattern.node.inputs[1])));
}

/// [N, W, K, 1]: whether each index names each row.
Array matchesOf(NetworkBuilder& builder, const Pattern& pattern)
{
    const Array indices = builder.operand(pattern.node.inputs[1]);
    std::vector<std::int64_t> rows(pattern.input().shape[1]);
    std::iota(rows.begin(), rows.end(), 0);
    return flagsWhere(builder, KernelKind::Equal, indices.reshaped({indices.shape[0], indices.shape[1], 1, 1}),
                      builder.constant(rows, {1, 1, pattern.input().shape[1], 1}, plainInt32));
}

/// Along an axis of `matches`, the row that matches; the lowest value where none does. `rows` is [N, rows, C].
Array matchingRows(Builder& builder, const Array& matches, int axis, const Array& rows)
{
    const Array parts = splitElements(rows, rows.elementBytes == 4 ? plainInt16 : rows.format);
    Shape shape{rows.shape[0], 1, 1, rows.shape[2] * parts.shape.back()};
    shape[axis] = rows.shape[1];
    const Array masked = apply(builder, KernelSpec(KernelKind::Min), parts.reshaped(shape),
                               maskOf(builder, matches, true, parts.format), parts.format);
    const Array picked = reduceExtreme(builder, masked, {false, axis == 1, axis == 2, false}, false);
    return joinedElements(builder, picked, {rows.shape[0], matches.shape[3 - axis], rows.shape[2]}, rows.format);
}

void lowerMaskedGather(NetworkBuilder& builder, const Pattern& pattern)
{
    const Array matches = matchesOf(builder, pattern);
    builder.define(pattern.result, matchingRows(builder, matches, 2, builder.operand(pattern.node.inputs[0])));
}

void lowerMaskedScatter(NetworkBuilder& builder, const Pattern& pattern)
{
    const Array matches = matchesOf(builder, pattern);
    const Array old = builder.operand(pattern.node.inputs[0]);
    const Array updated = matchingRows(builder, matches, 1, builder.operand(pattern.node.inputs[2]));
    const Array isNamed = reduceExtreme(builder, matches, {false, true, false, false}, false);
    builder.define(pattern.result, selected(builder, isNamed.reshaped({old.shape[0], old.shape[1], 1}), updated, old));
}

Finding tooManyMatches(const Pattern& pattern)
{
    const Shape& shape = pattern.input().shape;
    const int indices = pattern.input(1).shape[1];
    return findingIf(pattern.input().elements() * indices > mostMaskedElements ||
                         std::max({shape[0], shape[1], 2 * shape[2], indices}) > pattern.capabilities().maxSize,
                     "It has {} indices for each table of {}.", indices, formatShape(shape));
}

} // namespace

std::vector<OperatorRule> indexingRules()
{
    const Condition inRange{"Constant indices must be in range.", "Correct the indices.", indexOutOfRange};
    const Condition fewMatches{
        Sentence("The tables' values times the indices for each must come to at most 16,777,216, with no axis over {}.",
                 &Capabilities::maxSize),
        "Leave this step to the CPU when you export the model.", tooManyMatches};
    const auto hasComputedIndices = std::not_fn(hasConstantIndices);
    const char* byMasks = "Every index is compared with every row, and the one that matches is kept by a mask.";
    return {
        {.ops = {Op::Gather},
         .forms = {{"With constant indices, a view or copies.", {inRange}, lowerConstantGather, {}, hasConstantIndices},
                   {.description = "One indexed DMA.",
                    .lower = lowerIndexedDma,
                    .needs = [](const Capabilities& capabilities) { return capabilities.hasIndexedDma; },
                    .appliesTo =
                        [](const Pattern& pattern) {
                            return !hasConstantIndices(pattern) && suitsIndexedDma(pattern);
                        }},
                   {byMasks, {fewMatches}, lowerMaskedGather, {}, hasComputedIndices}}},
        {.ops = {Op::Scatter},
         .forms = {{"With constant indices, copies.", {inRange}, lowerConstantScatter, {}, hasConstantIndices},
                   {byMasks, {fewMatches}, lowerMaskedScatter, {}, hasComputedIndices}}},
    };
}

} // namespace weir::lower::tosa
