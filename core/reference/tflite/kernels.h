#pragma once

// The kernels behind runOperator(), one family to a file. Their operands have passed checkOperands(), their output is
// not empty, and they run within attempt().

#include "model/operands.h"
#include "reference/fixed_point.h"

namespace weir::reference {

using Integers = std::vector<std::int64_t>;

[[nodiscard]] Blob runUnary(const Operands& op);
[[nodiscard]] Blob runConversion(const Operands& op);
[[nodiscard]] Blob runBinary(const Operands& op);
[[nodiscard]] Blob runComparison(const Operands& op);
[[nodiscard]] Blob runConvolution(const Operands& op);
[[nodiscard]] Blob runMatrixProduct(const Operands& op);
[[nodiscard]] Blob runPool(const Operands& op);
[[nodiscard]] Blob runReduction(const Operands& op);
[[nodiscard]] Blob runSearch(const Operands& op);
[[nodiscard]] Blob runSoftmax(const Operands& op);
[[nodiscard]] Blob runNormalisation(const Operands& op);
[[nodiscard]] Blob runResize(const Operands& op);
[[nodiscard]] Blob runMovement(const Operands& op);
[[nodiscard]] Blob runJoin(const Operands& op);
[[nodiscard]] Blob runGather(const Operands& op);
[[nodiscard]] Blob runSelection(const Operands& op);
[[nodiscard]] Blob runSequence(const Operands& op);
[[nodiscard]] std::vector<Blob> runSplit(const Operands& op);

/// The output, then the new hidden state and the new cell state.
[[nodiscard]] std::vector<Blob> runLstm(const Operands& op);

/// Requires that the values suit their tensors, and the tensors their operator.
void checkValues(const Operands& op);

/// Requires that a kernel's tensors, or its inner loop's steps, are within model/limits.h.
void checkElements(double elements);
void checkSteps(double steps);

/// Whether a tensor holds 8- or 16-bit values with a single scale.
[[nodiscard]] bool isQuantised(const Tensor& tensor);

/// Says that there is no kernel for this operator with these types.
[[noreturn]] void refuseTypes(const Operands& op);

/// A tensor that holds real zeros.
[[nodiscard]] Blob zerosOf(const Tensor& tensor);

} // namespace weir::reference
