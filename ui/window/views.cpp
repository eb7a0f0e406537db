#include "ui/window/views.h"

#include "ui/theme/text.h"
#include "ui/views/advice/advice_view.h"
#include "ui/views/board/board_view.h"
#include "ui/views/bottlenecks/bottlenecks_view.h"
#include "ui/views/cascade/cascade_view.h"
#include "ui/views/commands/commands_view.h"
#include "ui/views/compare/compare_view.h"
#include "ui/views/deploy/deploy_view.h"
#include "ui/views/graph/graph_view.h"
#include "ui/views/inspector/inspector_view.h"
#include "ui/views/layers/layers_view.h"
#include "ui/views/pins/pins_view.h"
#include "ui/views/problems/problems_view.h"
#include "ui/views/timeline/timeline_view.h"
#include "ui/views/tradeoff/tradeoff_view.h"
#include "ui/views/verify/verify_view.h"
#include "ui/window/main_window.h"
#include "ui/window/pages.h"

#include <QAction>
#include <QApplication>
#include <QClipboard>
#include <QLineEdit>
#include <QMenu>

namespace weir::ui {
namespace {

using Menu = MainWindow::Menu;

struct ViewEntry {
    const char* name;
    const char* title;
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

/// A new view is a folder of ui/views, a row here, and a place in pages.cpp.
const std::vector<ViewEntry>& viewTable()
{
    static const std::vector<ViewEntry> table = {
        {"tradeoff", "Trade-off", withTuner<TradeoffView>},
        {"bottlenecks", "Bottlenecks", withWorkspace<BottlenecksView>},
        {"advice", "Advice", withTuner<AdviceView>},
        {"problems", "Problems", withWorkspace<ProblemsView>},
        {"graph", "Graph", withWorkspace<GraphView>},
        {"timeline", "Timeline", withWorkspace<TimelineView>},
        {"inspector", "Inspector", withWorkspace<InspectorView>},
        {"layers", "Layers", withWorkspace<LayersView>},
        {"commands", "Commands", withWorkspace<CommandsView>},
        {"cascade", "Cascade", withWorkspace<CascadeView>},
        {"pins", "Constraints", [](MainWindow& w) -> QWidget* { return new PinsView(w.tuner(), w.project()); }},
        {"compare", "Compare", withTuner<CompareView>},
        {"deploy", "Deploy", withTuner<DeployView>},
        {"verify", "Verify", withTuner<VerifyView>},
        {"board-test", "Board test", withTuner<BoardView>},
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

} // namespace

QStringList viewNames()
{
    QStringList names = pageNames();
    for (const ViewEntry& entry : viewTable()) {
        names << entry.name;
    }
    names.removeDuplicates();
    return names;
}

void installViews(MainWindow& window)
{
    for (const ViewEntry& entry : viewTable()) {
        window.addView(entry.name, entry.title, entry.make(window));
    }
    installPages(window);
    Workspace& workspace = window.workspace();
    auto* graph = &window.viewAs<GraphView>("graph");
    auto* timeline = &window.viewAs<TimelineView>("timeline");

    window.addMenuAction(Menu::Export, window.viewAs<BoardView>("board-test").writeAction());
    window.addMenuAction(Menu::Export, window.viewAs<BoardView>("board-test").openAction());
    window.addMenuCommand(Menu::Find, "&Find a layer", "Ctrl+F", {}, [&window, graph] {
        window.revealView("graph");
        graph->focusSearch();
    });
    window.addMenuCommand(Menu::Find, "Clear the &selection", "Esc", {}, [&window, &workspace] {
        // In a text field, it first only hands the keys back.
        if (qobject_cast<QLineEdit*>(QApplication::focusWidget()) != nullptr) {
            window.view(window.currentPage().name)->setFocus();
        } else {
            workspace.selection().select({});
        }
    });
    window.addMenuAction(Menu::Find, window.viewAs<LayersView>("layers").copyAction());
    window.addMenuCommand(Menu::Navigate, "Go to the &peak", "P", {}, [&window, &workspace] {
        window.revealView("timeline");
        workspace.selection().selectPeak();
    });
    for (QAction* action : window.viewAs<CascadeView>("cascade").playback() + timeline->navigation()) {
        window.addMenuAction(Menu::Navigate, action);
    }

    workspace.addMenuProvider(
        [&window](QMenu& menu, const Subject& subject) { addSubjectActions(window, menu, subject); });
    // A hidden timeline may hold an earlier result.
    QObject::connect(&window, &MainWindow::pageChanged, timeline, [&window, timeline] {
        for (QAction* action : timeline->navigation()) {
            action->setEnabled(window.currentPage().name == "schedule");
        }
    });
}

} // namespace weir::ui
