#include "model/tensor.h"

#include "base/invariant.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <string_view>

namespace weir {
namespace {

struct TypeFacts {
    std::string_view name;
    int bits;
};

constexpr auto typeFacts = std::to_array<TypeFacts>({
    {"float32", 32},  {"float16", 16}, {"int32", 32},     {"uint8", 8},       {"int64", 64},      {"string", 0},
    {"bool", 8},      {"int16", 16},   {"complex64", 64}, {"int8", 8},        {"float64", 64},    {"complex128", 128},
    {"uint64", 64},   {"resource", 0}, {"variant", 0},    {"uint32", 32},     {"uint16", 16},     {"int4", 4},
    {"bfloat16", 16}, {"int2", 2},     {"uint4", 4},      {"float8_e4m3", 8}, {"float8_e5m2", 8},
});

bool isKnown(DataType type)
{
    return static_cast<std::size_t>(type) < typeFacts.size();
}

template <typename T>
std::vector<std::int64_t> widen(BlobView bytes, std::int64_t count)
{
    std::vector<std::int64_t> values(count);
    for (std::int64_t i = 0; i < count; ++i) {
        T value;
        std::memcpy(&value, bytes.data() + i * sizeof(T), sizeof(T));
        values[i] = static_cast<std::int64_t>(+value);
    }
    return values;
}

/// Several values share a byte, the first in its lowest bits.
std::vector<std::int64_t> unpack(BlobView bytes, std::int64_t count, int bits, bool isSigned)
{
    std::vector<std::int64_t> values(count);
    const int signBit = isSigned ? 1 << (bits - 1) : 0;
    for (std::int64_t i = 0; i < count; ++i) {
        const int field = (bytes[i * bits / 8] >> (i * bits % 8)) & ((1 << bits) - 1);
        values[i] = (field ^ signBit) - signBit;
    }
    return values;
}

} // namespace

std::string nameOf(DataType type)
{
    return isKnown(type) ? std::string(typeFacts[static_cast<std::size_t>(type)].name)
                         : fmt::format("type {}", static_cast<int>(type));
}

int bitsOf(DataType type)
{
    return isKnown(type) ? typeFacts[static_cast<std::size_t>(type)].bits : 0;
}

bool isInteger(DataType type)
{
    using enum DataType;
    return type == Int8 || type == UInt8 || type == Int16 || type == UInt16 || type == Int32 || type == UInt32 ||
           type == Int64 || type == UInt64 || type == Int4 || type == UInt4 || type == Int2 || type == Bool;
}

ValueRange rangeOf(DataType type)
{
    using enum DataType;
    ensure(isInteger(type), "only an integer type has a range");
    if (type == Bool) {
        return {0, 1};
    }
    const bool isUnsigned = type == UInt4 || type == UInt8 || type == UInt16 || type == UInt32 || type == UInt64;
    const int valueBits = std::min(bitsOf(type) - (isUnsigned ? 0 : 1), 63);
    const auto highest = static_cast<std::int64_t>((std::uint64_t{1} << valueBits) - 1);
    return {isUnsigned ? 0 : -highest - 1, highest};
}

std::int64_t elementsOf(const Shape& shape)
{
    std::int64_t elements = 1;
    for (const int size : shape) {
        elements *= size;
    }
    return elements;
}

std::string formatShape(const Shape& shape)
{
    std::string text;
    for (const int size : shape) {
        text += fmt::format("{}{}", text.empty() ? "" : "x", size);
    }
    return shape.empty() ? "scalar" : text;
}

std::vector<std::int64_t> integersOf(BlobView bytes, DataType type, std::int64_t count)
{
    ensure(ceilDiv(count * bitsOf(type), 8) <= std::ssize(bytes), "a tensor's bytes are fewer than its elements need");
    switch (type) {
    case DataType::Int8: return widen<std::int8_t>(bytes, count);
    case DataType::Bool:
    case DataType::UInt8: return widen<std::uint8_t>(bytes, count);
    case DataType::Int16: return widen<std::int16_t>(bytes, count);
    case DataType::UInt16: return widen<std::uint16_t>(bytes, count);
    case DataType::Int32: return widen<std::int32_t>(bytes, count);
    case DataType::UInt32: return widen<std::uint32_t>(bytes, count);
    case DataType::UInt64:
    case DataType::Int64: return widen<std::int64_t>(bytes, count);
    case DataType::Int2:
    case DataType::Int4: return unpack(bytes, count, bitsOf(type), true);
    case DataType::UInt4: return unpack(bytes, count, 4, false);
    default: breakInvariant("integers were asked of a tensor of another type");
    }
}

std::vector<std::int64_t> integersOf(const Tensor& constant)
{
    ensure(constant.isConstant(), "values were asked of a tensor that is not a constant");
    return integersOf(*constant.data, constant.type, constant.elements());
}

Blob bytesOf(std::span<const std::int64_t> values, DataType type)
{
    ensure(isInteger(type), "integers were stored in a tensor of another type");
    const int bits = bitsOf(type);
    Blob bytes(ceilDiv(std::ssize(values) * bits, 8));
    for (std::size_t i = 0; i < values.size(); ++i) {
        if (bits == 8) {
            bytes[i] = static_cast<std::uint8_t>(values[i]);
        } else if (bits > 8) {
            std::memcpy(&bytes[i * bits / 8], &values[i], bits / 8);
        } else {
            bytes[i * bits / 8] |= (values[i] & ((1 << bits) - 1)) << (i * bits % 8);
        }
    }
    return bytes;
}

std::vector<float> floatsOf(BlobView bytes)
{
    std::vector<float> values(bytes.size() / sizeof(float));
    std::copy_n(bytes.data(), values.size() * sizeof(float), reinterpret_cast<std::uint8_t*>(values.data()));
    return values;
}

Blob bytesOf(std::span<const float> values)
{
    const auto* first = reinterpret_cast<const std::uint8_t*>(values.data());
    return {first, first + values.size_bytes()};
}

std::vector<double> numbersOf(const Tensor& tensor, BlobView bytes)
{
    if (isInteger(tensor.type)) {
        const std::int64_t count = std::min(tensor.elements(), 8 * std::ssize(bytes) / bitsOf(tensor.type));
        const std::vector<std::int64_t> values = integersOf(bytes, tensor.type, count);
        return {values.begin(), values.end()};
    }
    if (tensor.type == DataType::Float32) {
        const std::vector<float> values = floatsOf(bytes);
        return {values.begin(), values.end()};
    }
    std::vector<double> values(tensor.type == DataType::Float64 ? bytes.size() / sizeof(double) : 0);
    if (!values.empty()) {
        std::memcpy(values.data(), bytes.data(), values.size() * sizeof(double));
    }
    return values;
}

} // namespace weir
