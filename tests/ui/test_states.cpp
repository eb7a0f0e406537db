#include "base/files.h"
#include "base/invariant.h"
#include "support/cases.h"
#include "support/model_builder.h"
#include "support/runner.h"
#include "ui/theme/desktop_scheme.h"
#include "ui/theme/text.h"
#include "ui/theme/theme.h"
#include "ui/window/pictures.h"
#include "ui/window/recent_files.h"
#include "ui/window/views.h"
#include "window_fixture.h"

#include <QAbstractButton>
#include <QAbstractItemView>
#include <QDBusConnection>
#include <QDBusMessage>
#include <QDBusServer>
#include <QDBusVariant>
#include <QDialog>
#include <QDropEvent>
#include <QLabel>
#include <QMessageBox>
#include <QMimeData>
#include <QProcess>
#include <QProgressBar>
#include <QSemaphore>
#include <QSignalSpy>
#include <QTest>

using namespace weir;
using namespace weir::ui;

namespace {

QAbstractButton& visibleButton(QWidget& window, const QString& text)
{
    for (QAbstractButton* button : window.findChildren<QAbstractButton*>()) {
        if (button->isVisible() && button->text().trimmed() == text) {
            return *button;
        }
    }
    throw std::runtime_error("no button " + text.toStdString());
}

int runWeir(const QStringList& arguments, QString& errors)
{
    QProcess process;
    process.start(WEIR_PROGRAM, arguments);
    process.waitForFinished(120'000);
    errors = process.readAllStandardError();
    return process.exitStatus() == QProcess::NormalExit ? process.exitCode() : -1;
}

} // namespace

class TestStates : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void theEmptyWindowOffersExamples()
    {
        test::WindowFixture fixture;
        QVERIFY(!fixture.window.view("tradeoff")->isVisible());
        QAbstractButton& example = visibleButton(fixture.window, "keyword_spotter");
        fixture.click(example, example.rect().center());
        fixture.settle();
        QVERIFY(fixture.document().canExport());
        QVERIFY(fixture.window.view("tradeoff")->isVisible());
        QCOMPARE(fixture.window.recentFiles().paths().front(), pathText(fixture.document().path()));
    }

    void aDroppedFileOpensUnlessUnsavedTuningIsKept()
    {
        test::WindowFixture fixture;
        fixture.open(test::residualNet());
        fixture.change([](Settings& settings) { settings.conservative = true; });
        QMimeData data;
        data.setUrls({QUrl::fromLocalFile(
            pathText(std::filesystem::absolute(test::caseNamed("nets/reshape_chain").folder / "model.tflite")))});
        for (const bool opens : {false, true}) {
            QDragEnterEvent enter({9, 9}, Qt::CopyAction, &data, Qt::LeftButton, {});
            QDropEvent drop({9, 9}, Qt::CopyAction, &data, Qt::LeftButton, {});
            bool wasAsked = false;
            QTimer answerer;
            connect(&answerer, &QTimer::timeout, [&] {
                if (const auto* box = qobject_cast<QMessageBox*>(QApplication::activeModalWidget())) {
                    wasAsked = true;
                    box->button(opens ? QMessageBox::Discard : QMessageBox::Cancel)->click();
                }
            });
            answerer.start(10);
            QCoreApplication::sendEvent(&fixture.window, &enter);
            QCoreApplication::sendEvent(&fixture.window, &drop);
            QTRY_VERIFY(wasAsked);
            fixture.settle();
            QCOMPARE(fixture.document().path().filename() == "model.tflite", opens);
        }
    }

    void aBadFileKeepsTheLastResult()
    {
        test::WindowFixture fixture;
        fixture.open(test::residualNet());
        const SharedCompilation good = fixture.document().compilation();
        QVERIFY(writeFile(fixture.path("notes.tflite"), std::string_view("not a model at all")));
        fixture.window.openFile(pathText(fixture.path("notes.tflite")));
        fixture.settle();
        QVERIFY(fixture.banner().contains("notes.tflite"));
        fixture.document().setTarget({.configFiles = {fixture.path("missing.ini")}});
        QVERIFY(fixture.banner().contains("missing.ini"));
        QCOMPARE(fixture.document().compilation(), good);
        QVERIFY(fixture.document().canExport());
    }

