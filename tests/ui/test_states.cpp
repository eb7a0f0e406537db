#include "base/files.h"
#include "base/invariant.h"
#include "stage.h"
#include "support/cases.h"
#include "support/model_builder.h"
#include "support/runner.h"
#include "ui/theme/desktop_scheme.h"
#include "ui/theme/text.h"
#include "ui/theme/theme.h"
#include "ui/window/pictures.h"
#include "ui/window/recent_files.h"

#include <QAbstractButton>
#include <QAbstractItemView>
#include <QDBusConnection>
#include <QDBusMessage>
#include <QDBusServer>
#include <QDBusVariant>
#include <QDialog>
#include <QDropEvent>
#include <QLabel>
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
        test::Stage stage;
        QVERIFY(!stage.window.view("timeline")->isVisible());
        QAbstractButton& example = visibleButton(stage.window, "keyword_spotter");
        stage.click(example, example.rect().center());
        stage.settle();
        QVERIFY(stage.document().canExport());
        QVERIFY(stage.window.view("timeline")->isVisible());
        QCOMPARE(stage.window.recentFiles().paths().front(), pathText(stage.document().path()));
    }

    void aDroppedFileOpensUnlessVetoed()
    {
        test::Stage stage;
        bool allowed = false;
        stage.window.addVeto([&] { return std::exchange(allowed, true); });
        QMimeData data;
        data.setUrls({QUrl::fromLocalFile(
            pathText(std::filesystem::absolute(test::caseNamed("nets/reshape_chain").folder / "model.tflite")))});
        for (const bool opens : {false, true}) {
            QDragEnterEvent enter({9, 9}, Qt::CopyAction, &data, Qt::LeftButton, {});
            QDropEvent drop({9, 9}, Qt::CopyAction, &data, Qt::LeftButton, {});
            QCoreApplication::sendEvent(&stage.window, &enter);
            QCoreApplication::sendEvent(&stage.window, &drop);
            QTest::qWait(10);
            stage.settle();
            QCOMPARE(stage.document().compilation() != nullptr, opens);
        }
    }

    void aBadFileKeepsTheLastResult()
    {
        test::Stage stage;
        stage.open(test::residualNet());
        const SharedCompilation good = stage.document().compilation();
        QVERIFY(writeFile(stage.path("notes.tflite"), std::string_view("not a model at all")));
        stage.window.openFile(pathText(stage.path("notes.tflite")));
        stage.settle();
        QVERIFY(stage.banner().contains("notes.tflite"));
        stage.document().setTarget({.configFiles = {stage.path("missing.ini")}});
        QVERIFY(stage.banner().contains("missing.ini"));
        QCOMPARE(stage.document().compilation(), good);
        QVERIFY(stage.document().canExport());
    }

    void whatDoesNotFitOffersTheMinimum()
    {
        test::Stage stage;
        stage.open(test::residualNet());
        const Bytes least = stage.document().compilation()->sramBytes();
        stage.change([](Settings& settings) { settings.limit = 1024; });
        QVERIFY(stage.banner().contains(exactBytesText(least)));
        QVERIFY(!stage.document().canExport());
        QAbstractButton& button = visibleButton(stage.window, "Use minimum");
        stage.click(button, button.rect().center());
        stage.settle();
        QVERIFY(stage.document().choices().settings.limit == least);
        QVERIFY(stage.document().canExport());
        QCOMPARE(stage.banner(), QString());
    }

    void floatAndCompiledFilesSayWhatTheyAre()
    {
        test::Stage stage;
        stage.open(test::caseNamed("nets/all_float").folder / "model.tflite");
        QVERIFY(stage.banner().contains("full integer quantisation"));

        stage.open(test::residualNet());
        QVERIFY(writeFile(stage.path("compiled.tflite"), *stage.document().compilation()->file));
        const int kernels = stage.analysis().totals.kernels;
        stage.open(stage.path("compiled.tflite"));
        QVERIFY(stage.banner().startsWith("Already compiled for U55-128"));
        QVERIFY(!stage.document().canExport());
        QCOMPARE(stage.analysis().totals.kernels, kernels);
        QVERIFY(!stage.partOf<GraphView>("graph").scene().frames().empty());
    }

    void aChangedFileReloadsAgainstItsPast()
    {
        test::Stage stage;
        stage.open(test::residualNet());
        for (const int depth : {8, 24}) {
            ModelBuilder net;
            const Model smaller = net.finish({net.conv(net.input({1, 8, 8, 8}), depth)});
            const SharedCompilation previous = stage.document().compilation();
            QVERIFY(writeFile(stage.document().path(), *test::loadBuilt(smaller)->file));
            QTRY_VERIFY_WITH_TIMEOUT(stage.document().baseline() == previous && !stage.document().isStale(), 60'000);
            QCOMPARE(stage.analysis().layers.front().shape.back(), depth);
            QVERIFY(stage.plot().tracks()->baseline.has_value());
        }
    }

    void aChangeDuringALoadIsNotDropped()
    {
        test::Stage stage;
        ui::Document& document = stage.document();
        const std::filesystem::path path = stage.path("changing.tflite");
        const auto write = [&](int depth) {
            ModelBuilder net;
            return writeFile(path, *test::loadBuilt(net.finish({net.conv(net.input({1, 8, 8, 8}), depth)}))->file);
        };
        const auto shows = [&](int depth) {
            return !document.isStale() && stage.analysis().layers.front().shape.back() == depth;
        };
        QVERIFY(write(8));
        // The chooser runs after the file has been read, and before it is watched.
        document.open(path, [&](const Model&) { return write(16).map([&] { return document.choices(); }); });
        QTRY_VERIFY_WITH_TIMEOUT(shows(16), 60'000);

        // A reload falls due while another file is being opened, in vain. Only a load clears that error.
        QStringList errors;
        const QObject listener;
        connect(&document, &ui::Document::statusChanged, &listener, [&] { errors << document.error(); });
        document.open(stage.path("absent.tflite"));
        document.reload();
        QTRY_VERIFY_WITH_TIMEOUT(errors.join("").contains("absent.tflite") && document.error().isEmpty(), 60'000);
        QVERIFY(shows(16));
    }

    void aCancelledResultIsMarkedStale()
    {
        test::Stage stage;
        stage.open(test::residualNet());
        Choices choices = stage.document().choices();
        choices.settings.conservative = true;
        stage.document().setChoices(choices);
        QVERIFY(!stage.document().canExport());
        stage.document().cancel();
        QVERIFY(stage.banner().contains("out of date"));
        visibleButton(stage.window, "Compile").click();
        stage.settle();
        QVERIFY(stage.document().compilation()->settings.conservative);
    }

    void slowWorkShowsTheGraphItsPhaseAndCancel()
    {
        test::Stage stage;
        stage.document().setCompileStep([](Compiler&, const Settings&, const Task& task) -> Result<SharedCompilation> {
            while (true) {
                task.report("Searching", 0.4);
                QThread::msleep(5);
            }
        });
        stage.window.openFile(pathText(test::caseNamed("nets/resnet_blocks").folder / "model.tflite"));
        QWidget& card = *stage.window.view("timeline")->findChild<QWidget*>("progress");
        QTRY_VERIFY(card.isVisible() && card.findChild<QLabel*>()->text() == "Searching…");
        QCOMPARE(card.findChild<QProgressBar*>()->value(), 40);
        QVERIFY(!stage.partOf<GraphView>("graph").scene().layout().nodes.empty());

        QAbstractButton& cancel = visibleButton(card, "Cancel");
        stage.click(cancel, cancel.rect().center());
        QVERIFY(!card.isVisible() && !stage.document().job().isRunning());
        QCOMPARE(stage.banner(), "The model has not been compiled.");
    }

    void aFailedExportCheckIsABannerAndTheDocumentSurvives()
    {
        test::Stage stage;
        stage.document().setCompileStep([](Compiler& compiler, const Settings& settings, const Task& task) {
            ensure(!settings.conservative, "the command stream breaks a rule");
            return compiler.compile(settings, task);
        });
        stage.open(test::residualNet());
        stage.change([](Settings& settings) { settings.pins = {{PinKind::EndCascade, OperatorId{1}}}; });
        const SharedCompilation good = stage.document().compilation();

        stage.change([](Settings& settings) { settings.conservative = true; });
        QVERIFY2(stage.banner().contains("breaks a rule") && stage.banner().contains("report"),
                 qPrintable(stage.banner()));
        QVERIFY(!visibleButton(stage.window, "Export…").isEnabled());
        QCOMPARE(stage.document().compilation(), good);

        stage.press(Qt::Key_Z, Qt::ControlModifier);
        stage.settle();
        QCOMPARE(stage.banner(), QString());
        QVERIFY(visibleButton(stage.window, "Export…").isEnabled());
        QVERIFY(*stage.document().compilation()->file == *good->file);
    }

    void theLastOfManyRequestsWins()
    {
        test::Stage stage;
        stage.open(test::residualNet());
        Choices choices = stage.document().choices();
        choices.settings.strategy = Strategy::Performance;
        for (Bytes limit = 200'000; limit > 30'000; limit -= 5000) {
            choices.settings.limit = limit;
            stage.document().setChoices(choices);
        }
        stage.settle();
        QVERIFY(stage.document().compilation()->settings == choices.settings);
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
            test::Stage stage;
            stage.window.restorePreferences();
            stage.open(test::residualNet());
            QCOMPARE(stage.window.view("layers")->isVisible(), isFirstRun);
            QCOMPARE(stage.plot().widget()->grab().toImage().pixelColor(1, 1),
                     QColor(isFirstRun ? 0xFFFFFF : 0x1B1E23));
            stage.press(Qt::Key_Q);
            Theme::instance().setMode(ThemeMode::Dark);
            QVERIFY(stage.window.close());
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
        test::Stage stage;
        stage.open(test::residualNet());
        for (const QString& name : stage.window.viewNames()) {
            stage.window.revealView(name);
            stage.settle();
            for (const auto& [suffix, mark] : {std::pair{".png", "PNG"}, {".pdf", "%PDF"}, {".svg", "<text"}}) {
                QFile file(pathText(stage.path(name.toStdString() + suffix)));
                QVERIFY(savePicture(*stage.window.view(name), file.fileName()));
                QVERIFY(file.open(QIODevice::ReadOnly));
                QVERIFY2(file.readAll().contains(mark), qPrintable(file.fileName()));
            }
        }
        QVERIFY(!savePicture(stage.window, pathText(stage.path("window.bmp"))));
    }

    void controlsHaveNamesAndKeysAreListed()
    {
        test::Stage stage;
        stage.open(test::residualNet());
        for (const QString& view : stage.window.viewNames()) {
            for (const QWidget* widget : stage.window.view(view)->findChildren<QWidget*>()) {
                const bool isInner = widget->window() != &stage.window || widget->inherits("QTableCornerButton");
                if ((widget->focusPolicy() & Qt::TabFocus) != 0 && widget->focusProxy() == nullptr && !isInner) {
                    QVERIFY2(!widget->accessibleName().isEmpty() || !widget->property("text").toString().isEmpty(),
                             qPrintable(view + ' ' + widget->metaObject()->className()));
                }
            }
        }
        stage.press(Qt::Key_Question);
        auto* keys = stage.window.findChild<QDialog*>("keys");
        QVERIFY(keys != nullptr);
        const QList<QLabel*> labels = keys->findChildren<QLabel*>();
        for (const QString key : {"W", "Space", ",", "F5", "Ctrl+O", "Q", "Esc"}) {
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
