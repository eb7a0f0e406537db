#include "cpu/timing.h"

#include "cpu/instructions.h"

namespace weir::cpu {
namespace {

Instructions heliumInstructions(const Operands& op)
{
    for (const auto formula :
         {elementwiseInstructions, layerInstructions, reductionInstructions, movementInstructions}) {
        if (const Instructions count = formula(op)) {
            return count;
        }
    }
    return std::nullopt;
}

/// How many times the instructions CMSIS-NN takes on a core without Helium.
double factorWithoutHelium(const Operands& op)
{
    if (op.outputCount() != 1 || (op.output().type != DataType::Int8 && op.output().type != DataType::Int16)) {
        return 1;
    }
    switch (op.code()) {
    case OpCode::Conv2D: return 6.7;
    case OpCode::Softmax: return 5.1;
    case OpCode::MaxPool2D: return 5;
    case OpCode::Add: return broadcasts(op) ? 1 : 4.8;
    case OpCode::DepthwiseConv2D: return 4;
    case OpCode::Mul: return broadcasts(op) ? 1 : 3.8;
    case OpCode::FullyConnected: return 3.7;
    case OpCode::BatchMatmul: return 2.4;
    case OpCode::AveragePool2D: return 1.9;
    default: return 1;
    }
}

/// For each output element: divisions, square roots and double precision take far more than a cycle.
double slowFloatCycles(const Operands& op)
{
    if (op.code() == OpCode::Quantize) {
        return op.input(0).type == DataType::Float32 ? 14 : 0;
    }
    if (op.output().type != DataType::Float32) {
        return 0;
    }
    switch (op.code()) {
    case OpCode::Div:
    case OpCode::Sqrt:
    case OpCode::HardSwish:
    case OpCode::L2Normalization:
    case OpCode::AveragePool2D: return 14;
    case OpCode::Dequantize: return 19;
    case OpCode::Rsqrt:
    case OpCode::Tanh:
    case OpCode::FloorDiv: return 28;
    case OpCode::Log: return 140;
    case OpCode::Exp: return 160;
    case OpCode::Logistic:
    case OpCode::Softmax: return 175;
    default: return 0;
    }
}

std::optional<OperatorTime> timeOnCore(const Operands& op, CpuCore core, double clockHz)
{
    const Instructions counted = heliumInstructions(op);
    if (!counted) {
        return std::nullopt;
    }
    const double instructions = *counted * (core == CpuCore::CortexM33 ? factorWithoutHelium(op) : 1);
    const double cyclesPerInstruction = core == CpuCore::CortexM85 ? 1.2 : 1.3;
    const double slowCycles = op.outputCount() == 1 ? slowFloatCycles(op) * TensorSizes(op.output()).n : 0;
    return OperatorTime{instructions, (cyclesPerInstruction * instructions + slowCycles) / clockHz};
}

} // namespace

std::optional<OperatorTime> timeOf(const Model& model, const Operator& op, const CpuSpec& cpu)
{
    const Operands operands(model, op);
    if (!cpu.core || operands.hasOpaqueTensor()) {
        return std::nullopt;
    }
    return attempt([&] { return timeOnCore(operands, *cpu.core, cpu.clockHz); }).value_or(std::nullopt);
}

CpuTime timeOf(const Model& model, const std::set<OperatorId>& operators, const CpuSpec& cpu)
{
    CpuTime total;
    for (const OperatorId id : operators) {
        const std::optional<OperatorTime> time = timeOf(model, model.operators[id], cpu);
        total.seconds += time ? time->seconds : 0;
        ++(time ? total.timedOperators : total.untimedOperators);
    }
    return total;
}

} // namespace weir::cpu
