#include "ui/window/views.h"

#include "ui/theme/text.h"
#include "ui/views/cascade/cascade_view.h"
#include "ui/views/commands/commands_view.h"
#include "ui/views/compare/compare_view.h"
#include "ui/views/graph/graph_view.h"
#include "ui/views/inspector/inspector_view.h"
#include "ui/views/layers/layers_view.h"
#include "ui/views/pins/pins_view.h"
#include "ui/views/problems/problems_view.h"
#include "ui/views/timeline/timeline_view.h"
#include "ui/views/tradeoff/tradeoff_view.h"
#include "ui/views/verify/verify_view.h"
#include "ui/widgets/wording.h"
#include "ui/window/main_window.h"

#include <QAction>
#include <QApplication>
#include <QClipboard>
#include <QLabel>
#include <QLineEdit>
#include <QMenu>
#include <QStatusBar>

namespace weir::ui {
namespace {

using Menu = MainWindow::Menu;

struct ViewEntry {
    const char* name;
    const char* title;
    MainWindow::Place place;
    QWidget* (*make)(MainWindow& window);
};

/// For a view that only shows the result.
template <typename ViewType>
QWidget* withWorkspace(MainWindow& window)
{
    return new ViewType(window.workspace());
}

/// For one that also needs the settings, or changes them.
template <typename ViewType>
QWidget* withTuner(MainWindow& window)
{
    return new ViewType(window.tuner());
}

/// A new view is a folder of ui/views and a row here. Tabs stand in this order, but for Problems, which is the last.
const std::vector<ViewEntry>& viewTable()
{
    using enum MainWindow::Place;
    static const std::vector<ViewEntry> table = {
        {"graph", "Graph", Left, withWorkspace<GraphView>},
        {"timeline", "Timeline", Centre, withWorkspace<TimelineView>},
        {"inspector", "Inspector", BottomRight, withWorkspace<InspectorView>},
        {"layers", "Layers", Tabs, withWorkspace<LayersView>},
        {"cascade", "Cascade", Tabs, withWorkspace<CascadeView>},
        {"commands", "Commands", Tabs, withWorkspace<CommandsView>},
        {"problems", "Problems", Tabs, withWorkspace<ProblemsView>},
        {"tradeoff", "Trade-off", TopRight, withTuner<TradeoffView>},
        {"compare", "Compare", Tabs, withTuner<CompareView>},
        {"pins", "Pins", Tabs, [](MainWindow& w) -> QWidget* { return new PinsView(w.tuner(), w.project()); }},
        {"verify", "Verify", Tabs, withTuner<VerifyView>},
    };
    return table;
}

void addSubjectActions(MainWindow& window, QMenu& menu, const Subject& subject)
{
    Workspace& workspace = window.workspace();
    const SharedCompilation& compilation = workspace.document().compilation();
    if (!compilation) {
        return;
    }
    const Highlight highlight(subject, &compilation->analysis);
    const auto addShow = [&](const QString& text, const QString& view) {
        menu.addAction(text, &window, [&window, subject, view] {
            window.revealView(view);
            window.workspace().selection().select(subject);
        });
    };
    if (!highlight.steps().empty()) {
        addShow("Show its commands", "commands");
    }
    if (exists(highlight.cascade())) {
        addShow("Show its cascade", "cascade");
    }
    if (const auto* layer = highlight.as<LayerId>()) {
        menu.addAction("Copy the full name", &window, [name = qString(compilation->analysis.layers[*layer].fullName)] {
            QApplication::clipboard()->setText(name);
        });
    }
}

void addStatusHints(MainWindow& window)
{
    QLabel* hints = plainLabel("W/S zoom  ·  A/D pan  ·  Space play  ·  P peak  ·  ? all keys");
    hints->setContentsMargins(8, 0, 8, 0);
    hints->setForegroundRole(QPalette::PlaceholderText);
    window.statusBar()->addPermanentWidget(hints);

    QLabel* hovered = plainLabel();
    hovered->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);
    hovered->setIndent(4);
    window.statusBar()->addWidget(hovered, 1);
    Workspace& workspace = window.workspace();
    QObject::connect(&workspace.selection(), &Selection::hoveredChanged, hovered, [&workspace, hovered] {
        const SharedCompilation& compilation = workspace.document().compilation();
        const Subject& subject = workspace.selection().hovered().subject();
        hovered->setText(compilation ? describeSubject(*compilation, subject).replace('\n', " · ") : QString());
    });
}

} // namespace

QStringList viewNames()
{
    QStringList names;
    for (const ViewEntry& entry : viewTable()) {
        names << entry.name;
    }
    return names;
}

void installViews(MainWindow& window)
{
    for (const ViewEntry& entry : viewTable()) {
        window.addView(entry.place, entry.name, entry.title, entry.make(window));
    }
    Workspace& workspace = window.workspace();
    auto* graph = &window.viewAs<GraphView>("graph");
    auto* timeline = &window.viewAs<TimelineView>("timeline");

    window.addMenuCommand(Menu::Find, "&Find a layer", "Ctrl+F", {}, [&window, graph] {
        window.revealView("graph");
        graph->focusSearch();
    });
    window.addMenuCommand(Menu::Find, "Clear the &selection", "Esc", {}, [&workspace, timeline] {
        // In a text field, it first only hands the keys back.
        if (qobject_cast<QLineEdit*>(QApplication::focusWidget()) != nullptr) {
            timeline->setFocus();
        } else {
            workspace.selection().select({});
        }
    });
    window.addMenuAction(Menu::Find, window.viewAs<LayersView>("layers").copyAction());
    window.addMenuCommand(Menu::Navigate, "Go to the &peak", "P", {},
                          [&workspace] { workspace.selection().selectPeak(); });
    for (QAction* action : window.viewAs<CascadeView>("cascade").playback() + timeline->navigation()) {
        window.addMenuAction(Menu::Navigate, action);
    }

    workspace.addMenuProvider(
        [&window](QMenu& menu, const Subject& subject) { addSubjectActions(window, menu, subject); });
    QObject::connect(
        &workspace.document(), &Document::opened, timeline, [timeline] { timeline->setFocus(); }, Qt::QueuedConnection);
    addStatusHints(window);
}

} // namespace weir::ui
