#include "cpu/kernels.h"

#include <algorithm>
#include <map>

namespace weir::cpu {
namespace {

constexpr std::string_view builtinMethods =
    "Abs Add AddN ArgMax ArgMin AssignVariable AveragePool2D BatchMatMul BatchToSpaceNd BroadcastArgs BroadcastTo "
    "CallOnce Cast Ceil Concatenation Conv2D Cos CumSum DepthToSpace DepthwiseConv2D Dequantize Div "
    "DynamicUpdateSlice Elu EmbeddingLookup Equal Exp ExpandDims Fill Floor FloorDiv FloorMod FullyConnected Gather "
    "GatherNd Greater GreaterEqual HardSwish If L2Normalization L2Pool2D LeakyRelu Less LessEqual Log LogSoftmax "
    "LogicalAnd LogicalNot LogicalOr Logistic MaxPool2D Maximum Mean Minimum MirrorPad Mul Neg NotEqual Pack Pad "
    "PadV2 Prelu Quantize ReadVariable ReduceAll ReduceMax ReduceMin Relu Relu6 Reshape ResizeBilinear "
    "ResizeNearestNeighbor ReverseV2 Round Rsqrt SelectV2 Shape Sin Slice Softmax SpaceToBatchNd SpaceToDepth Split "
    "SplitV Sqrt Square SquaredDifference Squeeze StridedSlice Sub Sum Svdf Tanh Transpose TransposeConv "
    "UnidirectionalSequenceLSTM Unpack VarHandle While ZerosLike ";

/// The signal-processing operators, whose custom codes are these after "Signal".
constexpr std::string_view signalMethods =
    "Delay Energy FftAutoScale FilterBank FilterBankLog FilterBankSpectralSubtraction "
    "FilterBankSquareRoot Framer Irfft OverlapAdd PCAN Rfft Stacker Window ";

/// The word of `list` that is `name` but for letter case and underscores; empty if there is none.
std::string_view findSpelling(std::string_view list, std::string name)
{
    std::erase(name, '_');
    const auto sameLetter = [](unsigned char a, unsigned char b) { return std::tolower(a) == std::tolower(b); };
    for (std::size_t end = 0; (end = list.find(' ')) != std::string_view::npos; list.remove_prefix(end + 1)) {
        if (std::equal(list.begin(), list.begin() + end, name.begin(), name.end(), sameLetter)) {
            return list.substr(0, end);
        }
    }
    return {};
}

} // namespace

std::string_view kernelNameOf(const Operator& op)
{
    static const std::map<std::string_view, std::string_view> custom = {
        {"CIRCULAR_BUFFER", "CircularBuffer"},
        {"TFLM_DECODE", "Decode"},
        {"TFLite_Detection_PostProcess", "DetectionPostprocess"},
        {"ethos-u", "EthosU"}};
    if (op.code != OpCode::Custom) {
        return findSpelling(builtinMethods, nameOf(op.code));
    }
    if (const auto found = custom.find(op.customCode); found != custom.end()) {
        return found->second;
    }
    constexpr std::string_view signal = "Signal";
    return op.customCode.starts_with(signal) ? findSpelling(signalMethods, op.customCode.substr(signal.size())) : "";
}

} // namespace weir::cpu
