#include "ui/state/board_log.h"

#include "base/files.h"
#include "ui/theme/text.h"

namespace weir::ui {
namespace {

Result<BoardLog::Reading> completedReading(BoardLog::Reading reading)
{
    if (!reading.log) {
        Result<Blob> bytes = readFile(reading.path);
        if (!bytes) {
            return fail(bytes.error());
        }
        reading.log = share(std::move(*bytes));
    }
    Result<board::Measurement> measurement = board::measure(*reading.compilation, *reading.log);
    if (!measurement) {
        return fail("{}: {}.", reading.path.filename().string(), measurement.error().message);
    }
    reading.measurement = std::make_shared<const board::Measurement>(std::move(*measurement));
    return reading;
}

} // namespace

BoardLog::BoardLog(Document& document) : m_document(document)
{
    connect(&document, &Document::opened, this, [this] {
        // The views are about to hear of the new model.
        m_job.cancel();
        m_awaited.clear();
        m_latest.reset();
    });
    connect(&document, &Document::compilationChanged, this, &BoardLog::follow);
    connect(&m_job, &Job::crashed, this,
            [this](const QString& message) { m_document.showBug("reading a board's log", message); });
}

void BoardLog::open(const std::filesystem::path& path, bool showsVerdict)
{
    if (!m_document.model() || (m_document.isStale() && !m_document.job().isRunning())) {
        m_document.showError(pathText(path.filename()) + " is taken for a board test's log. First " +
                             (m_document.model() ? "compile" : "open") +
                             " the model or the project that the test was written for.");
        return;
    }
    m_awaited = path;
    m_showsVerdict = showsVerdict;
    follow();
}

void BoardLog::forget()
{
    m_job.cancel();
    m_awaited.clear();
    m_latest.reset();
    Q_EMIT changed();
}

board::SharedMeasurement BoardLog::measurement() const
{
    return m_latest && m_latest->compilation == m_document.compilation() ? m_latest->measurement : nullptr;
}

bool BoardLog::isOutdated() const
{
    const SharedCompilation& shown = m_document.compilation();
    if (!m_latest || shown == m_latest->compilation) {
        return false;
    }
    const Compilation& tested = *m_latest->compilation;
    const auto partOf = [](const Compilation& one) { return one.isPte() ? one.model->ptePart->phrase() : ""; };
    return !shown || shown->program.accelerator != tested.program.accelerator || *shown->file != *tested.file ||
           partOf(*shown) != partOf(tested);
}

void BoardLog::follow()
{
    if (!m_awaited.empty() && !m_document.isStale()) {
        read({.path = std::exchange(m_awaited, {})});
    } else if (m_latest && !m_job.isRunning() && !isOutdated() && !measurement()) {
        read(*m_latest);
    }
}

void BoardLog::read(Reading reading)
{
    const bool isNew = !reading.log;
    reading.compilation = m_document.compilation();
    m_job.start([reading](const Task& /*task*/) { return completedReading(reading); },
                [this, isNew](Result<Reading> result) {
                    if (!result) {
                        m_document.showError(qString(result.error().message));
                        // The last log may have missed a compilation meanwhile.
                        isNew ? follow() : forget();
                        return;
                    }
                    m_latest = std::move(*result);
                    Q_EMIT changed();
                    if (isNew) {
                        m_document.showError({});
                    }
                    if (isNew && m_showsVerdict) {
                        Q_EMIT verdictWanted();
                    }
                    follow();
                });
}

} // namespace weir::ui
