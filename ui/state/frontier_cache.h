#pragma once

#include "ui/state/document.h"

#include <deque>

namespace weir::ui {

using FrontierPoints = std::vector<FrontierPoint>;

/// Frontiers for settings other than the document's, found one at a time while its own compiler rests.
class FrontierCache : public QObject {
    Q_OBJECT

public:
    FrontierCache(Document& document, QObject* parent);

    /// Null until it is known; then found() is emitted, and this should be asked again. Empty if the search failed.
    [[nodiscard]] std::shared_ptr<const FrontierPoints> find(const SearchSettings& settings);

    [[nodiscard]] bool isBusy() const { return m_job.isRunning() || (!m_queue.empty() && !m_document.isStale()); }

Q_SIGNALS:
    void found();

private:
    [[nodiscard]] std::shared_ptr<const FrontierPoints> known(const SearchSettings& search) const;
    void remember(const SearchSettings& search, FrontierPoints frontier);
    void startNext();
    void finish(FrontierPoints frontier);
    void abandon();

    Document& m_document;
    std::deque<std::pair<SearchSettings, std::shared_ptr<const FrontierPoints>>> m_known;
    std::deque<SearchSettings> m_queue; ///< The first is the job's, while that runs.
    Job m_job;
};

} // namespace weir::ui
