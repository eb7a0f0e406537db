#pragma once

#include "ui/state/tuner.h"

#include <QWidget>

class QCheckBox;
class QComboBox;
class QLabel;
class QLineEdit;

namespace weir::ui {

/// The settings that suit a file to its runtime and driver. A compiled file has only the allowance left to choose.
class RuntimeControls : public QWidget {
public:
    explicit RuntimeControls(Tuner& tuner);

private:
    void layOut();
    void takeAllowance();
    void refresh();
    void showAlignment(Bytes bytes);
    void showAllowance(const Compilation* compilation, bool isSeparate);

    Tuner& m_tuner;
    QComboBox* m_payload;
    QCheckBox* m_separateIo;
    QComboBox* m_alignment;
    QLineEdit* m_allowance;
    QLabel* m_error;
    std::map<QWidget*, QLabel*> m_labels;
};

} // namespace weir::ui
