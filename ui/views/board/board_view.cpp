#include "ui/views/board/board_view.h"

#include "report/measured.h"
#include "report/measured_verdict.h"
#include "ui/theme/text.h"
#include "ui/theme/theme.h"
#include "ui/views/board/board_rows.h"
#include "ui/views/board/board_saving.h"
#include "ui/views/board/times_table.h"
#include "ui/widgets/controls.h"
#include "ui/widgets/elided_label.h"
#include "ui/widgets/wording.h"

#include <QAction>
#include <QBoxLayout>
#include <QFileDialog>
#include <QPushButton>
#include <QSplitter>

namespace weir::ui {
namespace {

/// With the time and the probes, as far as there are any.
FindingList::Entry entryOfVerdict(const Compilation& compilation, const board::Measurement& measurement)
{
    QStringList lines;
    if (measurement.total) {
        lines << "Time: " + qString(report::measuredTimePhrase(compilation, measurement)) + '.';
    }
    if (!measurement.probes.empty()) {
        lines << "Probes: " + qString(report::probesPhrase(measurement)) + '.';
    }
    return {iconOfVerdict(measurement.verdict), titleOfVerdict(measurement.verdict),
            qString(measurement.headline) + '.', lines.join('\n')};
}

} // namespace

BoardView::BoardView(Tuner& tuner)
    : View(tuner.workspace()), m_tuner(tuner),
      m_write(makeAction(this, "Write a &board test…", {}, "file-earmark-code")),
      m_open(makeAction(this, "Open a board's lo&g…", {}, "file-earmark-text")),
      m_save(makeAction(this, "Save as a board…", {}, "save")), m_forget(makeAction(this, "Close the log", {}, "x-lg")),
      m_stopAvoiding(makeAction(this, "Stop avoiding", {})), m_logName(new ElidedLabel(Qt::ElideMiddle)),
      m_findings(new FindingList), m_times(new TimesTable(tuner.workspace())), m_timesNote(plainLabel()),
      m_profile(new PropertySheet(tuner.workspace()))
{
    m_write->setToolTip("Write a test in C that checks this export on your board, and times it");
    m_open->setToolTip("Read what the test printed, or the virtual platform's trace. Or drop the file on the window");
    m_save->setToolTip("Keep the fitted figures and the behaviours in an .ini file, and compile for that board");
    m_stopAvoiding->setToolTip("Use again the behaviours that the settings avoid. What a board refutes stays avoided");
    layOut();
    connect(m_write, &QAction::triggered, this, &BoardView::write);
    connect(m_open, &QAction::triggered, this, &BoardView::chooseLog);
    connect(m_save, &QAction::triggered, this, [this] { saveMeasuredBoard(m_tuner, this); });
    connect(m_forget, &QAction::triggered, &log(), &BoardLog::forget);
    connect(m_stopAvoiding, &QAction::triggered, this,
            [this] { m_tuner.edit([](Settings& settings) { settings.avoided.clear(); }); });
    connect(&log(), &BoardLog::verdictWanted, this, [this] { workspace().revealView(objectName()); });
    connect(&document(), &Document::opened, this, [this] { m_written.reset(); });
    tuner.observe(this, [this] { showActions(); });
    workspace().addBusyCheck([this] { return m_writing.isRunning(); });
}

void BoardView::layOut()
{
    m_findings->setObjectName("boardFindings");
    m_findings->setAccessibleName("The verdict of the board test");
    m_profile->setObjectName("boardProfile");
    m_profile->setAccessibleName("The board's figures and behaviours");
    m_profile->setPlaceholder("The board's real speeds, and the behaviours that it confirms or refutes, will be here.");
    m_logName->setForegroundRole(QPalette::PlaceholderText);
    m_logName->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);
    m_logName->setContentsMargins(6, 0, 6, 0);
    m_timesNote->setForegroundRole(QPalette::PlaceholderText);
    m_timesNote->setWordWrap(true);
    m_timesNote->setContentsMargins(8, 4, 8, 4);

