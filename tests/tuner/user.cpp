#include "user.h"

#include "child.h"
#include "support/runner.h"
#include "ui/theme/text.h"

#include <QAbstractButton>
#include <QAbstractItemView>
#include <QApplication>
#include <QComboBox>
#include <QFileDialog>
#include <QLineEdit>
#include <QMenu>
#include <QMessageBox>
#include <QSettings>
#include <QTabBar>
#include <QTabWidget>
#include <QTest>

namespace weir::test {
namespace {

constexpr int patience = 600'000;

void require(bool holds, const QString& what)
{
    if (!holds) {
        throw std::runtime_error(what.toStdString());
    }
}

const bool usesWidgets = registerApplication([](int& argc, char** argv) {
    static const QTemporaryDir preferences;
    QSettings::setPath(QSettings::NativeFormat, QSettings::UserScope, preferences.path());
    qputenv("XDG_DATA_HOME", preferences.filePath("data").toLocal8Bit());
    // For the copies of weir that tests start, which share that folder and have no desktop to ask.
    qputenv("XDG_CONFIG_HOME", preferences.path().toLocal8Bit());
    qputenv("DBUS_SESSION_BUS_ADDRESS", "disabled:");
    qputenv("QT_QPA_PLATFORM", "offscreen");
    QApplication::setOrganizationName("weir");
    QApplication::setApplicationName("weir");
    QApplication::setAttribute(Qt::AA_DontUseNativeDialogs);
    return std::make_unique<QApplication>(argc, argv);
});

} // namespace

User::User(const std::filesystem::path& file)
{
    QObject::connect(&m_planTimer, &QTimer::timeout, [this] { followPlan(); });
    m_planTimer.setInterval(10);
    document().setTarget({.accelerator = Accelerator::U55x128});
    m_window.show();
    m_window.openFile(ui::pathText(file));
    settle();
}

void User::settle()
{
    QCoreApplication::processEvents();
    require(QTest::qWaitFor([this] { return m_window.workspace().isSettled(); }, patience), "the window never settles");
    QCoreApplication::sendPostedEvents(nullptr, QEvent::DeferredDelete);
    QCoreApplication::processEvents();
}

const Compilation& User::result()
{
    settle();
    require(!document().isStale(), "there is no result: " + document().error());
    return *document().compilation();
}

QString User::textOf(const QString& name)
{
    settle();
    return find(name).isVisible() ? find(name).property("text").toString() : QString();
}

void User::click(const QString& name)
{
    QWidget& widget = find(name);
    require(widget.isVisible() && widget.isEnabled(), name + " cannot be clicked");
    QTest::mouseClick(&widget, Qt::LeftButton, {}, QPoint(8, widget.height() / 2));
}

void User::press(const QKeySequence& keys)
{
    m_window.activateWindow();
    // Off screen, a menu that has closed can stay active, and then its parent counts as active too.
    require(QTest::qWaitFor([this] { return QApplication::activeWindow() == &m_window; }), "the window is not active");
    QTest::keySequence(&m_window, keys);
}

void User::type(const QString& name, const QString& text, bool enter)
{
    click(name);
    auto& field = find<QLineEdit>(name);
    QTest::keySequence(&field, QKeySequence::SelectAll);
    QTest::keyClick(&field, Qt::Key_Backspace);
    QTest::keyClicks(&field, text);
    if (enter) {
        QTest::keyClick(&field, Qt::Key_Return);
    }
}

void User::choose(const QString& name, const QString& entry)
{
    auto& box = find<QComboBox>(name);
    const int wanted = box.findText(entry, Qt::MatchStartsWith);
    require(wanted >= 0, "no entry " + entry);
    click(name);
    QTest::keyClick(box.view(), Qt::Key_Home);
    for (int i = 0; i < box.count() && box.view()->currentIndex().row() != wanted; ++i) {
        QTest::keyClick(box.view(), Qt::Key_Down);
    }
    QTest::keyClick(box.view(), Qt::Key_Return);
    settle();
}

QAbstractItemView& User::showTab(const QString& name)
{
    QWidget* view = m_window.view(name);
    require(view != nullptr, "no view " + name);
    click(m_window.pageOf(name).name + "PageButton");
    for (const QTabWidget* tabs : m_window.findChildren<QTabWidget*>()) {
        if (const int tab = tabs->indexOf(view); tab >= 0) {
            QTest::mouseClick(tabs->tabBar(), Qt::LeftButton, {}, tabs->tabBar()->tabRect(tab).center());
        }
    }
    settle();
    for (auto* items : view->findChildren<QAbstractItemView*>()) {
        if (items->isVisible() && !items->inherits("QHeaderView")) {
            return *items;
        }
    }
    throw std::runtime_error("the view has no items");
}

void User::pickFromLayerMenu(int layer, const QStringList& entries)
{
    QAbstractItemView& table = showTab("layers");
    const QModelIndex index = table.model()->index(layer, 1);
    table.scrollTo(index);
    const QPoint at = table.visualRect(index).center();
    QContextMenuEvent event(QContextMenuEvent::Mouse, at, table.viewport()->mapToGlobal(at));
    QApplication::sendEvent(table.viewport(), &event);
    pick(entries);
    settle();
}

void User::pick(const QStringList& entries)
{
    QMenu* menu = nullptr;
    for (const QString& entry : entries) {
        const auto isOpen = [&] {
            return QApplication::activePopupWidget() != nullptr && QApplication::activePopupWidget() != menu;
        };
        require(QTest::qWaitFor(isOpen), "no menu opens for " + entry);
        menu = qobject_cast<QMenu*>(QApplication::activePopupWidget());
        const QList<QAction*> actions = menu->actions();
        const auto action = std::find_if(actions.begin(), actions.end(),
                                         [&](const QAction* a) { return a->iconText().startsWith(entry); });
        require(action != actions.end() && (*action)->isEnabled(), "no menu entry " + entry);
        QTest::mouseClick(menu, Qt::LeftButton, {}, menu->actionGeometry(*action).center());
    }
}

void User::followPlan()
{
    if (m_plans.empty()) {
        m_planTimer.stop();
    } else if (std::function(m_plans.front())()) {
        m_plans.erase(m_plans.begin());
    }
}

void User::willPick(const QStringList& entries)
{
    m_planTimer.start();
    m_plans.emplace_back(
        [this, entries] { return QApplication::activePopupWidget() != nullptr && (pick(entries), true); });
}

void User::willName(const QString& file)
{
    m_planTimer.start();
    m_plans.emplace_back([this, file] {
        auto* dialog = qobject_cast<QFileDialog*>(QApplication::activeModalWidget());
        if (dialog) {
            auto& field = find<QLineEdit>("fileNameEdit", dialog);
            field.setText(QFileInfo(file).absoluteFilePath());
            QTest::keyClick(&field, Qt::Key_Return);
        }
        return dialog != nullptr;
    });
}

void User::willAnswer(int standardButton)
{
    m_planTimer.start();
    m_plans.emplace_back([standardButton] {
        const auto* box = qobject_cast<QMessageBox*>(QApplication::activeModalWidget());
        if (box) {
            QTest::mouseClick(box->button(static_cast<QMessageBox::StandardButton>(standardButton)), Qt::LeftButton);
        }
        return box != nullptr;
    });
}

void User::exportFiles()
{
    settle();
    click("exportButton");
    type("folder", path("exported"), false);
    click("export");
    settle();
}

QString contentOf(const QAbstractItemView& view, const QModelIndex& parent)
{
    const QAbstractItemModel& model = *view.model();
    QString text;
    for (int row = 0; row < model.rowCount(parent); ++row) {
        for (QModelIndex cell = model.index(row, 0, parent); cell.isValid();
             cell = cell.siblingAtColumn(cell.column() + 1)) {
            text += cell.data().toString() + '|';
        }
        text += '\n' + contentOf(view, model.index(row, 0, parent));
    }
    return text;
}

void runInShell(const QString& line, const QString& folder)
{
    const QString script = R"(PATH="$0:$PATH"; cd "$1" || exit; exec >/dev/null; )" + line;
    Child shell({"sh", "-c", script.toStdString(), QFileInfo(WEIRC).path().toStdString(), folder.toStdString()});
    require(shell.succeeds(), "this fails: " + line);
}

} // namespace weir::test