    void whatDoesNotFitOffersTheMinimum()
    {
        test::WindowFixture fixture;
        fixture.open(test::residualNet());
        const Bytes least = fixture.document().compilation()->sramBytes();
        fixture.change([](Settings& settings) { settings.limit = 1024; });
        const QLabel& verdict = *fixture.window.findChild<QLabel*>("verdict");
        QCOMPARE(verdict.text(), "Does not fit");
        QVERIFY(!fixture.document().canExport());
        QAbstractButton& button = visibleButton(fixture.window, "Use minimum");
        QVERIFY(button.toolTip().contains(exactBytesText(least)));
        fixture.click(button, button.rect().center());
        fixture.settle();
        QVERIFY(fixture.document().tuning().settings.limit == least);
        QVERIFY(fixture.document().canExport() && !button.isVisible());
        QCOMPARE(verdict.text(), "The plan fits the limit");
    }

    void floatAndCompiledFilesSayWhatTheyAre()
    {
        test::WindowFixture fixture;
        fixture.open(test::caseNamed("nets/all_float").folder / "model.tflite");
        QVERIFY(fixture.banner().contains("full integer quantisation"));

        fixture.open(test::residualNet());
        QVERIFY(writeFile(fixture.path("compiled.tflite"), *fixture.document().compilation()->file));
        const int kernels = fixture.analysis().totals.kernels;
        fixture.open(fixture.path("compiled.tflite"));
        QVERIFY(fixture.banner().startsWith("Already compiled for U55-128"));
        QVERIFY(fixture.document().canExport() && !fixture.document().compiler());
        QCOMPARE(fixture.analysis().totals.kernels, kernels);
        QVERIFY(!fixture.partOf<GraphView>("graph").scene().frames().empty());
    }

    void aCompiledFileOpenedFromAnotherPageKeepsThePanelsWhole()
    {
        test::WindowFixture fixture;
        fixture.open(test::residualNet());
        QVERIFY(writeFile(fixture.path("compiled.tflite"), *fixture.document().compilation()->file));
        fixture.window.revealView("deploy");
        fixture.open(fixture.path("compiled.tflite"));
        QTRY_VERIFY(fixture.window.view("inspector")->height() > fixture.window.view("timeline")->height());
    }

