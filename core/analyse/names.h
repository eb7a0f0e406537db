#pragma once

#include "base/text.h"
#include "model/model.h"

namespace weir::analyse {

/// A short name for each operator, from its first output's. No two are the same.
///
///     model/activation_3/Relu;model/depthwise_conv2d_1/depthwise;model/conv2d_9/Conv2D  ->  depthwise_conv2d_1
///
/// One that says nothing gives way to a neighbour's scope, the signature's name or the operator's type.
[[nodiscard]] IdVector<OperatorId, std::string> shortOperatorNames(const Model& model);

/// The same for one tensor. Empty if nothing meaningful remains.
[[nodiscard]] std::string shortTensorName(const Tensor& tensor);

/// What a command's region holds, such as "arena", or else its number, as in "r5".
[[nodiscard]] std::string regionName(int region);

} // namespace weir::analyse
