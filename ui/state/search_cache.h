#pragma once

#include "compiler/frontier_needs.h"
#include "ui/state/document.h"

#include <deque>

namespace weir::ui {

using FrontierPoints = std::vector<FrontierPoint>;

/// Settings less all that only chooses among the schedules.
struct FrontierKey : Settings {
    FrontierKey(Settings settings);
};

/// A template cannot have signals.
class SearchSignals : public QObject {
    Q_OBJECT

public:
    using QObject::QObject;

Q_SIGNALS:
    void found();
};

/// Results that the document's compilation does not hold, found one at a time while its own compiler rests.
template <typename Key, typename Value>
class SearchCache : public SearchSignals {
public:
    SearchCache(Document& document, QObject* parent);

    /// Null until it is known; then found() is emitted, and this should be asked again. Empty if the search failed.
    [[nodiscard]] std::shared_ptr<const Value> find(const Key& key);

    /// The same, but it starts no search.
    [[nodiscard]] std::shared_ptr<const Value> known(const Key& key) const;

    [[nodiscard]] bool isBusy() const { return m_job.isRunning() || (!m_queue.empty() && !m_document.isStale()); }

private:
    void remember(const Key& key, Value value);
    void startNext();
    void finish(Value value);
    void abandon();

    Document& m_document;
    std::deque<std::pair<Key, std::shared_ptr<const Value>>> m_known;
    std::deque<Key> m_queue; ///< The first is the job's, while that runs.
    Job m_job;
};

using FrontierCache = SearchCache<FrontierKey, FrontierNeeds>;
using AssessmentCache = SearchCache<Settings, std::optional<Assessment>>;

} // namespace weir::ui
