#pragma once

#include "ui/state/board_log.h"
#include "ui/state/document.h"
#include "ui/state/selection.h"

class QAction;
class QMenu;

namespace weir::ui {

/// How far the bytes on show have been verified.
enum class Verified { NotYet, Running, Passed, NotCompared, Failed };

/// What the views of one window share. They know neither that window nor each other, and ask for both through this.
class Workspace : public QObject {
    Q_OBJECT

public:
    /// Adds actions for a layer, a cascade or any other subject.
    using MenuProvider = std::function<void(QMenu& menu, const Subject& subject)>;

    Workspace();

    [[nodiscard]] Document& document() { return m_document; }
    [[nodiscard]] Selection& selection() { return m_selection; }
    [[nodiscard]] BoardLog& boardLog() { return m_boardLog; }

    void addMenuProvider(MenuProvider provider) { m_menuProviders.push_back(std::move(provider)); }

    /// Every view's context menu comes from here.
    void fillMenu(QMenu& menu, const Subject& subject) const;
    void showMenu(QWidget* parent, const Subject& subject, QPoint globalPosition, QAction* extra = nullptr) const;

    /// Brings the view of that name to the front.
    void revealView(const QString& name) { Q_EMIT viewRequested(name); }

    /// For the status bar.
    void announce(const QString& message) { Q_EMIT announced(message); }

    [[nodiscard]] Verified verified() const { return m_verified; }
    void setVerified(Verified verified);

    /// Asked by isSettled(), for work in the background that a screenshot should wait for.
    void addBusyCheck(std::function<bool()> isBusy) { m_busyChecks.push_back(std::move(isBusy)); }
    [[nodiscard]] bool isSettled() const;

Q_SIGNALS:
    void viewRequested(const QString& name);
    void announced(const QString& message);
    void verifiedChanged();

private:
    Document m_document;
    Selection m_selection;
    BoardLog m_boardLog{m_document};
    std::vector<MenuProvider> m_menuProviders;
    std::vector<std::function<bool()>> m_busyChecks;
    Verified m_verified = Verified::NotYet;
};

} // namespace weir::ui
