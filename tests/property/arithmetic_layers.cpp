#include "growth.h"

#include <algorithm>

namespace weir::test::arithmetic {
namespace {

using enum OpCode;
using Made = std::vector<TensorId>;
using Sizes = std::vector<int>;

FusedActivation anyActivation(Dice& dice)
{
    using Fused = FusedActivation;
    return dice.among(
        {Fused::None, Fused::None, Fused::None, Fused::Relu, Fused::Relu, Fused::Relu6, Fused::ReluN1To1});
}

WindowSpec anyWindow(Dice& dice, bool mayDilate)
{
    const auto kernel = [&] { return dice.chance(90) ? dice.among({1, 1, 2, 3, 3, 3, 4, 5}) : dice.between(6, 11); };
    const auto stride = [&] { return dice.chance(93) ? dice.among({1, 1, 1, 1, 2, 2, 3}) : dice.between(4, 6); };
    const auto dilation = [&] { return mayDilate && dice.chance(20) ? dice.among({2, 2, 3, 4}) : 1; };
    WindowSpec window{kernel(), stride(), dilation(), dice.chance(65) ? PaddingMode::Same : PaddingMode::Valid,
                      anyActivation(dice)};
    if (dice.chance(35)) {
        window.kernelWidth = kernel();
        window.strideWidth = stride();
        window.dilationWidth = dilation();
    }
    return window;
}

int anyDepth(Dice& dice)
{
    return dice.chance(90) ? dice.among({dice.between(1, 20), dice.between(8, 40), 8, 16, 32}) : dice.between(41, 100);
}

/// Zeros, which change how weights compress; one scale for all channels; 4-bit weights; a narrow bias, or none.
void varyWeights(GrowingNetwork& g)
{
    Operator& op = g.net.lastOperator();
    Tensor& weights = g.net[op.inputs[1]];
    Tensor& bias = g.net[op.inputs.back()];
    if (g.dice.chance(15)) {
        std::vector<std::int64_t> values = integersOf(weights);
        std::replace_if(
            values.begin(), values.end(), [&](std::int64_t) { return g.dice.chance(80); }, weights.zeroPoint());
        weights.data = share(bytesOf(values, weights.type));
    } else if (g.dice.chance(12)) {
        // Two of every four along the depth, which a U85 can skip.
        std::vector<std::int64_t> values = integersOf(weights);
        const int first = g.dice.between(0, 2);
        for (std::size_t i = 0; i < values.size(); ++i) {
            const int place = static_cast<int>(i) % weights.shape.back() % 4;
            values[i] = place == first || place == 3 ? weights.zeroPoint() : values[i];
        }
        weights.data = share(bytesOf(values, weights.type));
    }
    if (g.dice.chance(15)) {
        weights.quantisation = {{weights.scale()}, {weights.zeroPoint()}};
        bias.quantisation = {{bias.scale()}, {0}};
    }
    if (weights.type == DataType::Int8 && op.code != TransposeConv && g.dice.chance(4)) {
        std::vector<std::int64_t> values = integersOf(weights);
        std::transform(values.begin(), values.end(), values.begin(), [](std::int64_t value) { return value / 16; });
        weights.type = DataType::Int4;
        weights.data = share(bytesOf(values, weights.type));
        for (float& scale : weights.quantisation.scales) {
            scale *= 16;
        }
    }
    if (bias.type == DataType::Int64 && op.code != TransposeConv && g.dice.chance(20)) {
        bias.data = share(bytesOf(integersOf(bias), DataType::Int32));
        bias.type = op.options.biasType = DataType::Int32;
    } else if ((op.code == FullyConnected || op.code == TransposeConv) && g.dice.chance(15)) {
        op.inputs.pop_back();
    }
}

Made growConvolution(GrowingNetwork& g, TensorId x)
{
    if (g.rank(x) != 4) {
        return {};
    }
    const int wanted = g.dice.chance(10) ? g.dice.between(2, 4) : 1;
    const int groups = g.shape(x)[3] % wanted == 0 ? wanted : 1;
    const int depth = roundUp(anyDepth(g.dice), groups);
    const WindowSpec window =
        g.dice.chance(30) ? WindowSpec{.activation = anyActivation(g.dice)} : anyWindow(g.dice, true);
    if (g.shape(x)[3] * depth * window.kernel * std::max(window.kernel, window.kernelWidth) > 40'000) {
        return {};
    }
    const TensorId y = g.net.conv(x, depth, window, groups);
    varyWeights(g);
    return {y};
}

/// The weights and bias of the last layer again, on another input.
Made growSharedWeights(GrowingNetwork& g, TensorId x)
{
    if (g.rank(x) != 4 || g.shape(x)[3] > 48) {
        return {};
    }
    const TensorId first = g.net.conv(x, g.shape(x)[3], {.kernel = g.dice.between(1, 3)});
    Operator again = g.net.lastOperator();
    again.inputs[0] = first;
    again.options.dilationHeight = g.dice.between(1, 2);
    return {first, g.net.apply(Conv2D, again.inputs, again.options)};
}

Made growDepthwise(GrowingNetwork& g, TensorId x)
{
    if (g.rank(x) != 4) {
        return {};
    }
    const int multiplier = g.dice.chance(88) ? 1 : g.dice.between(2, 4);
    const TensorId y = g.net.depthwise(x, anyWindow(g.dice, true), multiplier);
    varyWeights(g);
    return {y};
}

Made growTransposedConvolution(GrowingNetwork& g, TensorId x)
{
    if (g.rank(x) != 4 || g.shape(x)[3] > 48) {
        return {};
    }
    const int depth = g.dice.between(1, 18);
    const TensorId y = g.net.transposeConv(x, depth, anyWindow(g.dice, false));
    varyWeights(g);
    return {y};
}

Made growDense(GrowingNetwork& g, TensorId x)
{
    const bool flatten = g.net[x].elements() < 800 && g.dice.chance(50);
    if (g.shape(x).back() > 800) {
        return {};
    }
    const int depth = anyDepth(g.dice);
    const TensorId y = g.net.dense(x, depth, anyActivation(g.dice), flatten);
    varyWeights(g);
    return {y};
}

/// Weights that are an input of the graph, or that have a scale for each output.
Made growUnusualDense(GrowingNetwork& g, TensorId x)
{
    const int width = g.shape(x).back();
    if (width > 200 || g.net[x].elements() > 2000 || g.net[x].type == DataType::UInt8) {
        return {};
    }
    const int depth = g.dice.between(2, 20);
    const TensorId y = g.net.dense(x, depth, anyActivation(g.dice), false);
    const Quantisation quantisation = g.net[g.net.lastOperator().inputs[1]].quantisation;
    if (g.dice.chance(50)) {
        const TensorId weights = g.net.input({depth, width}, DataType::Int8);
        g.net[weights].quantisation = quantisation;
        g.net.lastOperator().inputs[1] = weights;
        return {y};
    }
    Quantisation& changed = g.net[g.net.lastOperator().inputs[1]].quantisation;
    changed.zeroPoints.resize(depth);
    while (std::ssize(changed.scales) < depth) {
        changed.scales.push_back(quantisation.scales.front() * static_cast<float>(g.dice.between(50, 150)) / 100);
    }
    return {y};
}

/// Arithmetic and movement on int32 indices, which cannot overflow.
Made growPlainIntegers(GrowingNetwork& g, TensorId x)
{
    if (g.rank(x) < 2) {
        return {};
    }
    TensorId y = g.net.apply(ArgMax, {x, g.net.integers({g.anyAxis(x)}, Sizes())});
    const OpCode code = g.dice.among({Add, Sub, Mul, Maximum, Minimum});
    y = g.net.apply(code, {y, g.net.noise({g.dice.among({1, g.shape(y).back()})}, y)});
    return g.dice.chance(50) ? Made{y} : Made{g.net.apply(ReverseV2, {y, g.net.integers({g.anyAxis(y)})})};
}

/// A cast of indices, or of data, and perhaps one back.
Made growCast(GrowingNetwork& g, TensorId x)
{
    using enum DataType;
    TensorId y =
        g.rank(x) > 1 && g.dice.chance(40) ? g.net.apply(ArgMin, {x, g.net.integers({g.anyAxis(x)}, Sizes())}) : x;
    for (int casts = g.dice.between(1, 3); casts > 0; --casts) {
        y = g.net.applyAs({Cast, {y}},
                          {.shape = g.shape(y), .type = g.dice.among({Bool, Int8, UInt8, Int16, Int32, Int32, Int64})});
    }
    return {y};
}

/// What a U85 can do with any int32.
Made growWideArithmetic(GrowingNetwork& g, TensorId x)
{
    const auto plain = [&](Operator op, DataType type = DataType::Int32) {
        return g.net.applyAs(std::move(op), {.shape = g.shape(x), .type = type});
    };
    const TensorId wide = plain({Cast, {x}});
    Sizes divisors(g.dice.among({1, g.shape(x).back()}));
    std::ranges::generate(divisors, [&] { return g.dice.among({-7, -1, 2, 3, 11}); });
    const TensorId quotient = plain({Div, {wide, g.net.integers(divisors)}});
    const TensorId other = plain({g.dice.among({Maximum, Minimum, Sub}), {plain({Abs, {quotient}}), wide}});
    const TensorId flags = plain({g.dice.among({Less, GreaterEqual, NotEqual}), {quotient, other}}, DataType::Bool);
    const TensorId chosen = plain({SelectV2, {flags, wide, other}});
    const OpCode reduction = g.dice.among({ReduceMax, ReduceMin});
    return {g.dice.chance(50) ? chosen
                              : g.net.apply(reduction, {chosen, g.net.integers({g.anyAxis(x)})}, {.keepDims = true})};
}

/// Indices that are known only at run time, and always valid: the positions of maxima.
Made growComputedGather(GrowingNetwork& g, TensorId x)
{
    const int axis = g.anyAxis(x);
    const Sizes shape = g.shape(x);
    const int batchAxes = axis > 0 && g.dice.chance(40) ? 1 : 0;
    const auto positionsBelow = [&](Sizes counts, int limit) {
        counts.push_back(limit);
        const TensorId last = g.net.integers({static_cast<int>(counts.size()) - 1}, Sizes());
        Tensor indices = {.shape = {counts.begin(), counts.end() - 1},
                          .type = g.dice.among({DataType::Int32, DataType::Int64})};
        return g.net.applyAs({ArgMax, {g.net.input(counts), last}}, std::move(indices));
    };
    const int count = g.dice.between(1, 9);
    if (g.rank(x) > 2 && g.dice.chance(25)) {
        return {g.net.apply(GatherNd, {x, positionsBelow({count, 2}, std::min(shape[0], shape[1]))})};
    }
    const TensorId indices = positionsBelow(batchAxes > 0 ? Sizes{shape[0], count} : Sizes{count}, shape[axis]);
    return {g.net.apply(Gather, {x, indices}, {.axis = axis, .batchDims = batchAxes})};
}

/// Two products with a softmax between them, over heads that lie side by side.
Made growAttention(GrowingNetwork& g, TensorId x)
{
    const int tokens = static_cast<int>(g.net[x].elements() / g.shape(x).back());
    if (tokens > 60 || g.shape(x).back() > 200 || g.net[x].type == DataType::UInt8) {
        return {};
    }
    const int heads = g.dice.between(1, 4);
    const int depth = g.dice.between(2, 12);
    const TensorId rows = g.net.reshape(x, {1, tokens, g.shape(x).back()});
    const auto project = [&] {
        const TensorId all = g.net.dense(rows, heads * depth, FusedActivation::None, false);
        return g.net.transpose(g.net.reshape(all, {1, tokens, heads, depth}), {0, 2, 1, 3});
    };
    const TensorId weights = g.net.softmax(g.net.apply(BatchMatmul, {project(), project()}, {.adjointRight = true}));
    return {g.net.transpose(g.net.apply(BatchMatmul, {weights, project()}), {0, 2, 1, 3})};
}

Made growPool(GrowingNetwork& g, TensorId x)
{
    if (g.rank(x) != 4) {
        return {};
    }
    const WindowSpec window = anyWindow(g.dice, false);
    return {g.dice.chance(50) ? g.net.maxPool(x, window) : g.net.averagePool(x, window)};
}

/// An earlier activation of the same shape, or else a new input or constant that may be broadcast.
TensorId partnerOf(GrowingNetwork& g, TensorId x)
{
    Made twins;
    std::copy_if(g.activations.begin(), g.activations.end(), std::back_inserter(twins), [&](TensorId id) {
        return g.shape(id) == g.shape(x) && g.net[id].type == g.net[x].type && (id != x || g.dice.chance(10));
    });
    if (!twins.empty() && g.dice.chance(80)) {
        return g.dice.among(twins);
    }
    Sizes shape = g.shape(x);
    if (g.dice.chance(70)) {
        for (int& size : shape) {
            size = g.dice.chance(55) ? 1 : (size == 1 && g.dice.chance(10) ? 3 : size);
        }
        shape.erase(shape.begin(), shape.begin() + (g.dice.chance(50) ? g.dice.between(0, g.rank(x)) : 0));
    }
    return g.dice.chance(60) ? g.net.noise(shape, x) : g.net.input(shape, g.net[x].type);
}

Made growBinary(GrowingNetwork& g, TensorId x)
{
    const OpCode code =
        g.dice.among({Add, Add, Add, Add, Sub, Sub, Mul, Mul, Maximum, Minimum, SquaredDifference, Prelu});
    Made operands = {x, partnerOf(g, x)};
    if (code != Prelu && g.dice.chance(35)) {
        std::swap(operands[0], operands[1]);
    }
    const bool mayActivate = code == Add || code == Sub || code == Mul;
    return {g.net.apply(code, operands, {.activation = mayActivate ? anyActivation(g.dice) : FusedActivation::None})};
}

Made growResidual(GrowingNetwork& g, TensorId x)
{
    if (g.rank(x) != 4 || g.shape(x)[3] > 32) {
        return {};
    }
    const TensorId wide = g.net.conv(x, g.dice.between(8, 64), {.activation = FusedActivation::Relu6});
    const TensorId filtered = g.net.depthwise(wide, {.kernel = g.dice.among({3, 3, 5})});
    return {g.net.add(x, g.net.conv(filtered, g.shape(x)[3]))};
}

Made growUnary(GrowingNetwork& g, TensorId x)
{
    const OpCode code = g.dice.among({Relu, Relu, Relu6, Relu0To1, ReluN1To1, Abs, Neg, LeakyRelu, LeakyRelu, Logistic,
                                      Logistic, Tanh, Tanh, Exp, Log, Rsqrt, HardSwish, Elu, Gelu});
    if (g.isWide(x) && (code == HardSwish || code == Elu)) {
        return {};
    }
    const TensorId y =
        g.net.apply(code, {x}, {.alpha = static_cast<float>(g.dice.among({1, 10, 20, 30, 150, -50})) / 100});
    return {code == Logistic && g.dice.chance(40) ? g.net.mul(x, y) : y};
}

Made growConversion(GrowingNetwork& g, TensorId x)
{
    const DataType type = g.dice.among({DataType::Int8, DataType::Int8, DataType::UInt8, DataType::Int16});
    return {g.net.convert(x, type)};
}

/// Float operators, which become a table or else stay on the CPU.
Made growIsland(GrowingNetwork& g, TensorId x)
{
    TensorId y = g.net.convert(x, DataType::Float32);
    for (int steps = g.dice.between(0, 2); steps > 0; --steps) {
        const OpCode code = g.dice.among({Neg, Sin, Cos, Square, Abs, Tanh, LocalResponseNormalization});
        y = g.net.apply(code, {y}, {.radius = 2, .alpha = 0.1F, .beta = 0.5F, .bias = 1});
    }
    return {g.net.convert(y, g.net[x].type)};
}

Made growComparison(GrowingNetwork& g, TensorId x)
{
    const OpCode code = g.dice.among({Less, LessEqual, Greater, GreaterEqual, Equal, NotEqual});
    const TensorId flags = g.net.apply(code, {x, partnerOf(g, x)});
    switch (g.dice.between(0, 3)) {
    case 0: return {g.net.apply(LogicalNot, {flags})};
    case 1: {
        const OpCode logic = g.dice.among({LogicalAnd, LogicalOr});
        return {g.net.apply(logic, {flags, g.net.noise({g.shape(flags).back()}, flags)})};
    }
    case 2: {
        const OpCode reduction = g.dice.among({ReduceAny, ReduceAll});
        return {g.net.apply(reduction, {flags, g.net.integers({g.anyAxis(flags)})})};
    }
    default:
        return {
            g.dice.chance(50) || g.shape(flags) != g.shape(x)
                ? flags
                : g.net.applyAs({SelectV2, {flags, x, g.net.apply(ReverseV2, {x, g.net.integers({g.anyAxis(x)})})}},
                                {.shape = g.shape(x), .type = g.net[x].type, .quantisation = g.net[x].quantisation})};
    }
}

Made growReduction(GrowingNetwork& g, TensorId x)
{
    const OpCode code = g.dice.among({Mean, Mean, Mean, Sum, ReduceMax, ReduceMin, ArgMax, ArgMin});
    Sizes axes = {g.anyAxis(x) - (g.dice.chance(20) ? g.rank(x) : 0)};
    if (code == ArgMax || code == ArgMin) {
        return {g.net.apply(code, {x, g.net.integers(axes, Sizes())})};
    }
    while (g.dice.chance(35)) {
        axes.push_back(g.anyAxis(x));
    }
    if (g.rank(x) == 4 && g.dice.chance(30)) {
        axes = {1, 2};
    }
    const bool keepDims = g.dice.chance(70);
    return {g.net.apply(code, {x, g.net.integers(axes)}, {.keepDims = keepDims})};
}

Made growSoftmax(GrowingNetwork& g, TensorId x)
{
    // The reference is undefined once a row's exponentials sum to 512.
    return g.shape(x).back() < 512 ? Made{g.net.apply(Softmax, {x}, {.beta = g.dice.among({1.0F, 1.0F, 0.4F, 2.5F})})}
                                   : Made();
}

Made growMatrixProduct(GrowingNetwork& g, TensorId x)
{
    if (g.rank(x) < 2 || g.rank(x) > 4 || g.net[x].elements() > 2000 || g.net[x].type == DataType::UInt8) {
        return {};
    }
    const Options options{.adjointLeft = g.dice.chance(25), .adjointRight = g.dice.chance(40)};
    Sizes shape = g.shape(x);
    const int inner = shape[shape.size() - (options.adjointLeft ? 2 : 1)];
    shape.resize(g.dice.chance(30) ? 0 : shape.size() - 2);
    shape.insert(shape.end(), {inner, g.dice.between(1, 12)});
    if (options.adjointRight) {
        std::reverse(shape.end() - 2, shape.end());
    }
    return {g.net.apply(BatchMatmul, {x, g.dice.chance(50) ? g.net.noise(shape, x) : g.net.input(shape, g.net[x].type)},
                        options)};
}

Made growLstm(GrowingNetwork& g, TensorId x)
{
    if (g.rank(x) != 3 || g.net[x].type != DataType::Int8 || g.shape(x)[0] * g.shape(x)[1] > 16 ||
        g.shape(x)[2] > 200) {
        return {};
    }
    const Options options{.cellClip = g.dice.among({0.0F, 0.8F, 10.0F}), .timeMajor = g.dice.chance(40)};
    return {g.net.lstm(x, g.dice.between(1, 20), options)};
}

} // namespace

std::vector<GrowthRule> growthRules()
{
    return {{growConvolution, 22, true},
            {growSharedWeights, 2, true},
            {growDepthwise, 12, true},
            {growTransposedConvolution, 3, true},
            {growPool, 9, true},
            {growBinary, 14, true},
            {growResidual, 4, true},
            {growUnary, 12, true},
            {growConversion, 2, true},
            {growIsland, 2},
            {growDense, 6},
            {growUnusualDense, 2},
            {growPlainIntegers, 1},
            {growCast, 1},
            {growWideArithmetic, 1},
            {growComputedGather, 2},
            {growAttention, 1},
            {growComparison, 2},
            {growReduction, 8},
            {growSoftmax, 3},
            {growMatrixProduct, 3},
            {growLstm, 8}};
}

} // namespace weir::test::arithmetic
