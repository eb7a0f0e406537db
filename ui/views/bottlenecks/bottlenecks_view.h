#pragma once

#include "ui/widgets/view.h"

class QGridLayout;
class QLabel;

namespace weir::ui {

/// A sentence each on what bounds the time, what sets the least SRAM, and the cascades, with a way to see more.
class BottlenecksView : public View {
public:
    explicit BottlenecksView(Workspace& workspace);

protected:
    void showCompilation() override;

private:
    struct Row {
        QString iconName;
        QLabel* icon = nullptr;
        QLabel* sentence = nullptr;
        QWidget* link = nullptr;

        void show(const QString& text) const;
    };

    Row addRow(const char* name, const QString& icon, const QString& linkText, const QString& view);

    QGridLayout* m_grid;
    Row m_time;
    Row m_sram;
    Row m_cascades;
};

} // namespace weir::ui
