#include "workbench.h"

#include "base/files.h"
#include "base/invariant.h"
#include "support/cases.h"

#include <QDirIterator>
#include <QProcess>

namespace weir::test {
namespace {

QByteArray contentAt(const std::filesystem::path& path)
{
    const Blob bytes = bytesAt(path);
    return {reinterpret_cast<const char*>(bytes.data()), std::ssize(bytes)};
}

} // namespace

Workbench::Workbench(const char* caseName)
{
    write("m.tflite", caseFile(caseName));
}

Outcome Workbench::weirc(const QString& line) const
{
    return shell("exec weirc " + line);
}

Outcome Workbench::shell(const QString& script) const
{
    QProcessEnvironment environment = QProcessEnvironment::systemEnvironment();
    environment.insert("PATH", QFileInfo(WEIRC_PATH).path() + ':' + environment.value("PATH"));
    QProcess process;
    process.setProcessEnvironment(environment);
    process.setWorkingDirectory(m_folder.path());
    process.start("sh", {"-c", script});
    const bool hasExited = process.waitForFinished(-1) && process.exitStatus() == QProcess::NormalExit;
    return {hasExited ? process.exitCode() : -1, process.readAllStandardOutput(), process.readAllStandardError()};
}

void Workbench::write(const QString& name, const QByteArray& content) const
{
    ensure(writeFile(m_folder.filePath(name).toStdString(), content.toStdString()).has_value(),
           "a file can be written");
}

QByteArray Workbench::read(const QString& name) const
{
    return contentAt(m_folder.filePath(name).toStdString());
}

QStringList Workbench::files() const
{
    QStringList names;
    for (QDirIterator file(m_folder.path(), QDir::Files | QDir::Hidden, QDirIterator::Subdirectories);
         file.hasNext();) {
        names.append(QDir(m_folder.path()).relativeFilePath(file.next()));
    }
    names.sort();
    return names;
}

QByteArray caseFile(const char* caseName)
{
    return contentAt(caseNamed(caseName).folder / "model.tflite");
}

} // namespace weir::test
