#pragma once

#include "model/edits.h"
#include "model/model.h"

namespace weir {

/// How a tensor stores its values.
struct ValueFormat {
    DataType type = DataType::Float32;
    Quantisation quantisation;

    friend bool operator==(const ValueFormat&, const ValueFormat&) = default;
};

[[nodiscard]] inline ValueFormat formatOf(const Tensor& tensor)
{
    return {tensor.type, tensor.quantisation};
}

/// An input or output of an edited model, with the steps that the application has taken over.
struct EditedEnd {
    TensorId original = none<TensorId>; ///< The source's input or output that it stands for, or a tensor of the cut.
    std::vector<ValueFormat> formats;   ///< What the dropped conversions went through: the original's, then inwards.
    std::vector<int> order;             ///< Its axis i is the original's axis `order[i]`. Empty if none has moved.
    TensorId twin = none<TensorId>;     ///< The source's tensor that holds the very same bytes, if any does.

    [[nodiscard]] bool isChanged() const { return !formats.empty() || !order.empty(); }
};

/// How an edited model relates to its source. Both number their tensors and operators alike.
struct EditRecord {
    std::shared_ptr<const Model> source;
    std::shared_ptr<const Model> resized; ///< If the input has another size: the source, cut and resized.
    ImageSize sizeBefore;
    ImageSize sizeAfter;
    int cutOperators = 0;
    std::vector<EditedEnd> inputs;
    std::vector<EditedEnd> outputs;
    std::vector<std::string> warnings;

    /// The model whose results the edited one must give.
    [[nodiscard]] const Model& reference() const { return resized ? *resized : *source; }
};

} // namespace weir
