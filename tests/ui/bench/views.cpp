// What a pan, a zoom and a move of the cursor cost on very large programs, against an ordinary one; and how the
// cost of opening a model grows with its operators.
//
//     bench_views MODEL.tflite

#include "base/files.h"
#include "base/invariant.h"
#include "support/model_builder.h"
#include "support/tflite_writer.h"
#include "ui/theme/text.h"
#include "ui/views/graph/canvas.h"
#include "ui/views/graph/scene.h"
#include "ui/views/timeline/timeline_view.h"
#include "ui/window/main_window.h"
#include "ui/window/recent_files.h"

#include <QApplication>
#include <QProcess>
#include <QScrollBar>
#include <QTemporaryDir>
#include <QThread>

#include <ctime>
#include <malloc.h>

using namespace weir;
using namespace weir::ui;

namespace {

Model deepNet(int operators)
{
    ModelBuilder net;
    TensorId x = net.conv(net.input({1, 16, 16, 8}), 16);
    for (int block = 0; block < operators / 4; ++block) {
        x = net.add(x, net.conv(net.depthwise(net.conv(x, 32)), 16));
    }
    return net.finish({x});
}

Model branchingNet(int operators)
{
    ModelBuilder net;
    TensorId x = net.input({1, 16, 16, 48});
    for (int block = 0; block < operators / 8; ++block) {
        x = net.concat({net.conv(x, 16), net.depthwise(net.conv(x, 16)), net.conv(net.depthwise(net.conv(x, 32)), 16)},
                       3);
        x = net.depthwise(x);
    }
    return net.finish({x});
}

double millisecondsOn(clockid_t clock)
{
    timespec time{};
    clock_gettime(clock, &time);
    return static_cast<double>(time.tv_sec) * 1e3 + static_cast<double>(time.tv_nsec) / 1e6;
}

constexpr int tallLayers = 400;

Model tallNet()
{
    ModelBuilder net;
    TensorId x = net.input({1, 256, 8, 16});
    for (int layer = 0; layer < tallLayers; ++layer) {
        x = net.depthwise(x);
    }
    return net.finish({x});
}

void openIn(MainWindow& window, const std::filesystem::path& file, const Settings& settings)
{
    window.recentFiles().stopRecording();
    window.resize(1920, 1080);
    window.show();
    Document& document = window.workspace().document();
    // The Overview's advice is further searches, which are not the window's cost.
    const QObject listener;
    QObject::connect(&document, &Document::compilationChanged, &listener, [&] { window.revealView("schedule"); });
    document.open(file, [&](const Model&) { return Tuning{{.accelerator = settings.target.accelerator}, settings}; });
    while (!window.workspace().isSettled()) {
        QThread::msleep(20);
        QApplication::processEvents();
    }
    if (!document.compilation()) {
        throw std::runtime_error(document.error().toStdString());
    }
    QApplication::processEvents();
}

double megabytesInUse()
{
    return static_cast<double>(mallinfo2().uordblks + mallinfo2().hblkhd) / (1 << 20);
}

constexpr std::array openingMeasures = {"graph layout, ms", "graph layout, MiB", "opening, ms of the UI",
                                        "opening, ms in all", "opening, MiB"};

/// Prints those figures. The memory is what stays on the heap; an empty window's time and memory are left out.
void measureOpening(const std::filesystem::path& file)
{
    MainWindow window;
    window.resize(1920, 1080);
    window.show();
    QApplication::processEvents();
    const double idleHeap = megabytesInUse();
    const double idleThread = millisecondsOn(CLOCK_THREAD_CPUTIME_ID);
    const double idleProcess = millisecondsOn(CLOCK_PROCESS_CPUTIME_ID);
    openIn(window, file, {defaultTarget(Accelerator::U55x128), Strategy::Size});
    const double thread = millisecondsOn(CLOCK_THREAD_CPUTIME_ID) - idleThread;
    const double process = millisecondsOn(CLOCK_PROCESS_CPUTIME_ID) - idleProcess;
    const double openHeap = megabytesInUse();

    const Document& document = window.workspace().document();
    double layout = INFINITY;
    double layoutHeap = 0;
    for (int run = 0; run < 15; ++run) {
        const double heap = megabytesInUse();
        const double start = millisecondsOn(CLOCK_THREAD_CPUTIME_ID);
        GraphScene scene(window.workspace().selection());
        scene.setNetwork(networkOf(*document.model()), document.compilation());
        layout = std::min(layout, millisecondsOn(CLOCK_THREAD_CPUTIME_ID) - start);
        layoutHeap = megabytesInUse() - heap;
    }
    fmt::print("{} {} {} {} {}", layout, layoutHeap, thread, process, openHeap - idleHeap);
}

/// Each in a process of its own, so that neither finds the other's caches warm.
void printGrowth(const char* title, const std::filesystem::path& small, const std::filesystem::path& large)
{
    const auto figuresOf = [](const std::filesystem::path& file) {
        QProcess child;
        child.start(QApplication::applicationFilePath(), {"--open", pathText(file)});
        ensure(child.waitForFinished(-1) && child.exitCode() == 0, "a model did not open");
        return child.readAllStandardOutput().split(' ');
    };
    const QByteArrayList before = figuresOf(small);
    const QByteArrayList after = figuresOf(large);
    fmt::print("\n{:22}{:>10}{:>18}\n", title, "200", "2,000 operators");
    for (int i = 0; i < std::ssize(openingMeasures); ++i) {
        fmt::print("{:22}{:10.2f}{:10.2f} ({:4.1f}x)\n", openingMeasures[i], before[i].toDouble(), after[i].toDouble(),
                   after[i].toDouble() / before[i].toDouble());
    }
}

constexpr int frames = 61;

/// Something that a user does, frame by frame.
struct Change {
    std::string name;
    const char* tab;
    std::function<void(MainWindow&, int frame)> make;
};

/// Puts this share of the program in view, this far along the rest.
void showShare(MainWindow& window, double share, double along)
{
    const double length = static_cast<TimelineView*>(window.view("timeline"))->plot().wholeRange().end;
    const double begin = length * (1 - share) * along;
    window.workspace().selection().setVisibleRange(Interval<double>{begin, begin + length * share});
}

/// It jumps far, so that every table has to scroll, however short the program.
void moveCursor(MainWindow& window, int frame)
{
    const auto steps = static_cast<double>(window.workspace().document().compilation()->analysis.steps.size());
    window.workspace().selection().setCursor(steps * (frame * 23 % frames) / frames);
}

void panGraph(MainWindow& window, int frame)
{
    QScrollBar* bar = window.view("graph")->findChild<QGraphicsView*>()->verticalScrollBar();
    bar->setValue(bar->maximum() / 2 + (frame % 2) * 600 - 300);
}

std::vector<Change> allChanges()
{
    const auto pan = [](double share) {
        return
            [share](MainWindow& window, int frame) { showShare(window, share, static_cast<double>(frame) / frames); };
    };
    return {{"pan, half in view", "layers", pan(0.5)},
            {"pan, 2% in view", "layers", pan(0.02)},
            {"zoom", "layers", [](MainWindow& window, int frame) { showShare(window, std::pow(0.93, frame), 0.5); }},
            {"cursor, layers tab", "layers", moveCursor},
            {"cursor, Cascades page", "cascade", moveCursor},
            {"cursor, commands tab", "commands", moveCursor},
            {"pan the graph", "commands", panGraph}};
}

/// Adds the cost of each frame with all the painting that it causes, in milliseconds of this thread's time.
void timeFrames(MainWindow& window, const Change& change, std::vector<double>& costs)
{
    window.workspace().selection().setVisibleRange({});
    window.revealView(change.tab);
    QApplication::processEvents();
    for (int frame = 0; frame < frames; ++frame) {
        const double start = millisecondsOn(CLOCK_THREAD_CPUTIME_ID);
        change.make(window, frame);
        QApplication::processEvents();
        QApplication::processEvents();
        costs.push_back(millisecondsOn(CLOCK_THREAD_CPUTIME_ID) - start);
    }
}

/// The windows take turns, so that a machine whose speed drifts treats them alike.
void printFrames(std::array<MainWindow, 3>& windows)
{
    constexpr int turns = 7;
    fmt::print("\n{:22}{:>10}{:>18}{:>18}\n", "ms for each frame", "given", "deep", "tall");
    for (const Change& change : allChanges()) {
        std::array<std::vector<double>, 3> costs;
        for (std::size_t turn = 0; turn < turns * windows.size(); ++turn) {
            timeFrames(windows[turn % windows.size()], change, costs[turn % windows.size()]);
        }
        std::array<double, 3> medians{};
        std::ranges::transform(costs, medians.begin(), [](std::vector<double>& all) {
            std::ranges::sort(all);
            return all[all.size() / 2];
        });
        const auto [given, deep, tall] = medians;
        fmt::print("{:22}{:10.1f}{:10.1f} ({:4.2f}x){:10.1f} ({:4.2f}x)\n", change.name, given, deep, deep / given,
                   tall, tall / given);
    }
}

} // namespace

