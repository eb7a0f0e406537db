#include "ui/views/verdict/budget_field.h"

#include "report/budgets.h"
#include "report/headline.h"
#include "settings/setting_table.h"
#include "settings/text.h"
#include "ui/theme/text.h"

#include <QLocale>
#include <QRegularExpression>

namespace weir::ui {
namespace {

QString budgetName(Resource resource)
{
    return resource == Resource::Sram ? "SRAM budget" : qString(report::nameOf(resource)) + " budget";
}

/// Beyond what the flag takes, a field takes what it shows, "2,048 KiB", and a small number in that unit.
QString sizeForFlag(QString text)
{
    constexpr double mostKib = 4096;
    static const QRegularExpression thousands(R"((?<=\d),(?=\d{3}(?!\d)))");
    text.remove(thousands);
    const std::optional<double> bare = parseReal(text.toStdString());
    return bare && *bare > 0 && *bare <= mostKib ? text + 'K' : text;
}

/// Likewise "30 fps", a bare number of milliseconds, and the locale's decimal comma.
QString timeForFlag(QString text)
{
    static const QRegularExpression rate(R"(^([\d.]+)\s*(fps|hz)$)", QRegularExpression::CaseInsensitiveOption);
    text.replace(QLocale().decimalPoint(), ".").replace("μ", "µ");
    if (const double perSecond = rate.match(text).captured(1).toDouble(); perSecond > 0) {
        // To four digits, so that projects and command lines hold 33.33ms.
        return QString::number(1e3 / perSecond, 'g', 4) + "ms";
    }
    return parseReal(text.toStdString()) ? text + "ms" : text;
}

/// `budgets` with one of them as typed, or without it if nothing is.
Result<Budgets> withTypedBudget(const Budgets& budgets, Resource resource, const QString& text)
{
    Project project;
    project.budgets = budgets;
    if (!text.isEmpty()) {
        const QString value = resource == Resource::Time ? timeForFlag(text) : sizeForFlag(text);
        return settingWithFlag(report::flagOf(resource))
            .and_then([&](const Setting* setting) { return setting->field.set(project, value.toStdString()); })
            .map([&] { return project.budgets; });
    }
    if (resource == Resource::Time) {
        project.budgets.seconds.reset();
    } else {
        (resource == Resource::Sram ? project.budgets.sramBytes : project.budgets.flashBytes).reset();
    }
    return project.budgets;
}

} // namespace

BudgetField::BudgetField(Tuner& tuner, Resource resource, QWidget* parent)
    : QLineEdit(parent), m_tuner(tuner), m_resource(resource)
{
    setObjectName(qString(report::nameOf(resource)) + "Budget");
    setAccessibleName(budgetName(resource));
    setPlaceholderText("none");
    setAlignment(Qt::AlignRight);
    setTextMargins(2, 0, 2, 0);
    setFixedSize(fontMetrics().horizontalAdvance("00,000.0 KiB") + 12, fontMetrics().height() + 9);
    connect(this, &QLineEdit::editingFinished, this, &BudgetField::apply);
    tuner.observe(this, [this] { refresh(); });
}

void BudgetField::focusInEvent(QFocusEvent* event)
{
    QLineEdit::focusInEvent(event);
    // After the click that brought the focus, so that typing replaces the budget.
    QTimer::singleShot(0, this, [this] {
        if (hasFocus() && !isModified()) {
            selectAll();
        }
    });
}

void BudgetField::refresh()
{
    const Document& document = m_tuner.document();
    // A compiled file for another accelerator has none of the board's budgets.
    const Settings& settings = document.isStale() ? m_tuner.settings() : document.compilation()->settings;
    const std::optional<double> budget = budgetOf(settings, m_resource);
    if (!isModified()) {
        setText(budget ? qString(report::budgetPhrase(m_resource, *budget)) : "");
    }
    const std::optional<double> boards = budgetOf(Settings(settings.target), m_resource);
    const QString origin =
        !boards            ? "Empty it for no budget."
        : budget == boards ? "This one is the board's."
                           : "Empty it for the board's, " + qString(report::budgetPhrase(m_resource, *boards)) + '.';
    setToolTip(plainToolTip((m_resource == Resource::Time
                                 ? "For one inference, such as 15 ms, 800 us or 30 fps.\n"
                                 : "Such as 256K or 2M. A bare number is KiB up to 4096, and bytes beyond.\n") +
                            origin));
}

void BudgetField::apply()
{
    if (!isModified()) {
        return;
    }
    setModified(false);
    if (const Result<Budgets> budgets = withTypedBudget(m_tuner.settings().budgets, m_resource, text().trimmed())) {
        m_tuner.edit([&](Settings& settings) { settings.budgets = *budgets; });
        // So that the window's one-letter keys and Undo work again.
        clearFocus();
    } else {
        m_tuner.document().showError("The " + budgetName(m_resource) +
                                     " is unchanged: " + qString(budgets.error().message));
    }
    refresh();
}

} // namespace weir::ui
