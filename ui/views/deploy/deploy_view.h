#pragma once

#include "ui/state/tuner.h"
#include "ui/widgets/view.h"

class QPushButton;

namespace weir::ui {

class PropertySheet;

/// What the firmware must provide, whether the file will work on the chosen board, and the runtime's settings.
class DeployView : public View {
public:
    explicit DeployView(Tuner& tuner);

    /// What its Export button does. The dialog is another view, so the window opens it.
    void setExporter(std::function<void()> openDialog);

protected:
    void showCompilation() override;

private:
    void layOut();
    void showButtons();
    void copy(const std::string& text, const QString& what) const;

    /// The compilation lacks it if that is of a file for another accelerator.
    [[nodiscard]] const std::optional<Board>& chosenBoard() const { return m_tuner.settings().target.board; }

    Tuner& m_tuner;
    PropertySheet* m_requirements;
    PropertySheet* m_checks;
    QPushButton* m_copyAll;
    QPushButton* m_copyResolver;
    QPushButton* m_export;
};

} // namespace weir::ui
