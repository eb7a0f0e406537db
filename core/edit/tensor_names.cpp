#include "edit/tensor_names.h"

#include "analyse/names.h"
#include "base/text.h"
#include "settings/text.h"

#include <algorithm>
#include <array>
#include <map>
#include <set>

namespace weir::edit {
namespace {

using NamedTensors = std::map<std::string, std::set<TensorId>, std::less<>>;

/// From the most exact way to name a tensor to the least. A converter may give a constant an activation's name.
std::array<NamedTensors, 4> namingsOf(const Model& model)
{
    std::array<NamedTensors, 4> namings;
    auto& [activations, layers, shortNames, constants] = namings;
    for (const TensorId id : model.tensors.ids()) {
        const Tensor& tensor = model.tensors[id];
        (tensor.isConstant() ? constants : activations)[tensor.name].insert(id);
        if (!tensor.isConstant()) {
            shortNames[analyse::shortTensorName(tensor)].insert(id);
            shortNames[tensor.signatureName].insert(id);
        }
    }
    const IdVector<OperatorId, std::string> layerNames = analyse::shortOperatorNames(model);
    for (const OperatorId id : model.operators.ids()) {
        for (const TensorId output : model.operators[id].outputs) {
            layers[layerNames[id]].insert(output);
        }
    }
    for (NamedTensors& naming : namings) {
        naming.erase("");
    }
    return namings;
}

Error ambiguityOf(std::string_view text, const std::set<TensorId>& tensors)
{
    constexpr std::size_t mostListed = 8;
    std::vector<std::string> indices;
    for (auto id = tensors.begin(); id != tensors.end() && indices.size() < mostListed; ++id) {
        indices.push_back(fmt::format("#{}", indexOf(*id)));
    }
    return {fmt::format("{} names {} tensors; give one by its index, such as {}", inQuotes(text), tensors.size(),
                        listOfChoices(indices))};
}

} // namespace

Result<TensorId> findTensor(const Model& model, std::string_view text)
{
    if (const auto index = text.starts_with('#') ? parseInteger(text.substr(1)) : std::nullopt) {
        if (*index < 0 || *index >= model.tensors.count()) {
            return fail("there is no tensor #{}; the model's last is #{}", *index, model.tensors.count() - 1);
        }
        return static_cast<TensorId>(*index);
    }
    const auto namings = namingsOf(model);
    for (const NamedTensors& naming : namings) {
        if (const auto found = naming.find(text); found != naming.end()) {
            return found->second.size() == 1 ? Result<TensorId>(*found->second.begin())
                                             : fail(ambiguityOf(text, found->second));
        }
    }
    if (parseInteger(text)) {
        return fail("there is no tensor named {}; for the tensor of that index, write '#{}'", inQuotes(text), text);
    }
    std::vector<std::string> names;
    for (const NamedTensors& naming : std::span(namings).first(namings.size() - 1)) {
        std::ranges::transform(naming, std::back_inserter(names), &NamedTensors::value_type::first);
    }
    if (const auto nearest = nearestName(text, names)) {
        return fail("there is no tensor {}; did you mean '{}'?", inQuotes(text), printable(*nearest));
    }
    return fail("there is no tensor {}; 'weirc inspect' lists the layers' names", inQuotes(text));
}

std::string spellTensor(const Model& model, TensorId tensor)
{
    // A converter's joined names run to hundreds of characters.
    constexpr std::size_t longestName = 60;
    const std::string& name = model.tensors[tensor].name;
    const bool isPlain = !name.empty() && name.size() <= longestName && name == printable(name) &&
                         name.find_first_of(",# \"'`") == std::string::npos && !name.starts_with('-');
    return isPlain && std::ranges::count(model.tensors, name, &Tensor::name) == 1 ? name
                                                                                  : fmt::format("#{}", indexOf(tensor));
}

} // namespace weir::edit
