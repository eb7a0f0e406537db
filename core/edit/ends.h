#pragma once

#include "model/edit_record.h"

#include <set>

namespace weir::edit {

enum class EndStep {
    Conversion, ///< A QUANTIZE or DEQUANTIZE between the model's own integers and another type.
    Transpose,
};

/// Drops one kind of step from a model's inputs and outputs, and records what the application must do in its place.
/// A step is still at an end if only steps that it commutes with lie between:
///
///     float NCHW -> TRANSPOSE -> QUANTIZE -> CONV   without conversions is   int8 NCHW -> TRANSPOSE -> CONV
///
/// An input stays the same tensor, with its name. Transposes must be dropped first, and only once.
class EndEditor {
public:
    struct Outcome {
        int changedEnds = 0;
        std::vector<std::string> obstacles; ///< A clause for each end that has such a step and must keep it.
    };

    explicit EndEditor(Model& model);

    Outcome drop(EndStep step);

    [[nodiscard]] const std::vector<EditedEnd>& inputs() const { return m_inputs; }
    [[nodiscard]] std::vector<EditedEnd> outputs() const;

private:
    /// What becomes of the tensors between an end and a dropped step.
    struct Change {
        std::optional<ValueFormat> format;
        std::vector<int> order;

        friend bool operator==(const Change&, const Change&) = default;
    };

    enum class Side { Input, Output };

    [[nodiscard]] std::optional<Change> changeWithout(const Operator& op, EndStep step, Side side) const;

    /// These return whether there was a step to drop, and refuse as require() does if it must stay.
    bool dropAtInput(std::size_t position, EndStep step);
    bool dropAtOutput(std::size_t position, EndStep step);

    void note(EditedEnd& end, TensorId outer, const Change& change) const;
    void rewrite(TensorId id, const Change& change);

    Model& m_model;
    std::vector<EditedEnd> m_inputs;
    std::vector<EditedEnd> m_outputs;
    std::set<TensorId> m_rewritten;
};

} // namespace weir::edit
