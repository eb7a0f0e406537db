#pragma once

#include "model/op_code.h"
#include "model/tensor.h"

namespace weir {

enum class OperatorId : std::int32_t {};

enum class PaddingMode { Same, Valid };
enum class FusedActivation { None, Relu, ReluN1To1, Relu6, Tanh, SignBit };

/// The builtin options that Weir acts on. An operator uses the few that its table has in the file format.
struct Options {
    PaddingMode padding = PaddingMode::Same;
    FusedActivation activation = FusedActivation::None;
    int strideHeight = 1;
    int strideWidth = 1;
    int dilationHeight = 1;
    int dilationWidth = 1;
    int filterHeight = 1;
    int filterWidth = 1;
    int axis = 0;
    int batchDims = 0;
    int blockSize = 0;
    int radius = 0;
    int beginMask = 0;
    int endMask = 0;
    int ellipsisMask = 0;
    int newAxisMask = 0;
    int shrinkAxisMask = 0;
    int subgraph = 0;       ///< What CALL_ONCE runs, IF's first branch, or WHILE's condition.
    int secondSubgraph = 0; ///< IF's second branch, or WHILE's body.
    float alpha = 0;
    float beta = 0;
    float bias = 0;
    float cellClip = 0;
    float projectionClip = 0;
    bool endIsOffset = false;
    bool keepDims = false;
    bool shuffledWeights = false;
    bool powerOfTwoInt16 = false; ///< `pot_scale_int16`
    bool alignCorners = false;
    bool halfPixelCentres = false;
    bool symmetricMirror = false;
    bool adjointLeft = false;
    bool adjointRight = false;
    bool timeMajor = false;
    bool diagonalRecurrence = false;
    bool approximate = false;
    bool exclusive = false;
    bool reverse = false;
    DataType biasType = DataType::Float32; ///< `quantized_bias_type`; Float32 means unstated.
    std::vector<int> dimensions;           ///< RESHAPE's `new_shape`, or SQUEEZE's axes.
    std::string variableName;              ///< VAR_HANDLE's container and shared name.
};

/// Whose operators a model has.
enum class Dialect { Tflite, Tosa, ExecuTorch };

namespace tosa {
struct Layer;
}
namespace pte {
struct Part;
}

struct Operator {
    OpCode code = OpCode::Custom;
    std::vector<TensorId> inputs; ///< An omitted optional input is none<TensorId>.
    std::vector<TensorId> outputs;
    Options options;
    std::vector<TensorId> intermediates;
    std::string customCode;
    /// An edit took it out. It never runs, and stays only so that operators keep the source's numbers and names.
    bool isDropped = false;
    std::shared_ptr<const tosa::Layer> tosaLayer; ///< With OpCode::Tosa. `customCode` is then the layer's type.

    /// none<TensorId> if the input is omitted, in either way.
    [[nodiscard]] TensorId input(std::size_t position) const
    {
        return position < inputs.size() ? inputs[position] : none<TensorId>;
    }

    /// "CONV_2D", or a custom operator's own code.
    [[nodiscard]] std::string typeName() const
    {
        return code == OpCode::Custom || code == OpCode::Tosa ? customCode : nameOf(code);
    }
};

/// One of a file's subgraphs: a signature, or what an IF, WHILE or CALL_ONCE runs.
struct Subgraph {
    IdRange<TensorId> tensors;
    IdRange<OperatorId> operators; ///< In an order in which they can run.
    std::vector<TensorId> inputs;
    std::vector<TensorId> outputs;
    std::string signatureKey; ///< Empty unless a signature names it.
};

/// The custom code of an operator that runs a command stream.
inline constexpr std::string_view npuOperatorCode = "ethos-u";

[[nodiscard]] inline bool isNpuOperator(const Operator& op)
{
    return op.code == OpCode::Custom && op.customCode == npuOperatorCode;
}

struct EditRecord;

/// A network. Tensors and operators are numbered through all its subgraphs, so those of the first keep the file's own
/// indices. One that was read from a file has been validated.
struct Model {
    IdVector<TensorId, Tensor> tensors;
    IdVector<OperatorId, Operator> operators;
    std::vector<TensorId> inputs; ///< Of the first subgraph, which is the one that an inference runs.
    std::vector<TensorId> outputs;
    std::string signatureKey;
    std::vector<Subgraph> furtherSubgraphs;
    SharedBlob file; ///< What it was read from. The export copies from here what Weir leaves alone.
    std::shared_ptr<const EditRecord> edits; ///< Null unless it was edited since (model/edit_record.h).
    Dialect dialect = Dialect::Tflite;
    std::shared_ptr<const pte::Part> ptePart; ///< With Dialect::ExecuTorch: what of the file this is (model/pte.h).

    [[nodiscard]] int subgraphCount() const { return 1 + static_cast<int>(furtherSubgraphs.size()); }
    [[nodiscard]] Subgraph subgraph(int index) const;
    [[nodiscard]] int subgraphOf(OperatorId id) const;
    [[nodiscard]] int subgraphOf(TensorId id) const;

    /// Those of every subgraph.
    [[nodiscard]] std::vector<TensorId> allInputs() const;
    [[nodiscard]] std::vector<TensorId> allOutputs() const;

    /// Takes in a model of one subgraph as a further one, and returns its index.
    int addSubgraph(Model graph);
};

} // namespace weir
