#include "lower/tosa/translate.h"

#include "base/require.h"
#include "base/text.h"
#include "lower/tosa/byte_functions.h"
#include "lower/tosa/rule.h"
#include "model/validate.h"
#include "model/work.h"

#include <algorithm>

// Each narrow tensor is lowered in turn, by the first of these that suits it: a table, if it is a function of one 8-bit
// tensor; a form of the node before it, if it is a RESCALE's result; or a form of its own node. A form looks through
// the RESCALEs that widen its operands. So a 32-bit tensor is made only if some form asks for it.
namespace weir::lower::tosa {
namespace {

using Refusals = std::map<OperatorId, CpuReason>;

class Translator {
public:
    Translator(const Model& source, const LoweringSettings& settings, WorkingGraph& graph)
        : m_source(source), m_settings(settings), m_network(source), m_ranges(valueRangesOf(m_network)),
          m_functions(byteFunctionsOf(m_network)),
          m_builder(m_network, graph, [this](TensorId id, OperatorId reader) { lowerTensor(id, reader); })
    {
    }

    void run(const Task& task)
    {
        // Asking for a tensor recurses into those that it is made from, so no long chain may be put off.
        constexpr int longestPutOff = 24;
        IdVector<TensorId, int> putOff(m_network.model.tensors.size());
        m_builder.exposeInterface(m_source.inputs, &Value::isInput);
        m_builder.begin({OperatorId{0}});
        for (const Node& node : m_network.nodes) {
            task.checkpoint();
            const TensorId id = node.output();
            const int chain =
                1 + putOff[std::ranges::max(node.inputs, {}, [&](TensorId input) { return putOff[input]; })];
            if (isWide(m_network.tensor(id)) && chain <= longestPutOff) {
                putOff[id] = chain;
            } else {
                m_builder.make(id);
            }
        }
        std::ranges::for_each(m_source.outputs, [&](TensorId id) { m_builder.make(id); });
        m_builder.exposeInterface(m_source.outputs, &Value::isOutput);
    }

    /// A layer that nothing needs, or that another stands for, counts as folded.
    [[nodiscard]] IdVector<OperatorId, Outcome> outcomes() const
    {
        IdVector<OperatorId, Outcome> all(m_source.operators.size(), {.kind = Outcome::Kind::Folded});
        for (const Node& node : m_network.nodes) {
            if (const OperatorId layer = m_network.layers[node.output()]; exists(layer)) {
                all[layer].kind = Outcome::Kind::Npu;
            }
        }
        return all;
    }

    Refusals refusals;

private:
    [[nodiscard]] Pattern patternOf(const Node& node) const
    {
        return {{m_network.model, node, m_settings}, m_network, m_ranges, node.output(), {}};
    }

    /// The node before a RESCALE of 32 or 48 bits, with that RESCALE.
    [[nodiscard]] std::optional<Pattern> fusedPatternOf(const Node& node) const
    {
        const Node* before = node.op == Op::Rescale ? m_network.producerOf(node.inputs[0]) : nullptr;
        if (!before || !isWide(m_network.tensor(before->output())) || ruleFor(before->op).rescalingForms == 0) {
            return std::nullopt;
        }
        return Pattern{{m_network.model, *before, m_settings},
                       m_network,
                       m_ranges,
                       node.output(),
                       rescalingOf(m_network.model, node)};
    }

    /// The first tensor's layer owns the operations that follow, and the others' are fused into them.
    OperatorId begin(const std::vector<TensorId>& tensors, OperatorId reader)
    {
        const OperatorId own = m_network.layers[tensors.front()];
        std::vector layers{exists(own) ? own : reader};
        for (const TensorId id : tensors) {
            if (const OperatorId layer = m_network.layers[id];
                exists(layer) && std::ranges::count(layers, layer) == 0) {
                layers.push_back(layer);
            }
        }
        m_builder.begin(layers);
        return layers.front();
    }

    void lowerTable(const Node& node, const ByteFunction& function, OperatorId reader)
    {
        begin({function.steps.rbegin(), function.steps.rend()}, reader);
        auto map = std::make_shared<ByteMap>();
        std::ranges::copy(function.values, map->begin());
        const Pattern pattern = fusedPatternOf(node).value_or(patternOf(node));
        const auto kernelOf = ruleFor(pattern.node.op).kernel;
        const Array input = m_builder.operand(function.source);
        Move& move = m_builder.move(input, m_builder.produce(node.output(), memoryOrderOf(input)));
        move.map = std::move(map);
        move.kernel = kernelOf ? kernelOf(pattern, function.source) : std::nullopt;
    }

