#include "ui/window/status_bar.h"

#include "ui/theme/text.h"
#include "ui/widgets/elided_label.h"
#include "ui/widgets/wording.h"
#include "ui/window/main_window.h"

#include <QStatusBar>

namespace weir::ui {

void installStatusBar(MainWindow& window)
{
    QStatusBar* bar = window.statusBar();
    bar->setSizeGripEnabled(false);
    QLabel* hints = plainLabel();
    hints->setContentsMargins(8, 0, 8, 0);
    hints->setForegroundRole(QPalette::PlaceholderText);
    bar->addPermanentWidget(hints);
    const auto showHints = [&window, hints] {
        const MainWindow::Page& page = window.currentPage();
        // A compiled file has no other schedule to take.
        const bool applies = page.name != "overview" || !window.workspace().document().isInspection();
        hints->setText((applies ? QString(page.hints + "  ·  ") : QString()) + "Ctrl+1–6 pages  ·  ? all keys");
    };
    QObject::connect(&window, &MainWindow::pageChanged, hints, showHints);
    QObject::connect(&window.workspace().document(), &Document::modelChanged, hints, showHints);

    auto* subject = new ElidedLabel;
    subject->setObjectName("status");
    subject->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);
    subject->setContentsMargins(8, 0, 0, 0);
    bar->addWidget(subject, 1);
    Workspace& workspace = window.workspace();
    const auto describe = [&workspace, subject] {
        const SharedCompilation& compilation = workspace.document().compilation();
        const Selection& selection = workspace.selection();
        const Highlight& shown = selection.hovered().isEmpty() ? selection.selected() : selection.hovered();
        // The peak is selected until the user selects something.
        const bool isTold = compilation && (shown.as<PeakRef>() == nullptr || !selection.hovered().isEmpty());
        subject->setText(isTold ? describeSubject(*compilation, shown.subject()).replace('\n', " · ") : QString());
    };
    QObject::connect(&workspace.selection(), &Selection::hoveredChanged, subject, describe);
    QObject::connect(&workspace.selection(), &Selection::selectedChanged, subject, describe);
    QObject::connect(&workspace.document(), &Document::compilationChanged, subject, describe);
    QObject::connect(&workspace, &Workspace::announced, bar, [bar](const QString& message) {
        constexpr int milliseconds = 8000;
        bar->showMessage(message, milliseconds);
    });
}

} // namespace weir::ui
