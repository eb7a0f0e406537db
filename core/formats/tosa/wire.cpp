#include "formats/tosa/wire.h"

#include "base/require.h"
#include "model/limits.h"

#include <array>

namespace weir::tosa {
namespace {

// clang-format off
constexpr auto draftOps = std::to_array<std::string_view>({
    "MATMUL_T_BLOCK_SCALED", "CAST_FROM_BLOCK_SCALED", "CAST_TO_BLOCK_SCALED", "DIM", "CONCAT_SHAPE", "ADD_SHAPE",
    "SUB_SHAPE", "MUL_SHAPE", "SLICE_SHAPE", "EXP2_SHAPE", "LOG2_CEIL_SHAPE", "LOG2_FLOOR_SHAPE", "MAX_SHAPE",
    "MIN_SHAPE", "MOD_SHAPE", "DIV_CEIL_SHAPE", "DIV_FLOOR_SHAPE", "ASSERT_EQUAL_SHAPE", "CONV2D_BLOCK_SCALED",
    "MAX_POOL2D_ADAPTIVE", "AVG_POOL2D_ADAPTIVE"
});
// clang-format on

std::vector<int> shortList(const flatbuffers::Vector<std::int32_t>* list)
{
    require(!list || list->size() <= limits::rank, "one of its attributes has more than {} values", limits::rank);
    return formats::valuesOf(list);
}

Attributes clampAttributes(const wire::Clamp& stored, DataType type)
{
    const auto limitIn = [type](BlobView bytes) {
        require(8 * std::ssize(bytes) >= bitsOf(type), "its limits are missing or too short");
        return isInteger(type) ? static_cast<int>(integersOf(bytes, type, 1).front()) : 0;
    };
    return {.minimum = limitIn(bytesIn(stored.min_val())), .maximum = limitIn(bytesIn(stored.max_val()))};
}

Attributes rescaleAttributes(const wire::Rescale& stored)
{
    const wire::RoundingMode mode = stored.rounding_mode();
    require(mode != wire::RoundingMode::UNKNOWN && mode <= wire::RoundingMode::MAX, "its rounding mode is unknown");
    // Rounding once is always within what INEXACT_ROUND allows.
    return {.scale32 = stored.scale32(),
            .roundsTwice = mode == wire::RoundingMode::DOUBLE_ROUND,
            .perChannel = stored.per_channel(),
            .inputUnsigned = stored.input_unsigned(),
            .outputUnsigned = stored.output_unsigned()};
}

template <typename Table>
const Table& tableOf(const wire::Operator& stored)
{
    require(stored.attribute_type() != wire::Attribute::NONE && stored.attribute(), "it has no attributes");
    return *static_cast<const Table*>(stored.attribute());
}

} // namespace

DataType typeFrom(wire::DType stored)
{
    switch (stored) {
    case wire::DType::BOOL: return DataType::Bool;
    case wire::DType::INT4: return DataType::Int4;
    case wire::DType::INT8: return DataType::Int8;
    case wire::DType::INT16: return DataType::Int16;
    case wire::DType::INT32: return DataType::Int32;
    case wire::DType::INT48: return int48;
    case wire::DType::SHAPE: return DataType::Int64;
    case wire::DType::FP32: return DataType::Float32;
    case wire::DType::FP16: return DataType::Float16;
    case wire::DType::BF16: return DataType::BFloat16;
    case wire::DType::FP8E4M3: return DataType::Float8E4M3;
    case wire::DType::FP8E5M2: return DataType::Float8E5M2;
    default: break;
    }
    require(stored != wire::DType::UNKNOWN && stored <= wire::DType::MAX, "its type, number {}, is unknown",
            static_cast<std::uint32_t>(stored));
    refuse("its type, {}, is from the draft of TOSA 1.1, and Weir reads TOSA 1.0", wire::EnumNameDType(stored));
}

Op opFrom(std::uint32_t number)
{
    constexpr auto last = static_cast<std::uint32_t>(Op::ConstShape);
    require(number > 0 && number <= last + draftOps.size(), "its type, number {}, is unknown", number);
    if (number > last) {
        refuse("{} is from the draft of TOSA 1.1, and Weir reads TOSA 1.0", draftOps[number - last - 1]);
    }
    return static_cast<Op>(number);
}

Attributes attributesOf(const wire::Operator& stored, DataType type)
{
    // The verifier has checked the table that the tag names.
    const auto tag = static_cast<std::uint32_t>(stored.attribute_type());
    require(tag == 0 || tag == stored.op(), "its attributes are those of another type of operator");
    using enum Op;
    switch (opFrom(stored.op())) {
    case ArgMax:
    case ReduceAll:
    case ReduceAny:
    case ReduceMax:
    case ReduceMin:
    case ReduceProduct:
    case ReduceSum:
    case Concat:
    case Reverse: return {.axis = tableOf<wire::AlongAxis>(stored).axis()};
    case AvgPool2D:
    case MaxPool2D: {
        const auto& table = tableOf<wire::Pool>(stored);
        return {
            .kernel = shortList(table.kernel()), .stride = shortList(table.stride()), .pad = shortList(table.pad())};
    }
    case Conv2D:
    case Conv3D:
    case DepthwiseConv2D: {
        const auto& table = tableOf<wire::Convolution>(stored);
        return {.stride = shortList(table.stride()),
                .dilation = shortList(table.dilation()),
                .pad = shortList(table.pad())};
    }
    case TransposeConv2D: {
        const auto& table = tableOf<wire::TransposedConvolution>(stored);
        return {.stride = shortList(table.stride()), .pad = shortList(table.out_pad())};
    }
    case Clamp: return clampAttributes(tableOf<wire::Clamp>(stored), type);
    case ArithmeticRightShift: return {.rounds = tableOf<wire::Shift>(stored).round()};
    case Transpose: return {.perms = shortList(tableOf<wire::Transpose>(stored).perms())};
    case Resize: {
        const wire::ResizeMode mode = tableOf<wire::Resize>(stored).mode();
        require(mode != wire::ResizeMode::UNKNOWN && mode <= wire::ResizeMode::MAX, "its mode is unknown");
        return {.isBilinear = mode == wire::ResizeMode::BILINEAR};
    }
    case Rescale: return rescaleAttributes(tableOf<wire::Rescale>(stored));
    default: return {};
    }
}

} // namespace weir::tosa
