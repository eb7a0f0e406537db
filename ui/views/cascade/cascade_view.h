#pragma once

#include "ui/widgets/view.h"

class QLabel;
class QListWidget;
class QScrollArea;
class QSlider;

namespace weir::ui {

class DiagramWidget;
class Legend;

/// What does striping buy, and why is so small a buffer enough? It lists the cascades, and shows that of the
/// selection or the cursor, or else the first.
class CascadeView : public View {
public:
    explicit CascadeView(Workspace& workspace);

    /// Step back, play and step on, for the window's menu.
    [[nodiscard]] const QList<QAction*>& playback() const { return m_playback; }

    void paintPicture(QPainter& painter) override;
    [[nodiscard]] QSize pictureSize() const override;

protected:
    void showCompilation() override;
    void showSelection() override;
    void showHover() override;
    void showCursor() override;

private:
    void addPlayback();
    void play();
    void showCascade(CascadeId id);
    void layOut();
    void followCursor();
    void scrollTo(BufferId buffer);
    [[nodiscard]] CascadeId shownCascade() const;

    QListWidget* m_list;
    QWidget* m_controls = nullptr;
    QSlider* m_scrubber;
    Legend* m_legend;
    QLabel* m_summary;
    QLabel* m_notes;
    QLabel* m_position;
    QScrollArea* m_scroller;
    DiagramWidget* m_diagram;
    QList<QAction*> m_playback;
    int m_shownStep = analyse::noStep;
};

} // namespace weir::ui
