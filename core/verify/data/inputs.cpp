#include "verify/data/inputs.h"

#include "base/files.h"
#include "base/text.h"
#include "formats/npz/npy.h"
#include "model/validate.h"
#include "verify/data/random_values.h"

namespace weir::verify {
namespace {

std::string describeInput(const Model& model, std::size_t index)
{
    const Tensor& tensor = model.tensors[model.inputs[index]];
    return fmt::format("input {} ({}, {} {})", index, inQuotes(tensor.name), formatShape(tensor.shape),
                       nameOf(tensor.type));
}

Result<> checkInputCount(const Model& model, std::size_t given)
{
    if (given != model.inputs.size()) {
        return fail("The model has {} input{}, but {} given. Give one for each, in the model's order.",
                    model.inputs.size(), model.inputs.size() == 1 ? "" : "s",
                    given == 1 ? "1 was" : fmt::format("{} were", given));
    }
    return {};
}

} // namespace

Result<InputSet> randomInputs(const Model& model, std::uint64_t seed)
{
    constexpr Bytes mostBytes = Bytes{1} << 28;
    Bytes total = 0;
    for (const TensorId id : model.inputs) {
        total += model.tensors[id].bytes();
    }
    if (total > mostBytes) {
        return fail("The model is too large to simulate: its inputs take {}.", formatBytes(total));
    }
    InputSet inputs;
    for (const TensorId id : model.inputs) {
        inputs.push_back(randomValues(model, id, seed * 1'000'003 + inputs.size()));
    }
    return inputs;
}

Result<> checkInputs(const Model& model, const InputSet& inputs)
{
    if (Result<> count = checkInputCount(model, inputs.size()); !count) {
        return count;
    }
    for (std::size_t i = 0; i < inputs.size(); ++i) {
        if (const Bytes needed = model.tensors[model.inputs[i]].bytes(); std::ssize(inputs[i]) != needed) {
            return fail("The model's {} takes {} bytes, but was given {}.", describeInput(model, i),
                        formatCount(needed), formatCount(std::ssize(inputs[i])));
        }
    }
    return {};
}

Result<InputSet> readInputs(const Model& model, const std::vector<std::string>& paths)
{
    if (const Result<> count = checkInputCount(model, paths.size()); !count) {
        return fail(count.error());
    }
    InputSet inputs;
    for (const std::string& path : paths) {
        const Result<Blob> content = readFile(path);
        if (!content) {
            return fail(content.error());
        }
        Result<Blob> input = npz::parseTensorFile(model.tensors[model.inputs[inputs.size()]], *content);
        if (!input) {
            return fail("{} does not suit {}: {}.", path, describeInput(model, inputs.size()), input.error().message);
        }
        inputs.push_back(std::move(*input));
    }
    return inputs;
}

} // namespace weir::verify
