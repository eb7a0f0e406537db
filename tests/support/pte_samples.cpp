#include "support/pte_samples.h"

#include "compiler/compiler.h"
#include "formats/formats.h"
#include "settings/names.h"
#include "support/tosa_builder.h"

namespace weir::test {
namespace {

std::shared_ptr<const Model> convolutionGraph(std::uint64_t seed, int depth)
{
    TosaBuilder graph(seed);
    const TensorId sums = graph.sums(tosa::Op::Conv2D, graph.input({1, 8, 8, 4}), {depth, 3, 3, 4},
                                     {.stride = {1, 1}, .dilation = {1, 1}, .pad = {1, 1, 1, 1}});
    return std::make_shared<const Model>(graph.read({graph.narrowed(sums, DataType::Int8)}).value());
}

} // namespace

pte::Delegate delegateOf(const Compilation& graph)
{
    const Model file = formats::readModel(graph.file).value();
    const formats::Package package = formats::readPackage(file).value();
    const Target& target = graph.settings.target;
    const auto placesOf = [&](const std::vector<TensorId>& ids) {
        std::vector<pte::ScratchTensor> places;
        places.reserve(ids.size());
        for (const TensorId id : ids) {
            places.push_back({file.tensors[id].shape, file.tensors[id].type, package.offsets.at(id)});
        }
        return places;
    };
    return {.backend = "EthosUBackend",
            .compileFlags =
                fmt::format("--memory-mode=Ignored --accelerator-config={} --system-config {}  --memory-mode={}",
                            nameOf(target.accelerator), target.systemName, target.memoryModeName),
            .payload = package.steps.front().payload,
            .constants = package.steps.front().constants,
            .scratchBytes = graph.program.arenaBytes,
            .inputs = placesOf(file.inputs),
            .outputs = placesOf(file.outputs)};
}

PteMethod methodAround(const pte::Delegate& delegate)
{
    PteMethod method{.name = "forward"};
    for (const pte::ScratchTensor& input : delegate.inputs) {
        method.input(input.shape, static_cast<ScalarType>(std::min(bitsOf(input.type) / 8, 3)));
    }
    method.outputs = method.call(delegate, method.inputs);
    return method;
}

SampleProgram::SampleProgram(const Settings& settings)
{
    const Shape shape = {1, 8, 8, 4};
    for (const int depth : {4, 4, 24, 4}) {
        graphs.push_back(Compiler(convolutionGraph(graphs.size() + 1, depth)).compileOnce(settings).value());
    }
    PteMethod size{.name = "get_size"};
    size.outputs = {size.add(std::int64_t{8})};

    PteMethod decode{.name = "decode", .plannedBuffers = {1280}};
    const pte::Delegate other{.backend = "VgfBackend", .bytes = 100, .outputs = {{shape}}};
    const int stored = decode.quantised(decode.input(shape), 0.5, 1);
    decode.outputs = decode.call(delegateOf(*graphs[3]), decode.call(other, {stored}));

    PteMethod first{.name = "forward", .plannedBuffers = {8192, 1024}};
    const int input = first.quantised(first.input(shape), 0.25, -3);
    const int second = first.call(delegateOf(*graphs[1]), first.call(delegateOf(*graphs[0]), {input})).front();
    const int real = first.dequantised(second, 0.125, 2);
    const int bias = first.add(PteTensor{.shape = {4}, .constant = Blob(16)});
    const int sum = first.quantised(first.kernel("aten::add", {real, bias}, {shape}), 0.5, 0);
    first.outputs = {first.dequantised(first.call(delegateOf(*graphs[2]), {sum}).front(), 2, 7)};
    methods = {std::move(size), std::move(decode), std::move(first)};
}

} // namespace weir::test
