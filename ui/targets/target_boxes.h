#pragma once

#include "ui/tuner/tuner.h"

class QComboBox;

namespace weir::ui {

/// The target on show. For a compiled file, that has the file's accelerator, whatever was chosen.
[[nodiscard]] TargetChoice shownTarget(const Document& document);

/// `choice` with another accelerator. Without the user's files, a change of family takes that family's defaults.
[[nodiscard]] TargetChoice withAccelerator(TargetChoice choice, Accelerator accelerator);

/// `choice` with another system, and another memory mode too if that system cannot have the present one.
[[nodiscard]] TargetChoice withSystem(TargetChoice choice, const std::string& system);

/// The systems to offer: all but the built-in ones of the other family.
[[nodiscard]] std::vector<std::string> systemsFor(const TargetChoice& choice);

/// The accelerator, the system and the memory mode.
class TargetBoxes : public QWidget {
public:
    explicit TargetBoxes(Tuner& tuner);

private:
    void refresh();
    void listModes(const TargetChoice& choice);
    void choose(const TargetChoice& choice);

    Tuner& m_tuner;
    QComboBox* m_accelerator;
    QComboBox* m_system;
    QComboBox* m_mode;
    std::optional<TargetChoice> m_shown;
};

} // namespace weir::ui
