#pragma once

#include "ui/views/layers/layer_model.h"
#include "ui/widgets/sorting.h"
#include "ui/widgets/view.h"

class QTableView;

namespace weir::ui {

class SelectionDelegate;

/// Which layer deserves attention?
class LayersView : public View {
public:
    explicit LayersView(Workspace& workspace);

    [[nodiscard]] QAction* copyAction() const { return m_copy; }

protected:
    void showCompilation() override;
    void showSelection() override;
    bool eventFilter(QObject* watched, QEvent* event) override;

private:
    void pinTotals();
    void measureColumns();
    void fitColumns();

    LayerModel m_layers{LayerModel::Rows::Layers};
    LayerModel m_totals{LayerModel::Rows::Totals};
    BlanksLastSorter m_sorted{m_layers};
    QTableView* m_table;
    QTableView* m_footer;
    SelectionDelegate* m_delegate;
    QAction* m_copy;
    std::shared_ptr<const Model> m_measured;
    std::array<int, LayerModel::ColumnCount> m_widths{};
};

} // namespace weir::ui
