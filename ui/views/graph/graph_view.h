#pragma once

#include "ui/views/graph/scene.h"
#include "ui/widgets/view.h"

class QLabel;
class QLineEdit;

namespace weir::ui {

class GraphCanvas;
class Legend;
class Minimap;

/// What runs where?
class GraphView : public View {
public:
    explicit GraphView(Workspace& workspace);

    void focusSearch();
    [[nodiscard]] const GraphScene& scene() const { return m_scene; }

    /// A picture holds the whole graph.
    void paintPicture(QPainter& painter) override;
    [[nodiscard]] QSize pictureSize() const override;

protected:
    void showCompilation() override;
    void showSelection() override;
    void showHover() override;

private:
    [[nodiscard]] QSize scenePictureSize() const;
    void showColours();
    void search();
    void goToMatch(int step);

    GraphScene m_scene;
    GraphCanvas* m_canvas;
    Minimap* m_minimap;
    Legend* m_legend;
    QLineEdit* m_search;
    QLabel* m_matchCount;
    std::shared_ptr<const void> m_source; ///< The model, or the compiled file's analysis, that is laid out.
    std::vector<LayerId> m_matches;
    int m_match = -1;
    bool m_showsRefusals = false;
};

} // namespace weir::ui
