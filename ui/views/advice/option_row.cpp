#include "ui/views/advice/option_row.h"

#include "report/advice.h"
#include "report/headline.h"
#include "report/text.h"
#include "ui/theme/text.h"
#include "ui/widgets/flat_button.h"

#include <QGridLayout>
#include <QLabel>
#include <QPainter>

namespace weir::ui {
namespace {

QString inColour(const QString& text, const QColor& colour)
{
    return QString("<span style='color:%1'>%2</span>").arg(colour.name(), text.toHtmlEscaped().replace(' ', "&nbsp;"));
}

/// SRAM always, and each other figure that the option moves or leaves over its budget.
QString resultHtml(const Assessment& result, const Assessment& present)
{
    QStringList parts;
    const auto add = [&](const QString& name, const std::string& value, const std::string& change, bool isOver) {
        const QColor ink = change.starts_with('+') ? colours().mutedText : colours().rolling;
        parts << inColour(name + ' ', colours().mutedText) +
                     inColour(qString(value), isOver ? colours().error : colours().text) +
                     inColour(change.empty() ? "" : ' ' + qString(change), ink);
    };
    const auto exceeds = [&](Resource resource) {
        return std::ranges::count(result.shortfalls, resource, &Shortfall::resource) > 0;
    };
    const auto changeOf = [&](Resource resource) {
        return report::changePhrase(present.needs, result.needs, resource);
    };
    const auto isNoticeable = [](double before, double after) { return std::abs(after - before) > 0.01 * before; };
    add("SRAM", report::kibPhrase(result.needs.sramBytes), changeOf(Resource::Sram),
        exceeds(Resource::Sram) || exceeds(Resource::Limit));
    add("Time", report::inferenceTimePhrase(result.needs), changeOf(Resource::Time), exceeds(Resource::Time));
    if (exceeds(Resource::Flash) ||
        isNoticeable(amountOf(present.needs, Resource::Flash), amountOf(result.needs, Resource::Flash))) {
        add("Flash", report::kibPhrase(result.needs.flashBytes), changeOf(Resource::Flash), exceeds(Resource::Flash));
    }
    if (present.fits() && result.smallest.sramBytes != result.needs.sramBytes &&
        isNoticeable(amountOf(present.smallest, Resource::Sram), amountOf(result.smallest, Resource::Sram))) {
        add("Least SRAM", report::kibPhrase(result.smallest.sramBytes),
            report::changePhrase(present.smallest, result.smallest, Resource::Sram), false);
    }
    return parts.join("&nbsp;&nbsp;&nbsp; ");
}

/// Nothing where the present settings do as well.
QString standingHtml(const advise::Option& option, const Assessment& present)
{
    const Assessment& result = option.result;
    if (!result.fits()) {
        return inColour("Still over", colours().error);
    }
    if (result.missingKernels > 0) {
        return inColour("Will not run", colours().error);
    }
    if (present.fits()) {
        return present.missingKernels > 0 ? inColour("Runs", colours().rolling) : "";
    }
    if (budgetOf(option.settings, Resource::Time) && result.needs.cpu.untimedOperators > 0) {
        return inColour("Time unknown", colours().mutedText);
    }
    const bool isOverLimitInAll = !budgetOf(option.settings, Resource::Sram) &&
                                  result.needs.sramBytes > option.settings.effectiveLimit().value_or(INT64_MAX);
    return isOverLimitInAll ? inColour("The plan fits", colours().mutedText) : inColour("Fits", colours().rolling);
}

QLabel* wrapping(QLabel* label)
{
    label->setWordWrap(true);
    label->setMinimumWidth(1);
    return label;
}

QLabel* richLabel(const QString& html)
{
    auto* label = new QLabel(html);
    label->setTextFormat(Qt::RichText);
    return label;
}

} // namespace

OptionRow::OptionRow(int rank, const advise::Option& option, const advise::Option& present)
{
    const bool solvesIt = rank == 1 && option.result.fits() && option.result.missingKernels == 0 &&
                          (!present.result.fits() || present.result.missingKernels > 0);
    m_apply = new FlatButton(solvesIt ? FlatButton::Look::Primary : FlatButton::Look::Outline, "Apply");
    m_apply->setObjectName("apply" + QString::number(rank));
    m_apply->setToolTip(plainToolTip("With weirc, " + qString(report::flagChangesPhrase(present, option))));
    setObjectName("option" + QString::number(rank));

    QLabel* number = plainLabel(QString::number(rank));
    number->setFont(boldFont());
    number->setForegroundRole(QPalette::PlaceholderText);
    number->setMinimumWidth(12);
    QLabel* title = wrapping(plainLabel(qString(report::titleOf(option))));
    title->setObjectName("optionTitle");
    title->setFont(boldFont());
    m_apply->setAccessibleName("Apply: " + title->text());
    QLabel* standing = richLabel(standingHtml(option, present.result));
    standing->setFont(boldFont());
    QLabel* result = wrapping(richLabel(resultHtml(option.result, present.result)));
    result->setObjectName("optionResult");

    auto* grid = new QGridLayout(this);
    grid->setContentsMargins(10, 8, 10, 8);
    grid->setHorizontalSpacing(8);
    grid->setVerticalSpacing(2);
    grid->addWidget(number, 0, 0, Qt::AlignTop);
    grid->addWidget(title, 0, 1);
    grid->addWidget(standing, 0, 2, Qt::AlignTop);
    grid->addWidget(result, 1, 1, 1, 2);
    if (const QString asks = qString(report::asksOf(option)); !asks.isEmpty()) {
        QLabel* label = wrapping(plainLabel(asks));
        label->setForegroundRole(QPalette::PlaceholderText);
        grid->addWidget(label, 2, 1, 1, 2);
    }
    grid->addWidget(m_apply, 0, 3, -1, 1, Qt::AlignTop);
    grid->setColumnStretch(1, 1);
}

void OptionRow::paintEvent(QPaintEvent* /*event*/)
{
    QPainter(this).fillRect(10, 0, width() - 20, 1, tint(colours().border, 0.5));
}

} // namespace weir::ui
