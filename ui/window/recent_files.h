#pragma once

#include "base/units.h"

#include <QObject>
#include <QStringList>

#include <optional>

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

/// What it shows, in a few words.
[[nodiscard]] QString exampleSummary(const QString& name);

/// For one that shows cascades, which a schedule has only when SRAM is short.
[[nodiscard]] std::optional<Bytes> exampleSramBudget(const QString& name);

/// Writes an example to the user's data folder, where projects and command lines can refer to it. Returns its path.
[[nodiscard]] QString unpackExample(const QString& name);

} // namespace weir::ui
