#include "ui/views/inspector/inspector_view.h"

#include "report/executorch.h"
#include "ui/theme/text.h"
#include "ui/theme/theme.h"
#include "ui/views/inspector/inspector_page.h"

#include <QBoxLayout>

namespace weir::ui {
namespace {

SheetRows refusalRows(const Document& document)
{
    constexpr std::size_t mostCases = 20;
    SheetRows rows;
    for (const report::Problem& problem : report::problemsOfRefusals(*document.model(), document.refusals())) {
        rows.push_back({.style = SheetRow::Style::Heading,
                        .text = qString(problem.title),
                        .detail = qString(problem.rule),
                        .icon = themedIcon("x-circle-fill", &Colours::error)});
        for (const auto& found : std::span(problem.cases).first(std::min(problem.cases.size(), mostCases))) {
            rows.push_back({.style = SheetRow::Style::Paragraph, .text = qString(found.finding)});
        }
        rows.push_back({.style = SheetRow::Style::Paragraph, .text = "Remedy: " + qString(problem.remedy)});
    }
    return rows;
}

} // namespace

InspectorView::InspectorView(Workspace& workspace) : View(workspace), m_sheet(new PropertySheet(workspace))
{
    m_sheet->setAccessibleName("Details of the selection");
    m_sheet->setPlaceholder("Details appear once the model is compiled.");
    m_sheet->setMinimumWidth(230);
    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins(0, 0, 0, 0);
    layout->addWidget(m_sheet);
}

void InspectorView::showSelection()
{
    SheetRows rows;
    if (document().compilation()) {
        InspectorPage page(*document().compilation());
        writeSubject(page, selection().selected().subject());
        rows = page.take();
    } else if (!document().refusals().empty()) {
        rows = refusalRows(document());
    }
    m_subjectRows = static_cast<int>(rows.size());
    m_sheet->content().replace(0, std::move(rows));
    if (std::exchange(m_subject, selection().selected().subject()) != m_subject) {
        m_sheet->scrollToTop();
    }
    m_liveStep = analyse::noStep;
    showCursor();
}

void InspectorView::showCursor()
{
    const int step = selection().currentStep();
    if (std::exchange(m_liveStep, step) == step || step == analyse::noStep) {
        return;
    }
    InspectorPage page(*document().compilation());
    // A peak's page has this sum already.
    if (const Highlight& selected = selection().selected();
        !selected.as<PeakRef>() || !selected.steps().contains(step)) {
        writeLive(page, step);
    }
    m_sheet->content().replace(m_subjectRows, page.take());
}

} // namespace weir::ui
