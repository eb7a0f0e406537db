#pragma once

#include "ui/state/tuner.h"

#include <QWidget>

class QComboBox;

namespace weir::ui {

/// The accelerator, the system and the memory mode.
class TargetBoxes : public QWidget {
public:
    explicit TargetBoxes(Tuner& tuner);

    /// Opens the target's dialog, for the window's menu.
    [[nodiscard]] QAction* detailsAction() const { return m_details; }

private:
    void refresh();
    void listModes(const TargetChoice& choice);
    void choose(const TargetChoice& choice);

    Tuner& m_tuner;
    QComboBox* m_accelerator;
    QComboBox* m_system;
    QComboBox* m_mode;
    QAction* m_details;
    std::optional<TargetChoice> m_shown;
};

} // namespace weir::ui
