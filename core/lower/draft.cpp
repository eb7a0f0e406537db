#include "lower/draft.h"

#include <algorithm>

namespace weir::lower {

Bytes Move::bytes() const
{
    Bytes total = elementBytes;
    for (const JointAxis& axis : lattice) {
        total *= axis.size;
    }
    return total;
}

void Step::absorb(const std::vector<OperatorId>& others)
{
    for (const OperatorId other : others) {
        if (std::ranges::find(operators, other) == operators.end()) {
            operators.push_back(other);
        }
    }
}

bool Draft::keepsPlaces(const Move& move) const
{
    const auto keepsOrder = [](const JointAxis& axis) { return axis.strides[Input] == axis.strides[Output]; };
    return move.bytes() == values[move.source].bytes && move.bytes() == values[move.destination].bytes &&
           std::ranges::all_of(move.lattice, keepsOrder);
}

ValueId Draft::addConstant(SharedBlob bytes)
{
    const auto size = static_cast<Bytes>(bytes->size());
    return values.add({.bytes = size, .constant = std::move(bytes)});
}

void Draft::eraseEmptySteps()
{
    std::erase_if(steps, [](const Step& step) { return std::holds_alternative<std::monostate>(step.work); });
}

std::vector<ValueId> readsOf(const Step& step)
{
    if (const auto* compute = std::get_if<Compute>(&step.work)) {
        if (exists(compute->secondInput.value)) {
            return {compute->input.value, compute->secondInput.value};
        }
        return {compute->input.value};
    }
    if (const auto* move = std::get_if<Move>(&step.work)) {
        return {move->source};
    }
    const auto* call = std::get_if<CpuCall>(&step.work);
    return call ? call->inputs : std::vector<ValueId>{};
}

std::vector<ValueId> writesOf(const Step& step)
{
    if (const auto* compute = std::get_if<Compute>(&step.work)) {
        return {compute->output.value};
    }
    if (const auto* move = std::get_if<Move>(&step.work)) {
        return {move->destination};
    }
    const auto* call = std::get_if<CpuCall>(&step.work);
    return call ? call->outputs : std::vector<ValueId>{};
}

IdVector<ValueId, Uses> usesOf(const Draft& draft)
{
    IdVector<ValueId, Uses> uses(draft.values.size());
    const auto note = [](std::vector<int>& steps, int step) {
        if (steps.empty() || steps.back() != step) {
            steps.push_back(step);
        }
    };
    for (int step = 0; step < std::ssize(draft.steps); ++step) {
        for (const ValueId value : readsOf(draft.steps[step])) {
            note(uses[value].readers, step);
        }
        for (const ValueId value : writesOf(draft.steps[step])) {
            note(uses[value].writers, step);
        }
    }
    return uses;
}

} // namespace weir::lower
