#pragma once

#include "ui/state/tuner.h"

#include <QWidget>

class QCheckBox;
class QLabel;
class QLineEdit;

namespace weir::ui {

/// The edits to the model's ends. Each is tried first, so that one that does not apply changes nothing.
class EditsView : public QWidget {
public:
    explicit EditsView(Tuner& tuner);

private:
    void layOut();
    void refresh();
    void applyField(QLineEdit* field);
    void attempt(const ModelEdits& edits);
    void refuse(const Error& error);
    void say(const QString& message, bool isError);

    Tuner& m_tuner;
    QCheckBox* m_integerIo;
    QCheckBox* m_channelsLast;
    QLineEdit* m_cutAt;
    QLineEdit* m_inputSize;
    QLabel* m_message;
    std::optional<ModelEdits> m_shown;
    Job m_job;
};

} // namespace weir::ui
