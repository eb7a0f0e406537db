#include "ui/state/job.h"

#include "ui/theme/text.h"

#include <chrono>

namespace weir::ui {

Job::Job(QObject* parent) : QObject(parent)
{
    connect(this, &Job::posted, this, &Job::deliver, Qt::QueuedConnection);
    m_slowTimer.setSingleShot(true);
    m_slowTimer.setInterval(200);
    connect(&m_slowTimer, &QTimer::timeout, this, [this] {
        m_slow = true;
        Q_EMIT changed();
    });
}

Job::~Job()
{
    m_task.cancel();
}

void Job::cancel()
{
    if (m_running) {
        m_task.cancel();
        stop();
        Q_EMIT changed();
    }
}

void Job::launch(std::function<Delivery(const Task&)> work)
{
    m_task.cancel();

    ++m_request;
    m_task = Task(progressListener());
    if (!m_running) {
        m_slowTimer.start();
    }
    m_running = true;
    m_workers.offer([this, work = std::move(work), task = m_task, request = m_request] {
        Delivery delivery;
        try {
            delivery = work(task);
        } catch (const Cancelled&) {
            return;
        } catch (const std::exception& error) {
            delivery = [this, message = qString(error.what())] { Q_EMIT crashed(message); };
        }
        post(request, [this, delivery] {
            stop();
            delivery();
            Q_EMIT changed();
        });
    });
    Q_EMIT changed();
}

Task::Listener Job::progressListener()
{
    using Clock = std::chrono::steady_clock;
    auto nextReport = std::make_shared<std::atomic<Clock::time_point>>();
    return [this, nextReport, request = m_request](std::string_view phase, double fraction) {
        // Inner loops report far more often than a screen can show.
        const Clock::time_point now = Clock::now();
        if (fraction > 0 && now < nextReport->load()) {
            return;
        }
        nextReport->store(now + std::chrono::milliseconds(30));
        post(request, [this, text = qString(phase), fraction] {
            m_phase = text;
            m_fraction = fraction;
            Q_EMIT changed();
        });
    };
}

void Job::post(int request, Delivery delivery)
{
    const std::scoped_lock lock(m_mailMutex);
    m_mail.emplace_back(request, std::move(delivery));
    Q_EMIT posted(QPrivateSignal());
}

void Job::deliver()
{
    std::unique_lock lock(m_mailMutex);
    const auto mail = std::exchange(m_mail, {});
    lock.unlock();
    for (const auto& [request, delivery] : mail) {
        if (request == m_request && m_running) {
            delivery();
        }
    }
}

void Job::stop()
{
    m_running = false;
    m_slow = false;
    m_slowTimer.stop();
    m_phase.clear();
    m_fraction = 0;
}

} // namespace weir::ui
