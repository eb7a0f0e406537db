#include "lower/kernels/transposed_convolution.h"
#include "lower/tflite/conditions.h"
#include "lower/tflite/operators/rule_groups.h"
#include "lower/tflite/operators/weighted.h"
#include "model/window.h"

namespace weir::lower::tflite {
namespace {

constexpr WeightedOperands transposedOperands{.data = 2, .weights = 1, .bias = 3};

std::pair<TransposedAxis, TransposedAxis> transposedAxesOf(const OperatorContext& context)
{
    const Options& options = context.op.options;
    const auto axisOf = [&](int dimension, int stride) {
        const int taps = context.input(1).shape[dimension];
        const int outputs = context.output().shape[dimension];
        return TransposedAxis{taps, stride, outputs, padAxis(outputs, {taps, stride}, options.padding).before};
    };
    return {axisOf(1, options.strideHeight), axisOf(2, options.strideWidth)};
}

void lowerTransposeConv(TensorBuilder& builder, const OperatorContext& context)
{
    const Shape& shape = context.input(1).shape;
    const weights::Filter filter{shape[0], shape[1], shape[2], shape[3], centredValuesOf(context.input(1))};
    const Array input = builder.addressable(builder.arrayOf(context.op.input(2)));
    convolveTransposed(builder, transposedOperands.kernel(context, filter.outputs), filter, transposedAxesOf(context),
                       input, builder.produce(context.op.outputs[0]));
}

Finding phaseFault(const OperatorContext& context)
{
    return transposedConvolutionFault(context.capabilities(), transposedAxesOf(context), context.input(2).shape,
                                      context.output().shape);
}

} // namespace

std::vector<OperatorRule> transposeConvRules()
{
    std::vector<Condition> conditions = transposedOperands.conditions();
    conditions.push_back(constantInputs("The output's shape", {0}));
    conditions.push_back(filterFits(phaseFault));
    conditions.push_back(knownFilterWidth([](const OperatorContext& context) {
        const auto [rows, columns] = transposedAxesOf(context);
        return program::Window{rows.windowFor({0, rows.phases()}), columns.windowFor({0, columns.phases()})};
    }));

    return {
        {.codes = {OpCode::TransposeConv},
         .forms = {{"A small convolution for each phase of the stride, which may be of any size. On a U55 or U65, a "
                    "stride of 2 is one convolution over inserted zeros where that is faster.",
                    conditions, lowerTransposeConv}}}};
}

} // namespace weir::lower::tflite