    auto* times = new QFrame;
    times->setFrameShape(QFrame::StyledPanel);
    auto* column = new QVBoxLayout(times);
    column->setContentsMargins(0, 0, 0, 0);
    column->setSpacing(0);
    column->addWidget(m_times, 1);
    column->addWidget(m_timesNote);
    auto* columns = new QSplitter;
    columns->setObjectName("boardColumns");
    columns->setChildrenCollapsible(false);
    for (QWidget* part : std::initializer_list<QWidget*>{m_findings, times, m_profile}) {
        part->setMinimumWidth(220);
        columns->addWidget(part);
    }
    columns->setSizes({3100, 4000, 2900});

    QBoxLayout* controls = layOutView(*this, columns);
    controls->addWidget(pushButtonFor(m_write, "writeBoardTest"));
    controls->addWidget(pushButtonFor(m_open, "openBoardLog"));
    controls->addWidget(pushButtonFor(m_forget, "closeBoardLog"));
    controls->addWidget(m_logName, 1);
    controls->addWidget(pushButtonFor(m_stopAvoiding, "stopAvoiding"));
    controls->addWidget(pushButtonFor(m_save, "saveBoard"));
}

void BoardView::showActions()
{
    const std::optional<BoardLog::Reading>& reading = log().latest();
    m_write->setEnabled(!document().isStale());
    m_open->setEnabled(!document().isStale());
    m_save->setEnabled(reading && reading->measurement->describesBoard());
    m_forget->setVisible(reading.has_value());
    const Behaviours& avoided = m_tuner.settings().avoided;
    m_stopAvoiding->setVisible(m_tuner.canTune() && !avoided.empty());
    m_stopAvoiding->setText("Stop avoiding " + (avoided.size() == 1 ? qString(nameOf(*avoided.begin()))
                                                                    : countOf(std::ssize(avoided), "behaviour")));
    m_logName->setText(reading ? pathText(reading->path.filename()) : QString());
}

void BoardView::write()
{
    const auto whenWritten = [this](const BoardTestDialog::Written& written) {
        m_written = written;
        workspace().announce("Wrote the board test to " + written.folder);
        workspace().revealView(objectName());
        showCompilation();
    };
    (new BoardTestDialog(m_tuner, m_writing, whenWritten, this))->open();
}

void BoardView::chooseLog()
{
    const QString folder = log().latest() ? pathText(log().latest()->path.parent_path())
                           : m_written    ? m_written->folder
                                          : pathText(document().path().parent_path());
    const QString path = QFileDialog::getOpenFileName(this, "Open a board's log", folder,
                                                      "Logs and traces (*.txt *.log *.gz *.json);;All files (*)");
    if (!path.isEmpty()) {
        log().open(pathFrom(path));
    }
}

void BoardView::apply(const board::Change& change)
{
    const Result<board::ChangedSettings> changed =
        board::withChange(document().tuning().target, m_tuner.settings(), change);
    if (changed) {
        document().setTuning({changed->target, changed->settings});
    } else {
        document().showError("That cannot be applied: " + qString(changed.error().message) + '.');
    }
}

/// What to do while there is no log of this export.
BoardView::Entries BoardView::stepEntries()
{
    const SharedCompilation& compilation = document().compilation();
    const bool isWritten = m_written && compilation && *m_written->file == *compilation->file;
    const QIcon toDo = themedIcon("dash-circle", &Colours::mutedText);
    Entries entries = {{themedIcon("motherboard"), "Prove it on your board",
                        "One run checks the firmware's set-up, the NPU's behaviour and this export's results, and "
                        "measures the time and the memories.",
                        "The test itself has not yet run on hardware, only on a simulated board."}};
    if (const std::optional<BoardLog::Reading>& earlier = log().latest()) {
        entries.front() = {
            iconOfSeverity(board::Diagnosis::Severity::Note), "This export is untested",
            "It has changed since " + pathText(earlier->path.filename()) +
                ", so that log's verdict and times are put away. What it says of the board still holds."};
    }
    if (isWritten) {
        entries.push_back(
            {iconOfVerdict(board::Verdict::Passed), "1. The test is written", m_written->folder, m_written->needs});
    } else {
        entries.push_back({toDo,
                           "1. Write the test",
                           "It is plain C99, and needs only Arm's driver.",
                           {},
                           {{"Write the test…", "writeStep", [this] { m_write->trigger(); }, true}}});
    }
    entries.push_back({toDo, "2. Run it",
                       "Say in its port file how to print and to count cycles, call it from a firmware, and save what "
                       "the terminal shows. Its README has the details."});
    entries.push_back({toDo,
                       "3. Bring the log back",
                       "Drop it on this window, while these settings are chosen.",
                       {},
                       {{"Open the log…", "openStep", [this] { m_open->trigger(); }, isWritten}}});
    return entries;
}

