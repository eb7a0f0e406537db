#include "ui/project/draft.h"

#include "base/files.h"
#include "ui/theme/text.h"

#include <QDir>
#include <QStandardPaths>
#include <QUuid>

namespace weir::ui {
namespace {

QDir draftFolder()
{
    return {QStandardPaths::writableLocation(QStandardPaths::AppDataLocation) + "/unsaved"};
}

} // namespace

Draft::Draft() : Draft(draftFolder().filePath(QUuid::createUuid().toString(QUuid::WithoutBraces))) {}

Draft::Draft(const QString& stem)
    : m_projectFile(stem + ".weir"), m_originFile(stem + ".origin"), m_lock(stem + ".lock")
{
    // A lock is stale when its process is gone, and never for its age.
    m_lock.setStaleLockTime(0);
}

std::vector<std::shared_ptr<Draft>> Draft::orphans()
{
    std::vector<std::shared_ptr<Draft>> found;
    for (const QFileInfo& file : draftFolder().entryInfoList({"*.weir"}, QDir::Files, QDir::Time)) {
        const std::shared_ptr<Draft> draft(new Draft(file.dir().filePath(file.completeBaseName())));
        if (draft->m_lock.tryLock(0)) {
            found.push_back(draft);
        }
    }
    return found;
}

Result<> Draft::write(const Project& project, const QString& origin)
{
    if (!m_lock.isLocked() && !(draftFolder().mkpath(".") && m_lock.tryLock(0))) {
        return fail("cannot write in {}", draftFolder().path().toStdString());
    }
    const Result<> noted =
        origin == this->origin() ? Result<>() : writeFile(pathFrom(m_originFile), origin.toStdString());
    return noted.and_then([&] { return saveProject(m_projectFile.toStdString(), project); });
}

void Draft::discard()
{
    if (m_lock.isLocked()) {
        QFile::remove(m_projectFile);
        QFile::remove(m_originFile);
        m_lock.unlock();
    }
}

Result<LoadedProject> Draft::read() const
{
    return loadProject(m_projectFile.toStdString());
}

QString Draft::origin() const
{
    const Blob bytes = readFile(pathFrom(m_originFile)).value_or(Blob{});
    return qString(std::string(bytes.begin(), bytes.end()));
}

QDateTime Draft::time() const
{
    return QFileInfo(m_projectFile).lastModified();
}

} // namespace weir::ui
