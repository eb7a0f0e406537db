#include "ui/state/frontier_cache.h"

namespace weir::ui {

FrontierCache::FrontierCache(Document& document, QObject* parent) : QObject(parent), m_document(document)
{
    connect(&document, &Document::modelChanged, this, [this] {
        abandon();
        m_known.clear();
    });
    connect(&document, &Document::tuningChanged, this, [this](const Tuning& previous) {
        if (searchKeyOf(previous.settings) != searchKeyOf(m_document.tuning().settings)) {
            abandon();
        }
    });
    connect(&document, &Document::compilationChanged, this, [this] {
        if (const SharedCompilation& compilation = m_document.compilation();
            compilation && !compilation->isInspection) {
            remember(searchKeyOf(compilation->settings), compilation->frontier);
            startNext();
        }
    });
    connect(&m_job, &Job::crashed, this, [this](const QString& message) {
        m_document.showBug("searching in the background", message);
        finish({});
    });
}

std::shared_ptr<const FrontierPoints> FrontierCache::find(const SearchSettings& settings)
{
    const SearchSettings search = searchKeyOf(settings);
    std::shared_ptr<const FrontierPoints> frontier = known(search);
    if (!frontier && m_document.compiler() && std::find(m_queue.begin(), m_queue.end(), search) == m_queue.end()) {
        m_queue.push_back(search);
        startNext();
    }
    return frontier;
}

std::shared_ptr<const FrontierPoints> FrontierCache::known(const SearchSettings& search) const
{
    const auto entry = std::find_if(m_known.rbegin(), m_known.rend(), [&](const auto& e) { return e.first == search; });
    return entry == m_known.rend() ? nullptr : entry->second;
}

void FrontierCache::remember(const SearchSettings& search, FrontierPoints frontier)
{
    // Far more than are ever shown at once, so nothing in use is searched for twice.
    const std::size_t most = 256 + search.pins.size();
    if (!known(search)) {
        m_known.emplace_back(search, std::make_shared<const FrontierPoints>(std::move(frontier)));
    }
    if (m_known.size() > most) {
        m_known.pop_front();
    }
}

void FrontierCache::startNext()
{
    if (m_job.isRunning() || m_queue.empty() || m_document.isStale()) {
        return;
    }
    m_job.start([compiler = m_document.compiler(),
                 search = m_queue.front()](const Task& task) { return compiler->sweep(search, task); },
                [this](const Result<FrontierPoints>& frontier) { finish(frontier.value_or(FrontierPoints{})); });
}

void FrontierCache::finish(FrontierPoints frontier)
{
    remember(m_queue.front(), std::move(frontier));
    m_queue.pop_front();
    startNext();
    Q_EMIT found();
}

void FrontierCache::abandon()
{
    m_job.cancel();
    m_queue.clear();
}

} // namespace weir::ui
