#include "ui/state/autosave.h"

#include "base/files.h"
#include "ui/theme/text.h"

#include <QDir>
#include <QStandardPaths>
#include <QUuid>

namespace weir::ui {
namespace {

QDir autosaveFolder()
{
    return {QStandardPaths::writableLocation(QStandardPaths::AppDataLocation) + "/unsaved"};
}

} // namespace

Autosave::Autosave() : Autosave(autosaveFolder().filePath(QUuid::createUuid().toString(QUuid::WithoutBraces))) {}

Autosave::Autosave(const QString& stem)
    : m_projectFile(stem + ".weir"), m_originFile(stem + ".origin"), m_lock(stem + ".lock")
{
    // A lock is stale when its process is gone, and never for its age.
    m_lock.setStaleLockTime(0);
}

std::vector<std::shared_ptr<Autosave>> Autosave::orphans()
{
    std::vector<std::shared_ptr<Autosave>> found;
    for (const QFileInfo& file : autosaveFolder().entryInfoList({"*.weir"}, QDir::Files, QDir::Time)) {
        const std::shared_ptr<Autosave> autosave(new Autosave(file.dir().filePath(file.completeBaseName())));
        if (autosave->m_lock.tryLock(0)) {
            found.push_back(autosave);
        }
    }
    return found;
}

Result<> Autosave::write(const Project& project, const QString& origin)
{
    if (!m_lock.isLocked() && !(autosaveFolder().mkpath(".") && m_lock.tryLock(0))) {
        return fail("cannot write in {}", autosaveFolder().path().toStdString());
    }
    const Result<> noted =
        origin == this->origin() ? Result<>() : writeFile(pathFrom(m_originFile), origin.toStdString());
    return noted.and_then([&] { return saveProject(m_projectFile.toStdString(), project); });
}

void Autosave::discard()
{
    if (m_lock.isLocked()) {
        QFile::remove(m_projectFile);
        QFile::remove(m_originFile);
        m_lock.unlock();
    }
}

Result<LoadedProject> Autosave::read() const
{
    return loadProject(m_projectFile.toStdString());
}

QString Autosave::origin() const
{
    const Blob bytes = readFile(pathFrom(m_originFile)).value_or(Blob{});
    return qString(std::string(bytes.begin(), bytes.end()));
}

QDateTime Autosave::time() const
{
    return QFileInfo(m_projectFile).lastModified();
}

} // namespace weir::ui
