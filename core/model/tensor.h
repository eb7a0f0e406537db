#pragma once

#include "base/blob.h"
#include "base/ids.h"
#include "base/units.h"

#include <optional>
#include <string>
#include <vector>

namespace weir {

enum class TensorId : std::int32_t {};

/// Numbered as in the file format. A newer file may hold higher numbers.
enum class DataType : std::int8_t {
    Float32,
    Float16,
    Int32,
    UInt8,
    Int64,
    String,
    Bool,
    Int16,
    Complex64,
    Int8,
    Float64,
    Complex128,
    UInt64,
    Resource,
    Variant,
    UInt32,
    UInt16,
    Int4,
    BFloat16,
    Int2,
    UInt4,
    Float8E4M3,
    Float8E5M2,
};

/// Such as "int8".
[[nodiscard]] std::string nameOf(DataType type);

/// 0 for a type whose elements have no fixed size, such as a string or a resource.
[[nodiscard]] int bitsOf(DataType type);

/// Booleans count as integers.
[[nodiscard]] bool isInteger(DataType type);

/// Both ends included.
struct ValueRange {
    std::int64_t lowest = 0;
    std::int64_t highest = 0;

    [[nodiscard]] constexpr std::int64_t clamp(std::int64_t value) const
    {
        return value < lowest ? lowest : (value > highest ? highest : value);
    }
    friend bool operator==(const ValueRange&, const ValueRange&) = default;
};

/// What an integer type can hold.
[[nodiscard]] ValueRange rangeOf(DataType type);

/// Empty for a scalar.
using Shape = std::vector<int>;

inline constexpr int openSize = -1;

[[nodiscard]] std::int64_t elementsOf(const Shape& shape);

/// Such as "1x96x96x3", or "scalar".
[[nodiscard]] std::string formatShape(const Shape& shape);

/// real = scale * (stored - zero point). Both lists are empty, or have one entry, or one for each index of `axis`.
struct Quantisation {
    std::vector<float> scales;
    std::vector<std::int64_t> zeroPoints;
    int axis = 0;

    [[nodiscard]] bool empty() const { return scales.empty(); }
    friend bool operator==(const Quantisation&, const Quantisation&) = default;
};

struct Tensor {
    std::string name;
    Shape shape;
    DataType type = DataType::Float32;
    Quantisation quantisation;
    SharedBlob data;         ///< Null unless it is a constant. Tensors that share a buffer share the pointer.
    bool isVariable = false; ///< Keeps its value from one inference to the next.
    bool isOpaque = false;   ///< Sparse, or quantised by a custom scheme: only the runtime can read it.
    std::string signatureName;
    /// Where the file leaves sizes open: the shape with `openSize` for each, or no axes if it leaves even those open.
    std::optional<Shape> shapeSignature;
    std::optional<Shape> statedShape; ///< The file's, where the model's inputs give another.
    std::string whyShapeIsUnknown;    ///< A sentence, if `shape` is no more than the file's placeholder.

    [[nodiscard]] bool isConstant() const { return data != nullptr; }
    [[nodiscard]] bool hasKnownShape() const { return whyShapeIsUnknown.empty(); }
    [[nodiscard]] std::int64_t elements() const { return elementsOf(shape); }
    [[nodiscard]] Bytes bytes() const { return ceilDiv(elements() * bitsOf(type), 8); }
    [[nodiscard]] float scale() const { return quantisation.empty() ? 0.0F : quantisation.scales.front(); }
    [[nodiscard]] int zeroPoint() const
    {
        return quantisation.empty() ? 0 : static_cast<int>(quantisation.zeroPoints.front());
    }
};

/// The elements of bytes of any integer or boolean type, widened.
[[nodiscard]] std::vector<std::int64_t> integersOf(BlobView bytes, DataType type, std::int64_t count);

/// The elements of an integer constant.
[[nodiscard]] std::vector<std::int64_t> integersOf(const Tensor& constant);

/// The reverse of integersOf(). A value that the type cannot hold wraps.
[[nodiscard]] Blob bytesOf(std::span<const std::int64_t> values, DataType type);

[[nodiscard]] std::vector<float> floatsOf(BlobView bytes);
[[nodiscard]] Blob bytesOf(std::span<const float> values);

/// The stored values of a tensor of any integer type, float32 or float64. Empty for other types.
[[nodiscard]] std::vector<double> numbersOf(const Tensor& tensor, BlobView bytes);

} // namespace weir
