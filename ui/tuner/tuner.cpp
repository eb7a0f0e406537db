#include "ui/tuner/tuner.h"

#include "ui/widgets/controls.h"

#include <QAction>
#include <QStatusBar>

namespace weir::ui {

Tuner::Tuner(MainWindow& window)
    : QObject(&window), m_window(window), m_history(new History(document(), this)),
      m_sweeps(new Sweeps(document(), this))
{
    window.addBusyCheck([this] { return m_sweeps->isBusy(); });
}

const Frontier& Tuner::frontier() const
{
    static const Frontier empty;
    const SharedCompilation& compilation = document().compilation();
    return compilation && compilation->analysis.totals.npuRegions > 0 ? compilation->frontier : empty;
}

void Tuner::edit(const std::function<void(Settings&)>& change) const
{
    Choices choices = document().choices();
    change(choices.settings);
    document().setChoices(choices);
}

void Tuner::beginDrag() const
{
    m_history->beginGesture();
    workspace().selection().holdAxes(true);
}

void Tuner::endDrag() const
{
    m_history->endGesture();
    workspace().selection().holdAxes(false);
}

void Tuner::dragLimitTo(Bytes limit) const
{
    edit([&](Settings& settings) {
        settings.limit = limit;
        settings.strategy = settings.strategy == Strategy::Size ? Strategy::Performance : settings.strategy;
    });
}

void Tuner::adopt(const FrontierPoint& point) const
{
    edit([&](Settings& settings) {
        settings.limit = point.sramBytes;
        settings.strategy = Strategy::Performance;
    });
}

void Tuner::stepSchedule(int places) const
{
    const Frontier& points = frontier();
    if (points.empty()) {
        return;
    }
    // From the settings, not from the result, so that quick presses add up while it is still being compiled.
    const std::optional<Bytes> limit = settings().effectiveLimit();
    const bool fits = !limit || *limit >= points.front().sramBytes;
    const int present = fits ? choosePoint(points, settings().strategy, limit) : -1;
    adopt(points[std::clamp(present + places, 0, static_cast<int>(points.size()) - 1)]);
}

void Tuner::observe(QObject* observer, const std::function<void()>& refresh) const
{
    connect(&document(), &Document::choicesChanged, observer, refresh);
    connect(&document(), &Document::compilationChanged, observer, refresh);
    connect(&document(), &Document::baselineChanged, observer, refresh);
    refresh();
}

QAction* Tuner::addAction(MainWindow::Menu menu, const QString& text, const QString& key, const QString& icon,
                          const std::function<void()>& act) const
{
    QAction* action = makeAction(&m_window, text, key, icon);
    connect(action, &QAction::triggered, this, act);
    m_window.addMenuAction(menu, action);
    return action;
}

void Tuner::announce(const QString& message) const
{
    constexpr int milliseconds = 8000;
    m_window.statusBar()->showMessage(message, milliseconds);
}

} // namespace weir::ui
