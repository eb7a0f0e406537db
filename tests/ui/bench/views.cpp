// What a pan, a zoom and a move of the cursor cost on very large programs, against an ordinary one; and how the
// cost of opening a model grows with its operators.
//
//     bench_views MODEL.tflite

#include "base/files.h"
#include "base/invariant.h"
#include "model/builder.h"
#include "tflite/writer.h"
#include "ui/graph/canvas.h"
#include "ui/graph/scene.h"
#include "ui/theme/text.h"
#include "ui/timeline/timeline_view.h"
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

using Figures = std::vector<std::pair<std::string, double>>;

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

/// The median, in milliseconds of this thread's time, of a change and all the painting that it causes.
double costOf(const std::function<void(int)>& change)
{
    const auto now = [] { return millisecondsOn(CLOCK_THREAD_CPUTIME_ID); };
    constexpr int frames = 61;
    std::vector<double> costs;
    for (int frame = 0; frame < frames; ++frame) {
        const double start = now();
        change(frame);
        QApplication::processEvents();
        QApplication::processEvents();
        costs.push_back(now() - start);
    }
    std::sort(costs.begin(), costs.end());
    return costs[frames / 2];
}

void openIn(MainWindow& window, const std::filesystem::path& file, const Settings& settings)
{
    window.recentFiles().stopRecording();
    window.resize(1920, 1080);
    window.show();
    Document& document = window.workspace().document();
    document.open(file, [&](const Model&) { return Choices{{.accelerator = settings.target.accelerator}, settings}; });
    while (!window.isSettled()) {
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
    openIn(window, file, {.target = defaultTarget(Accelerator::U55x128), .strategy = Strategy::Size});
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

Figures measure(const std::filesystem::path& file, const Settings& settings)
{
    MainWindow window;
    openIn(window, file, settings);
    const Document& document = window.workspace().document();
    Selection& selection = window.workspace().selection();
    const auto steps = static_cast<double>(document.compilation()->analysis.steps.size());
    const double length = static_cast<TimelineView*>(window.view("timeline"))->plot().wholeRange().end;
    fmt::print("{}: {} operators, {} commands\n", file.filename().string(), document.model()->operators.size(), steps);

    Figures figures;
    for (const auto& [name, share] : {std::pair{"pan, half in view", 0.5}, {"pan, 2% in view", 0.02}}) {
        figures.emplace_back(name, costOf([&, width = share * length](int frame) {
                                 const double begin = (length - width) * frame / 61;
                                 selection.setVisibleRange(Interval<double>{begin, begin + width});
                             }));
    }
    figures.emplace_back("zoom", costOf([&](int frame) {
                             const double half = length / 2 * std::pow(0.93, frame);
                             selection.setVisibleRange(Interval<double>{length / 2 - half, length / 2 + half});
                         }));
    selection.setVisibleRange({});
    // The cursor jumps far, so that every table has to scroll, however short the program.
    for (const char* tab : {"layers", "cascade", "commands"}) {
        window.revealView(tab);
        figures.emplace_back(fmt::format("cursor, {} tab", tab),
                             costOf([&](int frame) { selection.setCursor(steps * (frame * 23 % 61) / 61); }));
    }
    auto* graph = window.view("graph")->findChild<QGraphicsView*>();
    figures.emplace_back("pan the graph", costOf([&](int frame) {
                             graph->verticalScrollBar()->setValue(graph->verticalScrollBar()->maximum() / 2 +
                                                                  (frame % 2) * 600 - 300);
                         }));
    return figures;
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

    Settings settings{.target = defaultTarget(Accelerator::U55x128), .strategy = Strategy::Size};
    const Figures ordinary = measure(argv[1], settings);
    const Figures deep = measure(saved("deep.tflite", deepNet(2000)), settings);
    for (int layer = 0; layer < tallLayers; ++layer) {
        settings.pins.push_back({PinKind::StripeHeight, OperatorId{layer}, 1});
    }
    const Figures tall = measure(saved("tall.tflite", tallNet()), settings);

    fmt::print("\n{:22}{:>10}{:>18}{:>18}\n", "ms for each frame", "given", "deep", "tall");
    for (std::size_t i = 0; i < ordinary.size(); ++i) {
        const auto& [name, cost] = ordinary[i];
        fmt::print("{:22}{:10.1f}{:10.1f} ({:4.2f}x){:10.1f} ({:4.2f}x)\n", name, cost, deep[i].second,
                   deep[i].second / cost, tall[i].second, tall[i].second / cost);
    }
    return 0;
} catch (const std::exception& error) {
    std::fputs(error.what(), stderr);
    return 1;
}
