#pragma once

#include "ui/views/cascade/cascade_view.h"
#include "ui/views/graph/graph_view.h"
#include "ui/views/timeline/timeline_view.h"
#include "ui/window/main_window.h"

#include <QApplication>
#include <QTemporaryDir>

class QAbstractItemView;

namespace weir::test {

/// A window on show, with a folder for its files. What cannot be done throws, which fails the test.
class WindowFixture {
public:
    WindowFixture();

    /// On a U55-128, for the least SRAM.
    [[nodiscard]] static Settings smallest();

    /// And goes to the Schedule page.
    void open(const std::filesystem::path& file, const Settings& settings = smallest());
    void open(const Model& built, const Settings& settings = smallest());
    void change(const std::function<void(Settings&)>& edit);

    /// Waits until the document has no work left.
    void settle();

    [[nodiscard]] std::filesystem::path path(const std::string& name) const;
    [[nodiscard]] ui::Document& document() { return window.workspace().document(); }
    [[nodiscard]] ui::Selection& selection() { return window.workspace().selection(); }
    [[nodiscard]] const analyse::Analysis& analysis() { return document().compilation()->analysis; }
    [[nodiscard]] bool isSelected(const ui::Subject& subject) { return selection().selected().subject() == subject; }

    /// Reveals the view, and finds the first widget of a type in it.
    template <typename Widget>
    [[nodiscard]] Widget& partOf(const QString& view)
    {
        window.revealView(view);
        QCoreApplication::processEvents();
        for (QWidget* widget : QList{window.view(view)} + window.view(view)->findChildren<QWidget*>()) {
            if (auto* found = dynamic_cast<Widget*>(widget)) {
                return *found;
            }
        }
        throw std::runtime_error("no such part of " + view.toStdString());
    }

    [[nodiscard]] const ui::TimelinePlot& plot() { return partOf<ui::TimelineView>("timeline").plot(); }

    /// The text of the banner that is on show, if any.
    [[nodiscard]] QString banner() const;

    /// To whichever widget has the focus.
    void press(Qt::Key key, Qt::KeyboardModifiers modifiers = {});

    /// These go through the window, as a real mouse's events do.
    void click(QWidget& widget, QPoint point, Qt::MouseButton button = Qt::LeftButton);
    void hover(QWidget& widget, QPoint point);
    void drag(QWidget& widget, QPoint from, QPoint to, Qt::KeyboardModifiers modifiers = {});
    void clickRow(QAbstractItemView& view, int row, int column = 0);

private:
    QTemporaryDir m_folder;

public:
    ui::MainWindow window;
};

/// Five layers of 32 rows and 16 channels, with a fork, which the smallest schedule runs as a cascade.
[[nodiscard]] Model residualNet();

/// All the top-level text of a list, table or tree.
[[nodiscard]] QString textIn(const QAbstractItemView& view);

/// The texts that a widget draws, each with the start of its baseline.
[[nodiscard]] std::vector<std::pair<QPoint, QString>> textsDrawnBy(QWidget& widget);

} // namespace weir::test
