#include "app/options/part_flags.h"
#include "app/options/setting_flags.h"
#include "base/version.h"
#include "ui/theme/text.h"
#include "ui/theme/theme.h"
#include "ui/window/main_window.h"
#include "ui/window/pictures.h"
#include "ui/window/project_actions.h"
#include "ui/window/recent_files.h"
#include "ui/window/recovery.h"
#include "ui/window/views.h"

#include <QApplication>
#include <QEventLoop>
#include <QRegularExpression>

#include <clocale>

using namespace weir;

namespace {

struct WindowOptions {
    std::string file;
    std::string example;
    Overrides flags;
    std::string screenshot;
    std::string view;
    bool viewOnly = false;
    std::string selection;
    std::string log;
    pte::PartName part;
    std::string theme;
    std::optional<QSize> size;
};

Result<QSize> parseWindowSize(const std::string& text)
{
    const auto match = QRegularExpression("^([1-9][0-9]{2,3})x([1-9][0-9]{2,3})$").match(ui::qString(text));
    if (!match.hasMatch()) {
        return fail("a size is two numbers from 100 to 9999, such as 1366x768");
    }
    return QSize(match.captured(1).toInt(), match.captured(2).toInt());
}

std::vector<std::string> standardStrings(const QStringList& texts)
{
    std::vector<std::string> strings;
    strings.reserve(texts.size());
    for (const QString& text : texts) {
        strings.push_back(text.toStdString());
    }
    return strings;
}

std::optional<int> parseOptions(WindowOptions& options, int argc, char** argv)
{
    const std::vector<std::string> examples = standardStrings(ui::exampleNames());
    app::CommandLine line("weir", "See and tune a model's schedule on an Arm Ethos-U NPU.",
                          "Examples:\n  weir model.tflite --accelerator-config ethos-u55-128 --arena-cache-size 400K\n"
                          "  weir --example image_classifier --view timeline --screenshot timeline.png");
    line.addArgument("FILE", "A .tflite model, compiled or not, a .tosa, a .pte, or a .weir project", options.file,
                     false);
    line.startGroup("Window");
    line.addOption("--example", "NAME", "Open a built-in model: " + ui::exampleNames().join(", ").toStdString(),
                   app::assignTo(options.example, app::oneOf("example", examples)));
    line.suggestWords(examples);
    const std::vector<std::string> views = standardStrings(ui::viewNames());
    line.addOption("--view", "NAME", "Show a page, or enlarge one view:" + app::wrappedList(views),
                   app::assignTo(options.view, app::oneOf("view", views)));
    line.suggestWords(views);
    line.addOption("--select", "WHAT", "Select a layer (3) or a cascade (C1) in place of the peak", options.selection);
    line.reservePrefix("--se", "--select");
    line.addOption("--measured", "FILE", "Show the log of 'weirc board-test', or the virtual platform's trace",
                   app::assignTo(options.log, app::nonEmptyText));
    app::addPartFlags(line, options.part);
    line.addOption("--theme", "NAME", "light or dark, in place of the system's",
                   app::assignTo(options.theme, app::oneOf("theme", {"light", "dark"})));
    line.suggestWords({"light", "dark"});
    line.addOption("--window-size", "WxH", "Such as 1366x768", app::assignTo(options.size, parseWindowSize));
    line.addOption("--screenshot", "FILE", "Save the window as .png, .svg or .pdf once it has settled, and exit",
                   app::assignTo(options.screenshot, app::nonEmptyText));
    line.addFlag("--view-only", "Save only the view that --view names", options.viewOnly);
    app::addSettingFlags(line, options.flags);
    if (const std::optional<int> status = line.parse({argv + 1, argv + argc})) {
        return status;
    }
    if (!options.example.empty() && !options.file.empty()) {
        return app::refuse({"give either a file or --example, not both"}, app::exit_status::usage);
    }
    if (!options.log.empty() && options.example.empty() && options.file.empty()) {
        return app::refuse({"--measured needs the model that the test was written for"}, app::exit_status::usage);
    }
    if (options.viewOnly && (options.view.empty() || options.screenshot.empty())) {
        return app::refuse({"--view-only needs --view and --screenshot"}, app::exit_status::usage);
    }
    return std::nullopt;
}

#if defined(Q_OS_UNIX) && !defined(Q_OS_MACOS)
constexpr bool needsDisplayServer = true;
#else
constexpr bool needsDisplayServer = false;
#endif

/// Without a display Qt would abort.
Result<> choosePlatform(const WindowOptions& options)
{
    if (!qEnvironmentVariableIsEmpty("QT_QPA_PLATFORM")) {
        return {};
    }
    if (!options.screenshot.empty()) {
        qputenv("QT_QPA_PLATFORM", "offscreen");
        // That platform warns of every feature of a desktop that it lacks.
        qputenv("QT_LOGGING_RULES", qgetenv("QT_LOGGING_RULES").prepend("default.warning=false;"));
    } else if (needsDisplayServer && qEnvironmentVariableIsEmpty("DISPLAY") &&
               qEnvironmentVariableIsEmpty("WAYLAND_DISPLAY")) {
        return fail("there is no display to open a window on; use weirc, or --screenshot FILE");
    }
    return {};
}

void openRequested(ui::MainWindow& window, const WindowOptions& options)
{
    ui::Document& document = window.workspace().document();
    const std::string file =
        options.example.empty() ? options.file : ui::pathFrom(ui::unpackExample(ui::qString(options.example))).string();
    if (options.flags.empty()) {
        if (!options.example.empty()) {
            window.openExample(ui::qString(options.example));
        } else if (!file.empty()) {
            window.openFile(ui::pathText(file));
        }
        return;
    }
    if (file.empty()) {
        const Project project = options.flags.over({});
        if (const Result<AppliedProject> applied = applyProject(project, Model{})) {
            document.setTuning({project.target, applied->settings});
            document.showWarnings(applied->warnings);
        } else {
            document.showError(ui::qString(applied.error().message));
        }
        return;
    }
    Result<LoadedProject> loaded = app::projectFor(file, {});
    if (!loaded) {
        document.showError(ui::qString(loaded.error().message));
        return;
    }
    const Project stored = std::exchange(loaded->project, options.flags.over(loaded->project));
    if (isProjectPath(file)) {
        window.recentFiles().add(ui::pathText(file));
        window.projectActions().open({*loaded, ui::pathText(file), loaded->project != stored});
    } else {
        window.projectActions().open({*loaded});
    }
}

void selectRequested(ui::Workspace& workspace, const QString& what)
{
    const analyse::Analysis& analysis = workspace.document().compilation()->analysis;
    bool isNumber = false;
    if (const ui::LayerId layer{QString(what).remove('#').toInt(&isNumber)}; isNumber && analysis.layers.has(layer)) {
        workspace.selection().select(layer);
        return;
    }
    for (const ui::CascadeId id : analysis.cascades.ids()) {
        if (what.compare(ui::qString(analysis.cascades[id].name), Qt::CaseInsensitive) == 0) {
            workspace.selection().select(id);
            // Midway, every buffer is in use.
            workspace.selection().stepBy(analysis.cascades[id].steps.size() / 2);
            return;
        }
    }
    workspace.document().showError("--select: this schedule has no layer or cascade '" + what + "'.");
}

/// `--view`, `--select` and `--measured` wait for something to show.
void arrangeWhenReady(ui::MainWindow& window, const WindowOptions& options)
{
    auto* once = new QObject(&window);
    ui::Workspace& workspace = window.workspace();
    QObject::connect(&workspace.document(), &ui::Document::compilationChanged, once, [&, once] {
        if (workspace.document().compilation() || !workspace.document().refusals().empty()) {
            QObject::disconnect(&workspace.document(), nullptr, once, nullptr);
            const bool onlySelects = options.view.empty() && !options.selection.empty();
            window.revealView(onlySelects ? "schedule" : ui::qString(options.view), true);
            if (!options.selection.empty() && workspace.document().compilation()) {
                selectRequested(workspace, ui::qString(options.selection));
            }
            if (!options.log.empty() && workspace.document().compilation()) {
                workspace.boardLog().open(options.log, options.view.empty() && !onlySelects);
            }
        }
    });
}

/// Queued, so that the document has finished opening the file.
void showPartWhenOpen(ui::Document& document, const pte::PartName& name)
{
    const auto show = [&document, name] {
        const Model& model = *document.model();
        const Result<Model> part = model.ptePart ? pte::partNamed(model, name) : fail(app::partFlagsMisused());
        part ? document.showPart(*part->ptePart) : document.showError(ui::qString(part.error().message));
    };
    if (!name.empty()) {
        QObject::connect(&document, &ui::Document::opened, &document, show,
                         static_cast<Qt::ConnectionType>(Qt::QueuedConnection | Qt::SingleShotConnection));
    }
}

int saveScreenshot(ui::MainWindow& window, const WindowOptions& options)
{
    // One result may start further work, so the window has settled only when it stays idle.
    for (int idle = 0; idle < 3; idle = window.workspace().isSettled() ? idle + 1 : 0) {
        QEventLoop loop;
        QTimer::singleShot(30, &loop, &QEventLoop::quit);
        loop.exec();
    }
    QWidget* view = options.viewOnly ? window.view(ui::qString(options.view)) : nullptr;
    const Result<> saved = window.workspace().document().checkNotAnInput(options.screenshot).and_then([&] {
        return ui::savePicture(view != nullptr ? *view : window, ui::pathText(options.screenshot));
    });
    if (!saved) {
        return app::refuse(saved.error());
    }
    const QString& error = window.workspace().document().error();
    return error.isEmpty() ? app::exit_status::done : app::refuse({error.toStdString()});
}

} // namespace

