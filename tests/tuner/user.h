#pragma once

#include "ui/window/main_window.h"

#include <QModelIndex>
#include <QTemporaryDir>

class QAbstractItemView;
class QMenu;

namespace weir::test {

/// Works a window with the mouse and the keyboard. What cannot be done throws, which fails the test.
class User {
public:
    /// Opens the file, on a U55-128.
    explicit User(const std::filesystem::path& file);

    [[nodiscard]] ui::MainWindow& window() { return m_window; }
    [[nodiscard]] ui::Document& document() { return m_window.workspace().document(); }
    [[nodiscard]] const Settings& settings() { return document().tuning().settings; }

    /// Waits for all work in the background.
    void settle();
    [[nodiscard]] const Compilation& result();

    /// In a folder of this user's own.
    [[nodiscard]] QString path(const QString& name) const { return m_folder.filePath(name); }

    template <typename Widget = QWidget>
    [[nodiscard]] Widget& find(const QString& name = {}, QWidget* within = nullptr)
    {
        for (QWidget* widget : (within ? within : &m_window)->findChildren<QWidget*>(name)) {
            if (auto* found = dynamic_cast<Widget*>(widget)) {
                return *found;
            }
        }
        throw std::runtime_error("no widget named " + name.toStdString());
    }

    [[nodiscard]] QString textOf(const QString& name);

    void click(const QString& name);
    void press(const QKeySequence& keys);

    /// Replaces a field's text, and presses Enter unless told not to.
    void type(const QString& name, const QString& text, bool enter = true);

    /// Opens a drop-down list and clicks on an entry.
    void choose(const QString& name, const QString& entry);

    /// Clicks on a view's page and on its tab, if it has one, and returns its list, table or tree.
    QAbstractItemView& showTab(const QString& name);

    /// Right-clicks a row of the Layers tab, and follows these entries.
    void pickFromLayerMenu(int layer, const QStringList& entries);

    /// Follows these entries of the menu that is open, or is about to be.
    void pick(const QStringList& entries);

    /// What to do in the next dialogs that block, in order.
    void willPick(const QStringList& entries);
    void willName(const QString& file);
    void willAnswer(int standardButton);
    [[nodiscard]] bool wasAskedAll() const { return m_plans.empty(); }

    /// Exports through the dialog, into this user's folder.
    void exportFiles();

private:
    void followPlan();

    QTemporaryDir m_folder;
    ui::MainWindow m_window;
    std::vector<std::function<bool()>> m_plans; ///< Each returns false while its dialog is not there.
    QTimer m_planTimer;
};

/// All the text of a list, table or tree.
[[nodiscard]] QString contentOf(const QAbstractItemView& view, const QModelIndex& parent = {});

/// Runs a line in a shell in which `weirc` is the one just built.
void runInShell(const QString& line, const QString& folder);

} // namespace weir::test