BoardView::Entries BoardView::verdictEntries(const BoardLog::Reading& reading)
{
    const board::Measurement& found = *reading.measurement;
    Entries entries = {entryOfVerdict(*reading.compilation, found)};
    if (const std::string excess = report::measuredOverBudgetSentence(*reading.compilation, found); !excess.empty()) {
        entries.push_back({iconOfSeverity(board::Diagnosis::Severity::Failure), {}, qString(excess)});
    }
    std::vector<board::Change> offered;
    for (const board::Diagnosis& diagnosis : found.diagnoses) {
        FindingList::Entry entry = {
            iconOfSeverity(diagnosis.severity), {}, qString(diagnosis.finding), remedyWithoutFlags(diagnosis.remedy)};
        const bool comesFirst = offered.empty() && diagnosis.severity == found.diagnoses.front().severity;
        if (diagnosis.change && m_tuner.canTune() && std::ranges::count(offered, *diagnosis.change) == 0) {
            entry.buttons.push_back({qString(diagnosis.change->title), "applyRemedy",
                                     [this, change = *diagnosis.change] { apply(change); }, comesFirst});
            offered.push_back(*diagnosis.change);
        }
        if (diagnosis.key == "calibration") {
            entry.buttons.push_back({m_save->text(), "saveFitted", [this] { m_save->trigger(); }, comesFirst});
        }
        if (!diagnosis.layers.empty()) {
            entry.buttons.push_back({"Show it", "showWrongPart", [this, layer = diagnosis.layers.front()] {
                                         const analyse::CascadeId cascade =
                                             document().compilation()->analysis.layers[layer].cascade;
                                         workspace().revealView("timeline");
                                         selection().select(exists(cascade) ? Subject(cascade) : Subject(layer));
                                     }});
        }
        entries.push_back(std::move(entry));
    }
    return entries;
}

void BoardView::showCompilation()
{
    const SharedCompilation& compilation = document().compilation();
    const std::optional<BoardLog::Reading>& reading = log().latest();
    const bool isOfThisExport = reading && !log().isOutdated();
    if (isOfThisExport && !measurement()) {
        // It is being read again for this compilation.
        m_times->setMeasurement(nullptr, {});
        return;
    }
    m_findings->setEntries(isOfThisExport ? verdictEntries(*reading) : stepEntries());
    m_times->setMeasurement(measurement().get(), isOfThisExport
                                                     ? "The test did not get as far as the model."
                                                     : "Measured times will stand here beside their estimates.");
    const bool hasParts = isOfThisExport && !reading->measurement->parts.empty();
    m_timesNote->setText(hasParts ? "Parts: " + qString(report::partsExplanation(*reading->measurement)) : QString());
    m_timesNote->setVisible(hasParts);

    // What one accelerator's log found says nothing of another.
    const board::Measurement* found =
        reading && compilation && reading->compilation->program.accelerator == compilation->program.accelerator
            ? reading->measurement.get()
            : nullptr;
    SheetRows rows = found != nullptr && found->calibration ? calibrationRows(*found->calibration) : SheetRows();
    if (compilation) {
        std::ranges::move(behaviourRows(*compilation, found != nullptr ? found->profile : BehaviourProfile()),
                          std::back_inserter(rows));
    }
    m_profile->content().replace(0, std::move(rows));
}

} // namespace weir::ui
