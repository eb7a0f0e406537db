#pragma once

#include "verify/data/inputs.h"

namespace weir::verify {

/// Stands in for the application around an edited model, so that the model can be held against its unedited source. It
/// takes from the edit only the steps that the application is told to take, and makes them with the reference kernels.
/// For a model that was not edited, it changes nothing.
class EditedEnds {
public:
    /// `model` must outlive this.
    explicit EditedEnds(const Model& model);

    /// The source, whose outputs are the tensors to compare: first each of the edited model's outputs, and then the
    /// source's own where those differ. What follows a cut is not run.
    [[nodiscard]] const Model& reference() const { return m_reference ? *m_reference : m_model; }

    [[nodiscard]] Result<InputSet> inputsForEdited(InputSet ofReference) const;
    [[nodiscard]] Result<InputSet> inputsForReference(InputSet ofEdited) const;

    /// A value for each of the reference's outputs.
    [[nodiscard]] Result<std::vector<Blob>> outputsAsReference(std::vector<Blob> ofEdited) const;

    /// A sentence on what the reference is, or nothing.
    [[nodiscard]] std::string remark() const;

private:
    const Model& m_model;
    std::optional<Model> m_reference;
    std::vector<std::size_t> m_comparedTwice; ///< Positions among the edited model's outputs.
};

} // namespace weir::verify
