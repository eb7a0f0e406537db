#include "edit/edit.h"

#include "base/invariant.h"
#include "base/require.h"
#include "edit/cut.h"
#include "edit/ends.h"
#include "edit/image_input.h"
#include "edit/resize.h"
#include "edit/tensor_names.h"
#include "edit/wiring.h"
#include "model/calls.h"
#include "model/validate.h"

#include <algorithm>

namespace weir::edit {
namespace {

/// Puts the flag before what `work` refuses.
template <typename Work>
void underFlag(std::string_view flag, const Work& work)
{
    if (const Result<> done = attempt(work); !done) {
        refuse("{}: {}", flag, done.error().message);
    }
}

void cutAtNames(Model& model, EditRecord& record, const std::vector<std::string>& names)
{
    std::vector<TensorId> tensors;
    for (const std::string& name : names) {
        const Result<TensorId> found = findTensor(model, name);
        if (!found) {
            refuse("{}", found.error().message);
        }
        if (std::ranges::count(tensors, *found) == 0) {
            tensors.push_back(*found);
        }
    }
    record.cutOperators = cutModel(model, tensors);
}

void resizeTo(Model& model, EditRecord& record, ImageSize size)
{
    const Result<ImageInputs> images = imageInputsOf(model);
    if (!images) {
        refuse("{}", images.error().message);
    }
    if (images->size == size) {
        record.warnings.emplace_back("The input has that size already, so --resize-input changes nothing.");
        return;
    }
    resizeModel(model, *images, size);
    record.resized = std::make_shared<const Model>(model);
    record.sizeBefore = images->size;
    record.sizeAfter = size;
    record.warnings.emplace_back(
        "The input is resized, so the model no longer gives its source's results. Check its accuracy again.");
}

/// An edit whose ends the cut has taken away has nothing left to do, which is no mistake of the user's.
void dropFromEnds(EndEditor& editor, EditRecord& record, EndStep step)
{
    const bool convertsValues = step == EndStep::Conversion;
    const std::string_view flag = convertsValues ? "--integer-io" : "--channels-last";
    const EndEditor::Outcome outcome = editor.drop(step);
    if (outcome.changedEnds == 0 && !outcome.obstacles.empty()) {
        refuse("{} does not apply: {}", flag, outcome.obstacles.front());
    }
    if (outcome.changedEnds == 0) {
        Model uncut = *record.source;
        require(record.cutOperators > 0 && EndEditor(uncut).drop(step).changedEnds > 0,
                "{} does not apply: the model has no {} at its inputs or outputs", flag,
                convertsValues ? "QUANTIZE or DEQUANTIZE that converts the type" : "TRANSPOSE");
    }
    for (const std::string& obstacle : outcome.obstacles) {
        record.warnings.push_back(fmt::format("With {}, {}.", flag, obstacle));
    }
}

Model editedModel(const std::shared_ptr<const Model>& source, const ModelEdits& edits)
{
    const std::size_t entryPoints = entryPointsOf(*source).size();
    require(entryPoints == 1,
            "the model has {} signatures or other entry points, and only one with a single entry "
            "point can be edited",
            entryPoints);
    Model model = *source;
    EditRecord record{.source = source};
    if (!edits.cutAt.empty()) {
        underFlag("--cut-at", [&] { cutAtNames(model, record, edits.cutAt); });
    }
    if (const std::optional<ImageSize> size = edits.inputSize) {
        underFlag("--resize-input " + formatShape({size->height, size->width}),
                  [&] { resizeTo(model, record, *size); });
    }
    EndEditor editor(model);
    if (edits.channelsLast) {
        dropFromEnds(editor, record, EndStep::Transpose);
    }
    if (edits.integerIo) {
        dropFromEnds(editor, record, EndStep::Conversion);
    }
    require(std::ranges::any_of(model.operators, [](const Operator& op) { return !op.isDropped; }),
            "the edits would leave the model without an operator");
    record.inputs = editor.inputs();
    record.outputs = editor.outputs();
    if (const Result<> valid = validate(model); !valid) {
        breakInvariant("an edited model is not valid: " + valid.error().message);
    }
    model.edits = std::make_shared<const EditRecord>(std::move(record));
    return model;
}

void eraseFromCut(const Model& source, ModelEdits& edits, const std::set<TensorId>& tensors)
{
    std::erase_if(edits.cutAt, [&](const std::string& name) {
        return tensors.contains(findTensor(source, name).value_or(none<TensorId>));
    });
}

} // namespace

Result<Model> applyEdits(const std::shared_ptr<const Model>& source, const ModelEdits& edits)
{
    if (source->dialect == Dialect::Tosa && edits != ModelEdits()) {
        return fail("a TOSA graph cannot be edited, since the program around it expects its inputs and outputs as they "
                    "are. Make the change in the model, and export it again");
    }
    return attempt([&] { return edits == ModelEdits() ? *source : editedModel(source, edits); });
}

bool endsAt(const Model& source, const ModelEdits& edits, OperatorId op)
{
    const std::vector<TensorId>& outputs = source.operators[op].outputs;
    return !outputs.empty() && std::ranges::all_of(outputs, [&](TensorId output) {
        return std::ranges::any_of(edits.cutAt,
                                   [&](const std::string& name) { return findTensor(source, name) == output; });
    });
}

ModelEdits withEndAt(const Model& source, ModelEdits edits, OperatorId op)
{
    const std::vector<TensorId>& outputs = source.operators[op].outputs;
    eraseFromCut(source, edits, withDescendants(source, outputs));
    for (const TensorId output : outputs) {
        edits.cutAt.push_back(spellTensor(source, output));
    }
    return edits;
}

ModelEdits withoutEndAt(const Model& source, ModelEdits edits, OperatorId op)
{
    const std::vector<TensorId>& outputs = source.operators[op].outputs;
    eraseFromCut(source, edits, {outputs.begin(), outputs.end()});
    return edits;
}

} // namespace weir::edit
