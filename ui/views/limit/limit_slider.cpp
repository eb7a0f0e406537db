#include "ui/views/limit/limit_slider.h"

#include "report/headline.h"
#include "report/text.h"
#include "ui/theme/text.h"
#include "ui/theme/theme.h"
#include "ui/widgets/painting.h"

#include <QMouseEvent>
#include <QPainter>
#include <QToolTip>

namespace weir::ui {
namespace {

constexpr int handleRadius = 7;
constexpr double snapPixels = 3;

/// With thinner stripes, if a lower limit would try them.
Bytes leastBytesOf(const FrontierPoints& frontier)
{
    return frontier.front().bytesWithThinnerStripes.value_or(frontier.front().sramBytes);
}

} // namespace

LimitSlider::LimitSlider(Tuner& tuner) : m_tuner(tuner)
{
    setObjectName("limitSlider");
    setAccessibleName("SRAM limit");
    setOrientation(Qt::Horizontal);
    setFocusPolicy(Qt::StrongFocus);
    setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Fixed);
    connect(&tuner.document(), &Document::opened, this, [this] { m_isScaledForCache.reset(); });
    tuner.observe(this, [this] { refresh(); });
}

void LimitSlider::refresh()
{
    const FrontierPoints& frontier = m_tuner.frontier();
    if (frontier.empty()) {
        finishDrag();
    } else if (!isSliderDown()) {
        fitScale(frontier);
    }
    setEnabled(!frontier.empty());
    // The range and the value are only for screen readers.
    const auto toInt = [](double bytes) { return static_cast<int>(std::min<double>(bytes, INT_MAX)); };
    setRange(0, toInt(m_scale.most));
    setValue(toInt(static_cast<double>(m_tuner.settings().effectiveLimit().value_or(INT_MAX))));
    update();
}

/// For one model the scale keeps still, so that a place on it keeps its meaning. It only grows, to hold every schedule.
void LimitSlider::fitScale(const FrontierPoints& frontier)
{
    const LimitScale wanted(leastBytesOf(frontier), frontier.back().sramBytes);
    const bool isCache = m_tuner.document().compilation()->settings.target.mode() == MemoryMode::DedicatedSram;
    if (std::exchange(m_isScaledForCache, isCache) != isCache) {
        m_scale = wanted;
    }
    if (static_cast<double>(leastBytesOf(frontier)) <= m_scale.least) {
        m_scale.least = std::min(m_scale.least, wanted.least);
    }
    if (static_cast<double>(frontier.back().sramBytes) >= m_scale.most) {
        m_scale.most = wanted.most;
    }
}

QRect LimitSlider::track() const
{
    return {handleRadius + 2, handleRadius - 1, width() - 2 * (handleRadius + 2), 6};
}

int LimitSlider::positionOf(Bytes bytes) const
{
    return track().left() + qRound(m_scale.fractionOf(bytes) * track().width());
}

Bytes LimitSlider::limitAt(int x) const
{
    const double length = track().width();
    return m_scale.limitAt((x - track().left()) / length, m_tuner.frontier(), snapPixels / length);
}

void LimitSlider::paintSchedules(QPainter& painter) const
{
    const QRect bar = track();
    const FrontierPoints& frontier = m_tuner.frontier();
    const QRect tooSmall(bar.topLeft(), QPoint(positionOf(leastBytesOf(frontier)) - 1, bar.bottom()));
    painter.fillRect(tooSmall, tint(colours().error, 0.2));
    hatch(painter, tooSmall, colours().error, true);
    const Budgets budgets = m_tuner.settings().effectiveBudgets();
    for (const FirmwareNeeds& schedule : m_tuner.frontierNeeds()) {
        painter.fillRect(positionOf(schedule.limitedBytes), bar.bottom() + 3, 1, 5,
                         isWithinMemoryBudgets(schedule, budgets) ? colours().mutedText : tint(colours().error, 0.55));
    }
    const int chosen = positionOf(m_tuner.document().compilation()->sramBytes());
    painter.fillRect(chosen - 1, bar.top(), 3, bar.height() + 8, colours().featureMap);
}

void LimitSlider::paintNumbers(QPainter& painter) const
{
    const int room = fontMetrics().horizontalAdvance("0000K") + 8;
    for (const Bytes size : m_scale.roundSizes(1.1 * room / track().width())) {
        const QRect label(positionOf(size) - room / 2, height() - fontMetrics().height(), room, fontMetrics().height());
        const QString text = size < 1024 ? QString::number(size) : QString::number(size / 1024.0) + 'K';
        if (rect().contains(label.adjusted(8, 0, -8, 0))) {
            drawFitting(painter, label, {text}, colours().mutedText, Qt::AlignHCenter);
        }
    }
}

