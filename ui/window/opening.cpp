#include "ui/theme/text.h"
#include "ui/window/main_window.h"
#include "ui/window/project_actions.h"
#include "ui/window/recent_files.h"

#include <QDragEnterEvent>
#include <QFileDialog>
#include <QMimeData>
#include <QTimer>

namespace weir::ui {
namespace {

QString droppedFile(const QDropEvent& event)
{
    const QList<QUrl> urls = event.mimeData()->urls();
    return urls.size() == 1 ? urls.front().toLocalFile() : QString();
}

} // namespace

void MainWindow::openFile(const QString& path)
{
    if (board::isMeasurementFile(pathFrom(path))) {
        m_workspace.boardLog().open(pathFrom(path));
        return;
    }
    if (!m_projectActions->mayDiscard()) {
        return;
    }
    if (isProjectPath(path.toStdString())) {
        m_recentFiles->add(path);
        m_projectActions->openFile(path);
    } else {
        openModel(path, std::nullopt);
    }
}

void MainWindow::openExample(const QString& name)
{
    if (m_projectActions->mayDiscard()) {
        openModel(unpackExample(name), exampleSramBudget(name));
    }
}

/// Keeps the target, the limit and the user's budgets, and drops all that speaks of the last model.
void MainWindow::openModel(const QString& path, std::optional<Bytes> exampleBudget)
{
    m_workspace.document().open(pathFrom(path), [this, exampleBudget](const Model& model) {
        Tuning tuning = m_workspace.document().tuningForAnotherModel(model);
        std::optional<Bytes>& budget = tuning.settings.budgets.sramBytes;
        const bool isUsersOwn = budget && budget != m_exampleBudget;
        m_exampleBudget = isUsersOwn ? std::nullopt : exampleBudget;
        budget = isUsersOwn ? budget : exampleBudget;
        return tuning;
    });
}

void MainWindow::chooseFile()
{
    const QStringList filters = {"All that Weir opens (*.tflite *.tosa *.pte *.weir)", "Models (*.tflite *.tosa)",
                                 "ExecuTorch programs (*.pte)", "Projects (*.weir)", "All files (*)"};
    const QString folder = QFileInfo(m_recentFiles->paths().value(0)).path();
    const QString path = QFileDialog::getOpenFileName(this, "Open", folder, filters.join(";;"));
    if (!path.isEmpty()) {
        openFile(path);
    }
}

void MainWindow::dragEnterEvent(QDragEnterEvent* event)
{
    if (!droppedFile(*event).isEmpty()) {
        event->acceptProposedAction();
    }
}

void MainWindow::dropEvent(QDropEvent* event)
{
    if (const QString path = droppedFile(*event); !path.isEmpty()) {
        event->acceptProposedAction();
        // Opening may ask a question, which must not hold up the program that the file came from.
        QTimer::singleShot(0, this, [this, path] { openFile(path); });
    }
}

} // namespace weir::ui
