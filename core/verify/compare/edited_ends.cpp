#include "verify/compare/edited_ends.h"

#include "base/require.h"
#include "model/edit_record.h"
#include "reference/interpreter.h"
#include "verify/compare/tensor_set.h"

namespace weir::verify {
namespace {

/// Values on their way between an end of the edited model and the source's.
struct EndValues {
    Tensor tensor;
    Blob bytes;

    void convertTo(const ValueFormat& format)
    {
        step(format.type == DataType::Float32 ? OpCode::Dequantize : OpCode::Quantize,
             {.shape = tensor.shape, .type = format.type, .quantisation = format.quantisation}, {});
    }

    void transpose(const std::vector<std::int64_t>& order)
    {
        Tensor result = tensor;
        std::ranges::transform(order, result.shape.begin(), [&](std::int64_t axis) { return tensor.shape[axis]; });
        step(OpCode::Transpose, result, order);
    }

    void step(OpCode code, const Tensor& result, const std::vector<std::int64_t>& parameters)
    {
        Model model;
        Operator op{code, {model.tensors.add(tensor)}, {model.tensors.add(result)}};
        std::vector<BlobView> inputs = {bytes};
        if (!parameters.empty()) {
            op.inputs.push_back(model.tensors.add({.shape = {static_cast<int>(parameters.size())},
                                                   .type = DataType::Int32,
                                                   .data = share(bytesOf(parameters, DataType::Int32))}));
            inputs.emplace_back(*model.tensors.back().data);
        }
        Result<std::vector<Blob>> outputs = reference::runOperator(model, op, inputs);
        if (!outputs) {
            refuse("Cannot take the application's part at an edited end: {}.", outputs.error().message);
        }
        bytes = std::move(outputs->front());
        tensor = result;
    }
};

Blob movedInwards(const EditedEnd& end, const Tensor& original, const Tensor& edited, Blob bytes)
{
    EndValues values{original, std::move(bytes)};
    for (std::size_t next = 1; next <= end.formats.size(); ++next) {
        values.convertTo(next < end.formats.size() ? end.formats[next] : formatOf(edited));
    }
    if (!end.order.empty()) {
        values.transpose({end.order.begin(), end.order.end()});
    }
    return std::move(values.bytes);
}

Blob movedOutwards(const EditedEnd& end, const Tensor& edited, Blob bytes)
{
    EndValues values{edited, std::move(bytes)};
    std::for_each(end.formats.rbegin(), end.formats.rend(), [&](const ValueFormat& to) { values.convertTo(to); });
    std::vector<std::int64_t> inverse(end.order.size());
    for (int axis = 0; axis < std::ssize(inverse); ++axis) {
        inverse[end.order[axis]] = axis;
    }
    if (!inverse.empty()) {
        values.transpose(inverse);
    }
    return std::move(values.bytes);
}

/// Leaves out an operator that the edit dropped only if nothing that is compared depends on it, so that one which was
/// dropped by mistake still shows.
void dropWhatFollowsTheCut(Model& reference, const Model& edited)
{
    TensorSet needed(reference);
    needed.add(reference.outputs);
    needed.addAncestors();
    const auto isNeeded = [&](TensorId id) { return needed.has(id); };
    for (const OperatorId id : reference.operators.ids()) {
        Operator& op = reference.operators[id];
        const bool matters =
            op.outputs.empty() ? std::ranges::all_of(op.inputs, isNeeded) : std::ranges::any_of(op.outputs, isNeeded);
        op.isDropped = op.isDropped || (edited.operators[id].isDropped && !matters);
    }
}

} // namespace

EditedEnds::EditedEnds(const Model& model) : m_model(model)
{
    if (!model.edits) {
        return;
    }
    const std::vector<EditedEnd>& ends = model.edits->outputs;
    Model& reference = m_reference.emplace(model.edits->reference());
    reference.outputs.clear();
    for (const EditedEnd& end : ends) {
        reference.outputs.push_back(exists(end.twin) ? end.twin : end.original);
    }
    for (std::size_t i = 0; i < ends.size(); ++i) {
        if (reference.outputs[i] != ends[i].original) {
            reference.outputs.push_back(ends[i].original);
            m_comparedTwice.push_back(i);
        }
    }
    dropWhatFollowsTheCut(reference, model);
}

Result<InputSet> EditedEnds::inputsForEdited(InputSet ofReference) const
{
    return attempt([&] {
        for (std::size_t i = 0; m_reference && i < ofReference.size(); ++i) {
            ofReference[i] = movedInwards(m_model.edits->inputs[i], m_reference->tensors[m_reference->inputs[i]],
                                          m_model.tensors[m_model.inputs[i]], std::move(ofReference[i]));
        }
        return std::move(ofReference);
    });
}

Result<InputSet> EditedEnds::inputsForReference(InputSet ofEdited) const
{
    return checkInputs(m_model, ofEdited).and_then([&] {
        return attempt([&] {
            for (std::size_t i = 0; m_reference && i < ofEdited.size(); ++i) {
                ofEdited[i] =
                    movedOutwards(m_model.edits->inputs[i], m_model.tensors[m_model.inputs[i]], std::move(ofEdited[i]));
            }
            return std::move(ofEdited);
        });
    });
}

Result<std::vector<Blob>> EditedEnds::outputsAsReference(std::vector<Blob> ofEdited) const
{
    return attempt([&] {
        const auto asOriginal = [&](std::size_t i) {
            return movedOutwards(m_model.edits->outputs[i], m_model.tensors[m_model.outputs[i]], ofEdited[i]);
        };
        for (std::size_t i = 0; m_reference && i < ofEdited.size(); ++i) {
            if (!exists(m_model.edits->outputs[i].twin)) {
                ofEdited[i] = asOriginal(i);
            }
        }
        for (const std::size_t i : m_comparedTwice) {
            ofEdited.push_back(asOriginal(i));
        }
        return std::move(ofEdited);
    });
}

std::string EditedEnds::remark() const
{
    if (!m_model.edits) {
        return "";
    }
    const ImageSize size = m_model.edits->sizeAfter;
    return m_model.edits->resized
               ? fmt::format("The source was resized to {}x{} too, so this says nothing of accuracy.", size.height,
                             size.width)
               : "The source was run without the edits.";
}

} // namespace weir::verify
