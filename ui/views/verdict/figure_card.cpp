#include "ui/views/verdict/figure_card.h"

#include "report/budgets.h"
#include "report/measured_verdict.h"
#include "ui/theme/text.h"
#include "ui/theme/theme.h"
#include "ui/views/verdict/budget_field.h"
#include "ui/widgets/card.h"
#include "ui/widgets/painting.h"

#include <QPainter>
#include <QPainterPath>

namespace weir::ui {
namespace {

constexpr int cardSide = 13;
constexpr int cardTop = 7;
constexpr int barHeight = 6;
constexpr double valueScale = 2;

QString figureTitle(Resource resource)
{
    return resource == Resource::Sram ? "SRAM" : resource == Resource::Time ? "Time" : "Flash";
}

/// The layer that takes the most time or flash.
Subject costliestLayer(const analyse::Analysis& analysis, Resource resource)
{
    const auto costOf = [&](const analyse::Layer& layer) {
        return resource == Resource::Flash ? static_cast<double>(layer.weightBytes)
               : layer.cpuTime             ? layer.cpuTime->seconds
                                           : analysis.secondsOf(layer.cycles);
    };
    const auto most = std::ranges::max_element(analysis.layers, {}, costOf);
    return most == analysis.layers.end() ? Subject() : LayerId{static_cast<int>(most - analysis.layers.begin())};
}

} // namespace

FigureCard::FigureCard(Tuner& tuner, Resource resource)
    : m_tuner(tuner), m_resource(resource), m_field(new BudgetField(tuner, resource, this))
{
    setObjectName(qString(report::nameOf(resource)) + "Figure");
    setAttribute(Qt::WA_Hover);
    setCursor(Qt::PointingHandCursor);
    setFocusPolicy(Qt::TabFocus);
    setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Minimum);
    connect(this, &QAbstractButton::clicked, this, &FigureCard::showCause);
    connect(&tuner.document(), &Document::statusChanged, this, qOverload<>(&QWidget::update));
    tuner.observe(this, [this] { refresh(); });
}

QSize FigureCard::sizeHint() const
{
    return {fontMetrics().averageCharWidth() * 46, valueRow().bottom() + barHeight + 13};
}

QSize FigureCard::minimumSizeHint() const
{
    return {fontMetrics().averageCharWidth() * 34, sizeHint().height()};
}

QRect FigureCard::valueRow() const
{
    return {cardSide, cardTop + fontMetrics().height(), width() - 2 * cardSide,
            QFontMetrics(boldFont(valueScale)).height()};
}

void FigureCard::resizeEvent(QResizeEvent* /*event*/)
{
    m_field->move(width() - cardSide - m_field->width(), valueRow().center().y() + 1 - m_field->height() / 2);
}

void FigureCard::refresh()
{
    const Document& document = m_tuner.document();
    const SharedCompilation& compilation = document.compilation();
    m_figure = compilation ? report::headlineFigureOf(*compilation, m_resource) : report::HeadlineFigure();
    m_budget = compilation ? budgetOf(compilation->settings, m_resource) : std::nullopt;
    m_isOver = compilation && (compilation->exceeds(m_resource) ||
                               (m_resource == Resource::Sram && compilation->exceeds(Resource::Limit)));
    m_change = compilation && document.baseline()
                   ? qString(report::changePhrase(document.baseline()->needs, compilation->needs, m_resource))
                   : "";
    const board::SharedMeasurement measurement = m_tuner.workspace().boardLog().measurement();
    m_isMeasured = m_resource == Resource::Time && measurement && measurement->total;
    if (m_isMeasured) {
        m_figure = report::withMeasuredTime(m_figure, *compilation, measurement.get());
    }
    setText((figureTitle(m_resource) + ' ' + qString(m_figure.qualifier + ' ' + m_figure.value)).simplified());
    setAccessibleDescription(qString(m_figure.parts));
    const QString cause = m_resource == Resource::Sram   ? "what sets the peak"
                          : m_resource == Resource::Time ? "the slowest layer"
                                                         : "the layer with the most weights";
    setToolTip(compilation ? plainToolTip(qString(m_figure.explanation) + "\nClick to see " + cause + '.') : "");
    update();
}

