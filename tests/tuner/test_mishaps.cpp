#include "base/files.h"
#include "child.h"
#include "support/cases.h"
#include "support/runner.h"
#include "ui/theme/text.h"
#include "ui/window/recovery.h"
#include "user.h"

#include <QDir>
#include <QMessageBox>
#include <QStandardPaths>
#include <QStringEncoder>
#include <QTest>

#include <sys/resource.h>

#include <csignal>

using namespace weir;

namespace {

/// While it lives, this process can write no byte to any file.
class FullDisk {
public:
    FullDisk()
    {
        std::signal(SIGXFSZ, SIG_IGN);
        getrlimit(RLIMIT_FSIZE, &m_before);
        const rlimit nothing = {0, m_before.rlim_max};
        setrlimit(RLIMIT_FSIZE, &nothing);
    }

    ~FullDisk() { setrlimit(RLIMIT_FSIZE, &m_before); }

private:
    rlimit m_before{};
};

QStringList draftFiles()
{
    return QDir(QStandardPaths::writableLocation(QStandardPaths::AppDataLocation) + "/unsaved").entryList({"*.weir"});
}

} // namespace

/// Crashes, disks, editors and locales.
class TestMishaps : public QObject {
    Q_OBJECT

    std::unique_ptr<test::User> m_user;
    QString m_model;
    QString m_project;

private Q_SLOTS:
    void init()
    {
        const test::Case example = test::caseNamed("nets/cascade_conv_chain");
        m_user = std::make_unique<test::User>(example.folder / "model.tflite");
        m_model = m_user->path("мои модели/模型 1.tflite");
        m_project = m_user->path("мои модели/réglé 1.weir");
        QVERIFY(writeFile(ui::pathFrom(m_model), *example.model()->file));
        Project project{.modelPath = m_model.toStdString()};
        project.limit = 90'000;
        QVERIFY(saveProject(m_project.toStdString(), project));
        m_user->window().openFile(m_project);
        QCOMPARE(m_user->result().settings.limit, 90'000);
    }

    void cleanup()
    {
        QVERIFY(m_user->wasAskedAll());
        m_user.reset();
    }

    void tuningIsOfferedAgainAfterAKill()
    {
        test::Child other(
            {WEIR_PROGRAM, m_project.toStdString(), "--arena-cache-size", "80K", "--pin", "end-cascade:1"});
        QTRY_COMPARE_WITH_TIMEOUT(draftFiles().size(), 1, 120'000);
        QVERIFY(ui::Autosave::orphans().empty());
        other.kill();

        test::User& user = *m_user;
        ui::Recovery recovery(user.window());
        user.willAnswer(QMessageBox::Cancel);
        QVERIFY(!recovery.offerAutosaves());
        user.willAnswer(QMessageBox::Open);
        QVERIFY(recovery.offerAutosaves());
        QVERIFY(user.result().settings.limit == 81'920 && user.settings().pins.size() == 1);
        QVERIFY(user.window().isWindowModified());
        QCOMPARE(loadProject(m_project.toStdString()).value().project.limit, 90'000);

        user.press(QKeySequence::Save);
        QCOMPARE(loadProject(m_project.toStdString()).value().project.limit, 81'920);
        QTRY_VERIFY(draftFiles().isEmpty());
    }

    void aDraftLastsOnlyAsLongAsItsChanges()
    {
        auto recovery = std::make_unique<ui::Recovery>(m_user->window());
        m_user->type("limitField", "70K");
        QTRY_COMPARE(draftFiles().size(), 1);
        m_user->press(QKeySequence::Undo);
        QTRY_VERIFY(draftFiles().isEmpty());
        m_user->type("limitField", "70K");
        QTRY_COMPARE(draftFiles().size(), 1);
        recovery.reset();
        QVERIFY(draftFiles().isEmpty());
    }

    void aFullDiskLosesNeitherTheOldFilesNorTheTuning()
    {
        test::User& user = *m_user;
        user.exportFiles();
        const std::filesystem::path exported = ui::pathFrom(user.path("exported/模型 1_vela.tflite"));
        const Blob oldExport = test::bytesAt(exported);
        const Blob oldProject = test::bytesAt(ui::pathFrom(m_project));
        const QStringList files = QDir(user.path("exported")).entryList(QDir::Files | QDir::Hidden);
        user.click("Size");
        {
            const FullDisk full;
            user.willAnswer(QMessageBox::Save);
            user.window().close();
            user.willAnswer(QMessageBox::Yes);
            user.exportFiles();
        }
        QVERIFY(user.window().isVisible() && user.window().isWindowModified());
        QVERIFY2(user.document().error().startsWith("The project was not saved"), qPrintable(user.document().error()));
        QVERIFY2(user.textOf("problem").endsWith("No file was changed."), qPrintable(user.textOf("problem")));
        QVERIFY(test::bytesAt(exported) == oldExport && test::bytesAt(ui::pathFrom(m_project)) == oldProject);
        QCOMPARE(QDir(user.path("exported")).entryList(QDir::Files | QDir::Hidden), files);

        user.willAnswer(QMessageBox::Yes);
        user.click("export");
        const Blob wanted = *user.result().file;
        QVERIFY(test::bytesAt(exported) == wanted && wanted != oldExport);
    }

    void nothingIsWrittenOverAnInput()
    {
        test::User& user = *m_user;
        const Blob model = test::bytesAt(ui::pathFrom(m_model));
        QVERIFY(QDir().mkpath(user.path("exported")) && QFile::link(m_model, user.path("exported/模型 1_vela.tflite")));
        user.exportFiles();
        QVERIFY2(user.textOf("problem").contains("is the open model"), qPrintable(user.textOf("problem")));
        QTest::keyClick(&user.find("exportDialog"), Qt::Key_Escape);

        QVERIFY(QFile::remove(m_project) && QFile::link(m_model, m_project));
        user.press(QKeySequence::Save);
        QVERIFY2(user.document().error().contains("is the open model"), qPrintable(user.document().error()));
        QVERIFY(test::bytesAt(ui::pathFrom(m_model)) == model);
    }

    void aProjectSurvivesEditors()
    {
        const Settings clean = m_user->settings();
        const Blob bytes = test::bytesAt(ui::pathFrom(m_project));
        const QString text = ui::qString(std::string(bytes.begin(), bytes.end())).replace("\n", "\r\n");
        for (const auto encoding : {QStringEncoder::Utf8, QStringEncoder::Utf16LE, QStringEncoder::Utf16BE}) {
            const QByteArray saved = QStringEncoder(encoding, QStringEncoder::Flag::WriteBom).encode(text);
            QVERIFY(writeFile(ui::pathFrom(m_project), saved.toStdString()));
            const std::shared_ptr<const Model> before = m_user->document().model();
            m_user->window().openFile(m_project);
            QVERIFY(m_user->result().settings == clean && m_user->document().model() != before);
        }
    }

    void aTimeBudgetTakesTheLocalesDecimalComma()
    {
        test::User& user = *m_user;
        const ui::FrontierPoints frontier = user.result().frontier;
        const double between = user.result().analysis.secondsOf((frontier[0].cycles + frontier[1].cycles) / 2);
        const QLocale usual;
        user.click("Size");
        QLocale::setDefault(QLocale(QLocale::German));
        user.type("timeBudget", QLocale().toString(between * 1e3, 'f', 6) + " ms");
        QLocale::setDefault(usual);
        QCOMPARE(user.result().chosen, 1);
    }
};

WEIR_TEST(TestMishaps)
#include "test_mishaps.moc"
