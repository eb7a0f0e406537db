#include "ui/views/edits/edits_view.h"

#include "settings/setting_table.h"
#include "ui/theme/text.h"
#include "ui/theme/theme.h"

#include <QBoxLayout>
#include <QCheckBox>
#include <QLabel>
#include <QLineEdit>

namespace weir::ui {

EditsView::EditsView(Tuner& tuner)
    : m_tuner(tuner), m_integerIo(new QCheckBox("Integer I/O")), m_channelsLast(new QCheckBox("Channels last")),
      m_cutAt(new QLineEdit), m_inputSize(new QLineEdit), m_message(plainLabel())
{
    m_integerIo->setObjectName("integerIo");
    m_integerIo->setToolTip("Drop the QUANTIZE and DEQUANTIZE at the model's ends");
    m_channelsLast->setObjectName("channelsLast");
    m_channelsLast->setToolTip("Drop the TRANSPOSE at the model's ends");
    m_cutAt->setObjectName("cutAt");
    m_cutAt->setAccessibleName("Cut at");
    m_cutAt->setPlaceholderText("the model's own outputs");
    m_cutAt->setToolTip(
        "End the model at these tensors: names of tensors or layers, or indices (#12), with commas between");
    m_inputSize->setObjectName("inputSize");
    m_inputSize->setAccessibleName("Input size");
    m_inputSize->setPlaceholderText("as trained");
    m_inputSize->setToolTip("Height by width, such as 160x160. Accuracy must then be checked again");
    m_message->setObjectName("editMessage");
    layOut();

    for (QCheckBox* box : {m_integerIo, m_channelsLast}) {
        box->setFocusPolicy(Qt::TabFocus);
        connect(box, &QCheckBox::clicked, this, [this] {
            ModelEdits edits = m_tuner.settings().edits;
            edits.integerIo = m_integerIo->isChecked();
            edits.channelsLast = m_channelsLast->isChecked();
            attempt(edits);
        });
    }
    for (QLineEdit* field : {m_cutAt, m_inputSize}) {
        connect(field, &QLineEdit::editingFinished, this, [this, field] { applyField(field); });
    }
    Document& document = tuner.document();
    connect(&m_job, &Job::crashed, this,
            [&document](const QString& what) { document.showBug("editing the model", what); });
    connect(&document, &Document::tuningChanged, this, &EditsView::refresh);
    connect(&document, &Document::modelChanged, this, [this] {
        m_shown.reset();
        refresh();
    });
    tuner.workspace().addBusyCheck([this] { return m_job.isRunning(); });
    refresh();
}

void EditsView::layOut()
{
    QLabel* title = plainLabel("Edits to the model");
    title->setFont(boldFont(1.1));
    m_inputSize->setFixedWidth(fontMetrics().horizontalAdvance("0000x0000") + 16);
    m_message->setWordWrap(true);
    m_message->setMinimumWidth(1);
    m_message->setTextInteractionFlags(Qt::TextSelectableByMouse);

    auto* switches = new QHBoxLayout;
    switches->setSpacing(12);
    switches->addWidget(title, 1);
    switches->addWidget(m_integerIo);
    switches->addWidget(m_channelsLast);
    auto* fields = new QHBoxLayout;
    fields->setSpacing(6);
    for (QLineEdit* field : {m_cutAt, m_inputSize}) {
        QLabel* name = plainLabel(field->accessibleName());
        name->setIndent(field == m_cutAt ? 0 : 8);
        fields->addWidget(name);
        fields->addWidget(field);
    }
    auto* column = new QVBoxLayout(this);
    column->setContentsMargins(10, 3, 10, 4);
    column->setSpacing(4);
    column->addLayout(switches);
    column->addLayout(fields);
    column->addWidget(m_message);
}

/// What was typed in vain stays in its field, to be corrected, until the edits change.
void EditsView::refresh()
{
    const ModelEdits& edits = m_tuner.settings().edits;
    if (std::exchange(m_shown, edits) == edits) {
        return;
    }
    m_job.cancel();
    m_integerIo->setChecked(edits.integerIo);
    m_channelsLast->setChecked(edits.channelsLast);
    QStringList tensors;
    for (const std::string& tensor : edits.cutAt) {
        tensors << qString(tensor);
    }
    m_cutAt->setText(tensors.join(", "));
    m_cutAt->setCursorPosition(0);
    m_inputSize->setText(edits.inputSize ? QString("%1x%2").arg(edits.inputSize->height).arg(edits.inputSize->width)
                                         : "");
    say(edits.inputSize         ? "At another input size, the model's accuracy must be checked again."
        : edits != ModelEdits() ? "The application must follow: Deploy lists the new inputs and outputs."
                                : "",
        false);
}

void EditsView::applyField(QLineEdit* field)
{
    if (!field->isModified()) {
        return;
    }
    field->setModified(false);
    const QString text = field->text().trimmed();
    Project project;
    project.edits = m_tuner.settings().edits;
    Result<> parsed;
    if (field == m_cutAt) {
        project.edits.cutAt.clear();
        for (const QString& tensor : text.split(',', Qt::SkipEmptyParts)) {
            project.edits.cutAt.push_back(tensor.trimmed().toStdString());
        }
    } else if (text.isEmpty()) {
        project.edits.inputSize.reset();
    } else {
        parsed = settingWithFlag("--resize-input").and_then([&](const Setting* setting) {
            return setting->field.set(project, text.toStdString());
        });
    }
    parsed ? attempt(project.edits) : refuse(parsed.error());
}

void EditsView::attempt(const ModelEdits& edits)
{
    if (!m_tuner.canTune()) {
        return;
    }
    Settings settings = m_tuner.settings();
    settings.edits = edits;
    say("Trying the edit…", false);
    // The compiler keeps the search, so the document's own compile then has little to do.
    m_job.start([compiler = m_tuner.document().compiler(),
                 settings](const Task& task) { return compiler->sweep(settings, task); },
                [this, edits](const Result<FrontierPoints>& found) {
                    if (!found) {
                        refuse(found.error());
                        return;
                    }
                    // So that the window's one-letter keys and Undo work again.
                    m_cutAt->clearFocus();
                    m_inputSize->clearFocus();
                    m_shown.reset();
                    m_tuner.edit([&](Settings& changed) { changed.edits = edits; });
                    refresh();
                });
}

void EditsView::refuse(const Error& error)
{
    m_integerIo->setChecked(m_tuner.settings().edits.integerIo);
    m_channelsLast->setChecked(m_tuner.settings().edits.channelsLast);
    say("Not applied: " + qString(error.message), true);
}

void EditsView::say(const QString& message, bool isError)
{
    QPalette inks;
    if (isError) {
        inks.setColor(QPalette::Text, colours().error);
    }
    m_message->setPalette(inks);
    m_message->setForegroundRole(isError ? QPalette::Text : QPalette::PlaceholderText);
    m_message->setText(message);
    m_message->setVisible(!message.isEmpty());
}

} // namespace weir::ui
