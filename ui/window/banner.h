#pragma once

#include "ui/theme/theme.h"

#include <QWidget>

class QLabel;
class QPushButton;
class QToolButton;

namespace weir::ui {

class Workspace;

/// One line above the page for the document's gravest state, with its remedy. Hidden when all is well.
class Banner : public QWidget {
public:
    struct Notice {
        QColor Colours::* colour = nullptr;
        QString text;
        QString remedy; ///< The button's text, if there is one.
        std::function<void()> act;
        bool canDismiss = false;
    };

    explicit Banner(Workspace& workspace);

protected:
    void paintEvent(QPaintEvent* event) override;

private:
    [[nodiscard]] Notice currentNotice() const;
    void showNotice();

    Workspace& m_workspace;
    Notice m_notice;
    QLabel* m_text;
    QPushButton* m_remedy;
    QToolButton* m_dismiss;
};

} // namespace weir::ui
