#pragma once

#include "ui/state/tuner.h"

#include <QWidget>

class QComboBox;
class QFormLayout;
class QLabel;
class QLineEdit;
class QPushButton;

namespace weir::ui {

/// A pop-up with the accelerator, the system, the memory mode and the CPU, and fields in which to try other speeds.
class TargetPanel : public QWidget {
public:
    /// `details` opens the target's dialog.
    TargetPanel(Tuner& tuner, QAction* details, QWidget* parent);
    ~TargetPanel() override;

    void openBelow(const QWidget& button);

protected:
    void paintEvent(QPaintEvent* event) override;
    void keyPressEvent(QKeyEvent* event) override;
    void hideEvent(QHideEvent* event) override;

private:
    /// A speed in millions a second. While the field is empty, it shows the speed in effect, in grey.
    struct SpeedField {
        const char* unit;
        Result<double> (*parse)(std::string_view text);
        std::function<std::optional<double>&(Tuning& tuning)> place;
        std::function<std::optional<double>(const Settings& settings)> inEffect; ///< None hides the field.
        QLineEdit* edit = nullptr;
        QWidget* row = nullptr;
    };

    void addSpeedField(const QString& label, const QString& name, SpeedField field);
    void addFooter(QAction* details);
    void connectBoxes();

    void refresh();
    void listModes(const TargetChoice& choice);
    void listCores();
    void showHint(const QString& error = {});

    /// With the target as it is shown, so that a compiled file keeps its accelerator.
    [[nodiscard]] Tuning shownTuning() const;
    void takeSpeed(const SpeedField& field);
    void apply(const TargetChoice& target, const CpuChoice& cpu);

    Tuner& m_tuner;
    QFormLayout* m_form;
    QComboBox* m_accelerator;
    QComboBox* m_system;
    QComboBox* m_mode;
    QComboBox* m_core;
    QLabel* m_hint;
    QPushButton* m_reset;
    std::vector<SpeedField> m_speeds;
    std::optional<std::pair<TargetChoice, CpuChoice>> m_shown;
};

/// The chosen target or, for a compiled file, the one that it is timed in.
[[nodiscard]] const Target& shownTargetOf(const Document& document);

/// Adds an entry whose tooltip describes it, or says why it cannot be chosen.
void addTargetEntry(QComboBox& box, const std::string& text, const std::string& toolTip, bool isEnabled);

} // namespace weir::ui
