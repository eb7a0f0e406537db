#include "dice.h"
#include "trial.h"

#include "formats/formats.h"
#include "support/case_rows.h"
#include "support/model_builder.h"
#include "support/runner.h"
#include "verify/verification.h"

using namespace weir;

namespace {

/// Subgraphs that all take and give a counter and two feature maps, so that any may be a branch or a loop's body.
class RandomProgram {
public:
    explicit RandomProgram(int seed)
        : m_dice(seed), m_shape{1, m_dice.between(1, 12), m_dice.between(1, 6), m_dice.among({3, 8, 16})}
    {
    }

    Model make()
    {
        for (int count = m_dice.between(1, 4); count > 0; --count) {
            m_further.push_back(function(false));
            m_functions.push_back(static_cast<int>(m_further.size()));
        }
        Model model = function(true);
        std::ranges::for_each(m_further, [&](const Model& graph) { model.addSubgraph(graph); });
        return model;
    }

private:
    static TensorId usual(ModelBuilder& net, TensorId id)
    {
        net[id].quantisation = {{0.03F}, {0}};
        return id;
    }

    std::vector<TensorId> addInputs(ModelBuilder& net) const
    {
        return {net.input({}, DataType::Int32), usual(net, net.input(m_shape)), usual(net, net.input(m_shape))};
    }

    int conditionGraph()
    {
        if (m_conditions.empty() || m_dice.chance(60)) {
            ModelBuilder net;
            const TensorId counter = addInputs(net).front();
            const TensorId turns = net.integers({m_dice.between(0, 3)}, Shape());
            m_further.push_back(net.finish({net.apply(OpCode::Less, {counter, turns})}));
            m_conditions.push_back(static_cast<int>(m_further.size()));
        }
        return m_dice.among(m_conditions);
    }

    std::vector<TensorId> call(ModelBuilder& net, TensorId a, TensorId b)
    {
        Operator op = {OpCode::While, {net.integers({0}, Shape()), a, b}};
        op.options.secondSubgraph = m_dice.among(m_functions);
        if (m_dice.chance(50)) {
            op.code = OpCode::If;
            op.options.subgraph = m_dice.among(m_functions);
            const TensorId left = net.mean(a, {0, 1, 2, 3});
            op.inputs.insert(op.inputs.begin(), net.apply(OpCode::Greater, {left, net.mean(b, {0, 1, 2, 3})}));
        } else {
            op.options.subgraph = conditionGraph();
        }
        return net.applyManyAs(op, {{.type = DataType::Int32}, net[a], net[b]});
    }

    std::vector<TensorId> step(ModelBuilder& net, TensorId a, TensorId b)
    {
        switch (m_dice.between(0, m_functions.empty() ? 5 : 8)) {
        case 0: return {usual(net, net.conv(net.conv(a, 24, {.kernel = 3}), m_shape[3]))};
        case 1: return {usual(net, net.depthwise(a))};
        case 2: return {usual(net, net.add(a, b))};
        case 3: return {net.reshape(net.reshape(a, {1, static_cast<int>(elementsOf(m_shape))}), m_shape)};
        case 4:
            return {
                usual(net, net.convert(net.add(net.convert(a, DataType::Float32), net.convert(b, DataType::Float32)),
                                       DataType::Int8))};
        case 5: {
            const TensorId sequence = net.reshape(a, {1, m_shape[1] * m_shape[2], m_shape[3]});
            const bool isShort = m_shape[1] * m_shape[2] <= 6;
            return {isShort
                        ? usual(net, net.convert(net.reshape(net.lstm(sequence, m_shape[3]), m_shape), DataType::Int8))
                        : net.maxPool(a, {.kernel = 3})};
        }
        default: {
            const std::vector<TensorId> results = call(net, a, b);
            return {results[1], results[2]};
        }
        }
    }

    Model function(bool isMain)
    {
        ModelBuilder net(DataType::Int8, m_dice.between(1, 1000));
        const std::vector<TensorId> inputs = addInputs(net);
        std::vector<TensorId> maps = {inputs[1], inputs[2]};
        for (int steps = m_dice.between(isMain ? 2 : 0, 5); steps > 0; --steps) {
            const TensorId a = m_dice.chance(60) ? maps.back() : m_dice.among(maps);
            std::ranges::copy(step(net, a, m_dice.among(maps)), std::back_inserter(maps));
        }
        const TensorId next = net.apply(OpCode::Add, {inputs[0], net.integers({1}, Shape())});
        return net.finish({next, maps.back(), m_dice.among(maps)});
    }

    test::Dice m_dice;
    Shape m_shape;
    std::vector<Model> m_further;
    std::vector<int> m_functions;
    std::vector<int> m_conditions;
};

struct ProgramResult {
    std::string fault;
    int streamsInCallees = 0;
};

ProgramResult tryProgram(int seed)
{
    const test::Trial trial = test::runTrial(RandomProgram(seed).make(), seed);
    if (!trial.isCompared || !trial.judgement.fault.empty()) {
        return {trial.isCompared ? trial.judgement.fault : "the reference kernels cannot run it"};
    }
    const Compilation& compilation = *trial.judgement.compilation;
    const Model compiled = formats::readModel(compilation.file).value();
    const auto verification = verify::verifyModel(compiled, {.source = compilation.model, .randomRuns = 2});
    if (!verification || verification->verdict != verify::Verdict::Exact) {
        return {verification ? verification->summary : test::errorOf(verification)};
    }
    ProgramResult result;
    for (const program::Segment& segment : compilation.program.segments) {
        result.streamsInCallees += segment.subgraph > 0 && !segment.onCpu() ? 1 : 0;
    }
    return result;
}

} // namespace

class TestControlFlow : public QObject {
    Q_OBJECT

private slots:
    /// Nested and repeated calls, state, and subgraphs that nothing calls, under random settings.
    void exactAndLegal()
    {
        const Range seeds = test::seedsToTry(120);
        const auto results = test::inParallel(seeds, tryProgram);
        int streamsInCallees = 0;
        for (int seed = seeds.begin; seed < seeds.end; ++seed) {
            const ProgramResult& result = results[seed - seeds.begin];
            QVERIFY2(result.fault.empty(), fmt::format("seed {}: {}", seed, result.fault).c_str());
            streamsInCallees += result.streamsInCallees;
        }
        QCOMPARE_GE(streamsInCallees, seeds.size());
    }
};

WEIR_TEST(TestControlFlow)
#include "test_control_flow.moc"
