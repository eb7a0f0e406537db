#pragma once

#include "model/tosa.h"

/// The kernels refuse as require() does. Their caller checks that each result fits its type.
namespace weir::reference::tosa {

using weir::tosa::Attributes;
using weir::tosa::Node;
using weir::tosa::Op;

/// A tensor's elements, whatever its type.
using Values = std::vector<std::int64_t>;

/// A node with the values of all its inputs.
struct Call {
    const Model& model;
    const Node& node;
    std::vector<const Values*> inputs;

    [[nodiscard]] const Values& values(int position) const { return *inputs[position]; }
    [[nodiscard]] const Shape& shape(int position) const { return model.tensors[node.inputs[position]].shape; }
    [[nodiscard]] const Tensor& output() const { return model.tensors[node.output()]; }
};

/// Refuses unless `brokenRule` is null.
void requirePredictable(const char* brokenRule, Op op);

/// For each element of `shape` in turn, `first` plus the sum of its indices times `strides`.
[[nodiscard]] Values offsetsOf(const Shape& shape, const Values& strides, std::int64_t first = 0);

/// Those of a dense tensor, but 0 along an axis of size 1, which broadcasts.
[[nodiscard]] Values stridesOf(const Shape& shape);

[[nodiscard]] Values runPointwise(const Call& call);
[[nodiscard]] Values runConvolution(const Call& call);
[[nodiscard]] Values runMatMul(const Call& call);
[[nodiscard]] Values runPool(const Call& call);
[[nodiscard]] Values runResize(const Call& call);
[[nodiscard]] Values runReduction(const Call& call);
[[nodiscard]] Values runMovement(const Call& call);

} // namespace weir::reference::tosa
