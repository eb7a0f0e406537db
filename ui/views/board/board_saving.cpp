#include "ui/views/board/board_saving.h"

#include "base/files.h"
#include "settings/target_choice.h"
#include "ui/theme/text.h"
#include "ui/widgets/dialogs.h"

namespace weir::ui {
namespace {

/// Beside the log, and not yet taken, since a board that is in use is never overwritten.
std::filesystem::path suggestedBoardFile(const BoardLog::Reading& reading)
{
    const std::optional<Board>& stated = reading.compilation->settings.target.board;
    const std::string name = stated ? board::boardNameFor(stated->name + ".ini") : "board";
    const std::string stem = name.substr(0, name.find("-measured")) + "-measured";
    std::filesystem::path path = reading.path.parent_path() / (stem + ".ini");
    std::error_code unknown;
    for (int number = 2; std::filesystem::exists(path, unknown); ++number) {
        path.replace_filename(fmt::format("{}-{}.ini", stem, number));
    }
    return path;
}

} // namespace

void saveMeasuredBoard(Tuner& tuner, QWidget* parent)
{
    // A copy, since the model may be reloaded while the question is open.
    const BoardLog::Reading reading = tuner.workspace().boardLog().latest().value();
    const std::filesystem::path path = pathFrom(askFileToSave(
        parent, "Save as a board", pathText(suggestedBoardFile(reading)), "Boards and systems (*.ini)", "ini"));
    if (path.empty()) {
        return;
    }
    Document& document = tuner.document();
    const std::string name = board::boardNameFor(path);
    const Result<> saved =
        document.checkNotAnInput(path)
            .and_then([&] { return board::measuredBoardText(*reading.compilation, *reading.measurement, name); })
            .and_then([&](const std::string& text) { return writeFile(path, text); });
    if (!saved) {
        document.showError("The board was not saved: " + qString(saved.error().message));
        return;
    }
    TargetChoice choice = withBoard(document.tuning().target, name);
    choice.configFiles.push_back(path.string());
    tuner.history().beginGesture();
    document.setTarget(choice);
    // The board now says so.
    tuner.edit([](Settings& settings) {
        std::erase_if(settings.avoided, [&](Behaviour one) { return settings.target.profile.refuted.contains(one); });
    });
    tuner.history().endGesture();
    if (document.tuning().target == choice) {
        tuner.workspace().announce("Saved " + pathText(path) + ", and chose its board");
    }
}

} // namespace weir::ui
