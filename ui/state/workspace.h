#pragma once

#include "ui/state/document.h"
#include "ui/state/selection.h"

class QAction;
class QMenu;

namespace weir::ui {

/// What the views of one window share.
class Workspace {
public:
    /// Adds actions for a layer, a cascade or any other subject.
    using MenuProvider = std::function<void(QMenu& menu, const Subject& subject)>;

    Workspace();

    [[nodiscard]] Document& document() { return m_document; }
    [[nodiscard]] Selection& selection() { return m_selection; }

    void addMenuProvider(MenuProvider provider) { m_menuProviders.push_back(std::move(provider)); }

    /// Every view's context menu comes from here.
    void fillMenu(QMenu& menu, const Subject& subject) const;
    void showMenu(QWidget* parent, const Subject& subject, QPoint globalPosition, QAction* extra = nullptr) const;

private:
    Document m_document;
    Selection m_selection;
    std::vector<MenuProvider> m_menuProviders;
};

} // namespace weir::ui
