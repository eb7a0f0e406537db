#include "reference/interpreter.h"
#include "support/case_rows.h"
#include "support/runner.h"

using namespace weir;

namespace {

/// As a converter states a tensor with open sizes: with 1 for each.
Tensor open(Shape signature, DataType type = DataType::Int8)
{
    Shape shape = signature;
    std::ranges::replace(shape, openSize, 1);
    return {.shape = shape, .type = type, .shapeSignature = signature};
}

Model modelOf(Operator op, const std::vector<Tensor>& inputs, const std::vector<Tensor>& outputs)
{
    Model model;
    for (const Tensor& tensor : inputs) {
        op.inputs.push_back(model.tensors.add(tensor));
        if (!tensor.isConstant()) {
            model.inputs.push_back(op.inputs.back());
        }
    }
    for (const Tensor& tensor : outputs) {
        model.outputs.push_back(op.outputs.emplace_back(model.tensors.add(tensor)));
    }
    model.operators.add(op);
    return model;
}

Tensor list(const std::vector<std::int64_t>& values, const std::optional<Shape>& shape = {})
{
    return {.shape = shape.value_or(Shape{static_cast<int>(values.size())}),
            .type = DataType::Int32,
            .data = share(bytesOf(values, DataType::Int32))};
}

Tensor scalar(int value)
{
    return list({value}, Shape());
}

/// The last output's shape, or why it has none.
std::string outcomeOf(const Model& built)
{
    const auto model = test::loadBuilt(built);
    const Tensor& output = model->tensors[model->outputs.back()];
    return output.hasKnownShape() ? formatShape(output.shape) : output.whyShapeIsUnknown;
}

} // namespace

class TestResolveShapes : public QObject {
    Q_OBJECT

private slots:
    void eachKindOfOperator()
    {
        using enum OpCode;
        const Tensor x = open({openSize, 4, 6});
        const Tensor runTime = {.name = "sizes", .shape = {3}, .type = DataType::Int32};
        const Tensor any1 = open({openSize}, DataType::Int32);
        const Tensor any2 = open({openSize, openSize});
        const Tensor any3 = open({openSize, openSize, openSize});
        const Tensor unranked = {.type = DataType::Int8, .shapeSignature = weir::Shape()};
        const std::vector<std::pair<Model, std::string>> rows = {
            {modelOf({Reshape}, {x, list({-1, 3})}, {any2}), "8x3"},
            {modelOf({Reshape}, {x, list({-1, 3})}, {unranked}), "8x3"},
            {modelOf({Reshape}, {x, list({2, 4, 6})}, {any3}), "it cannot turn 1x4x6 into 2x4x6"},
            {modelOf({Reshape}, {x, runTime}, {open({openSize, 2, 3})}), "4x2x3"},
            {modelOf({Reshape}, {x, runTime}, {any3}), "depends on the values of 'sizes'"},
            {modelOf({ExpandDims}, {x, scalar(-1)}, {open({openSize, openSize, 6, 1})}), "1x4x6x1"},
            {modelOf({Tile}, {x, list({3, 1, 1})}, {x}), "3x4x6"},
            {modelOf({Tile}, {x, runTime}, {x}), "depends on the values of 'sizes'"},
            {modelOf({Slice}, {x, runTime, list({-1, 2, 2})}, {open({openSize, 2, 2})}), "1x2x2"},
            {modelOf({Slice}, {x, list({0, 0, 0}), runTime}, {any3}), "depends on the values of 'sizes'"},
            {modelOf({TopkV2}, {x, scalar(2)}, {any3, open({openSize, openSize, openSize}, DataType::Int32)}), "1x4x2"},
            {modelOf({Range}, {scalar(1), scalar(8), scalar(3)}, {any1}), "3"},
            {modelOf({Where}, {x}, {open({openSize, 3}, DataType::Int64)}), "it depends on the data"},
            {modelOf({.code = Custom, .customCode = "Mine"}, {x}, {open({openSize, 9})}), "1x9"},
            {modelOf({.code = Custom, .customCode = "Mine"}, {x}, {any2}), "only its own kernel knows it"},
            {modelOf({Neg}, {open({1, openSize, 6})}, {open({1, openSize, 6})}), "leaves the size of its axis 1 open"},
        };
        for (const auto& [model, expected] : rows) {
            WEIR_VERIFY_HOLDS(outcomeOf(model), expected);
        }
    }

    void theConvertersPlaceholdersAreReplaced()
    {
        const auto model = test::caseNamed("faults/dynamic_dilated").model();
        const auto isShuffle = [](const Operator& op) { return op.code == OpCode::SpaceToBatchNd; };
        const Tensor& batched = model->tensors[std::ranges::find_if(model->operators, isShuffle)->outputs[0]];
        QCOMPARE(batched.statedShape.value().front(), 1);
        QCOMPARE(batched.shape.front(), 2);
    }

    void shapesPassThroughCalls()
    {
        const Tensor row = open({openSize, 3});
        const Tensor flag = {.type = DataType::Bool};
        Model condition = modelOf({OpCode::LogicalNot}, {{.type = DataType::Bool, .data = share({1})}}, {flag});
        condition.inputs = {condition.tensors.add(row)};
        const auto loopOver = [&](const Model& body) {
            Tensor argument = row;
            argument.shape[0] = 5;
            Model model =
                modelOf({.code = OpCode::While, .options = {.subgraph = 1, .secondSubgraph = 2}}, {argument}, {row});
            model.addSubgraph(condition);
            model.addSubgraph(body);
            return model;
        };
        QCOMPARE(outcomeOf(loopOver(modelOf({OpCode::Neg}, {row}, {row}))), "5x3");
        WEIR_VERIFY_HOLDS(outcomeOf(loopOver(modelOf({OpCode::Tile}, {row, list({2, 1})}, {row}))),
                          "is 5x3 at one time and 10x3 at another");
    }

    void sequencesAreWorkedOut()
    {
        const auto resultOf = [](const Operator& op, const std::vector<Tensor>& inputs, Shape shape) {
            const Model model = modelOf(op, inputs, {{.shape = std::move(shape), .type = DataType::Int32}});
            const Blob bytes = reference::runModel(model, {}).value().front();
            return integersOf(bytes, DataType::Int32, std::ssize(bytes) / 4);
        };
        using Values = std::vector<std::int64_t>;
        const std::vector sums = {list({1, 2, 3, 4, 5, 6}, Shape{2, 3}), scalar(1)};
        QCOMPARE(resultOf({OpCode::Range}, {scalar(7), scalar(0), scalar(-3)}, {3}), (Values{7, 4, 1}));
        QCOMPARE(resultOf({OpCode::BroadcastArgs}, {list({4, 1}), list({2, 1, 3})}, {3}), (Values{2, 4, 3}));
        QCOMPARE(resultOf({OpCode::Cumsum}, sums, {2, 3}), (Values{1, 3, 6, 4, 9, 15}));
        QCOMPARE(resultOf({.code = OpCode::Cumsum, .options = {.exclusive = true, .reverse = true}}, sums, {2, 3}),
                 (Values{5, 3, 0, 11, 6, 0}));
    }
};

WEIR_TEST(TestResolveShapes)
#include "test_resolve_shapes.moc"
