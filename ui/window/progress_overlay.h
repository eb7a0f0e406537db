#pragma once

#include <QWidget>

class QLabel;
class QProgressBar;

namespace weir::ui {

class Document;

/// While the document is slow to load or compile, fades a view to mark it as stale, and shows the phase and Cancel.
/// It floats, so that nothing moves when it comes and goes.
class ProgressOverlay : public QWidget {
public:
    ProgressOverlay(Document& document, QWidget* covered);

protected:
    bool eventFilter(QObject* watched, QEvent* event) override;
    void paintEvent(QPaintEvent* event) override;

private:
    void showProgress();

    Document& m_document;
    QWidget* m_card;
    QLabel* m_phase;
    QProgressBar* m_bar;
};

} // namespace weir::ui
