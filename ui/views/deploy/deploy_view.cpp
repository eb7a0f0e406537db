#include "ui/views/deploy/deploy_view.h"

#include "report/measured.h"
#include "report/measured_verdict.h"
#include "ui/theme/text.h"
#include "ui/theme/theme.h"
#include "ui/views/deploy/deploy_rows.h"
#include "ui/views/deploy/runtime_controls.h"
#include "ui/widgets/controls.h"

#include <QApplication>
#include <QBoxLayout>
#include <QClipboard>
#include <QLabel>
#include <QPushButton>

namespace weir::ui {
namespace {

QFrame* dividingLine(QFrame::Shape shape)
{
    auto* line = new QFrame;
    line->setFrameStyle(static_cast<int>(shape) | QFrame::Plain);
    line->setForegroundRole(QPalette::Mid);
    shape == QFrame::VLine ? line->setFixedWidth(1) : line->setFixedHeight(1);
    return line;
}

} // namespace

DeployView::DeployView(Tuner& tuner)
    : View(tuner.workspace()), m_tuner(tuner), m_requirements(new PropertySheet(tuner.workspace())),
      m_checks(new PropertySheet(tuner.workspace())),
      m_copyAll(new QPushButton(themedIcon("clipboard"), "Copy as text")),
      m_copyResolver(new QPushButton(themedIcon("clipboard"), "Copy the resolver")),
      m_export(new QPushButton(themedIcon("box-arrow-up"), "Export…"))
{
    layOut();
    connect(m_copyAll, &QPushButton::clicked, this, [this] {
        const Compilation& compilation = *document().compilation();
        const std::string measured = measurement() ? '\n' + report::measuredText(compilation, *measurement()) : "";
        copy(report::deploymentText(compilation, chosenBoard()) + measured, "the requirements and the checks");
    });
    connect(m_copyResolver, &QPushButton::clicked, this, [this] {
        copy(report::resolverCode(report::resolverOf(document().compilation()->runtime)), "the resolver as C++");
    });
    tuner.observe(this, [this] { showButtons(); });
}

void DeployView::layOut()
{
    m_requirements->setObjectName("requirements");
    m_requirements->setAccessibleName("What the firmware must provide");
    m_requirements->setPlaceholder("There is no result yet.");
    m_checks->setObjectName("checks");
    m_checks->setAccessibleName("Checks against the board and the budgets");
    m_copyAll->setObjectName("copyDeployment");
    m_copyResolver->setObjectName("copyResolver");
    m_copyResolver->setToolTip("The lines of C++ that declare the operator resolver and fill it");
    m_export->setObjectName("deployExport");

    auto* sheets = new QHBoxLayout;
    sheets->addWidget(m_checks, 1);
    sheets->addWidget(dividingLine(QFrame::VLine));
    sheets->addWidget(m_requirements, 1);
    auto* settings = new RuntimeControls(m_tuner);
    settings->setAutoFillBackground(true);
    auto* content = new QWidget;
    auto* column = new QVBoxLayout(content);
    column->setContentsMargins(0, 0, 0, 0);
    column->setSpacing(0);
    column->addLayout(sheets, 1);
    column->addWidget(dividingLine(QFrame::HLine));
    column->addWidget(settings);

    QBoxLayout* controls = layOutView(*this, content);
    controls->addWidget(m_export);
    controls->addStretch(1);
    controls->addWidget(m_copyResolver);
    controls->addWidget(m_copyAll);
    m_export->hide();
}

void DeployView::setExporter(std::function<void()> openDialog)
{
    connect(m_export, &QPushButton::clicked, this, std::move(openDialog));
    m_export->show();
}

void DeployView::showButtons()
{
    const bool hasResult = !document().isStale();
    m_copyAll->setEnabled(hasResult);
    m_copyResolver->setEnabled(hasResult && !document().compilation()->program.separateIo);
    m_copyResolver->setHidden(document().isTosa() || document().isPte());
    m_export->setEnabled(hasResult);
    m_export->setText(!hasResult || document().canExport() ? "Export…" : "Export a report…");
}

void DeployView::copy(const std::string& text, const QString& what) const
{
    QApplication::clipboard()->setText(qString(text));
    workspace().announce("Copied " + what);
}

void DeployView::showCompilation()
{
    const SharedCompilation& compilation = document().compilation();
    if (!compilation) {
        m_requirements->content().replace(0, {});
        m_checks->content().replace(0, {});
        return;
    }
    const std::vector<report::Check> checks = report::withMeasurement(
        report::deploymentChecks(*compilation, chosenBoard()), *compilation, measurement().get());
    m_requirements->content().replace(0, requirementRows(report::requirementsOf(*compilation)));
    m_checks->content().replace(0, checkRows(report::overallVerdict(*compilation, checks), checks));
}

} // namespace weir::ui
