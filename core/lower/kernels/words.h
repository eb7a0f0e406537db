#pragma once

#include "lower/kernels/elementwise.h"

/// Arithmetic on int32 arrays, and the operations that a U55 lacks in terms of it (docs/hardware/tosa.md).
namespace weir::lower {

/// An int32 array. Each method emits one kernel, with broadcasting, or works the result out if both operands are
/// constants. An operand is another Words or a number. Beyond 32 bits, a result saturates if the NPU does.
class Words {
public:
    /// Narrower elements are widened, less their zero point.
    Words(Builder& builder, const Array& array);

    [[nodiscard]] const Array& array() const { return m_array; }
    [[nodiscard]] Builder& builder() const { return *m_builder; }
    [[nodiscard]] Words of(std::int64_t number) const { return {*m_builder, scalar(*m_builder, number)}; }
    [[nodiscard]] static Words of(const Words& other) { return other; }

    /// The result is divided by 2^shift, with halves going up.
    [[nodiscard]] Words with(program::KernelKind kind, const Words& other, int shift = 0) const;

    [[nodiscard]] Words plus(const auto& other) const { return with(program::KernelKind::Add, of(other)); }
    [[nodiscard]] Words minus(const auto& other) const { return with(program::KernelKind::Sub, of(other)); }
    [[nodiscard]] Words times(const auto& other) const { return with(program::KernelKind::Mul, of(other)); }
    [[nodiscard]] Words atMost(const auto& other) const { return with(program::KernelKind::Min, of(other)); }
    [[nodiscard]] Words atLeast(const auto& other) const { return with(program::KernelKind::Max, of(other)); }
    [[nodiscard]] Words shiftedLeft(const Words& bits) const { return with(program::KernelKind::ShiftLeft, bits); }
    [[nodiscard]] Words roundedOff(const Words& bits) const { return with(program::KernelKind::ShiftRight, bits); }
    [[nodiscard]] Words roundedOff(int bits) const { return with(program::KernelKind::Mul, of(1), bits); }
    [[nodiscard]] Words negated() const { return of(0).minus(*this); }

    /// -1 where an element is negative, and 0 elsewhere.
    [[nodiscard]] Words signs() const { return atMost(0).atLeast(-1); }

    /// The elements plus the format's zero point, saturated to its type.
    [[nodiscard]] Array saturatedTo(ElementFormat format) const;

private:
    Builder* m_builder;
    Array m_array;
};

/// The arithmetic shift, which rounds down, by 0 to 31 bits.
[[nodiscard]] Words flooredShift(const Words& value, const Words& bits);

/// The rest are exact for all 32-bit operands, on an NPU that saturates.

/// The low 32 bits of the product.
[[nodiscard]] Words wrappedProduct(const Words& left, const Words& right);
[[nodiscard]] Words wrappedLeftShift(const Words& value, const Words& bits);
[[nodiscard]] Words logicalRightShift(const Words& value, const Words& bits);
[[nodiscard]] Words leadingZeros(const Words& value);

/// Rounded towards zero, by long division. The quotient's magnitude has at most `bits` bits.
[[nodiscard]] Words quotientOf(const Words& dividend, const Words& divisor, int bits);

/// AND, OR or XOR of arrays of one type and rank, by tables of the results for each pair of half bytes.
[[nodiscard]] Array bitwiseByTables(Builder& builder, program::KernelKind kind, const Array& left, const Array& right,
                                    const Shape& shape);

} // namespace weir::lower
