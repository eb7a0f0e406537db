#include "base/version.h"
#include "ui/theme/text.h"
#include "ui/theme/theme.h"
#include "ui/widgets/controls.h"
#include "ui/window/keys_dialog.h"
#include "ui/window/main_window.h"
#include "ui/window/recent_files.h"

#include <QActionGroup>
#include <QMenuBar>
#include <QMessageBox>

namespace weir::ui {
namespace {

/// A menu would take an ampersand for the mark of a shortcut.
QString menuText(QString text)
{
    return text.replace('&', "&&");
}

void showAbout(QWidget* parent)
{
    QMessageBox::about(parent, "About Weir",
                       "<b>Weir " + qString(version()) +
                           "</b><p>A schedule visualiser, tuner and compiler for Arm Ethos-U NPUs. Results are checked "
                           "in simulation, not on a board, and times are estimates.</p><p>This program is distributed "
                           "under GPL-3.0-or-later. It uses Qt, QCustomPlot and Bootstrap Icons.</p>");
}

} // namespace

void MainWindow::addSection(Menu section, QMenu& menu)
{
    m_sections[section] = {&menu, menu.addSeparator()};
}

void MainWindow::addMenuAction(Menu menu, QAction* action)
{
    const auto& [parent, end] = m_sections.at(menu);
    parent->insertAction(end, action);
}

QAction* MainWindow::addMenuCommand(Menu menu, const QString& text, const QString& key, const QString& icon,
                                    const std::function<void()>& act)
{
    QAction* action = makeAction(this, text, key, icon);
    connect(action, &QAction::triggered, this, act);
    addMenuAction(menu, action);
    return action;
}

void MainWindow::buildFileMenu()
{
    QMenu* file = menuBar()->addMenu("&File");
    file->addAction(themedIcon("folder2-open"), "&Open…", QKeySequence::Open, this, &MainWindow::chooseFile);

    QMenu* recent = file->addMenu("Open &recent");
    const auto listRecent = [this, recent] {
        recent->clear();
        for (const QString& path : m_recentFiles->paths()) {
            recent->addAction(menuText(path), this, [this, path] { openFile(path); });
        }
        recent->setEnabled(!recent->isEmpty());
    };
    connect(file, &QMenu::aboutToShow, this, listRecent);

    QMenu* examples = file->addMenu("Open e&xample");
    for (const QString& name : exampleNames()) {
        examples->addAction(menuText(name), this, [this, name] { openExample(name); });
    }
    examples->setEnabled(!examples->isEmpty());

    file->addAction(themedIcon("arrow-repeat"), "Re&load", QKeySequence(Qt::Key_F5), &m_workspace.document(),
                    &Document::reload);
    file->addSeparator();
    addSection(Menu::Project, *file);
    m_sections[Menu::Export] = {file, file->addMenu(themedIcon("image"), "Save a &picture of")->menuAction()};
    m_picturesMenu = m_sections[Menu::Export].second->menu();
    file->addSeparator();
    file->addAction("&Quit", QKeySequence(Qt::CTRL | Qt::Key_Q), this, &QWidget::close);

    QMenu* edit = menuBar()->addMenu("&Edit");
    addSection(Menu::Edit, *edit);
    addSection(Menu::Find, *edit);
}

void MainWindow::buildViewMenu()
{
    QMenu* view = menuBar()->addMenu("&View");
    addSection(Menu::Pages, *view);
    addSection(Menu::Layout, *view);
    buildThemeMenu(*view);

    addSection(Menu::Navigate, *menuBar()->addMenu("&Go"));
    addSection(Menu::Tune, *menuBar()->addMenu("&Tune"));

    QMenu* help = menuBar()->addMenu("&Help");
    help->addAction(themedIcon("keyboard"), "&Keys", QKeySequence(Qt::Key_Question), this,
                    [this] { showKeys(*menuBar()); });
    help->addAction("&About Weir", this, [this] { showAbout(this); });
}

void MainWindow::buildThemeMenu(QMenu& parent)
{
    QMenu* menu = parent.addMenu("&Theme");
    auto* group = new QActionGroup(menu);
    for (const auto& [title, mode] : {std::pair{"Follow the &system", ThemeMode::System},
                                      {"&Light", ThemeMode::Light},
                                      {"&Dark", ThemeMode::Dark}}) {
        QAction* action = menu->addAction(title, this, [chosen = mode] { Theme::instance().setMode(chosen); });
        action->setCheckable(true);
        group->addAction(action);
        connect(menu, &QMenu::aboutToShow, action,
                [action, own = mode] { action->setChecked(Theme::instance().mode() == own); });
    }
}

} // namespace weir::ui
