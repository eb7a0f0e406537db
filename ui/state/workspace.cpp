#include "ui/state/workspace.h"

#include <QMenu>

namespace weir::ui {

Workspace::Workspace()
{
    // Connected before any view is, so that views always find the selection valid for the compilation.
    connect(&m_document, &Document::opened, &m_selection, &Selection::reset);
    connect(&m_document, &Document::compilationChanged, &m_selection,
            [this] { m_selection.follow(m_document.compilation()); });
}

void Workspace::setVerified(Verified verified)
{
    if (std::exchange(m_verified, verified) != verified) {
        Q_EMIT verifiedChanged();
    }
}

bool Workspace::isSettled() const
{
    return !m_document.job().isRunning() && !m_boardLog.isBusy() &&
           std::ranges::none_of(m_busyChecks, [](const auto& isBusy) { return isBusy(); });
}

void Workspace::fillMenu(QMenu& menu, const Subject& subject) const
{
    for (const MenuProvider& provider : m_menuProviders) {
        provider(menu, subject);
        menu.addSeparator();
    }
}

void Workspace::showMenu(QWidget* parent, const Subject& subject, QPoint globalPosition, QAction* extra) const
{
    auto* menu = new QMenu(parent);
    menu->setAttribute(Qt::WA_DeleteOnClose);
    fillMenu(*menu, subject);
    if (extra != nullptr) {
        menu->addAction(extra);
    }
    if (menu->isEmpty()) {
        delete menu;
        return;
    }
    // Its actions speak of indices that a new compilation would change.
    connect(&m_document, &Document::compilationChanged, menu, &QMenu::close);
    menu->popup(globalPosition);
}

} // namespace weir::ui
