#pragma once

#include <QObject>
#include <QStringList>

namespace weir::ui {

class RecentFiles : public QObject {
public:
    using QObject::QObject;

    /// Those that still exist, newest first.
    [[nodiscard]] QStringList paths() const;
    void add(const QString& path);

    /// For a run that should leave no trace, such as one that takes a screenshot.
    void stopRecording() { m_records = false; }

private:
    bool m_records = true;
};

/// The models that are built into the program, such as "keyword".
[[nodiscard]] QStringList exampleNames();

/// Writes an example to the user's data folder, where projects and command lines can refer to it. Returns its path.
[[nodiscard]] QString unpackExample(const QString& name);

} // namespace weir::ui
