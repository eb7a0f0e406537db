#include "trial.h"

#include "dice.h"
#include "support/case_rows.h"
#include "support/model_builder.h"
#include "support/runner.h"

using namespace weir;

namespace {

TensorId resized(ModelBuilder& net, test::Dice& dice, TensorId x)
{
    const Shape shape = net[x].shape;
    Options options;
    options.alignCorners = dice.chance(50);
    const auto along = [&](int inputs) {
        return inputs == 1 ? dice.among({1, 1, 9}) : 2 * inputs - (options.alignCorners ? 1 : 0);
    };
    return net.apply(OpCode::ResizeNearestNeighbor, {x, net.integers({along(shape[1]), along(shape[2])})}, options);
}

TensorId reduced(ModelBuilder& net, test::Dice& dice, TensorId x)
{
    const std::vector<int> axes = dice.among<std::vector<int>>({{1}, {2}, {1, 2}, {1, 2}, {1, 2, 3}});
    return net.apply(dice.among({OpCode::Mean, OpCode::ReduceMax, OpCode::ReduceMin}), {x, net.integers(axes)},
                     {.keepDims = true});
}

/// A layer on the phases of a padded image, as the converter writes a dilated one.
TensorId inPhases(ModelBuilder& net, test::Dice& dice, TensorId x)
{
    const Shape shape = net[x].shape;
    const std::vector<int> blocks = {dice.between(1, 3), dice.between(1, 4)};
    std::vector<int> pads;
    for (const int axis : {0, 1}) {
        const int before = dice.among({0, 1, blocks[axis], 2 * blocks[axis]});
        pads.push_back(before);
        pads.push_back(roundUp(shape[axis + 1] + before, blocks[axis]) - shape[axis + 1] - before +
                       (before > blocks[axis] ? 0 : 2 * blocks[axis]));
    }
    x = net.apply(OpCode::SpaceToBatchNd, {x, net.integers(blocks), net.integers(pads, Shape{2, 2})});
    const WindowSpec window{.kernel = 3, .padding = PaddingMode::Valid};
    switch (dice.between(0, 3)) {
    case 0: x = net.conv(x, 5, window); break;
    case 1: x = net.depthwise(x, window); break;
    case 2: x = net.averagePool(x, window); break;
    default: x = net.add(x, net.input(net[x].shape));
    }
    return net.apply(OpCode::BatchToSpaceNd, {x, net.integers(blocks), net.integers({0, 0, 0, 0}, Shape{2, 2})});
}

/// One of those that lowering has alternatives for.
TensorId anyLayer(ModelBuilder& net, test::Dice& dice, TensorId x)
{
    const int kernel = dice.between(2, 5);
    const int depth = dice.among({1, 3, 8, 16, 20});
    const WindowSpec dilated{.kernel = 3, .dilation = dice.between(1, 6), .dilationWidth = dice.between(3, 6)};
    const WindowSpec strided{.kernel = kernel, .stride = dice.between(4, 6), .strideWidth = dice.between(1, 6)};
    switch (dice.between(0, 15)) {
    case 0: return dice.chance(50) ? net.conv(x, depth, dilated) : net.depthwise(x, dilated);
    case 1: return dice.chance(50) ? net.conv(x, depth, strided) : net.depthwise(x, strided);
    case 2: return dice.chance(50) ? net.maxPool(x, strided) : net.averagePool(x, strided);
    case 3:
    case 4:
        return net.transposeConv(x, depth,
                                 {.kernel = kernel,
                                  .stride = dice.among({2, 2, 3}),
                                  .padding = dice.among({PaddingMode::Same, PaddingMode::Valid})});
    case 5: return resized(net, dice, x);
    case 6: return reduced(net, dice, x);
    case 7: return net.transpose(x, dice.among<std::vector<int>>({{0, 2, 1, 3}, {0, 3, 1, 2}, {0, 2, 3, 1}}));
    case 8: return net.pad(x, {0, 0, 0, 0, 0, 0, 0, dice.between(1, 7)});
    case 9:
        return net.apply(OpCode::Tile,
                         {x, net.integers({1, dice.between(1, 4), dice.between(1, 5), dice.between(1, 2)})});
    case 10: return net.apply(dice.among({OpCode::Logistic, OpCode::Relu, OpCode::Abs}), {x});
    case 11: return net.apply(OpCode::BatchMatmul, {x, net.input({1, 1, net[x].shape[3], dice.between(1, 12)})});
    case 12: return net.apply(OpCode::Prelu, {x, net.noise({1, 1, net[x].shape[3]}, x)});
    case 13:
    case 14: return inPhases(net, dice, x);
    default: return net.softmax(x);
    }
}

Model singleLayer(int seed)
{
    test::Dice dice(seed);
    ModelBuilder net(dice.among({DataType::Int8, DataType::Int8, DataType::UInt8, DataType::Int16}), seed);
    const auto side = [&] { return dice.among({1, dice.between(2, 12), dice.between(12, 24), dice.between(12, 70)}); };
    TensorId x = net.input({dice.among({1, 1, 1, 2}), side(), side(), dice.among({1, 2, 3, 5, 8, 16, 21})});
    x = dice.chance(30) ? net.depthwise(x) : x;
    x = anyLayer(net, dice, x);
    return net.finish({dice.chance(30) ? net.conv(x, 4, {.kernel = 3}) : x});
}

/// Between neighbours that give it rolling buffers, bricks, a table or a rearranged output.
Model wideStride(int seed)
{
    test::Dice dice(seed);
    ModelBuilder net(dice.among({DataType::Int8, DataType::Int8, DataType::UInt8, DataType::Int16}), seed);
    const auto taps = [&] { return dice.among({dice.between(1, 5), dice.between(4, 11)}); };
    const auto stride = [&] { return dice.among({dice.between(1, 3), 4, 4, dice.between(5, 9)}); };
    const WindowSpec window{.kernel = taps(),
                            .stride = stride(),
                            .padding = dice.among({PaddingMode::Same, PaddingMode::Valid}),
                            .kernelWidth = taps(),
                            .strideWidth = stride()};
    WindowSpec dilated = window;
    dilated.dilation = dilated.dilationWidth = dice.among({1, 1, 1, 2});
    const auto side = [&] { return dice.between(21, dice.among({24, 70})); };
    TensorId x = net.input({dice.among({1, 1, 1, 2}), side(), side(), dice.among({1, 3, 8, 16, 21, 80})});
    x = dice.chance(40) ? net.conv(x, dice.among({5, 16, 32})) : x;
    x = dice.chance(15) ? net.pad(x, {0, 0, dice.between(0, 4), 2, dice.between(0, 4), 1, 0, 0}) : x;
    switch (dice.between(0, 5)) {
    case 0: x = net.depthwise(x, dilated); break;
    case 1: x = net.maxPool(x, window); break;
    case 2: x = net.averagePool(x, window); break;
    default: x = net.conv(x, dice.among({3, 16, 20, 70}), dilated);
    }
    switch (dice.between(0, 7)) {
    case 0: return net.finish({net.conv(x, 4, {.kernel = 3})});
    case 1: return net.finish({net.apply(OpCode::Logistic, {x})});
    case 2: return net.finish({net.add(x, net.input(net[x].shape))});
    case 3: return net.finish({net.transpose(x, dice.among<std::vector<int>>({{0, 2, 1, 3}, {0, 3, 1, 2}}))});
    case 4: return net.finish({net.concat({x, net.depthwise(x)}, dice.between(1, 3))});
    default: return net.finish({x});
    }
}

/// As the converter quantises one: at an end of its type, with the zero point at the other.
Model scalarOperand(int seed)
{
    test::Dice dice(seed);
    const DataType type = dice.among({DataType::Int8, DataType::UInt8});
    ModelBuilder net(type, seed);
    TensorId x = net.input({1, dice.between(8, 20), dice.between(8, 20), dice.between(1, 20)});
    x = dice.chance(40) ? net.depthwise(x) : x;
    const TensorId scalar = net.noise({}, x);
    const auto lowest = static_cast<int>(rangeOf(type).lowest);
    const int stored = dice.among({0, 255, dice.between(0, 255)});
    net[scalar].data = share(Blob{static_cast<std::uint8_t>(lowest + stored)});
    net[scalar].quantisation.zeroPoints = {lowest + 255 - stored};
    const OpCode code = dice.among({OpCode::Add, OpCode::Sub, OpCode::Mul});
    x = net.apply(code, dice.chance(50) ? std::vector{x, scalar} : std::vector{scalar, x});
    return net.finish({dice.chance(30) ? net.apply(OpCode::Tanh, {x}) : x});
}

/// Layers whose constants a small network may hold in another form.
Model constantOperand(int seed)
{
    test::Dice dice(seed);
    ModelBuilder net(dice.among({DataType::Int8, DataType::Int8, DataType::Int16}), seed);
    const Shape shape = {dice.among({1, 1, 2}), dice.between(1, 9), dice.between(1, 20), dice.between(1, 40)};
    TensorId x = net.input(shape);
    x = dice.chance(30) ? net.depthwise(x) : x;
    if (dice.chance(50)) {
        const Options options = {.adjointRight = dice.chance(50)};
        Shape right = {1, dice.among({1, shape[1]}), shape[3], dice.between(1, 20)};
        std::swap(right[2], right[options.adjointRight ? 3 : 2]);
        x = net.apply(OpCode::BatchMatmul, {x, net.noise(right, x)}, options);
    } else {
        const int axis = dice.between(0, 3);
        std::vector<int> indices(dice.between(1, 9));
        std::ranges::generate(indices, [&] { return dice.between(0, shape[axis] - 1); });
        x = net.apply(OpCode::Gather, {x, net.integers(indices)}, {.axis = axis});
    }
    return net.finish({dice.chance(30) ? net.conv(x, 4, {.kernel = 3}) : x});
}

/// Shallow or deep, and with weights that may have little room.
Model residualBlock(int seed)
{
    test::Dice dice(seed);
    ModelBuilder net(dice.among({DataType::Int8, DataType::Int8, DataType::Int16}), seed);
    const TensorId x = net.input({1, dice.between(4, 14), dice.between(4, 14), dice.among({3, 8, 40, 72})});
    const int depth = dice.among({2, 4, 8, 12, 48, 72});
    const int stride = dice.between(1, 2);
    const TensorId main = net.conv(net.conv(x, depth, {.kernel = 3, .stride = stride}), depth, {.kernel = 3});
    const TensorId shortcut = net.conv(x, depth, {.stride = stride});
    TensorId y = dice.chance(50) ? net.add(main, shortcut) : net.mul(shortcut, main);
    y = dice.chance(30) ? net.apply(OpCode::Tanh, {net.averagePool(y, {.kernel = dice.between(2, 3)})}) : y;
    return net.finish({y});
}

int failuresOf(Model (*modelFor)(int), int usualCount)
{
    const Range seeds = test::seedsToTry(usualCount);
    const auto faults =
        test::inParallel(seeds, [&](int seed) { return test::runTrial(modelFor(seed), seed).judgement.fault; });
    int failures = 0;
    for (int seed = seeds.begin; seed < seeds.end; ++seed) {
        if (!faults[seed - seeds.begin].empty()) {
            ++failures;
            test::reportFailure(modelFor(seed), seed);
        }
    }
    return failures;
}

} // namespace

/// In so small a network each of a layer's lowerings is timed, and one that seldom wins in a larger one often does.
class TestSingleLayers : public QObject {
    Q_OBJECT

private slots:
    void legalAndExact() { QCOMPARE(failuresOf(singleLayer, 300), 0); }
    void wideStrides() { QCOMPARE(failuresOf(wideStride, 150), 0); }
    void scalarsWithZeroPoints() { QCOMPARE(failuresOf(scalarOperand, 150), 0); }
    void constantOperands() { QCOMPARE(failuresOf(constantOperand, 100), 0); }
    void residualBlocks() { QCOMPARE(failuresOf(residualBlock, 60), 0); }
};

WEIR_TEST(TestSingleLayers)
#include "test_single_layers.moc"
