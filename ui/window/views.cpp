#include "ui/cascade/cascade_view.h"
#include "ui/commands/commands_view.h"
#include "ui/graph/graph_view.h"
#include "ui/inspector/inspector_view.h"
#include "ui/layers/layers_view.h"
#include "ui/problems/problems_view.h"
#include "ui/theme/text.h"
#include "ui/timeline/timeline_view.h"
#include "ui/widgets/controls.h"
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

void addCommand(MainWindow& window, Menu menu, const QString& text, const QString& key,
                const std::function<void()>& act)
{
    QAction* action = makeAction(&window, text, key);
    QObject::connect(action, &QAction::triggered, &window, act);
    window.addMenuAction(menu, action);
}

void addSubjectActions(MainWindow& window, QMenu& menu, const Subject& subject)
{
    Workspace& workspace = window.workspace();
    const SharedCompilation& compilation = workspace.document().compilation();
    if (!compilation) {
        return;
    }
    const Focus focus(subject, &compilation->analysis);
    const auto addShow = [&](const QString& text, const QString& view) {
        menu.addAction(text, &window, [&window, subject, view] {
            window.revealView(view);
            window.workspace().selection().select(subject);
        });
    };
    if (!focus.steps().empty()) {
        addShow("Show its commands", "commands");
    }
    if (exists(focus.cascade())) {
        addShow("Show its cascade", "cascade");
    }
    if (const auto* layer = focus.as<LayerId>()) {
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

void installViews(MainWindow& window)
{
    using Place = MainWindow::Place;
    Workspace& workspace = window.workspace();
    auto* graph = new GraphView(workspace);
    auto* timeline = new TimelineView(workspace);
    auto* layers = new LayersView(workspace);
    auto* cascade = new CascadeView(workspace);
    window.addView(Place::Left, "graph", "Graph", graph);
    window.addView(Place::Centre, "timeline", "Timeline", timeline);
    window.addView(Place::BottomRight, "inspector", "Inspector", new InspectorView(workspace));
    window.addView(Place::Tabs, "layers", "Layers", layers);
    window.addView(Place::Tabs, "cascade", "Cascade", cascade);
    window.addView(Place::Tabs, "commands", "Commands", new CommandsView(workspace));
    window.addView(Place::Tabs, "problems", "Problems", new ProblemsView(workspace));

    addCommand(window, Menu::Find, "&Find a layer", "Ctrl+F", [&window, graph] {
        window.revealView("graph");
        graph->focusSearch();
    });
    addCommand(window, Menu::Find, "Clear the &selection", "Esc", [&workspace, timeline] {
        // In a text field, it first only hands the keys back.
        if (qobject_cast<QLineEdit*>(QApplication::focusWidget()) != nullptr) {
            timeline->setFocus();
        } else {
            workspace.selection().select({});
        }
    });
    window.addMenuAction(Menu::Find, layers->copyAction());
    addCommand(window, Menu::Navigate, "Go to the &peak", "P", [&workspace] { workspace.selection().selectPeak(); });
    for (QAction* action : cascade->playback() + timeline->navigation()) {
        window.addMenuAction(Menu::Navigate, action);
    }

    workspace.addMenuProvider(
        [&window](QMenu& menu, const Subject& subject) { addSubjectActions(window, menu, subject); });
    QObject::connect(
        &workspace.document(), &Document::opened, timeline, [timeline] { timeline->setFocus(); }, Qt::QueuedConnection);
    addStatusHints(window);
}

} // namespace weir::ui
