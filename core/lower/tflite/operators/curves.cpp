#include "lower/tflite/operators/curves.h"

#include "lower/kernels/tables.h"
#include "reference/curves.h"

namespace weir::lower::tflite {
namespace {

/// One table serves both (docs/hardware/u85/arithmetic.md).
SharedBlob curveTable()
{
    constexpr int middle = 256;
    reference::Knots knots{};
    for (int step = 1; step <= middle; ++step) {
        knots[middle + step] = static_cast<std::int16_t>(reference::sigmoidKnots()[std::min(step, middle - 1)] - 32768);
        knots[middle - step] = static_cast<std::int16_t>(-knots[middle + step]);
    }
    return interpolatingTable(knots);
}

} // namespace

KernelSpec withCurve(const Capabilities& capabilities, const KernelSpec& spec, program::ActivationFunction curve)
{
    static const SharedBlob table = curveTable();
    return (capabilities.curvesAreTables ? spec.withTable(table) : spec).withFunction(curve);
}

} // namespace weir::lower::tflite
