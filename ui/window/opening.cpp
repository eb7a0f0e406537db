#include "ui/theme/text.h"
#include "ui/window/main_window.h"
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

void MainWindow::addVeto(std::function<bool()> mayProceed)
{
    m_vetoes.push_back(std::move(mayProceed));
}

bool MainWindow::mayProceed() const
{
    return std::all_of(m_vetoes.begin(), m_vetoes.end(), [](const auto& veto) { return veto(); });
}

void MainWindow::addOpener(const QString& suffix, const QString& description,
                           std::function<void(const QString& path)> open)
{
    m_openers.push_back({suffix, description, std::move(open)});
}

void MainWindow::openFile(const QString& path)
{
    if (!mayProceed()) {
        return;
    }
    for (const Opener& opener : m_openers) {
        if (path.endsWith('.' + opener.suffix, Qt::CaseInsensitive)) {
            m_recentFiles->add(path);
            opener.open(path);
            return;
        }
    }
    m_workspace.document().open(pathFrom(path));
}

void MainWindow::chooseFile()
{
    QString patterns = "*.tflite";
    QStringList filters = {"Models (*.tflite)"};
    for (const Opener& opener : m_openers) {
        patterns += " *." + opener.suffix;
        filters << opener.description + " (*." + opener.suffix + ')';
    }
    filters.prepend("All that Weir opens (" + patterns + ')');
    filters << "All files (*)";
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
        // A veto may ask a question, which must not hold up the program that the file came from.
        QTimer::singleShot(0, this, [this, path] { openFile(path); });
    }
}

} // namespace weir::ui
