#include "edit/cut.h"

#include "base/require.h"
#include "edit/wiring.h"
#include "model/calls.h"
#include "model/validate.h"

#include <algorithm>
#include <map>
#include <ranges>

namespace weir::edit {
namespace {

void requireCuttable(const Model& model, TensorId id)
{
    const Tensor& tensor = model.tensors[id];
    const std::string name = describe(model, id);
    require(model.subgraphOf(id) == 0, "{} is in subgraph {}, and only the main graph can be cut", name,
            model.subgraphOf(id));
    require(!tensor.isConstant(), "{} is a constant; give a tensor that a layer makes", name);
    require(std::ranges::count(model.inputs, id) == 0, "{} is an input; give a tensor that a layer makes", name);
    require(!tensor.isVariable && exists(writerOf(model, id)), "{} is not the result of any layer", name);
    require(tensor.bytes() > 0, "{} holds no values that an application could read", name);
}

/// Finds what the outputs need in this inference and, through state, in later ones.
class NeededOperators {
public:
    NeededOperators(const Model& model, const std::set<TensorId>& afterCut)
        : m_model(model), m_afterCut(afterCut), m_tensors(model.outputs.begin(), model.outputs.end())
    {
        for (const Operator& op : model.operators) {
            if (op.code == OpCode::VarHandle && !op.outputs.empty()) {
                m_variableOf[op.outputs.front()] = op.options.variableName;
            }
        }
    }

    std::set<OperatorId> find()
    {
        const std::vector<OperatorId> all = liveOperatorsOf(m_model);
        std::set<OperatorId> needed;
        for (bool hasGrown = true; std::exchange(hasGrown, false);) {
            for (const OperatorId id : std::views::reverse(all)) {
                if (isNeeded(m_model.operators[id]) && needed.insert(id).second) {
                    addInputsOf(m_model.operators[id]);
                    hasGrown = true;
                }
            }
        }
        return needed;
    }

private:
    [[nodiscard]] bool isNeeded(const Operator& op) const
    {
        if (const auto variable = m_variableOf.find(op.input(0));
            op.code == OpCode::AssignVariable && variable != m_variableOf.end()) {
            return m_variables.contains(variable->second);
        }
        if (op.outputs.empty()) {
            return std::ranges::none_of(op.inputs, [&](TensorId id) { return m_afterCut.contains(id); });
        }
        const auto isWanted = [&](TensorId id) { return m_tensors.contains(id); };
        return std::ranges::any_of(op.outputs, isWanted) || std::ranges::any_of(op.inputs, [&](TensorId id) {
                   return exists(id) && m_model.tensors[id].isVariable && isWanted(id);
               });
    }

    void addInputsOf(const Operator& op)
    {
        for (const TensorId input : op.inputs) {
            m_tensors.insert(input);
            if (const auto variable = m_variableOf.find(input); variable != m_variableOf.end()) {
                m_variables.insert(variable->second);
            }
        }
    }

    const Model& m_model;
    const std::set<TensorId>& m_afterCut;
    std::map<TensorId, std::string> m_variableOf; ///< For each handle of a resource variable.
    std::set<TensorId> m_tensors;
    std::set<std::string> m_variables;
};

/// The export keeps its subgraphs' numbers, so they can only go all together.
void dropUncalledSubgraphs(Model& model)
{
    const int uncalled = static_cast<int>(entryPointsOf(model).size()) - 1;
    if (uncalled == 0) {
        return;
    }
    for (const OperatorId id : liveOperatorsOf(model)) {
        require(calleesOf(model.operators[id]).empty(),
                "it would drop some of the model's subgraphs and keep those of {}; cut before that, or after them all",
                describe(model, id));
    }
    for (const OperatorId id : model.operators.ids()) {
        model.operators[id].isDropped |= model.subgraphOf(id) > 0;
    }
    model.furtherSubgraphs.clear();
}

} // namespace

int cutModel(Model& model, const std::vector<TensorId>& tensors)
{
    const auto has = [&](OpCode code) { return std::ranges::count(model.operators, code, &Operator::code) > 0; };
    require(!has(OpCode::AssignVariable) || !(has(OpCode::If) || has(OpCode::While)),
            "the model has both resource variables and an IF or WHILE, so what its state needs is not known");
    for (const TensorId id : tensors) {
        requireCuttable(model, id);
    }
    const std::set<TensorId> afterCut = withDescendants(model, tensors);
    const std::vector<TensorId> before = std::exchange(model.outputs, tensors);
    std::ranges::copy_if(before, std::back_inserter(model.outputs),
                         [&](TensorId id) { return !afterCut.contains(id); });
    require(std::set(before.begin(), before.end()) != std::set(model.outputs.begin(), model.outputs.end()),
            "the model ends there already");

    const std::set<OperatorId> needed = NeededOperators(model, afterCut).find();
    for (const OperatorId id : model.subgraph(0).operators) {
        model.operators[id].isDropped = !needed.contains(id);
    }
    dropUncalledSubgraphs(model);
    const auto dropped = static_cast<int>(std::ranges::count_if(model.operators, &Operator::isDropped));
    require(dropped > 0, "it would leave out no operator");
    return dropped;
}

} // namespace weir::edit
