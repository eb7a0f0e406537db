#include "formats/tflite/options.h"

#include <map>

namespace weir::tflite {
namespace {

using Tag = wire::BuiltinOptions;

/// A field's name means the same in every table that has it.
const std::map<std::string_view, OptionMember> membersByField = {
    {"padding", &Options::padding},
    {"fused_activation_function", &Options::activation},
    {"stride_h", &Options::strideHeight},
    {"stride_w", &Options::strideWidth},
    {"dilation_h_factor", &Options::dilationHeight},
    {"dilation_w_factor", &Options::dilationWidth},
    {"filter_height", &Options::filterHeight},
    {"filter_width", &Options::filterWidth},
    {"axis", &Options::axis},
    {"batch_dims", &Options::batchDims},
    {"block_size", &Options::blockSize},
    {"radius", &Options::radius},
    {"begin_mask", &Options::beginMask},
    {"end_mask", &Options::endMask},
    {"ellipsis_mask", &Options::ellipsisMask},
    {"new_axis_mask", &Options::newAxisMask},
    {"shrink_axis_mask", &Options::shrinkAxisMask},
    {"init_subgraph_index", &Options::subgraph},
    {"then_subgraph_index", &Options::subgraph},
    {"cond_subgraph_index", &Options::subgraph},
    {"else_subgraph_index", &Options::secondSubgraph},
    {"body_subgraph_index", &Options::secondSubgraph},
    {"alpha", &Options::alpha},
    {"beta", &Options::beta},
    {"bias", &Options::bias},
    {"cell_clip", &Options::cellClip},
    {"proj_clip", &Options::projectionClip},
    {"offset", &Options::endIsOffset},
    {"keep_dims", &Options::keepDims},
    {"keep_num_dims", &Options::keepDims},
    {"weights_format", &Options::shuffledWeights},
    {"pot_scale_int16", &Options::powerOfTwoInt16},
    {"align_corners", &Options::alignCorners},
    {"half_pixel_centers", &Options::halfPixelCentres},
    {"mode", &Options::symmetricMirror},
    {"adj_x", &Options::adjointLeft},
    {"adj_y", &Options::adjointRight},
    {"time_major", &Options::timeMajor},
    {"diagonal_recurrent_tensors", &Options::diagonalRecurrence},
    {"approximate", &Options::approximate},
    {"exclusive", &Options::exclusive},
    {"reverse", &Options::reverse},
    {"quantized_bias_type", &Options::biasType},
};

} // namespace

Tag optionsTagOf(OpCode code)
{
    using enum OpCode;
    switch (code) {
    case Add: return Tag::AddOptions;
    case Sub: return Tag::SubOptions;
    case Mul: return Tag::MulOptions;
    case Div: return Tag::DivOptions;
    case Conv2D: return Tag::Conv2DOptions;
    case DepthwiseConv2D: return Tag::DepthwiseConv2DOptions;
    case TransposeConv: return Tag::TransposeConvOptions;
    case FullyConnected: return Tag::FullyConnectedOptions;
    case BatchMatmul: return Tag::BatchMatMulOptions;
    case AveragePool2D:
    case MaxPool2D:
    case L2Pool2D: return Tag::Pool2DOptions;
    case Mean:
    case Sum:
    case ReduceMax:
    case ReduceMin:
    case ReduceProd:
    case ReduceAny:
    case ReduceAll: return Tag::ReducerOptions;
    case ArgMax: return Tag::ArgMaxOptions;
    case ArgMin: return Tag::ArgMinOptions;
    case Softmax: return Tag::SoftmaxOptions;
    case LeakyRelu: return Tag::LeakyReluOptions;
    case Gelu: return Tag::GeluOptions;
    case L2Normalization: return Tag::L2NormOptions;
    case LocalResponseNormalization: return Tag::LocalResponseNormalizationOptions;
    case UnidirectionalSequenceLstm: return Tag::UnidirectionalSequenceLSTMOptions;
    case ResizeBilinear: return Tag::ResizeBilinearOptions;
    case ResizeNearestNeighbor: return Tag::ResizeNearestNeighborOptions;
    case Concatenation: return Tag::ConcatenationOptions;
    case Pack: return Tag::PackOptions;
    case Unpack: return Tag::UnpackOptions;
    case Split: return Tag::SplitOptions;
    case SplitV: return Tag::SplitVOptions;
    case Cumsum: return Tag::CumsumOptions;
    case OneHot: return Tag::OneHotOptions;
    case Squeeze: return Tag::SqueezeOptions;
    case StridedSlice: return Tag::StridedSliceOptions;
    case MirrorPad: return Tag::MirrorPadOptions;
    case Gather: return Tag::GatherOptions;
    case DepthToSpace: return Tag::DepthToSpaceOptions;
    case SpaceToDepth: return Tag::SpaceToDepthOptions;
    case OpCode::Shape: return Tag::ShapeOptions;
    case If: return Tag::IfOptions;
    case While: return Tag::WhileOptions;
    case CallOnce: return Tag::CallOnceOptions;
    case VarHandle: return Tag::VarHandleOptions;
    default: return Tag::NONE;
    }
}

const OptionMember* optionMemberOf(std::string_view field)
{
    const auto found = membersByField.find(field);
    return found == membersByField.end() ? nullptr : &found->second;
}

Options readOptions(OpCode code, const wire::Operator& stored)
{
    Options options;
    if (const auto* reshape = stored.builtin_options_as_ReshapeOptions()) {
        options.dimensions = valuesOf(reshape->new_shape());
    } else if (const auto* squeeze = stored.builtin_options_as_SqueezeOptions()) {
        options.dimensions = valuesOf(squeeze->squeeze_dims());
    }
    const Tag tag = optionsTagOf(code);
    if (tag == Tag::NONE || tag != stored.builtin_options_type() || !stored.builtin_options()) {
        return options;
    }
    if (const auto* handle = stored.builtin_options_as_VarHandleOptions()) {
        const std::string_view container = textOf(handle->container());
        options.variableName =
            fmt::format("{}{}{}", container, container.empty() ? "" : "/", textOf(handle->shared_name()));
    }
    const auto& table = *static_cast<const flatbuffers::Table*>(stored.builtin_options());
    for (const reflection::Field* field : *layoutOf("BuiltinOptions", static_cast<int>(tag))->fields()) {
        const OptionMember* found = optionMemberOf(textOf(field->name()));
        if (found == nullptr) {
            continue;
        }
        std::visit(
            [&]<typename T>(T Options::* member) {
                if constexpr (std::is_same_v<T, float>) {
                    options.*member = static_cast<float>(flatbuffers::GetAnyFieldF(table, *field));
                } else {
                    options.*member = static_cast<T>(flatbuffers::GetAnyFieldI(table, *field));
                }
            },
            *found);
    }
    return options;
}

} // namespace weir::tflite
