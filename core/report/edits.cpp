#include "report/edits.h"

#include "base/text.h"
#include "model/edit_record.h"

#include <fmt/ranges.h>

#include <algorithm>

namespace weir::report {
namespace {

/// "int8 1x96x96x3"
std::string typeAndShapeOf(const Tensor& tensor)
{
    return fmt::format("{} {}", nameOf(tensor.type), formatShape(tensor.shape));
}

/// " + 3", " - 3" or nothing.
std::string addendOf(std::int64_t value)
{
    return value == 0 ? "" : fmt::format(" {} {}", value < 0 ? '-' : '+', std::abs(value));
}

/// The real value of a quantised one, as a formula.
std::string realValueOf(std::string_view stored, const Quantisation& quantisation)
{
    const std::string addend = addendOf(-quantisation.zeroPoints.front());
    return addend.empty() ? fmt::format("{} * {}", quantisation.scales.front(), stored)
                          : fmt::format("{} * ({}{})", quantisation.scales.front(), stored, addend);
}

/// How to get values of the format `to` from `value`, which is of the format `from`.
std::string conversionOf(std::string_view value, const ValueFormat& from, const ValueFormat& to)
{
    const bool isFromFloat = from.type == DataType::Float32;
    std::string real = isFromFloat ? std::string(value) : realValueOf(value, from.quantisation);
    if (to.type == DataType::Float32) {
        return real;
    }
    const ValueRange range = rangeOf(to.type);
    const std::string clamp = fmt::format(", clamped to {}..{}", range.lowest, range.highest);
    const std::int64_t zeroPoint = to.quantisation.zeroPoints.front();
    if (isFromFloat || from.quantisation.scales != to.quantisation.scales) {
        return fmt::format("round({} / {}){}{}", real, to.quantisation.scales.front(), addendOf(zeroPoint), clamp);
    }
    const std::int64_t shift = zeroPoint - from.quantisation.zeroPoints.front();
    const ValueRange shifted = {rangeOf(from.type).lowest + shift, rangeOf(from.type).highest + shift};
    return fmt::format("{}{}{}", value, addendOf(shift), shifted == range ? "" : clamp);
}

std::string axesSentence(const std::vector<int>& order)
{
    const bool movesChannelsLast =
        order.size() > 2 && order.back() == 1 && std::is_sorted(order.begin(), order.end() - 1);
    return order.empty() ? ""
                         : fmt::format(" Its axes are the old ones in the order {}{}.", fmt::join(order, ", "),
                                       movesChannelsLast ? ", so the channels come last" : "");
}

/// Values pass an input's formats in order, and an output's in reverse.
std::string stepsSentence(const EditedEnd& end, const Tensor& now, bool isInput)
{
    std::vector<ValueFormat> formats = end.formats;
    formats.push_back(formatOf(now));
    if (!isInput) {
        std::ranges::reverse(formats);
    }
    std::vector<std::string> steps;
    for (std::size_t next = 1; next < formats.size(); ++next) {
        steps.push_back(conversionOf(next > 1 ? "that" : "x", formats[next - 1], formats[next]));
    }
    return steps.empty() ? ""
                         : fmt::format(" {} {}.",
                                       isInput ? "For each old value x, the application must write"
                                               : "For each value x that the application reads, the old one is",
                                       fmt::join(steps, ", and then "));
}

std::string noteOnChange(std::string_view subject, const Tensor& before, const Tensor& now, const EditedEnd& end,
                         bool isInput)
{
    const std::string old = typeAndShapeOf(before) == typeAndShapeOf(now) ? "" : ", not " + typeAndShapeOf(before);
    return fmt::format("{} is now {}{}.{}{}", subject, typeAndShapeOf(now), old, axesSentence(end.order),
                       stepsSentence(end, now, isInput));
}

/// Empty if the output is as it was, and where it was.
std::string noteOnOutput(const Model& model, std::size_t position)
{
    const Model& source = *model.edits->source;
    const EditedEnd& end = model.edits->outputs[position];
    const Tensor& before = source.tensors[end.original];
    const Tensor& now = model.tensors[model.outputs[position]];
    const bool isChanged = end.isChanged() || before.shape != now.shape;
    if (position < source.outputs.size() && source.outputs[position] == end.original) {
        return isChanged ? noteOnChange(fmt::format("Output {}", position), before, now, end, false) : "";
    }
    const auto old = std::ranges::find(source.outputs, end.original);
    const std::string origin = old == source.outputs.end()
                                   ? fmt::format("the source's tensor #{}", indexOf(end.original))
                                   : fmt::format("the source's output {}", old - source.outputs.begin());
    if (end.isChanged()) {
        return noteOnChange(fmt::format("Output {}, which stands for {},", position, origin), before, now, end, false);
    }
    const bool isQuantised = isInteger(now.type) && now.quantisation.scales.size() == 1;
    return fmt::format("Output {} is {}, {}.{}", position, origin, typeAndShapeOf(now),
                       isQuantised ? fmt::format(" A value x stands for {}.", realValueOf("x", now.quantisation)) : "");
}

} // namespace

std::vector<std::string> editNotes(const Compilation& compilation)
{
    const Model& model = *compilation.model;
    if (!model.edits) {
        return {};
    }
    const EditRecord& record = *model.edits;
    std::vector<std::string> notes;
    if (record.cutOperators > 0) {
        notes.push_back(fmt::format("The model is cut, which leaves out {}. The application must do that work, and its "
                                    "time and memory are not counted.",
                                    counted(record.cutOperators, "operator")));
    }
    if (record.resized) {
        notes.push_back(fmt::format("The input is resized from {}x{} to {}x{}. The results change, so the model's "
                                    "accuracy must be checked again.",
                                    record.sizeBefore.height, record.sizeBefore.width, record.sizeAfter.height,
                                    record.sizeAfter.width));
    }
    for (std::size_t i = 0; i < model.inputs.size(); ++i) {
        const Tensor& before = record.source->tensors[record.inputs[i].original];
        const Tensor& now = model.tensors[model.inputs[i]];
        if (record.inputs[i].isChanged() || before.shape != now.shape) {
            notes.push_back(noteOnChange(fmt::format("Input {}", i), before, now, record.inputs[i], true));
        }
    }
    for (std::size_t i = 0; i < model.outputs.size(); ++i) {
        notes.push_back(noteOnOutput(model, i));
    }
    std::erase(notes, "");
    return notes;
}

} // namespace weir::report