void LimitSlider::paintEvent(QPaintEvent* /*event*/)
{
    QPainter painter(this);
    const QRect bar = track();
    painter.fillRect(bar, isEnabled() ? colours().border : tint(colours().border, 0.6));
    if (m_tuner.frontier().empty()) {
        return;
    }
    const std::optional<Bytes> limit = m_tuner.settings().effectiveLimit();
    const int handle = limit ? positionOf(*limit) : bar.right() + 1;
    // Beyond the SRAM budget the limit buys nothing, so the colour ends there.
    const Compilation& shown = *m_tuner.document().compilation();
    const std::optional<Bytes> budget = shown.settings.effectiveBudgets().sramBytes;
    const int reach =
        budget ? std::min(handle, positionOf(*budget - shown.needs.sramBytes + shown.sramBytes())) : handle;
    painter.fillRect(QRect(bar.topLeft(), QPoint(reach, bar.bottom())), tint(colours().featureMap, 0.6));
    paintSchedules(painter);
    paintNumbers(painter);

    const bool fits = !limit || *limit >= leastBytesOf(m_tuner.frontier());
    const QColor ring = fits ? colours().featureMap : colours().error;
    painter.setRenderHint(QPainter::Antialiasing);
    painter.setPen(QPen(ring, 2));
    painter.setBrush(isSliderDown() ? ring : hasFocus() ? tint(ring, 0.35) : colours().background);
    painter.drawEllipse(QPointF(handle + 0.5, bar.top() + bar.height() / 2.0), handleRadius, handleRadius);
}

void LimitSlider::mousePressEvent(QMouseEvent* event)
{
    if (event->button() == Qt::LeftButton) {
        setSliderDown(true);
        m_tuner.beginDrag();
        mouseMoveEvent(event);
    }
}

void LimitSlider::mouseMoveEvent(QMouseEvent* event)
{
    if (isSliderDown()) {
        m_tuner.dragLimitTo(limitAt(event->pos().x()));
    }
}

void LimitSlider::mouseReleaseEvent(QMouseEvent* event)
{
    if (event->button() == Qt::LeftButton) {
        finishDrag();
        update();
    }
}

void LimitSlider::finishDrag()
{
    if (isSliderDown()) {
        setSliderDown(false);
        m_tuner.endDrag();
    }
}

void LimitSlider::keyPressEvent(QKeyEvent* event)
{
    const int all = static_cast<int>(m_tuner.frontier().size());
    const std::map<int, int> places = {{Qt::Key_Left, -1},   {Qt::Key_Down, -1},     {Qt::Key_Right, 1},
                                       {Qt::Key_Up, 1},      {Qt::Key_PageDown, -5}, {Qt::Key_PageUp, 5},
                                       {Qt::Key_Home, -all}, {Qt::Key_End, all}};
    const auto found = places.find(event->key());
    event->setAccepted(found != places.end());
    if (event->isAccepted()) {
        m_tuner.stepSchedule(found->second);
    }
}

void LimitSlider::wheelEvent(QWheelEvent* event)
{
    m_wheelAngle += event->angleDelta().y();
    if (const int notches = m_wheelAngle / QWheelEvent::DefaultDeltasPerStep; notches != 0) {
        m_wheelAngle %= QWheelEvent::DefaultDeltasPerStep;
        m_tuner.stepSchedule(notches);
    }
}

QString LimitSlider::toolTipAt(int x) const
{
    const FrontierPoints& frontier = m_tuner.frontier();
    if (frontier.empty()) {
        if (const SharedCompilation& shown = m_tuner.document().compilation(); shown && !shown->frontierIsWhole) {
            return "The other schedules have not been found yet.";
        }
        return m_tuner.canTune() ? "There are no schedules to choose from."
                                 : "A compiled file cannot be tuned. Open its source model.";
    }
    const Bytes limit = limitAt(x);
    if (limit < frontier.front().sramBytes && frontier.front().bytesWithThinnerStripes) {
        return QString("This limit tries thinner stripes, which take more flash and need about %1 at least.")
            .arg(qString(report::kibPhrase(leastBytesOf(frontier))));
    }
    if (limit < frontier.front().sramBytes) {
        return "No schedule fits in less than " + exactBytesText(frontier.front().sramBytes) + '.';
    }
    const FirmwareNeeds needs = m_tuner.frontierNeeds()[choosePoint(frontier, Strategy::Performance, limit)];
    const bool isAllowed = isWithinMemoryBudgets(needs, m_tuner.settings().effectiveBudgets());
    return QString("The fastest within %1 needs %2 in all, and takes %3.%4")
        .arg(qString(report::roundKibPhrase(limit)), qString(report::kibPhrase(needs.sramBytes)),
             qString(report::inferenceTimePhrase(needs)), isAllowed ? "" : " It is over a budget.");
}

bool LimitSlider::event(QEvent* event)
{
    if (event->type() == QEvent::ToolTip) {
        const auto* help = static_cast<QHelpEvent*>(event);
        QToolTip::showText(help->globalPos(), toolTipAt(help->pos().x()), this);
        return true;
    }
    return QAbstractSlider::event(event);
}

} // namespace weir::ui
