#include "lower/kernels/logic.h"

namespace weir::lower {

void compareInto(Builder& builder, KernelSpec comparison, Array left, Array right, const Array& output)
{
    using enum program::KernelKind;
    if (builder.isConservative()) {
        const Array mask = apply(builder, comparison, left, right, ElementFormat{});
        applyInto(builder, KernelSpec(And), mask, scalar(builder, 1, mask.format), asBits(output));
        return;
    }
    // The opposite comparison, plus 1.
    program::Arithmetic& arithmetic = comparison.arithmetic;
    if (arithmetic.kind == Equal || arithmetic.kind == NotEqual) {
        arithmetic.kind = arithmetic.kind == Equal ? NotEqual : Equal;
    } else {
        arithmetic.kind = arithmetic.kind == Greater ? GreaterEqual : Greater;
        std::swap(left, right);
        std::swap(arithmetic.scaleA, arithmetic.scaleB);
    }
    applyInto(builder, comparison, left, right, output.as({program::ElementType::Int8, 1}));
}

Array asBits(const Array& array)
{
    return array.as(array.format.type == program::ElementType::UInt8 ? ElementFormat{} : array.format.raw());
}

Array selected(Builder& builder, const Array& flags, const Array& ifSet, const Array& ifClear)
{
    using enum program::KernelKind;
    const ElementFormat format = asBits(ifSet).format;
    Array mask =
        apply(builder, KernelSpec(NotEqual), asBits(flags), scalar(builder, 0, ElementFormat{}), ElementFormat{});
    if (format != mask.format) {
        mask = apply(builder, KernelSpec(Add), mask, scalar(builder, 0, mask.format), format);
    }
    const Array others = apply(builder, KernelSpec(AndNot), asBits(ifClear), mask, format);
    return apply(builder, KernelSpec(Or), apply(builder, KernelSpec(And), asBits(ifSet), mask, format), others, format);
}

} // namespace weir::lower
