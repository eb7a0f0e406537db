#pragma once

#include "settings/project.h"

#include <QDateTime>
#include <QLockFile>

namespace weir::ui {

/// A copy of unsaved tuning in the user's data folder. Its window holds a lock on it, so an autosave that can be locked
/// is one that a crash has left behind.
class Autosave {
public:
    /// A new one, which has no files until it is written.
    Autosave();

    /// Those that no running window holds, newest first.
    [[nodiscard]] static std::vector<std::shared_ptr<Autosave>> orphans();

    /// `origin` is the project file that the changes belong to, if there is one.
    [[nodiscard]] Result<> write(const Project& project, const QString& origin);
    void discard();

    [[nodiscard]] Result<LoadedProject> read() const;
    [[nodiscard]] QString origin() const;
    [[nodiscard]] QDateTime time() const;

private:
    explicit Autosave(const QString& stem);

    QString m_projectFile;
    QString m_originFile;
    QLockFile m_lock;
};

} // namespace weir::ui