    void aChangedFileReloadsAgainstItsPast()
    {
        test::WindowFixture fixture;
        fixture.open(test::residualNet());
        for (const int depth : {8, 24}) {
            ModelBuilder net;
            const Model smaller = net.finish({net.conv(net.input({1, 8, 8, 8}), depth)});
            const SharedCompilation previous = fixture.document().compilation();
            QVERIFY(writeFile(fixture.document().path(), *test::loadBuilt(smaller)->file));
            QTRY_VERIFY_WITH_TIMEOUT(fixture.document().baseline() == previous && !fixture.document().isStale(),
                                     60'000);
            QCOMPARE(fixture.analysis().layers.front().shape.back(), depth);
            QVERIFY(fixture.plot().tracks()->baseline.has_value());
        }
    }

    void aChangeDuringALoadIsNotDropped()
    {
        test::WindowFixture fixture;
        ui::Document& document = fixture.document();
        const std::filesystem::path path = fixture.path("changing.tflite");
        const auto write = [&](int depth) {
            ModelBuilder net;
            return writeFile(path, *test::loadBuilt(net.finish({net.conv(net.input({1, 8, 8, 8}), depth)}))->file);
        };
        const auto shows = [&](int depth) {
            return !document.isStale() && fixture.analysis().layers.front().shape.back() == depth;
        };
        QVERIFY(write(8));
        // The chooser runs after the file has been read, and before it is watched.
        document.open(path, [&](const Model&) { return write(16).map([&] { return document.tuning(); }); });
        QTRY_VERIFY_WITH_TIMEOUT(shows(16), 60'000);

        // A reload falls due while another file is being opened, in vain. Only a load clears that error.
        QStringList errors;
        const QObject listener;
        connect(&document, &ui::Document::statusChanged, &listener, [&] { errors << document.error(); });
        document.open(fixture.path("absent.tflite"));
        document.reload();
        QTRY_VERIFY_WITH_TIMEOUT(errors.join("").contains("absent.tflite") && document.error().isEmpty(), 60'000);
        QVERIFY(shows(16));
    }

    void aCancelledResultIsMarkedStale()
    {
        test::WindowFixture fixture;
        fixture.open(test::residualNet());
        Tuning tuning = fixture.document().tuning();
        tuning.settings.conservative = true;
        fixture.document().setTuning(tuning);
        QVERIFY(!fixture.document().canExport());
        fixture.document().cancel();
        QVERIFY(fixture.banner().contains("out of date"));
        visibleButton(fixture.window, "Compile").click();
        fixture.settle();
        QVERIFY(fixture.document().compilation()->settings.conservative);
    }

    void slowWorkShowsTheGraphItsPhaseAndCancel()
    {
        test::WindowFixture fixture;
        fixture.document().setCompileStep([](Compiler&, const Settings&, const Task& task,
                                             const Document::FirstResult&) -> Result<SharedCompilation> {
            while (true) {
                task.report("Searching", 0.4);
                QThread::msleep(5);
            }
        });
        fixture.window.openFile(pathText(test::caseNamed("nets/resnet_blocks").folder / "model.tflite"));
        QWidget& card = *fixture.window.findChild<QWidget*>("pageArea")->findChild<QWidget*>("progress");
        QTRY_VERIFY(card.isVisible() && card.findChild<QLabel*>()->text() == "Searching…");
        QCOMPARE(card.findChild<QProgressBar*>()->value(), 40);
        QVERIFY(!fixture.partOf<GraphView>("graph").scene().layout().nodes.empty());

        QAbstractButton& cancel = visibleButton(card, "Cancel");
        fixture.click(cancel, cancel.rect().center());
        QVERIFY(!card.isVisible() && !fixture.document().job().isRunning());
        QCOMPARE(fixture.banner(), "The model has not been compiled.");
    }

    void aSlowSearchShowsTheChosenScheduleBeforeTheOthers()
    {
        test::WindowFixture fixture;
        const auto mayGoOn = std::make_shared<std::atomic<bool>>(false);
        fixture.document().setCompileStep(
            [usual = fixture.document().compileStep(), mayGoOn](Compiler& compiler, const Settings& settings,
                                                                const Task& task, const Document::FirstResult& send) {
                return usual(compiler, settings, task, [&](const SharedCompilation& first) {
                    for (send(first); !*mayGoOn; QThread::msleep(5)) {
                        task.checkpoint();
                    }
                });
            });
        fixture.window.openFile(pathText(test::caseNamed("nets/resnet_blocks").folder / "model.tflite"));
        QTRY_VERIFY(fixture.document().compilation() != nullptr);
        const SharedCompilation first = fixture.document().compilation();
        QVERIFY(fixture.document().job().isRunning() && !first->frontierIsWhole);
        QVERIFY(visibleButton(fixture.window, "Export…").isEnabled());

        *mayGoOn = true;
        fixture.settle();
        QVERIFY(fixture.document().compilation()->frontierIsWhole);
        QVERIFY(*fixture.document().compilation()->file == *first->file);
    }

    void aFailedExportCheckIsABannerAndTheDocumentSurvives()
    {
        test::WindowFixture fixture;
        fixture.document().setCompileStep(
            [](Compiler& compiler, const Settings& settings, const Task& task, const Document::FirstResult&) {
                ensure(!settings.conservative, "the command stream breaks a rule");
                return compiler.compile(settings, task);
            });
        fixture.open(test::residualNet());
        fixture.change([](Settings& settings) { settings.pins = {{PinKind::EndCascade, OperatorId{1}}}; });
        const SharedCompilation good = fixture.document().compilation();

        fixture.change([](Settings& settings) { settings.conservative = true; });
        QVERIFY2(fixture.banner().contains("breaks a rule") && fixture.banner().contains("report"),
                 qPrintable(fixture.banner()));
        QVERIFY(!visibleButton(fixture.window, "Export…").isEnabled());
        QCOMPARE(fixture.document().compilation(), good);

        fixture.press(Qt::Key_Z, Qt::ControlModifier);
        fixture.settle();
        QCOMPARE(fixture.banner(), QString());
        QVERIFY(visibleButton(fixture.window, "Export…").isEnabled());
        QVERIFY(*fixture.document().compilation()->file == *good->file);
    }

    void theLastOfManyRequestsWins()
    {
        test::WindowFixture fixture;
        fixture.open(test::residualNet());
        Tuning tuning = fixture.document().tuning();
        tuning.settings.strategy = Strategy::Performance;
        for (Bytes limit = 200'000; limit > 30'000; limit -= 5000) {
            tuning.settings.limit = limit;
            fixture.document().setTuning(tuning);
        }
        fixture.settle();
        QVERIFY(fixture.document().compilation()->settings == tuning.settings);
    }

    void aJobCancelsTheOlderAndReportsWhenSlow()
    {
        Job job;
        QSemaphore release;
        std::vector<int> results;
        const auto waitThenGive = [&release](int value) {
            return [&release, value](const Task& task) {
                task.report("Waiting");
                while (!release.tryAcquire(1, 5)) {
                    task.checkpoint();
                }
                return value;
            };
        };
        job.start(waitThenGive(1), [&](int value) { results.push_back(value); });
        QTRY_VERIFY(job.isSlow() && job.phase() == "Waiting");
        job.start(waitThenGive(2), [&](int value) { results.push_back(value); });
        release.release(2);
        QTRY_VERIFY(!job.isRunning());
        QCOMPARE(results, std::vector{2});

        QString crash;
        connect(&job, &Job::crashed, this, [&](const QString& message) { crash = message; });
        job.start([](const Task&) -> int { throw std::logic_error("a bug"); }, [](int) {});
        QTRY_COMPARE(crash, "a bug");
    }

    void layoutAndThemeAreRemembered()
    {
        for (const bool isFirstRun : {true, false}) {
            Theme::instance().setMode(ThemeMode::Light);
            test::WindowFixture fixture;
            fixture.window.restorePreferences();
            fixture.open(test::residualNet());
            QCOMPARE(fixture.window.view("layers")->isVisible(), isFirstRun);
            QCOMPARE(fixture.plot().widget()->grab().toImage().pixelColor(1, 1),
                     QColor(isFirstRun ? 0xFFFFFF : 0x1B1E23));
            fixture.press(Qt::Key_Q);
            Theme::instance().setMode(ThemeMode::Dark);
            QVERIFY(fixture.window.close());
        }
        Theme::instance().setMode(ThemeMode::System);
    }

    void theDesktopsSchemeIsHeardAsItChanges()
    {
        const QTemporaryDir folder;
        const QDBusServer portal("unix:dir=" + folder.path());
        std::optional<QDBusConnection> toWeir;
        connect(&portal, &QDBusServer::newConnection, this, [&](const QDBusConnection& peer) { toWeir = peer; });
        const DesktopScheme scheme(QDBusConnection::connectToPeer(portal.address(), "portal"), nullptr);
        QSignalSpy changes(&scheme, &DesktopScheme::changed);
        QTRY_VERIFY(toWeir.has_value());
        for (const auto& [key, value] : {std::pair{"color-scheme", 1U}, {"contrast", 1U}, {"color-scheme", 2U}}) {
            toWeir.value().send(QDBusMessage::createSignal("/org/freedesktop/portal/desktop",
                                                           "org.freedesktop.portal.Settings", "SettingChanged")
                                << QString("org.freedesktop.appearance") << QString(key)
                                << QVariant::fromValue(QDBusVariant(value)));
        }
        QTRY_COMPARE(changes.size(), 2);
        QVERIFY(changes[0][0].toBool() && !changes[1][0].toBool());
        QDBusConnection::disconnectFromPeer("portal");
    }

    void everyViewSavesInEveryFormat()
    {
        test::WindowFixture fixture;
        fixture.open(test::residualNet());
        for (const QString& name : ui::viewNames()) {
            fixture.window.revealView(name);
            fixture.settle();
            for (const auto& [suffix, mark] : {std::pair{".png", "PNG"}, {".pdf", "%PDF"}, {".svg", "<text"}}) {
                QFile file(pathText(fixture.path(name.toStdString() + suffix)));
                QVERIFY(savePicture(*fixture.window.view(name), file.fileName()));
                QVERIFY(file.open(QIODevice::ReadOnly));
                QVERIFY2(file.readAll().contains(mark), qPrintable(file.fileName()));
            }
        }
        QVERIFY(!savePicture(fixture.window, pathText(fixture.path("window.bmp"))));
    }

    void aSavedPictureStandsAlone()
    {
        test::WindowFixture fixture;
        fixture.open(test::residualNet());
        fixture.window.revealView("overview");
        QTRY_VERIFY_WITH_TIMEOUT(fixture.window.workspace().isSettled(), 120'000);
        QFile file(pathText(fixture.path("overview.svg")));
        QVERIFY(savePicture(*fixture.window.view("overview"), file.fileName()) && file.open(QIODevice::ReadOnly));
        const QByteArray drawing = file.readAll();
        for (const char* text : {"Overview: built.tflite", "Shared_Sram", "(logarithmic)", "Inference time"}) {
            QVERIFY2(drawing.contains(text), text);
        }
        for (const char* control : {"Other targets", "Integer I/O", "Cut at"}) {
            QVERIFY2(!drawing.contains(control), control);
        }
        QVERIFY(visibleButton(fixture.window, "Other targets").isEnabled());
    }

    void controlsHaveNamesAndKeysAreListed()
    {
        test::WindowFixture fixture;
        fixture.open(test::residualNet());
        for (const QString& view : ui::viewNames()) {
            for (const QWidget* widget : fixture.window.view(view)->findChildren<QWidget*>()) {
                const bool isInner = widget->window() != &fixture.window || widget->inherits("QTableCornerButton");
                if ((widget->focusPolicy() & Qt::TabFocus) != 0 && widget->focusProxy() == nullptr && !isInner) {
                    QVERIFY2(!widget->accessibleName().isEmpty() || !widget->property("text").toString().isEmpty(),
                             qPrintable(view + ' ' + widget->metaObject()->className()));
                }
            }
        }
        fixture.press(Qt::Key_Question);
        auto* keys = fixture.window.findChild<QDialog*>("keys");
        QVERIFY(keys != nullptr);
        const QList<QLabel*> labels = keys->findChildren<QLabel*>();
        for (const QString key : {"W", "Space", ",", "F5", "Ctrl+O", "Q", "Esc", "Ctrl+1", "Ctrl+6"}) {
            QVERIFY2(std::any_of(labels.begin(), labels.end(), [&](QLabel* label) { return label->text() == key; }),
                     qPrintable(key));
        }
    }

    void theProgramTakesScreenshots()
    {
        const QTemporaryDir folder;
        const QString picture = folder.filePath("window.png");
        QString errors;
        QCOMPARE(runWeir({"--example", "keyword_spotter", "--optimise", "Size", "--screenshot", picture, "--view",
                          "commands", "--theme", "dark", "--window-size", "1400x800"},
                         errors),
                 0);
        QCOMPARE(QImage(picture).size(), QSize(1400, 800));
        QVERIFY(QImage(picture).pixelColor(700, 2).lightness() < 100);
        QCOMPARE(runWeir({folder.filePath("absent.tflite"), "--screenshot", picture}, errors), 1);
        QVERIFY(errors.contains("absent.tflite"));
        QCOMPARE(runWeir({"--view", "grahp"}, errors), 2);
        QVERIFY(errors.contains("graph"));
    }
};

WEIR_TEST(TestStates)
#include "test_states.moc"
