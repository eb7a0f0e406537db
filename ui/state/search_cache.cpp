#include "ui/state/search_cache.h"

namespace weir::ui {
namespace {

FrontierNeeds searchFor(Compiler& compiler, const FrontierKey& settings, const Task& task)
{
    return findFrontierNeeds(compiler, settings, task).value_or(FrontierNeeds{});
}

std::optional<Assessment> searchFor(Compiler& compiler, const Settings& settings, const Task& task)
{
    const Result<Assessment> assessment = compiler.assess(settings, task);
    return assessment ? std::optional(*assessment) : std::nullopt;
}

} // namespace

FrontierKey::FrontierKey(Settings settings) : Settings(std::move(settings))
{
    strategy = Strategy::Performance;
    limit.reset();
    budgets = {};
}

template <typename Key, typename Value>
SearchCache<Key, Value>::SearchCache(Document& document, QObject* parent) : SearchSignals(parent), m_document(document)
{
    connect(&document, &Document::modelChanged, this, [this] {
        abandon();
        m_known.clear();
    });
    connect(&document, &Document::tuningChanged, this, [this](const Tuning& previous) {
        if (Key(previous.settings) != Key(m_document.tuning().settings)) {
            abandon();
        }
    });
    connect(&document, &Document::compilationChanged, this, [this] {
        if (const SharedCompilation& compilation = m_document.compilation();
            compilation && !compilation->isInspection) {
            startNext();
        }
    });
    connect(&m_job, &Job::crashed, this, [this](const QString& message) {
        m_document.showBug("searching in the background", message);
        finish({});
    });
}

template <typename Key, typename Value>
std::shared_ptr<const Value> SearchCache<Key, Value>::find(const Key& key)
{
    std::shared_ptr<const Value> value = known(key);
    if (!value && m_document.compiler() && std::find(m_queue.begin(), m_queue.end(), key) == m_queue.end()) {
        m_queue.push_back(key);
        startNext();
    }
    return value;
}

template <typename Key, typename Value>
std::shared_ptr<const Value> SearchCache<Key, Value>::known(const Key& key) const
{
    const auto entry = std::find_if(m_known.rbegin(), m_known.rend(), [&](const auto& e) { return e.first == key; });
    return entry == m_known.rend() ? nullptr : entry->second;
}

template <typename Key, typename Value>
void SearchCache<Key, Value>::remember(const Key& key, Value value)
{
    // Far more than are ever shown at once, so nothing in use is searched for twice.
    const std::size_t most = 256 + key.pins.size();
    if (!known(key)) {
        m_known.emplace_back(key, std::make_shared<const Value>(std::move(value)));
    }
    if (m_known.size() > most) {
        m_known.pop_front();
    }
}

template <typename Key, typename Value>
void SearchCache<Key, Value>::startNext()
{
    if (m_job.isRunning() || m_queue.empty() || m_document.isStale()) {
        return;
    }
    m_job.start([compiler = m_document.compiler(),
                 key = m_queue.front()](const Task& task) { return searchFor(*compiler, key, task); },
                [this](const Value& value) { finish(value); });
}

template <typename Key, typename Value>
void SearchCache<Key, Value>::finish(Value value)
{
    remember(m_queue.front(), std::move(value));
    m_queue.pop_front();
    startNext();
    Q_EMIT found();
}

template <typename Key, typename Value>
void SearchCache<Key, Value>::abandon()
{
    m_job.cancel();
    m_queue.clear();
}

template class SearchCache<FrontierKey, FrontierNeeds>;
template class SearchCache<Settings, std::optional<Assessment>>;

} // namespace weir::ui
