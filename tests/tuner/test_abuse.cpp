#include "base/files.h"
#include "model/edit_record.h"
#include "report/headline.h"
#include "support/cases.h"
#include "support/runner.h"
#include "ui/theme/text.h"
#include "ui/views/limit/limit_slider.h"
#include "ui/window/recovery.h"
#include "ui/window/views.h"
#include "user.h"

#include <QComboBox>
#include <QFileDialog>
#include <QLineEdit>
#include <QMenu>
#include <QMessageBox>
#include <QPushButton>
#include <QTest>

#include <malloc.h>

#include <random>

// The sanitisers replace malloc(), and count for themselves.
// NOLINTNEXTLINE(bugprone-reserved-identifier,readability-identifier-naming)
extern "C" [[gnu::weak]] std::size_t __sanitizer_get_current_allocated_bytes();

using namespace weir;

namespace {

int numberFrom(const char* variable, int usual)
{
    return qEnvironmentVariableIsSet(variable) ? qEnvironmentVariableIntValue(variable) : usual;
}

// Qt Test would end a long run after five minutes.
const bool waitsLonger =
    qEnvironmentVariableIsSet("WEIR_ABUSE_ACTIONS") && qputenv("QTEST_FUNCTION_TIMEOUT", "86400000");

Bytes heapInUse()
{
    const auto heap = mallinfo2();
    return static_cast<Bytes>(__sanitizer_get_current_allocated_bytes != nullptr
                                  ? __sanitizer_get_current_allocated_bytes()
                                  : heap.uordblks + heap.hblkhd);
}

void demand(bool holds, const std::string& what)
{
    if (!holds) {
        throw std::runtime_error(what);
    }
}

/// Works a window at random, without waiting for it, and checks after each action that nothing stale is on offer.
class Abuser {
public:
    Abuser(unsigned seed, bool replacesWindow) : m_random(seed), m_replacesWindow(replacesWindow)
    {
        for (const char* name : {"nets/cascade_separable", "nets/resnet_blocks", "nets/sandwich_simple",
                                 "nets/reshape_shared_input", "nets/all_float"}) {
            m_files.push_back(test::caseNamed(name).folder / "model.tflite");
        }
        m_files.push_back(test::caseNamed("nets/reshape_chain").velaFiles().begin()->second);
        m_files.insert(m_files.end(), {own("changing.tflite"), own("broken.tflite"), own("saved.weir")});
        rewriteModel();
        demand(writeFile(own("broken.tflite"), std::string_view("no model")).has_value(), "cannot write");
        QObject::connect(&m_answerer, &QTimer::timeout, [this] { answerDialog(); });
        m_answerer.start(5);
        openWindow();
    }

    void act()
    {
        using Action = void (Abuser::*)();
        static const std::vector<std::pair<Action, int>> weighted = {
            {&Abuser::open, 4},       {&Abuser::drag, 18},        {&Abuser::switchTarget, 8}, {&Abuser::pin, 10},
            {&Abuser::undo, 10},      {&Abuser::pressButton, 12}, {&Abuser::pressKey, 12},    {&Abuser::point, 10},
            {&Abuser::showView, 6},   {&Abuser::cancel, 4},       {&Abuser::rewriteModel, 2}, {&Abuser::close, 1},
            {&Abuser::checkAtRest, 3}};
        int lot = below(100);
        const auto chosen = std::find_if(weighted.begin(), weighted.end(),
                                         [&](const auto& entry) { return (lot -= entry.second) < 0; });
        m_actionsInFlight += m_user->window().workspace().isSettled() ? 0 : 1;
        (this->*chosen->first)();
        QTest::qWait(below(4) == 0 ? below(20) : 0);
        checkNothingIsStale();
    }