int main(int argc, char** argv)
{
    app::setProgramName("weir");
    WindowOptions options;
    if (const std::optional<int> status = parseOptions(options, argc, argv)) {
        return *status;
    }
    if (const Result<> platform = choosePlatform(options); !platform) {
        return app::refuse(platform.error());
    }
    int ownArguments = 1;
    const QApplication application(ownArguments, argv);
    std::setlocale(LC_NUMERIC, "C");
    QApplication::setOrganizationName("weir");
    QApplication::setApplicationName("weir");
    QApplication::setApplicationVersion(ui::qString(version()));
    QApplication::setDesktopFileName("weir");

    ui::MainWindow window;
    if (options.screenshot.empty()) {
        window.restorePreferences();
    } else {
        window.recentFiles().stopRecording();
    }
    if (!options.theme.empty()) {
        ui::Theme::instance().setMode(options.theme == "dark" ? ui::ThemeMode::Dark : ui::ThemeMode::Light);
    }
    if (options.size) {
        window.setWindowState(Qt::WindowNoState);
        window.resize(*options.size);
    }
    window.show();
    showPartWhenOpen(window.workspace().document(), options.part);
    arrangeWhenReady(window, options);
    if (!options.screenshot.empty()) {
        // Nobody is there to answer a question, such as where a project's model has gone.
        QTimer refuser;
        QObject::connect(&refuser, &QTimer::timeout, [] {
            if (QWidget* question = QApplication::activeModalWidget()) {
                question->close();
            }
        });
        refuser.start(30);
        openRequested(window, options);
        return saveScreenshot(window, options);
    }
    ui::Theme::instance().followDesktop();
    ui::Recovery recovery(window);
    if (!recovery.offerAutosaves()) {
        openRequested(window, options);
    }
    return QApplication::exec();
}