void FigureCard::showCause()
{
    Workspace& workspace = m_tuner.workspace();
    const SharedCompilation compilation = m_tuner.document().compilation();
    if (!compilation) {
        return;
    }
    workspace.revealView("inspector");
    if (m_resource == Resource::Sram) {
        workspace.selection().selectPeak();
    } else {
        workspace.revealView("layers");
        workspace.selection().select(costliestLayer(compilation->analysis, m_resource));
    }
}

void FigureCard::paintEvent(QPaintEvent* /*event*/)
{
    QPainter painter(this);
    const QColor outline = hasFocus()     ? colours().text
                           : underMouse() ? tint(colours().featureMap, 0.7)
                                          : tint(colours().border, 0.75);
    paintCard(painter, rect(), colours().background, outline);

    QRect heading(cardSide, cardTop, width() - 2 * cardSide, fontMetrics().height());
    painter.setFont(boldFont());
    drawElided(painter, heading, figureTitle(m_resource), colours().text);
    heading.setLeft(heading.left() + painter.fontMetrics().horizontalAdvance(figureTitle(m_resource)) + 9);
    painter.setFont(m_isMeasured ? boldFont() : font());
    painter.setPen(m_isMeasured ? colours().featureMap : colours().mutedText);
    painter.drawText(heading, Qt::AlignVCenter,
                     painter.fontMetrics().elidedText(qString(m_figure.parts), Qt::ElideRight, heading.width()));

    const Document& document = m_tuner.document();
    const bool isOutdated = document.isStale() && (!document.job().isRunning() || document.job().isSlow());
    painter.setOpacity(isOutdated ? 0.4 : 1);
    paintValue(painter);
    paintBar(painter);
}

void FigureCard::paintValue(QPainter& painter) const
{
    const QFont large = boldFont(valueScale);
    QPoint place(cardSide, valueRow().top() + QFontMetrics(large).ascent());
    const auto write = [&](const QString& text, const QFont& font, const QColor& ink) {
        if (!text.isEmpty()) {
            painter.setFont(font);
            painter.setPen(ink);
            painter.drawText(place, text);
            place.rx() += painter.fontMetrics().horizontalAdvance(text) + 6;
        }
    };
    const QString value = m_figure.value.empty() ? "–" : qString(m_figure.value);
    const QColor ink = m_isOver ? colours().error : colours().text;
    write(qString(m_figure.qualifier), font(), colours().mutedText);
    write(value.section(' ', 0, 0), large, ink);
    write(value.section(' ', 1), boldFont(1.2), ink);

    const int end = m_field->x() - 6;
    if (place.x() + fontMetrics().horizontalAdvance(m_change) <= end) {
        write(m_change, font(), m_change.startsWith('+') ? colours().error : colours().rolling);
    }
    painter.setFont(font());
    drawFitting(painter, QRect(place.x(), m_field->y(), end - place.x(), m_field->height()), {"budget", "of"},
                colours().mutedText, Qt::AlignRight);
}

/// It spans the budget or, if that is missed, the need, with a mark where the budget ends.
void FigureCard::paintBar(QPainter& painter) const
{
    const QRectF track(cardSide, height() - barHeight - 10, width() - 2 * cardSide, barHeight);
    QPainterPath whole;
    whole.addRoundedRect(track, barHeight / 2.0, barHeight / 2.0);
    painter.setRenderHint(QPainter::Antialiasing);
    painter.fillPath(whole, tint(colours().border, 0.45));
    if (!m_budget) {
        return;
    }
    const auto xOf = [&](double amount) {
        return track.left() + track.width() * amount / std::max(*m_budget, m_figure.amount);
    };
    const auto fillTo = [&](double amount, const QColor& colour) {
        painter.setClipRect(QRectF(track.left(), 0, xOf(amount) - track.left(), height()));
        painter.fillPath(whole, colour);
        painter.setClipping(false);
    };
    if (m_figure.amount > *m_budget) {
        fillTo(m_figure.amount, colours().error);
        fillTo(*m_budget, tint(colours().error, 0.45));
        painter.fillRect(QRectF(qRound(xOf(*m_budget)) - 1, track.top() - 2, 2, barHeight + 4), colours().text);
        return;
    }
    const QColor colour = m_figure.isLowerBound ? colours().weights : colours().rolling;
    fillTo(m_figure.amount, tint(colour, 0.5));
    fillTo(m_figure.amount - m_figure.secondPart, colour);
}

} // namespace weir::ui
