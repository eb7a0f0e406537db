#include "ui/views/target/last_board.h"

#include "ui/theme/text.h"

#include <QFileInfo>
#include <QSettings>

namespace weir::ui {
namespace {

constexpr const char* lastBoardKey = "target/board";
constexpr const char* lastBoardFilesKey = "target/configFiles";

void noteBoard(const TargetChoice& choice)
{
    QStringList files;
    for (const std::string& file : choice.configFiles) {
        files << (file == bundledConfigName ? qString(file) : QFileInfo(qString(file)).absoluteFilePath());
    }
    const Result<Configuration> configuration = Configuration::load(choice.configFiles);
    const bool describesBoards = configuration && !configuration->ownBoards().empty();
    QSettings preferences;
    preferences.setValue(lastBoardKey, qString(choice.board));
    preferences.setValue(lastBoardFilesKey, describesBoards ? files : QStringList());
}

void restoreBoard(Document& document)
{
    const QSettings preferences;
    TargetChoice choice = {.board = preferences.value(lastBoardKey).toString().toStdString()};
    if (choice.board.empty()) {
        return;
    }
    for (const QString& file : preferences.value(lastBoardFilesKey).toStringList()) {
        choice.configFiles.push_back(file.toStdString());
    }
    if (const Result<ResolvedTarget> resolved = resolveTarget(choice)) {
        document.setTarget(choice);
    } else {
        document.showWarnings({"The last board is not chosen again: " + resolved.error().message});
        noteBoard({});
    }
}

} // namespace

void keepBoardBetweenRuns(Document& document)
{
    restoreBoard(document);
    // A project or a command line without a board says nothing of what is on the user's desk.
    QObject::connect(&document, &Document::opened, &document, [&document] {
        if (!document.tuning().target.board.empty()) {
            noteBoard(document.tuning().target);
        }
    });
    QObject::connect(&document, &Document::tuningChanged, &document, [&document](const Tuning& previous) {
        const TargetChoice& choice = document.tuning().target;
        if (choice.board != previous.target.board && (document.model() || !choice.board.empty())) {
            noteBoard(choice);
        }
    });
}

} // namespace weir::ui
