#include "app/options/command_line.h"
#include "app/options/setting_flags.h"
#include "board/stand_in/board.h"
#include "settings/text.h"

int main(int argc, char** argv)
{
    using namespace weir;
    app::setProgramName("stand_in_board");
    app::CommandLine line("stand_in_board",
                          "Runs a board test on a simulated board, and prints its log. The target's flags say what\n"
                          "that board really is.",
                          "Example:\n  stand_in_board output/board-test --flash-bandwidth 250MB/s "
                          "--misread wrapped-nhwc > log.txt");
    std::string folder;
    test::StandInBoard board;
    Overrides flags;
    line.addArgument("FOLDER", "What 'weirc board-test' wrote", folder);
    line.addOption("--misread", "BEHAVIOUR", "Give the NPU the other reading of this",
                   app::assignTo(board.misread, parseBehaviour));
    line.addOption("--fault", "FAULT", "Set the board up wrongly:" + app::wrappedList(test::setUpFaultNames()),
                   [&](const std::string& name) {
                       return chooseName("fault", name, test::setUpFaultNames()).map([&](std::size_t position) {
                           board.fault = static_cast<test::SetUpFault>(position);
                       });
                   });
    app::addSettingFlags(line, flags);
    if (const auto status = line.parse({argv + 1, argv + argc})) {
        return *status;
    }
    const Result<ResolvedTarget> resolved = resolveTarget(flags.over({}).target);
    if (!resolved) {
        return app::refuse(resolved.error());
    }
    app::printWarnings(resolved->warnings);
    board.target = resolved->target;
    try {
        app::printResult(test::BuiltBoardTest(folder).run(board));
    } catch (const std::exception& error) {
        return app::refuse({error.what()});
    }
    return app::exit_status::done;
}