    /// Returns to one state, in which all that went before should have been freed, and gives the heap's size.
    Bytes heapAtRest()
    {
        releaseSlider();
        document().open(m_files.front(),
                        [](const Model&) { return ui::Tuning{{}, {defaultTarget(Accelerator::U55x256)}}; });
        m_user->settle();
        for (const QString& view : ui::viewNames()) {
            m_user->window().revealView(view);
            m_user->settle();
        }
        const auto isKept = [this](const std::weak_ptr<const Model>& model) {
            return !model.expired() && model.lock() != document().model();
        };
        // A cancelled worker holds its model until its next checkpoint.
        demand(QTest::qWaitFor([&] { return std::none_of(m_models.begin(), m_models.end(), isKept); }, 60'000),
               "an earlier model is never freed");
        m_models = {document().model()};
        return heapInUse();
    }

    [[nodiscard]] int actionsInFlight() const { return m_actionsInFlight; }
    [[nodiscard]] int resultsCompared() const { return m_resultsCompared; }

private:
    int below(qsizetype count) { return static_cast<int>(m_random() % static_cast<unsigned>(count)); }

    template <typename Items>
    auto oneOf(const Items& items)
    {
        return items[below(std::ssize(items))];
    }

    ui::Document& document() { return m_user->document(); }
    [[nodiscard]] std::filesystem::path own(const QString& name) const { return ui::pathFrom(m_folder.filePath(name)); }

    void openWindow()
    {
        m_recovery.reset();
        m_user = std::make_unique<test::User>(m_files.front());
        m_recovery = std::make_unique<ui::Recovery>(m_user->window());
        QObject::connect(&document(), &ui::Document::modelChanged, [this] { m_models.push_back(document().model()); });
    }

    void answerDialog()
    {
        QWidget* dialog = QApplication::activeModalWidget();
        auto* chooser = qobject_cast<QFileDialog*>(dialog);
        if (const auto* box = qobject_cast<QMessageBox*>(dialog)) {
            oneOf(box->buttons())->click();
        } else if (chooser != nullptr && chooser->acceptMode() == QFileDialog::AcceptSave) {
            chooser->setOption(QFileDialog::DontConfirmOverwrite);
            chooser->findChild<QLineEdit*>("fileNameEdit")->setText(m_folder.filePath("saved.weir"));
            static_cast<QDialog*>(chooser)->accept();
        } else if (dialog != nullptr) {
            dialog->close();
        }
    }

    void open() { m_user->window().openFile(ui::pathText(oneOf(m_files))); }
    void cancel() { document().cancel(); }
    void undo() { trigger(QKeySequence(below(3) == 0 ? "Ctrl+Shift+Z" : "Ctrl+Z")); }
    void showView() { m_user->window().revealView(oneOf(ui::viewNames())); }

    void rewriteModel()
    {
        demand(writeFile(own("changing.tflite"), test::bytesAt(m_files[below(6)])).has_value(), "cannot write");
        if (m_user && document().path() == own("changing.tflite")) {
            document().reload();
        }
    }

    /// The button often stays down, so that other actions happen in the middle of a drag.
    void drag()
    {
        auto& slider = m_user->find<ui::LimitSlider>();
        if (!slider.isSliderDown()) {
            QTest::mousePress(&slider, Qt::LeftButton, {}, QPoint(below(slider.width()), 10));
        }
        for (int moves = below(4); moves > 0; --moves) {
            QTest::mouseMove(&slider, QPoint(below(slider.width()), 10));
            QCoreApplication::processEvents();
        }
        if (below(3) > 0) {
            releaseSlider();
        }
    }

    void releaseSlider() { QTest::mouseRelease(&m_user->find<ui::LimitSlider>(), Qt::LeftButton); }

    void switchTarget()
    {
        auto& box =
            m_user->find<QComboBox>(oneOf(QStringList{"board", "accelerator", "system", "memoryMode", "cpuCore"}));
        QTest::keyClick(&box, below(2) == 0 ? Qt::Key_Up : Qt::Key_Down);
    }

    void pin()
    {
        if (!document().compilation()) {
            return;
        }
        QMenu menu;
        m_user->window().workspace().fillMenu(
            menu, ui::LayerId{below(std::ssize(document().compilation()->analysis.layers))});
        QList<QAction*> actions = menu.findChildren<QAction*>();
        actions.removeIf([](const QAction* action) { return !action->isCheckable(); });
        if (!actions.isEmpty()) {
            oneOf(actions)->trigger();
        }
    }

    void pressButton()
    {
        const QStringList names = {"Size",         "Balanced",     "Performance",     "conservative",
                                   "verifyButton", "verifyButton", "runVerification", "remedy"};
        auto* button = m_user->window().findChild<QAbstractButton*>(
            oneOf(names + QStringList{"apply1", "stopAdvice", "integerIo", "sramFigure", "timeFigure"}));
        if (button != nullptr && button->isVisible()) {
            QTest::mouseClick(button, Qt::LeftButton, {}, QPoint(8, button->height() / 2));
        }
    }

    void pressKey()
    {
        trigger(oneOf(QStringList{"[", "]", "B", "P", "W", "S", "D", "F", ".", "Space", "Esc", "F5", "Ctrl+S", "Ctrl+E",
                                  "Ctrl+T", "Ctrl+1", "Ctrl+2", "Ctrl+3"}));
    }

    /// By the action, since which window would get a key depends on the dialogs that have just closed.
    void trigger(const QKeySequence& keys)
    {
        const QList<QAction*> actions = m_user->window().findChildren<QAction*>();
        const auto action = std::find_if(actions.begin(), actions.end(),
                                         [&](const QAction* a) { return a->shortcuts().contains(keys); });
        demand(action != actions.end(), "nothing has the key " + keys.toString().toStdString());
        (*action)->trigger();
        while (QApplication::activeModalWidget() != nullptr) {
            QTest::qWait(5);
        }
    }

    /// Hovers and clicks anywhere in a view that selects.
    void point()
    {
        const QWidget& view = *m_user->window().view(
            oneOf(QStringList{"graph", "timeline", "inspector", "layers", "cascade", "commands", "problems"}));
        const QPoint place(below(view.width()), view.height() / 4 + below(view.height() * 3 / 4));
        if (QWidget* part = view.isVisible() ? view.childAt(place) : nullptr) {
            releaseSlider();
            QTest::mouseMove(m_user->window().windowHandle(), view.mapTo(&m_user->window(), place));
            QTest::mouseClick(part, Qt::LeftButton, {}, part->mapFrom(&view, place));
        }
    }

    void close()
    {
        if (!m_user->window().close()) {
            return;
        }
        if (m_replacesWindow) {
            m_recovery.reset();
            m_user.reset();
            openWindow();
        } else {
            m_user->window().show();
        }
    }

    void checkNothingIsStale()
    {
        const SharedCompilation& shown = document().compilation();
        demand(!document().error().contains("a bug"), document().error().toStdString());
        demand(!shown || (shown->model->edits ? shown->model->edits->source : shown->model) == document().model(),
               "the result is of another model");
        if (m_user->find("exportButton").isEnabled()) {
            demand(shown && (shown->isInspection ? !document().isStale()
                                                 : shown->settings == m_user->settings() && shown->fits),
                   "a stale result can be exported");
        }
    }

    /// What the window ends on must be what a compiler with no history gives.
    void checkAtRest()
    {
        m_user->settle();
        if (document().isStale()) {
            demand(m_user->find<QWidget>("banner", &m_user->find("pageArea")).isVisible(),
                   "a stale result is not marked");
            document().recompile();
        }
        const Compilation& shown = m_user->result();
        if (!shown.isInspection) {
            const SharedCompilation fresh = Compiler(document().model()).compile(m_user->settings()).value();
            demand(*fresh->file == *shown.file, "the result differs from a fresh compiler's");
            const QString verdict = m_user->find("sramFigure").property("text").toString();
            demand(verdict.contains(ui::qString(report::kibPhrase(shown.needs.sramBytes))),
                   "the verdict is of another result");
            ++m_resultsCompared;
        }
    }

    std::mt19937 m_random;
    bool m_replacesWindow;
    QTemporaryDir m_folder;
    std::vector<std::filesystem::path> m_files;
    std::vector<std::weak_ptr<const Model>> m_models;
    std::unique_ptr<test::User> m_user;
    std::unique_ptr<ui::Recovery> m_recovery;
    QTimer m_answerer;
    int m_actionsInFlight = 0;
    int m_resultsCompared = 0;
};

} // namespace

/// WEIR_ABUSE_ACTIONS sets the length of each run, and WEIR_ABUSE_SEED its actions.
class TestAbuse : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void randomActionsLeaveNothingStaleOrLeaked_data()
    {
        QTest::addColumn<bool>("replacesWindow");
        QTest::newRow("one window") << false;
        QTest::newRow("windows closed at work") << true;
    }

    void randomActionsLeaveNothingStaleOrLeaked()
    {
        QFETCH(bool, replacesWindow);
        const int actions = numberFrom("WEIR_ABUSE_ACTIONS", 300);
        Abuser abuser(2 * numberFrom("WEIR_ABUSE_SEED", 1) + (replacesWindow ? 1 : 0), replacesWindow);
        std::vector<Bytes> heaps;
        for (int half = 0; half < 2; ++half) {
            for (int action = 0; action < actions / 2; ++action) {
                abuser.act();
            }
            heaps.push_back(abuser.heapAtRest());
        }
        qInfo() << abuser.actionsInFlight() << "of" << actions << "actions met work in flight;"
                << abuser.resultsCompared() << "results compared; heap" << heaps[0] << "then" << heaps[1];
        QVERIFY(abuser.actionsInFlight() > 0 && abuser.resultsCompared() > 0);

        // Qt's caches of glyphs and pixmaps still fill, up to their caps, however long the run is.
        constexpr Bytes forCaches = 8 << 20;
        QVERIFY(heaps[1] <= heaps[0] + forCaches);
    }
};

WEIR_TEST(TestAbuse)
#include "test_abuse.moc"
