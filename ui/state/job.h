#pragma once

#include "base/task.h"
#include "ui/state/workers.h"

#include <QObject>
#include <QTimer>

namespace weir::ui {

/// Runs work off the UI thread. The newest request cancels the older, whose result is dropped.
class Job : public QObject {
    Q_OBJECT

public:
    explicit Job(QObject* parent = nullptr);
    ~Job() override;

    /// Calls `work(task)` on a worker, then `done(result)` on this object's thread. `work` must own all that it reads.
    template <typename Work, typename Done>
    void start(Work work, Done done)
    {
        launch([work = std::move(work), done = std::move(done)](const Task& task) -> Delivery {
            auto result = std::make_shared<decltype(work(task))>(work(task));
            return [result, done] { done(std::move(*result)); };
        });
    }

    /// Calls `work(task, send)`. What that passes to `send` goes to `partly` on this object's thread, ahead of the
    /// result.
    template <typename Work, typename Partly, typename Done>
    void start(Work work, Partly partly, Done done)
    {
        const auto send = [this, partly, request = m_request + 1](const auto& part) {
            post(request, [partly, part] { partly(part); });
        };
        start([work = std::move(work), send](const Task& task) { return work(task, send); }, std::move(done));
    }

    void cancel();

    [[nodiscard]] bool isRunning() const { return m_running; }

    /// Whether it has been running for 200 ms: long enough to tell the user.
    [[nodiscard]] bool isSlow() const { return m_slow; }
    [[nodiscard]] const QString& phase() const { return m_phase; }
    [[nodiscard]] double fraction() const { return m_fraction; }

Q_SIGNALS:
    /// Any of the four properties above.
    void changed();

    /// The work threw, which is a bug of ours.
    void crashed(const QString& message);

    void posted(QPrivateSignal);

private:
    using Delivery = std::function<void()>;

    void launch(std::function<Delivery(const Task&)> work);
    [[nodiscard]] Task::Listener progressListener();
    void post(int request, Delivery delivery);
    void deliver();
    void stop();

    QTimer m_slowTimer;
    Task m_task;
    int m_request = 0;
    bool m_running = false;
    bool m_slow = false;
    QString m_phase;
    double m_fraction = 0;

    std::mutex m_mailMutex;
    std::vector<std::pair<int, Delivery>> m_mail; ///< From the workers, by request.
    Workers m_workers;                            ///< Last, so that they end before what they use.
};

} // namespace weir::ui