int main(int argc, char** argv)
try {
    qputenv("QT_QPA_PLATFORM", "offscreen");
    qputenv("QT_LOGGING_RULES", "default.warning=false");
    const QApplication application(argc, argv);
    if (argc == 3 && argv[1] == std::string_view("--open")) {
        measureOpening(argv[2]);
        return 0;
    }
    if (argc != 2) {
        fmt::print(stderr, "usage: bench_views MODEL.tflite\n");
        return 2;
    }
    const QTemporaryDir folder;
    const auto saved = [&](const char* name, const Model& model) {
        const std::filesystem::path path = pathFrom(folder.filePath(name));
        ensure(writeFile(path, tflite::writeModel(model)).has_value(), "cannot write a model");
        return path;
    };
    printGrowth("residual blocks", saved("small.tflite", deepNet(200)), saved("large.tflite", deepNet(2000)));
    printGrowth("three-way branches", saved("small.tflite", branchingNet(200)),
                saved("large.tflite", branchingNet(2000)));
    fmt::print("\n");

    Settings settings{defaultTarget(Accelerator::U55x128), Strategy::Size};
    std::array<MainWindow, 3> windows;
    openIn(windows[0], argv[1], settings);
    openIn(windows[1], saved("deep.tflite", deepNet(2000)), settings);
    for (int layer = 0; layer < tallLayers; ++layer) {
        settings.pins.push_back({PinKind::StripeHeight, OperatorId{layer}, 1});
    }
    openIn(windows[2], saved("tall.tflite", tallNet()), settings);
    for (MainWindow& window : windows) {
        const Document& document = window.workspace().document();
        fmt::print("{} operators, {} commands\n", document.model()->operators.size(),
                   document.compilation()->analysis.steps.size());
    }
    printFrames(windows);
    return 0;
} catch (const std::exception& error) {
    std::fputs(error.what(), stderr);
    return 1;
}
