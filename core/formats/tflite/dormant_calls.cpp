#include "formats/tflite/dormant_calls.h"

#include "model/calls.h"

namespace weir::tflite {
namespace {

constexpr const char* neverRunName = "never_run";

} // namespace

Offset<wire::Operator> writeIf(FileBuilder& file, const std::vector<std::int32_t>& inputs,
                               const std::vector<std::int32_t>& outputs, int first, int second)
{
    const std::uint32_t code = file.addCode(OpCode::If, "", 1);
    const auto options = wire::CreateIfOptions(file.out(), first, second);
    return wire::CreateOperatorDirect(file.out(), code, &inputs, &outputs, wire::BuiltinOptions::IfOptions,
                                      options.Union());
}

Offset<wire::Tensor> writeFalse(FileBuilder& file)
{
    static const Blob value = {0};
    const std::uint32_t buffer = file.addBuffer(value);
    const IndexList shape = file.list({1});
    return wire::CreateTensor(file.out(), shape, wire::TensorType::BOOL, buffer, file.text("false"));
}

void appendDormantSubgraphs(FileBuilder& file, const Model& source, std::vector<Offset<wire::SubGraph>>& subgraphs,
                            std::vector<std::int64_t>& plan)
{
    std::vector tensors = {writeFalse(file)};
    plan.push_back(-1);
    // TensorFlow Lite wants operands of the right types even in a call that never runs. Nothing touches their bytes.
    const auto withOperandsLike = [&](const std::vector<TensorId>& ids, std::vector<std::int32_t> indices) {
        for (const TensorId id : ids) {
            indices.push_back(static_cast<std::int32_t>(tensors.size()));
            const IndexList shape = file.list(source.tensors[id].shape);
            tensors.push_back(
                wire::CreateTensor(file.out(), shape, static_cast<wire::TensorType>(source.tensors[id].type)));
            plan.push_back(0);
        }
        return indices;
    };
    std::vector<Offset<wire::Operator>> operators;
    for (const int entryPoint : entryPointsOf(source)) {
        if (entryPoint > 0) {
            const auto inputs = withOperandsLike(source.subgraph(entryPoint).inputs, {0});
            const auto outputs = withOperandsLike(source.subgraph(entryPoint).outputs, {});
            operators.push_back(writeIf(file, inputs, outputs, entryPoint, entryPoint));
        }
    }
    const std::vector<std::int32_t> nothing;
    subgraphs.push_back(wire::CreateSubGraphDirect(file.out(), &tensors, &nothing, &nothing, &operators, neverRunName));
    tensors.clear();
    operators.clear();
    subgraphs.push_back(wire::CreateSubGraphDirect(file.out(), &tensors, &nothing, &nothing, &operators, "nothing"));
}

bool hasDormantCalls(const wire::Model& root, const Model& first)
{
    const int count = sizeOf(root.subgraphs());
    if (count < 4 || first.operators.empty() || first.tensors.empty() ||
        textOf(root.subgraphs()->Get(count - 2)->name()) != neverRunName) {
        return false;
    }
    const Operator& op = first.operators.back();
    const Tensor& condition = first.tensors.back();
    return op.code == OpCode::If && op.inputs == std::vector{TensorId{first.tensors.count() - 1}} &&
           op.outputs.empty() && condition.isConstant() && *condition.data == Blob{0} &&
           op.options.subgraph == count - 2 && op.options.secondSubgraph == count - 1 &&
           sizeOf(root.subgraphs()->Get(count - 1)->operators()) == 0;
}

} // namespace weir::tflite
