#include "lower/lowered.h"
#include "support/runner.h"

#include <algorithm>

using namespace weir;
using test::Lowered;

namespace {

enum class Mask { None, Scale, OfKeys, OfRows, Constant, Computed, Kept, Hidden, KeptByInput };

struct Attention {
    int heads = 2;
    int queries = 40;
    int keys = 40;
    int depth = 8;
    Mask mask = Mask::None;
    bool isTransposed = false; ///< The weights are the right operand of the second product, as in YOLO.
    bool sharesKeys = false;   ///< All heads have the same keys and values.
    bool showsWeights = false;
};

/// As a causal mask does it, with the lowest value in place of the scores that are hidden.
TensorId selected(ModelBuilder& net, TensorId scores, const Attention& a)
{
    const TensorId lowest = net.noise({}, scores);
    net[lowest].quantisation = net[scores].quantisation;
    net[lowest].data = share(Blob{0x80});
    const Shape shape = {a.queries, a.keys};
    const TensorId flags = a.mask == Mask::KeptByInput ? net.input(shape, DataType::Bool) : net.noise(shape, scores);
    if (a.mask != Mask::KeptByInput) {
        Blob bits = *net[flags].data;
        std::ranges::transform(bits, bits.begin(), [](std::uint8_t byte) { return byte & 1; });
        net[flags] = {.shape = shape, .type = DataType::Bool, .data = share(std::move(bits))};
    }
    const bool hides = a.mask == Mask::Hidden;
    return net.applyAs({OpCode::SelectV2, {flags, hides ? lowest : scores, hides ? scores : lowest}},
                       {.shape = net[scores].shape, .type = DataType::Int8, .quantisation = net[scores].quantisation});
}

TensorId masked(ModelBuilder& net, TensorId scores, const Attention& a)
{
    switch (a.mask) {
    case Mask::Scale: return net.mul(scores, net.noise({1}, scores));
    case Mask::OfKeys: return net.add(scores, net.input({a.keys}));
    case Mask::OfRows: return net.mul(net.input({a.queries, 1}), scores);
    case Mask::Constant: return net.add(net.noise({a.heads, a.queries, a.keys}, scores), scores);
    case Mask::Computed: return net.apply(OpCode::Sub, {scores, net.input({a.queries, a.keys})});
    case Mask::None: return scores;
    default: return selected(net, scores, a);
    }
}

Model modelOf(const Attention& a, int seed = 1)
{
    ModelBuilder net(DataType::Int8, seed);
    const auto byHead = [&](int tokens, int heads) {
        return net.transpose(net.input({1, tokens, heads, a.depth}), {0, 2, 1, 3});
    };
    const TensorId queries = byHead(a.queries, a.heads);
    const TensorId keys = byHead(a.keys, a.sharesKeys ? 1 : a.heads);
    const TensorId values = byHead(a.keys, a.sharesKeys ? 1 : a.heads);
    const TensorId scores = net.apply(OpCode::BatchMatmul, {queries, keys}, {.adjointRight = true});
    const TensorId weights = net.softmax(masked(net, scores, a));
    const TensorId result =
        a.isTransposed
            ? net.apply(OpCode::BatchMatmul, {values, net.transpose(weights, {0, 1, 3, 2})}, {.adjointLeft = true})
            : net.apply(OpCode::BatchMatmul, {weights, values});
    return a.showsWeights ? net.finish({result, weights}) : net.finish({result});
}

/// Of all tensors of 8 bits that the NPU writes.
Bytes largestResult(const Lowered& lowered)
{
    Bytes largest = 0;
    for (const graph::Operation& operation : lowered.graph.operations) {
        const auto* kernel = std::get_if<graph::Compute>(&operation.work);
        if (kernel && program::bytesOf(kernel->output.type) == 1) {
            largest = std::max(largest, lowered.graph.values[kernel->output.value].bytes);
        }
    }
    return largest;
}

} // namespace

class TestAttention : public QObject {
    Q_OBJECT

private slots:
    void tilesAreExactInAnyShape()
    {
        for (int seed = 0; seed < 48; ++seed) {
            ModelBuilder dice(DataType::Int8, seed);
            const auto draw = [&](int least, int most) { return static_cast<int>(dice.draw(least, most)); };
            const Attention a{.heads = draw(2, 3),
                              .queries = seed % 5 == 0 ? draw(129, 150) : draw(24, 60),
                              .keys = draw(24, 50),
                              .depth = draw(1, 6),
                              .mask = static_cast<Mask>(seed % 6),
                              .isTransposed = seed / 6 % 2 == 1,
                              .sharesKeys = seed / 12 % 2 == 1};
            const Lowered lowered(modelOf(a, seed));
            WEIR_VERIFY_EMPTY(lowered.fault());
            QCOMPARE(lowered.cpuOperators(), 0);
            if (a.mask != Mask::Computed) {
                QCOMPARE_LE(largestResult(lowered), a.queries * a.keys);
            }
            QCOMPARE_LE(lowered.graph.operations.count(), 50 * a.heads * (a.queries > 128 ? 2 : 1));
        }
    }

