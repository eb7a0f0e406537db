#pragma once

#include "ui/widgets/view.h"

class QComboBox;
class QLabel;
class QScrollArea;
class QSlider;

namespace weir::ui {

class DiagramWidget;
class Legend;

/// What does striping buy, and why is so small a buffer enough? It shows the cascade of the selection or the cursor.
class CascadeView : public View {
public:
    explicit CascadeView(Workspace& workspace);

    /// Step back, play and step on, for the window's menu.
    [[nodiscard]] const QList<QAction*>& playback() const { return m_playback; }

protected:
    void showCompilation() override;
    void showSelection() override;
    void showHover() override;
    void showCursor() override;
    void resizeEvent(QResizeEvent* event) override;

private:
    void addPlayback();
    void play();
    void showCascade(CascadeId id);
    void fitSummary();
    void followCursor();
    void scrollTo(BufferId buffer);
    [[nodiscard]] CascadeId shownCascade() const;

    QComboBox* m_chooser;
    QSlider* m_scrubber;
    Legend* m_legend;
    QLabel* m_summary;
    QString m_summaryText;
    QScrollArea* m_scroller;
    DiagramWidget* m_diagram;
    QList<QAction*> m_playback;
    int m_shownStep = analyse::noStep;
    bool m_hasCursor = false;
};

} // namespace weir::ui
