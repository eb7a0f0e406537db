#include "support/families.h"

#include "base/invariant.h"
#include "support/model_builder.h"

#include <algorithm>

namespace weir::test {
namespace {

constexpr FusedActivation relu = FusedActivation::Relu;
constexpr WindowSpec pointwise = {.activation = relu};
constexpr WindowSpec threeByThree = {.kernel = 3, .activation = relu};
constexpr WindowSpec halving = {.kernel = 3, .stride = 2, .activation = relu};
constexpr WindowSpec halvingPool = {.kernel = 2, .stride = 2};

TensorId classifier(ModelBuilder& net, TensorId x)
{
    return net.softmax(net.dense(net.mean(x, {1, 2}), 10));
}

/// The converter gives all that meets in a concatenation one scale, so no QUANTIZE comes between.
TensorId joined(ModelBuilder& net, const std::vector<TensorId>& parts, int axis = 3)
{
    for (const TensorId part : parts) {
        net[part].quantisation = net[parts.front()].quantisation;
    }
    return net.concat(parts, axis);
}

TensorId doubled(ModelBuilder& net, TensorId x)
{
    const Shape shape = net[x].shape;
    return net.apply(OpCode::ResizeNearestNeighbor, {x, net.integers({2 * shape[1], 2 * shape[2]})},
                     {.halfPixelCentres = true});
}

TensorId scaledAndShifted(ModelBuilder& net, TensorId x, FusedActivation activation)
{
    const Shape channels = {net[x].shape.back()};
    return net.add(net.mul(x, net.noise(channels, x)), net.noise(channels, x), activation);
}

TensorId invertedResidual(ModelBuilder& net, TensorId x)
{
    const int depth = net[x].shape.back();
    return net.add(x, net.conv(net.depthwise(net.conv(x, 4 * depth, pointwise), threeByThree), depth));
}

Model residualBlocks(int blocks)
{
    ModelBuilder net;
    TensorId x = net.conv(net.input({1, 32, 32, 3}), 16, threeByThree);
    for (int block = 0; block < blocks; ++block) {
        x = invertedResidual(net, x);
    }
    return net.finish({x});
}

/// Each layer concatenates all earlier features anew, as torchvision's DenseNet does.
Model denseLayers(int layers)
{
    ModelBuilder net;
    std::vector<TensorId> features = {net.conv(net.input({1, 56, 56, 3}), 32, halving)};
    for (int layer = 0; layer < layers; ++layer) {
        const TensorId all = layer == 0 ? features.front() : joined(net, features);
        features.push_back(net.conv(net.conv(scaledAndShifted(net, all, relu), 48, pointwise), 12, {.kernel = 3}));
        net[features.back()].quantisation = net[features.front()].quantisation;
    }
    return net.finish({classifier(net, joined(net, features))});
}

/// Each layer appends to the last concatenation, as Keras's does.
Model nestedDenseLayers(int layers)
{
    ModelBuilder net;
    TensorId x = net.conv(net.input({1, 48, 48, 3}), 32, halving);
    for (int layer = 0; layer < layers; ++layer) {
        x = joined(net, {x, net.conv(net.conv(scaledAndShifted(net, x, relu), 64, pointwise), 16, {.kernel = 3})});
    }
    return net.finish({classifier(net, x)});
}

Model fanBranches(int branches)
{
    ModelBuilder net;
    const TensorId stem = net.conv(net.input({1, 40, 40, 3}), 24, threeByThree);
    std::vector<TensorId> parts;
    parts.reserve(branches);
    for (int branch = 0; branch < branches; ++branch) {
        parts.push_back(net.conv(net.conv(stem, 16, pointwise), 8, {.kernel = 1 + 2 * (branch % 3)}));
    }
    return net.finish({net.conv(joined(net, parts), 16)});
}

Model manyOutputs(int count)
{
    ModelBuilder net;
    TensorId x = net.conv(net.input({1, 48, 48, 3}), 24, threeByThree);
    std::vector<TensorId> outputs;
    for (int index = 0; index < count; ++index) {
        x = net.conv(x, 24, index % 7 == 6 ? halving : threeByThree);
        outputs.push_back(net.conv(x, 4 + 6 * (index % 5)));
    }
    return net.finish(outputs);
}

Model longSkips(int count)
{
    ModelBuilder net;
    std::vector<TensorId> skips = {net.conv(net.input({1, 40, 40, 3}), 16, threeByThree)};
    for (int index = 0; index < count; ++index) {
        skips.push_back(net.conv(net.conv(skips.back(), 32, threeByThree), 16, pointwise));
    }
    TensorId x = skips.back();
    for (int index = count - 1; index >= 0; --index) {
        x = net.add(net.conv(x, 16, threeByThree), skips[index], relu);
    }
    return net.finish({x});
}

Model unetPixels(int side)
{
    ModelBuilder net;
    TensorId x = net.input({1, side, side, 3});
    std::vector<TensorId> skips;
    int depth = 8;
    for (; net[x].shape[1] > 12; depth *= 2) {
        skips.push_back(net.conv(net.conv(x, depth, threeByThree), depth, threeByThree));
        x = net.maxPool(skips.back(), halvingPool);
    }
    x = net.conv(x, depth, threeByThree);
    for (; !skips.empty(); skips.pop_back()) {
        depth /= 2;
        const TensorId up = skips.size() % 2 == 0 ? net.transposeConv(x, depth, {.kernel = 2, .stride = 2})
                                                  : net.conv(doubled(net, x), depth, pointwise);
        x = net.conv(net.conv(joined(net, {skips.back(), up}), depth, threeByThree), depth, threeByThree);
    }
    return net.finish({net.apply(OpCode::Logistic, {net.conv(x, 1)})});
}

TensorId layerNorm(ModelBuilder& net, TensorId x)
{
    const TensorId centred = net.apply(OpCode::Sub, {x, net.mean(x, {2})});
    const TensorId variance = net.mean(net.mul(centred, centred), {2});
    return scaledAndShifted(net, net.mul(centred, net.apply(OpCode::Tanh, {variance})), FusedActivation::None);
}

TensorId attention(ModelBuilder& net, TensorId x, int heads)
{
    const Shape shape = net[x].shape;
    const auto project = [&](TensorId from, int width) { return net.dense(from, width, FusedActivation::None, false); };
    const auto byHead = [&] {
        return net.transpose(net.reshape(project(x, shape[2]), {1, shape[1], heads, shape[2] / heads}), {0, 2, 1, 3});
    };
    const TensorId queries = byHead();
    const TensorId keys = byHead();
    const TensorId values = byHead();
    const TensorId scores = net.apply(OpCode::BatchMatmul, {queries, keys}, {.adjointRight = true});
    const TensorId mixed = net.apply(OpCode::BatchMatmul, {net.softmax(scores), values});
    return project(net.reshape(net.transpose(mixed, {0, 2, 1, 3}), shape), shape[2]);
}

Model transformerTokens(int tokens)
{
    constexpr int width = 64;
    ModelBuilder net;
    TensorId x = net.dense(net.input({1, tokens, 48}), width, FusedActivation::None, false);
    for (int block = 0; block < 2 + tokens / 50; ++block) {
        x = net.add(x, attention(net, layerNorm(net, x), 4));
        const TensorId wide = net.dense(layerNorm(net, x), 3 * width, relu, false);
        x = net.add(x, net.dense(wide, width, FusedActivation::None, false));
    }
    return net.finish({net.dense(net.mean(x, {1}), 10)});
}

/// A gated cell whose products of the input all come first, as the converter writes them.
Model recurrentSteps(int steps)
{
    constexpr int cells = 48;
    ModelBuilder net;
    std::vector<TensorId> products = net.split(net.input({1, steps, 20}), steps, 1);
    for (TensorId& step : products) {
        step = net.dense(step, 2 * cells);
    }
    TensorId state = net.input({1, cells});
    for (const TensorId product : products) {
        const std::vector<TensorId> gates = net.split(net.add(product, net.dense(state, 2 * cells)), 2, 1);
        const TensorId change = net.apply(OpCode::Sub, {net.apply(OpCode::Tanh, {gates[0]}), state});
        state = net.add(state, net.mul(net.apply(OpCode::Logistic, {gates[1]}), change));
    }
    return net.finish({state});
}

Model audioSamples(int samples)
{
    const auto along = [](int kernel, int stride, int dilation = 1) {
        return WindowSpec{.padding = stride > 1 ? PaddingMode::Valid : PaddingMode::Same,
                          .activation = relu,
                          .kernelWidth = kernel,
                          .strideWidth = stride,
                          .dilationWidth = dilation};
    };
    ModelBuilder net;
    TensorId x = net.conv(net.input({1, 1, samples, 1}), 32, along(80, 4));
    x = net.maxPool(x, {.padding = PaddingMode::Valid, .kernelWidth = 4, .strideWidth = 4});
    for (const int dilation : {1, 2, 4, 8}) {
        x = net.add(x, net.conv(net.conv(x, 48, along(3, 1, dilation)), 32));
    }
    return net.finish({classifier(net, net.conv(x, 64, along(8, 8)))});
}

TensorId mobileStages(ModelBuilder& net, TensorId x)
{
    x = net.conv(x, 16, halving);
    for (const int depth : {24, 32, 64}) {
        x = invertedResidual(net, net.conv(net.depthwise(x, halving), depth));
    }
    return x;
}

Model imagePixels(int side)
{
    ModelBuilder net;
    return net.finish({net.conv(mobileStages(net, net.input({1, side, side, 3})), 18)});
}

Model batchImages(int batch)
{
    ModelBuilder net;
    return net.finish({classifier(net, mobileStages(net, net.input({batch, 64, 64, 3})))});
}

/// Dilated branches, a decoder of transposed convolutions, and a class for each pixel.
Model segmenterPixels(int side)
{
    ModelBuilder net;
    const TensorId features = net.conv(net.conv(net.input({1, side, side, 3}), 16, halving), 32, halving);
    std::vector<TensorId> branches;
    for (const int dilation : {1, 3, 6}) {
        branches.push_back(net.conv(features, 16, {.kernel = 3, .dilation = dilation, .activation = relu}));
    }
    const TensorId wide = net.transposeConv(net.conv(joined(net, branches), 24, pointwise), 16, halving);
    const TensorId classes = net.transposeConv(wide, 5, {.kernel = 4, .stride = 2});
    return net.finish({classes, net.apply(OpCode::ArgMax, {classes, net.integers({3}, Shape{})})});
}

constexpr auto all = std::to_array<Family>({
    {"residual_blocks", residualBlocks, {50, 200}},
    {"dense_layers", denseLayers, {6, 36}},
    {"nested_dense_layers", nestedDenseLayers, {6, 36}},
    {"fan_branches", fanBranches, {10, 100}},
    {"many_outputs", manyOutputs, {8, 24}},
    {"long_skips", longSkips, {4, 24}},
    {"unet_pixels", unetPixels, {48, 192}},
    {"transformer_tokens", transformerTokens, {32, 196}},
    {"recurrent_steps", recurrentSteps, {12, 120}},
    {"audio_samples", audioSamples, {8000, 48000}},
    {"image_pixels", imagePixels, {320, 2048}},
    {"batch_images", batchImages, {2, 24}},
    {"segmenter_pixels", segmenterPixels, {64, 256}},
});

} // namespace

std::span<const Family> families()
{
    return all;
}

const Family& familyNamed(std::string_view name)
{
    const auto* const found = std::ranges::find(all, name, &Family::name);
    ensure(found != all.end(), "there is no such family");
    return *found;
}

} // namespace weir::test