    void aSelectionOfScoresIsMadeInTiles()
    {
        for (const Mask mask : {Mask::Kept, Mask::Hidden, Mask::KeptByInput}) {
            const Attention a{.heads = 4, .queries = 140, .keys = 30, .depth = 3, .mask = mask};
            const Lowered lowered(modelOf(a));
            WEIR_VERIFY_EMPTY(lowered.fault());
            QCOMPARE(lowered.cpuOperators(), 0);
            QCOMPARE_LT(largestResult(lowered), 2 * a.queries * a.keys);
        }
    }

    void manyHeadsGetTallerTiles()
    {
        for (const Mask mask : {Mask::None, Mask::Constant, Mask::Computed, Mask::Kept}) {
            const Attention a{.heads = 28, .queries = 390, .keys = 170, .depth = 1, .mask = mask};
            const Lowered lowered(modelOf(a));
            WEIR_VERIFY_EMPTY(lowered.fault());
            QCOMPARE_GT(lowered.graph.bytesOfTallerTiles, 0);
        }
    }

    void weightsThatAreNeededTooAreMadeOnce()
    {
        const Lowered lowered(modelOf({.showsWeights = true}));
        WEIR_VERIFY_EMPTY(lowered.fault());
        const std::string kinds = lowered.kinds();
        QCOMPARE(kinds.find("clz"), kinds.rfind("clz"));
    }

    void longScoresAreCompleteWheneverTheyAreNeeded()
    {
        const Attention tiled = {.heads = 1, .queries = 70, .keys = 66, .depth = 3};
        Attention shown = tiled;
        shown.showsWeights = true;
        const Lowered inTiles(modelOf(tiled));
        const Lowered whole(modelOf(shown));
        WEIR_VERIFY_EMPTY(inTiles.fault());
        WEIR_VERIFY_EMPTY(whole.fault());
        QCOMPARE_LE(inTiles.graph.operations.count(), 50);
        QCOMPARE_GE(whole.graph.operations.count(), 2 * 66);
    }

    void aLongProductIsSplitIntoFewParts()
    {
        const Lowered lowered(modelOf({.heads = 4, .queries = 1024, .keys = 1024, .depth = 16}));
        QCOMPARE_LE(lowered.graph.operations.count(), 4 * 8 * 40);
    }

    void manySmallMatricesShareTheirOperations()
    {
        const Lowered lowered(modelOf({.heads = 24, .queries = 16, .keys = 16, .depth = 16}));
        WEIR_VERIFY_EMPTY(lowered.fault());
        QCOMPARE_LE(lowered.graph.operations.count(), 4 * 16 + 50);
    }

    void aSoftmaxOfTwoClassesIsATable()
    {
        for (const DataType type : {DataType::Int8, DataType::UInt8}) {
            for (const auto& [scale, kinds] : {std::pair(0.1F, "conv"), {0.02F, "conv conv add"}}) {
                ModelBuilder net(type);
                const TensorId x = net.input({1, 64, 64, 2});
                net[x].quantisation.scales = {scale};
                const Lowered lowered(net.finish({net.softmax(x)}));
                WEIR_VERIFY_LOWERED(lowered, kinds);
            }
        }
    }

    void aSquaredDifferenceOfBytesStaysIn16Bits()
    {
        for (int seed = 0; seed < 40; ++seed) {
            ModelBuilder net(DataType::Int8, seed);
            const TensorId x = net.input({64, 64});
            const TensorId y = net.input({64, seed % 2 == 0 ? 1 : 64});
            net[y].quantisation.scales = {net[x].scale() * static_cast<float>(net.draw(1, 400)) / 100};
            const Lowered lowered(net.finish({net.apply(OpCode::SquaredDifference, {x, y})}));
            WEIR_VERIFY_EMPTY(lowered.fault());
            QCOMPARE_LE(lowered.graph.operations.count(), 5);
            QCOMPARE_LE(std::ranges::max(lowered.graph.values, {}, &graph::Value::bytes).bytes, 2 * 64 * 64);
        }
    }
};

WEIR_TEST(TestAttention)
#include "test_attention.moc"
