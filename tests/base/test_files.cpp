#include "base/files.h"
#include "support/runner.h"

#include <QTemporaryDir>
#include <QTest>

using namespace weir;

class TestFiles : public QObject {
    Q_OBJECT

private slots:
    void replacesAFileAndLeavesNoDraft()
    {
        const QTemporaryDir folder;
        const std::filesystem::path path = folder.filePath("new/file").toStdString();
        QVERIFY(writeFile(path, Blob{1, 2, 3}));
        QVERIFY(writeFile(path, Blob{4}));
        QCOMPARE(readFile(path).value(), Blob{4});
        QCOMPARE(std::distance(std::filesystem::directory_iterator(path.parent_path()), {}), 1);
    }

    void errorsNameTheFile()
    {
        const QTemporaryDir folder;
        const std::string missing = folder.filePath("missing").toStdString();
        QVERIFY(readFile(missing).error().message.starts_with(missing));
        QVERIFY(!readFile(folder.path().toStdString()));
        QVERIFY(!writeFile(folder.path().toStdString(), Blob{1}));
    }
};

WEIR_TEST(TestFiles)
#include "test_files.moc"
