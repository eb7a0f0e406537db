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

    void aSetIsWrittenWholeOrNotAtAll()
    {
        const QTemporaryDir folder;
        const std::filesystem::path path = folder.path().toStdString();
        const auto entries = [&] { return std::distance(std::filesystem::recursive_directory_iterator(path), {}); };
        const Blob fresh = {2};
        QVERIFY(writeFile(path / "a", Blob{1}));
        // A name twice, a file where another's folder must be, the reverse, and a name that is too long.
        for (const std::string& last :
             {std::string("new/../a"), std::string("new"), std::string("a/b"), std::string(300, 'x')}) {
            QVERIFY(!writeFiles({{path / "a", fresh}, {path / "new/deep/b", fresh}, {path / last, fresh}}));
            QCOMPARE(readFile(path / "a").value(), Blob{1});
            QCOMPARE(entries(), 1);
        }
        QVERIFY(writeFiles({{path / "a", fresh}, {path / "new/b", fresh}}));
        QCOMPARE(readFile(path / "a").value(), fresh);
        QCOMPARE(readFile(path / "new/b").value(), fresh);
        QCOMPARE(entries(), 3);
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
