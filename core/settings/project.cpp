#include "settings/project.h"

#include "base/text.h"
#include "settings/names.h"
#include "settings/text.h"

#include <sha2.h>

#include <algorithm>

namespace weir {
namespace {

/// A tensor's name as the format stores it, in ASCII. Saved pins are matched against this, so it can never change.
std::string storableName(std::string name)
{
    std::replace_if(name.begin(), name.end(), [](unsigned char c) { return c < ' ' || c > '~'; }, '?');
    return name;
}

/// Where the pin's operator is now; none if it is gone, or cannot be told from another.
OperatorId findOperator(const SavedPin& saved, const std::vector<SavedPin>& operators,
                        const std::set<std::string>& namesOfPins)
{
    const auto index = static_cast<std::size_t>(indexOf(saved.pin.op));
    const SavedPin* sameIndex = index < operators.size() ? &operators[index] : nullptr;
    const auto isNamesake = [&](const SavedPin& one) { return one.type == saved.type && one.output == saved.output; };
    if (sameIndex != nullptr && (saved.type.empty() || (!saved.output.empty() && isNamesake(*sameIndex)))) {
        return saved.pin.op;
    }
    if (!saved.output.empty() && std::count_if(operators.begin(), operators.end(), isNamesake) == 1) {
        return std::find_if(operators.begin(), operators.end(), isNamesake)->pin.op;
    }
    const bool looksAlike = sameIndex != nullptr && sameIndex->type == saved.type && sameIndex->shape == saved.shape;
    const bool isAnotherPins =
        looksAlike && sameIndex->output != saved.output && namesOfPins.contains(sameIndex->output);
    return looksAlike && !isAnotherPins ? saved.pin.op : none<OperatorId>;
}

std::string describePin(const SavedPin& saved)
{
    const std::string text = fmt::format("The pin {}", spellPin(saved.pin));
    return saved.type.empty() ? text
                              : fmt::format("{}, on {} {},", text, printable(saved.type), inQuotes(saved.output));
}

} // namespace

void Project::takeOptions(const Settings& settings)
{
    static_cast<SearchOptions&>(*this) = settings;
    static_cast<Choice&>(*this) = settings;
}

bool isProjectPath(std::string_view path)
{
    return lowerCased(path).ends_with(projectExtension);
}

std::string hashOf(const Model& model)
{
    std::array<char, SHA256_DIGEST_STRING_LENGTH> text{};
    return model.file ? SHA256Data(model.file->data(), model.file->size(), text.data()) : "";
}

SavedPin savePin(const Pin& pin, const Model& model)
{
    SavedPin saved{.pin = pin};
    if (!model.operators.has(pin.op)) {
        return saved;
    }
    const Operator& op = model.operators[pin.op];
    saved.type = storableName(op.typeName());
    if (!op.outputs.empty() && model.tensors.has(op.outputs.front())) {
        saved.output = storableName(model.tensors[op.outputs.front()].name);
        saved.shape = model.tensors[op.outputs.front()].shape;
    }
    return saved;
}

Project makeProject(std::string modelPath, const Model& model, TargetChoice target, const Settings& settings)
{
    Project project{.modelPath = std::move(modelPath), .modelHash = hashOf(model), .target = std::move(target)};
    project.takeOptions(settings);
    for (const Pin& pin : settings.pins) {
        project.pins.push_back(savePin(pin, model));
    }
    return project;
}

MatchedPins matchPins(const std::vector<SavedPin>& saved, const Model& model)
{
    if (saved.empty()) {
        return {};
    }
    std::vector<SavedPin> operators;
    for (const OperatorId op : model.operators.ids()) {
        operators.push_back(savePin({.op = op}, model));
    }
    std::set<std::string> namesOfPins;
    for (const SavedPin& one : saved) {
        namesOfPins.insert(one.output);
    }

    MatchedPins matched;
    for (const SavedPin& one : saved) {
        const OperatorId op = findOperator(one, operators, namesOfPins);
        if (!exists(op)) {
            matched.unmatched.push_back({one, describePin(one) + " is not applied: the model has no such operator."});
            continue;
        }
        matched.pins.push_back({.kind = one.pin.kind, .op = op, .rows = one.pin.rows});
        if (op != one.pin.op) {
            matched.notes.push_back(fmt::format("{} has followed its operator to #{}.", describePin(one), indexOf(op)));
        } else if (const std::string& name = operators[indexOf(op)].output; !one.type.empty() && name != one.output) {
            matched.notes.push_back(
                fmt::format("{} stays on that operator, whose output is now {}.", describePin(one), inQuotes(name)));
        }
    }
    return matched;
}

Result<AppliedProject> applyProject(const Project& project, const Model& model)
{
    Result<ResolvedTarget> resolved = resolveTarget(project.target);
    if (!resolved) {
        return fail(resolved.error());
    }
    MatchedPins matched = matchPins(project.pins, model);
    Settings settings(std::move(resolved->target));
    static_cast<SearchOptions&>(settings) = project;
    static_cast<Choice&>(settings) = project;
    settings.pins = std::move(matched.pins);
    AppliedProject applied{.settings = std::move(settings),
                           .modelChanged = !project.modelHash.empty() && project.modelHash != hashOf(model),
                           .unmatchedPins = std::move(matched.unmatched),
                           .warnings = std::move(resolved->warnings)};
    if (applied.modelChanged) {
        applied.warnings.push_back(
            fmt::format("{} has changed since the project was saved, so the result may differ.", project.modelPath));
    }
    applied.warnings.insert(applied.warnings.end(), matched.notes.begin(), matched.notes.end());
    for (const UnmatchedPin& pin : applied.unmatchedPins) {
        applied.warnings.push_back(pin.reason);
    }
    return applied;
}

} // namespace weir
