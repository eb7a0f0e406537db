#pragma once

#include "board/measurement.h"
#include "ui/state/document.h"

namespace weir::ui {

/// The board test's log that the user has brought back. It is read again for each compilation with the same bytes.
class BoardLog : public QObject {
    Q_OBJECT

public:
    struct Reading {
        std::filesystem::path path;
        SharedBlob log;
        SharedCompilation compilation;
        board::SharedMeasurement measurement;
    };

    explicit BoardLog(Document& document);

    /// Waits for a compile that is under way. If the log is refused, shows why and keeps the last.
    void open(const std::filesystem::path& path, bool showsVerdict = true);
    void forget();

    /// Of the compilation on show; null if there is none.
    [[nodiscard]] board::SharedMeasurement measurement() const;

    /// It outlasts its export, since what it says of the board still holds, and Undo may bring the export back.
    [[nodiscard]] const std::optional<Reading>& latest() const { return m_latest; }

    /// Whether the latest is of other bytes than those on show.
    [[nodiscard]] bool isOutdated() const;

    [[nodiscard]] bool isBusy() const { return m_job.isRunning(); }

Q_SIGNALS:
    void changed();

    /// After changed(), for a log that the user has just given.
    void verdictWanted();

private:
    void follow();
    void read(Reading reading);

    Document& m_document;
    std::filesystem::path m_awaited; ///< To be read once there is a result.
    bool m_showsVerdict = true;
    std::optional<Reading> m_latest;
    Job m_job;
};

} // namespace weir::ui
