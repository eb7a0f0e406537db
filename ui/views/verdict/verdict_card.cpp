#include "ui/views/verdict/verdict_card.h"

#include "report/measured_verdict.h"
#include "report/problems.h"
#include "ui/theme/text.h"
#include "ui/widgets/elided_label.h"
#include "ui/widgets/flat_button.h"

#include <QAction>
#include <QBoxLayout>

namespace weir::ui {
namespace {

struct Sign {
    const char* icon;
    QColor Colours::* colour;
};

constexpr Sign infoSign = {"info-circle-fill", &Colours::featureMap};
constexpr Sign goodSign = {"check-circle-fill", &Colours::rolling};
constexpr Sign warningSign = {"exclamation-triangle-fill", &Colours::weights};
constexpr Sign errorSign = {"x-circle-fill", &Colours::error};

bool exceedsOnlyTheLimit(const Compilation& compilation)
{
    return compilation.shortfalls.size() == 1 && compilation.exceeds(Resource::Limit);
}

report::Headline headlineWithoutResult(const Document& document)
{
    if (document.job().isRunning() || document.refusals().empty()) {
        return {.title = document.job().isRunning() ? "Compiling…" : "No result"};
    }
    return {report::Standing::Missed, "Cannot run",
            fmt::format("A {} cannot run {}", specOf(document.tuning().settings.target.accelerator).shortName,
                        countOf(std::ssize(document.refusals()), "layer").toStdString())};
}

} // namespace

VerdictCard::VerdictCard(Tuner& tuner, QAction* verify)
    : m_tuner(tuner), m_icon(new QLabel), m_title(new ElidedLabel), m_detail(new ElidedLabel),
      m_remedy(new FlatButton(FlatButton::Look::Link)), m_verified(new FlatButton(FlatButton::Look::Link)),
      m_notes(new FlatButton(FlatButton::Look::Link))
{
    setAccessibleName("Verdict");
    setFixedWidth(fontMetrics().horizontalAdvance("Within the SRAM, time and flash budgets") + 56);
    m_title->setObjectName("verdict");
    m_title->setFont(boldFont(1.3));
    m_detail->setObjectName("verdictDetail");
    m_detail->setContentsMargins(4, 0, 0, 0);
    m_remedy->setObjectName("remedy");
    m_verified->setObjectName("verifyButton");
    m_notes->setObjectName("notes");
    m_notes->setToolTip("Show the problems and their remedies");

    auto* top = new QHBoxLayout;
    top->setContentsMargins(4, 0, 0, 0);
    top->setSpacing(7);
    top->addWidget(m_icon);
    top->addWidget(m_title, 1);
    top->addWidget(m_remedy);
    auto* bottom = new QHBoxLayout;
    bottom->setSpacing(10);
    bottom->addWidget(m_verified);
    bottom->addWidget(m_notes);
    bottom->addStretch();
    auto* column = new QVBoxLayout(this);
    column->setContentsMargins(9, 6, 8, 5);
    column->setSpacing(1);
    column->addLayout(top);
    column->addWidget(m_detail);
    column->addLayout(bottom);

    Workspace& workspace = tuner.workspace();
    connect(m_remedy, &QToolButton::clicked, this, &VerdictCard::takeRemedy);
    connect(m_notes, &QToolButton::clicked, this, [&workspace] { workspace.revealView("problems"); });
    connect(m_verified, &QToolButton::clicked, this, [&workspace, verify] {
        workspace.verified() == Verified::NotYet ? verify->trigger() : workspace.revealView("verify");
    });
    connect(&workspace, &Workspace::verifiedChanged, this, &VerdictCard::showVerified);
    connect(&workspace.boardLog(), &BoardLog::changed, this, &VerdictCard::refresh);
    connect(&Theme::instance(), &Theme::changed, this, &VerdictCard::refresh);
    connect(&tuner.document(), &Document::statusChanged, this, &VerdictCard::refresh);
    connect(&tuner.document(), &Document::compilationChanged, this, [this] {
        refresh();
        showNotes();
    });
    refresh();
    showNotes();
    showVerified();
}

void VerdictCard::refresh()
{
    // A verdict for other settings may stand only for the moment that the next one takes.
    const Document& document = m_tuner.document();
    const bool isOutdated = document.isStale() && (!document.job().isRunning() || document.job().isSlow());
    showHeadline(isOutdated ? nullptr : document.compilation().get());
    m_verified->setEnabled(!isOutdated);
}

void VerdictCard::showHeadline(const Compilation* compilation)
{
    static constexpr std::array signs = {infoSign, goodSign, warningSign, errorSign};
    const std::optional<report::Headline> measured =
        compilation != nullptr
            ? report::measuredHeadlineOf(*compilation, m_tuner.workspace().boardLog().measurement().get())
            : std::nullopt;
    const report::Headline headline = compilation != nullptr ? measured.value_or(report::headlineOf(*compilation))
                                                             : headlineWithoutResult(m_tuner.document());
    const Sign sign = signs.at(static_cast<std::size_t>(headline.standing));
    setTint(headline.standing == report::Standing::Unjudged ? nullptr : sign.colour);
    m_icon->setPixmap(themedIcon(sign.icon, sign.colour).pixmap(QSize(16, 16), devicePixelRatioF()));
    m_title->setText(qString(headline.title));
    m_detail->setText(qString(headline.detail));

    const bool hasRemedy = compilation != nullptr && !compilation->fits && !compilation->isInspection;
    m_remedy->setVisible(hasRemedy || measured);
    m_title->setToolTip(hasRemedy ? "Every page shows the schedule that comes nearest. It cannot be exported." : "");
    if (hasRemedy) {
        const bool raisesLimit = exceedsOnlyTheLimit(*compilation);
        m_remedy->setText(raisesLimit ? "Use minimum" : "What would help?");
        m_remedy->setToolTip(raisesLimit ? "Raise the limit to " + exactBytesText(compilation->sramBytes()) : "");
    } else if (measured) {
        m_remedy->setText("Why?");
        m_remedy->setToolTip("Show what the board test found");
    }
}

void VerdictCard::takeRemedy()
{
    const SharedCompilation compilation = m_tuner.document().compilation();
    if (exceedsOnlyTheLimit(*compilation)) {
        m_tuner.edit([&](Settings& settings) { settings.limit = compilation->sramBytes(); });
    } else {
        m_tuner.workspace().revealView(compilation->fits ? "board-test" : "advice");
    }
}

void VerdictCard::showNotes()
{
    const SharedCompilation& compilation = m_tuner.document().compilation();
    m_notes->setVisible(compilation != nullptr);
    if (!compilation) {
        return;
    }
    static constexpr std::array signs = {errorSign, warningSign, infoSign};
    std::vector<report::Problem> problems = report::findProblems(*compilation);
    std::erase_if(problems, [](const report::Problem& problem) { return problem.isMinor; });
    const Sign sign = problems.empty() ? goodSign : signs.at(static_cast<std::size_t>(problems.front().severity));
    const bool areOnlyNotes = problems.empty() || problems.front().severity == report::Severity::Advice;
    m_notes->setText(problems.empty() ? "No notes" : countOf(std::ssize(problems), areOnlyNotes ? "note" : "problem"));
    m_notes->setGlyph(sign.icon, sign.colour);
}

void VerdictCard::showVerified()
{
    static constexpr std::array<std::pair<const char*, Sign>, 5> states = {{
        {"Not verified", {"shield", &Colours::mutedText}},
        {"Verifying…", {"shield", &Colours::featureMap}},
        {"Verified", {"shield-fill-check", &Colours::rolling}},
        {"Legal, not compared", {"shield-check", &Colours::featureMap}},
        {"Verification failed", {"shield-fill-x", &Colours::error}},
    }};
    const Verified verified = m_tuner.workspace().verified();
    const auto& [text, sign] = states.at(static_cast<std::size_t>(verified));
    m_verified->setText(text);
    m_verified->setGlyph(sign.icon, sign.colour);
    m_verified->setToolTip(verified == Verified::NotYet ? "Simulate these bytes, and compare the outputs (Ctrl+R)"
                                                        : "Show the verification");
}

} // namespace weir::ui
