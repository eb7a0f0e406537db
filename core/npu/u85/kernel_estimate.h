#pragma once

#include "npu/kernel_plan.h"
#include "npu/u85/kernel_rates.h"

/// A kernel's time in closed form.
namespace weir::npu::u85 {

/// The share of filling and draining that neighbouring kernels do not hide. A chain overlaps none, and pays it twice.
inline constexpr double exposedLatency = 0.5;

[[nodiscard]] KernelCost estimateWith(const program::Kernel& kernel, const KernelRates& rates,
                                      const Hardware& hardware);

/// For `largest`, the first phase of a window, with its block and with the weights of all the phases.
[[nodiscard]] KernelCost estimatePhases(const program::Kernel& largest, const program::Window& window,
                                        program::PhaseSteps steps, const Hardware& hardware);

/// Of a kernel that follows another part of its own operation.
[[nodiscard]] int wordsOfPart(bool changesWeights, const ChipSpec& spec);

/// For so many rows, each of which is a kernel with this cost.
[[nodiscard]] KernelCost repeatedForRows(KernelCost row, int rows, const Hardware& hardware);

} // namespace weir::npu::u85
