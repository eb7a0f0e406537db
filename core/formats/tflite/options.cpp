#include "formats/tflite/options.h"

#include <algorithm>
#include <map>
#include <variant>

namespace weir::tflite {
namespace {

using Tag = wire::BuiltinOptions;
using Member = std::variant<int Options::*, float Options::*, bool Options::*, PaddingMode Options::*,
                            FusedActivation Options::*, DataType Options::*>;

/// A field's name means the same in every table that has it.
const std::map<std::string_view, Member> membersByField = {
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

/// NONE for an operator whose options are empty, or mean nothing to Weir.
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

/// A placeholder if there is none, since a test may be writing a damaged model.
const Tensor& firstOf(const Model& graph, const std::vector<TensorId>& ids)
{
    static const Tensor missing;
    return !ids.empty() && graph.tensors.has(ids.front()) ? graph.tensors[ids.front()] : missing;
}

std::optional<int> derivedField(std::string_view field, const Model& graph, const Operator& op)
{
    if (field == "num_splits" || field == "num") {
        return static_cast<int>(op.outputs.size());
    }
    if (field == "values_count") {
        return static_cast<int>(op.inputs.size());
    }
    if (field == "output_type" || field == "out_type") {
        return static_cast<int>(firstOf(graph, op.outputs).type);
    }
    if (field == "depth_multiplier") {
        const auto depthOf = [](const Tensor& tensor) {
            return tensor.shape.empty() ? 1 : std::max(tensor.shape.back(), 1);
        };
        return depthOf(firstOf(graph, op.outputs)) / depthOf(firstOf(graph, op.inputs));
    }
    return std::nullopt;
}

void writeField(flatbuffers::FlatBufferBuilder& out, const reflection::Field& field, double value)
{
    switch (field.type()->base_type()) {
    case reflection::Float: out.AddElement<float>(field.offset(), static_cast<float>(value)); break;
    case reflection::Int: out.AddElement<std::int32_t>(field.offset(), static_cast<std::int32_t>(value)); break;
    default: out.AddElement<std::int8_t>(field.offset(), static_cast<std::int8_t>(value));
    }
}

/// The axes of size 1 whose removal turns `input` into `output`.
std::vector<int> squeezedAxes(const Shape& input, const Shape& output)
{
    std::vector<int> axes;
    for (std::size_t axis = 0; axis < input.size(); ++axis) {
        const std::size_t kept = axis - axes.size();
        if (kept >= output.size() || output[kept] != input[axis]) {
            axes.push_back(static_cast<int>(axis));
        }
    }
    return axes;
}

} // namespace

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
        const auto found = membersByField.find(textOf(field->name()));
        if (found == membersByField.end()) {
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
            found->second);
    }
    return options;
}

WrittenOptions writeOptions(flatbuffers::FlatBufferBuilder& out, const Model& graph, const Operator& op)
{
    const Tag tag = optionsTagOf(op.code);
    if (tag == Tag::NONE) {
        return {};
    }
    if (tag == Tag::VarHandleOptions) {
        return {tag, wire::CreateVarHandleOptionsDirect(out, "", op.options.variableName.c_str()).Union()};
    }
    if (tag == Tag::SqueezeOptions) {
        const auto axes = squeezedAxes(firstOf(graph, op.inputs).shape, firstOf(graph, op.outputs).shape);
        return {tag, wire::CreateSqueezeOptionsDirect(out, &axes).Union()};
    }
    const flatbuffers::uoffset_t start = out.StartTable();
    for (const reflection::Field* field : *layoutOf("BuiltinOptions", static_cast<int>(tag))->fields()) {
        const std::string_view name = textOf(field->name());
        if (const auto found = membersByField.find(name); found != membersByField.end()) {
            std::visit([&](auto member) { writeField(out, *field, static_cast<double>(op.options.*member)); },
                       found->second);
        } else if (const auto value = derivedField(name, graph, op)) {
            writeField(out, *field, *value);
        }
    }
    return {tag, out.EndTable(start)};
}

} // namespace weir::tflite