    void lowerBy(const tl::expected<const Form*, CpuReason>& form, const Pattern& pattern, OperatorId reader)
    {
        const OperatorId layer = begin({pattern.node.output(), pattern.result}, reader);
        if (!form) {
            // The rest is lowered all the same, so that every reason is known.
            refusals.try_emplace(layer, form.error());
            m_builder.produce(pattern.result);
        } else if (const Result<> done = attempt([&] { (*form)->lower(m_builder, pattern); }); !done) {
            refusals.try_emplace(layer, CpuReason{"A layer must stay within Weir's limits.",
                                                  fmt::format("Here {}.", done.error().message), "Split the layer."});
            m_builder.produce(pattern.result);
        }
    }

    void lowerTensor(TensorId id, OperatorId reader)
    {
        const Node& node = *m_network.producerOf(id);
        if (const auto& function = m_functions[id];
            function && exists(function->source) && bitsOf(m_network.tensor(id).type) == 8) {
            return lowerTable(node, *function, reader);
        }
        if (const std::optional<Pattern> fused = fusedPatternOf(node)) {
            const OperatorRule& rule = ruleFor(fused->node.op);
            const auto form = chooseForm(std::span(rule.forms).first(rule.rescalingForms), *fused);
            if (form || fused->output().type == weir::tosa::int48) {
                return lowerBy(form, *fused, reader);
            }
        }
        const Pattern pattern = patternOf(node);
        if (const auto reason = firstBroken<NodeContext>({narrowResultCondition()}, pattern)) {
            return lowerBy(tl::unexpected(*reason), pattern, reader);
        }
        lowerBy(chooseForm(ruleFor(node.op).forms, pattern), pattern, reader);
    }

    const Model& m_source;
    const LoweringSettings& m_settings;
    Network m_network;
    IdVector<TensorId, ValueRange> m_ranges;
    ByteFunctions m_functions;
    NetworkBuilder m_builder;
};

Refusals commonRefusalsOf(const Model& model, const LoweringSettings& settings)
{
    Refusals refusals;
    for (const auto& [id, behaviour] : settings.cannotAvoid) {
        refusals.emplace(id, reasonToAvoid(behaviour, "Leave the operator out of the partition."));
    }
    for (const OperatorId id : model.operators.ids()) {
        for (const Node& node : model.operators[id].tosaLayer->nodes) {
            if (auto reason = firstBroken(commonConditions(), NodeContext{model, node, settings})) {
                refusals.try_emplace(id, std::move(*reason));
            }
        }
    }
    return refusals;
}

tl::expected<Translation, Refusals> tryTranslating(const Model& model, const LoweringSettings& settings,
                                                   const Task& task)
{
    require(settings.ignoredOps.empty() && settings.keptOnCpu.empty(),
            "a TOSA graph runs wholly on the NPU, so no operator can be kept on the CPU or ignored (--pin, "
            "--ignore-ops). Leave the operator out of the partition when you export the model");
    if (Refusals refusals = commonRefusalsOf(model, settings); !refusals.empty()) {
        return tl::unexpected(std::move(refusals));
    }
    require(!model.operators.empty(), "the graph's outputs are variables, which an Ethos-U cannot keep between calls");
    WorkingGraph graph{.capabilities = *settings.capabilities,
                       .conservative = settings.conservative,
                       .avoided = settings.avoided,
                       .sizeGuard = SizeGuard(constantBytesOf(model)),
                       .tensorCount = model.tensors.count(),
                       .subgraphCount = 1,
                       .transposesInTiles = true,
                       .taken = settings.alternatives};
    graph.sources.resize(model.operators.size());
    Translator translator(model, settings, graph);
    translator.run(task);
    if (!translator.refusals.empty()) {
        return tl::unexpected(std::move(translator.refusals));
    }
    for (Value& value : graph.values) {
        std::erase_if(value.tensors, [&](TensorId id) { return !model.tensors.has(id); });
    }
    return Translation{std::move(graph), translator.outcomes()};
}

std::string messageOf(const Model& model, const Refusals& refusals)
{
    const auto& [id, reason] = *refusals.begin();
    const std::vector<TensorId>& outputs = model.operators[id].outputs;
    const std::string name = outputs.empty() ? "" : fmt::format(", {},", inQuotes(model.tensors[outputs[0]].name));
    const std::string others =
        refusals.size() > 1 ? fmt::format(". {} cannot run either", counted(std::ssize(refusals) - 1, "other layer"))
                            : "";
    return fmt::format("{}{} cannot run on this NPU, and a TOSA graph has no CPU to fall back on. {} {} {}{}",
                       describe(model, id), name, reason.rule, reason.finding,
                       reason.remedy.substr(0, reason.remedy.size() - 1), others);
}

} // namespace

Translation translate(const Model& model, const LoweringSettings& settings, const Task& task)
{
    auto translation = tryTranslating(model, settings, task);
    if (!translation) {
        refuse("{}", messageOf(model, translation.error()));
    }
    return std::move(*translation);
}

std::map<OperatorId, CpuReason> refusalsOf(const Model& model, const LoweringSettings& settings, const Task& task)
{
    const auto translation = tryTranslating(model, settings, task);
    return translation ? Refusals() : translation.error();
}

} // namespace weir::lower::tosa
