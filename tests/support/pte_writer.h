#pragma once

#include "model/pte.h"

#include <variant>

namespace weir::test {

/// The numbers of ExecuTorch's types.
enum class ScalarType : std::int8_t { UInt8, Int8, Int16, Int32, Int64, Float32 = 6, Bool = 11 };

struct PteTensor {
    Shape shape;
    ScalarType type = ScalarType::Float32;
    Blob constant; ///< Empty unless it is one.
};

/// A list of integers is a list of tensors.
using PteValue = std::variant<std::int64_t, double, PteTensor, std::vector<int>>;

struct PteInstruction {
    enum class Kind { Kernel = 1, Delegate, Move, Jump };
    Kind kind = Kind::Kernel;
    int index = 0;
    std::vector<int> arguments; ///< For a move, the source and the destination.
};

/// What a .pte holds of a method. It need not be valid.
struct PteMethod {
    std::string name;
    std::vector<PteValue> values;
    std::vector<int> inputs;
    std::vector<int> outputs;
    std::vector<std::string> kernels;     ///< Each has the overload "out".
    std::vector<pte::Delegate> delegates; ///< One without a payload has a blob of `bytes` zeros.
    std::vector<PteInstruction> instructions;
    std::vector<Bytes> plannedBuffers;

    /// Each of these adds to the method, and returns the values that it makes.
    int add(PteValue value);
    int input(const Shape& shape, ScalarType type = ScalarType::Float32);
    int kernel(const std::string& kernel, std::vector<int> arguments, PteTensor result);
    int quantised(int value, double scale, int zeroPoint);
    int dequantised(int value, double scale, int zeroPoint);
    std::vector<int> call(const pte::Delegate& delegate, std::vector<int> arguments);
};

/// Where the Ethos-U's delegates lie, and in which form.
enum class PteLayout {
    Inline,
    Segments,
    NamedData, ///< Segments, with the commands and the constants outside their blobs.
    Ptd,       ///< The same, and those are not in the file.
    Old,       ///< Inline, with four sizes for each tensor, and the scratch written out.
};

[[nodiscard]] Blob writePte(const std::vector<PteMethod>& methods, PteLayout layout = PteLayout::Inline);

} // namespace weir::test
