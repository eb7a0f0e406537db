#include "ui/views/target/target_dialog.h"

#include "base/files.h"
#include "settings/target_choice.h"
#include "ui/theme/text.h"
#include "ui/theme/theme.h"
#include "ui/widgets/dialogs.h"

#include <QDialogButtonBox>
#include <QFileDialog>
#include <QFormLayout>
#include <QHeaderView>
#include <QLabel>
#include <QLineEdit>
#include <QPushButton>
#include <QTableWidget>

namespace weir::ui {
namespace {

enum Column { KeyColumn, ValueColumn, SourceColumn };

const QString iniFilter = "Systems and boards (*.ini);;All files (*)";
const std::string editedFile = "edited";

bool belongsToMode(const std::string& key)
{
    return key.ends_with("_mem_area") || key == "arena_cache_size";
}

/// The first board of `choice`'s files or, where they have no default, their first system and mode that go together.
TargetChoice withFittingNames(TargetChoice choice)
{
    const Result<Configuration> configuration = Configuration::load(choice.configFiles);
    if (configuration && !configuration->ownBoards().empty()) {
        return withBoard(choice, configuration->ownBoards().front());
    }
    if (!configuration || configuration->resolve(choice)) {
        return choice;
    }
    for (const std::string& system : systemsFor(choice)) {
        for (const std::string& mode : configuration->memoryModes()) {
            if (configuration->resolve(acceleratorOf(choice), system, mode)) {
                return {choice.accelerator, choice.configFiles, system, mode};
            }
        }
    }
    return choice;
}

} // namespace

TargetDialog::TargetDialog(Tuner& tuner, QWidget* parent)
    : QDialog(parent), m_tuner(tuner), m_files(plainLabel()), m_systemName(new QLineEdit), m_modeName(new QLineEdit),
      m_table(new QTableWidget(0, 3)), m_message(plainLabel()), m_forget(new QPushButton("Use &built-in systems")),
      m_save(new QPushButton("&Save as .ini and use…"))
{
    setAttribute(Qt::WA_DeleteOnClose);
    setObjectName("targetDialog");
    setWindowTitle("Target");
    resize(680, 660);
    m_files->setWordWrap(true);
    m_message->setWordWrap(true);
    m_message->setObjectName("message");
    m_systemName->setObjectName("systemName");
    m_save->setObjectName("save");
    m_table->setAccessibleName("Values of the target");
    m_table->setHorizontalHeaderLabels({"Key", "Value", "Source"});
    m_table->horizontalHeader()->setDefaultAlignment(Qt::AlignLeft | Qt::AlignVCenter);
    m_table->horizontalHeader()->setDefaultSectionSize(210);
    m_table->horizontalHeader()->setStretchLastSection(true);
    m_table->verticalHeader()->hide();
    m_table->verticalHeader()->setDefaultSectionSize(fontMetrics().height() + 6);
    m_table->setSelectionMode(QAbstractItemView::SingleSelection);
    m_table->setTabKeyNavigation(false);
    m_table->setAlternatingRowColors(true);
    m_table->setShowGrid(false);
    layOut();
    // Queued, since the table is refilled and must not be while its editor commits.
    connect(m_table, &QTableWidget::cellChanged, this, &TargetDialog::takeEdit, Qt::QueuedConnection);
    connect(m_forget, &QPushButton::clicked, this, [this] { useFiles({}); });
    connect(m_save, &QPushButton::clicked, this, &TargetDialog::saveFile);
    showTarget();
}

void TargetDialog::layOut()
{
    auto* load = new QPushButton("&Load .ini…");
    load->setObjectName("load");
    connect(load, &QPushButton::clicked, this, &TargetDialog::loadFile);
    auto* files = new QHBoxLayout;
    files->addWidget(m_files, 1);
    files->addWidget(load);
    files->addWidget(m_forget);
    auto* buttons = new QDialogButtonBox(QDialogButtonBox::Close);
    buttons->addButton(m_save, QDialogButtonBox::ActionRole);
    connect(buttons, &QDialogButtonBox::rejected, this, &QDialog::reject);

    auto* form = new QFormLayout(this);
    form->addRow("Files", files);
    form->addRow("S&ystem", m_systemName);
    form->addRow("&Memory mode", m_modeName);
    form->addRow(m_table);
    form->addRow(m_message);
    form->addRow(buttons);
    for (QPushButton* button : findChildren<QPushButton*>()) {
        button->setAutoDefault(false);
    }
}

void TargetDialog::showTarget()
{
    const TargetChoice choice = m_tuner.document().shownTarget();
    QStringList names;
    for (const std::string& file : choice.configFiles) {
        names << QFileInfo(qString(file)).fileName();
    }
    m_files->setText(names.isEmpty() ? "None: the built-in systems" : names.join(", "));
    m_forget->setEnabled(!names.isEmpty());
    m_systemName->setText(qString(choice.system));
    m_modeName->setText(qString(choice.memoryMode));
    m_edits.clear();
    m_original.clear();
    const Result<ResolvedTarget> resolved = resolveTarget(choice);
    if (!resolved) {
        showValues({});
        showMessage(qString(resolved.error().message), true);
        return;
    }
    for (const ResolvedValue& value : resolved->values) {
        m_original[value.key] = value;
    }
    showValues(resolved->values);
    showMessage("Double-click a value to change it. Changes take effect when they are saved as a new file.", false);
}

void TargetDialog::showValues(const std::vector<ResolvedValue>& values)
{
    const QSignalBlocker blocker(m_table);
    m_table->setRowCount(static_cast<int>(values.size()));
    for (int row = 0; row < m_table->rowCount(); ++row) {
        const ResolvedValue& value = values[row];
        const bool isEdited = m_edits.contains(value.key);
        const IniLocation origin = m_original.contains(value.key) ? m_original[value.key].origin : IniLocation{};
        const QString source = isEdited ? "edited" : QFileInfo(qString(origin.text())).fileName();
        for (const auto& [column, text] :
             {std::pair{KeyColumn, qString(value.key)}, {ValueColumn, qString(value.value)}, {SourceColumn, source}}) {
            auto* item = new QTableWidgetItem(text);
            item->setFlags(item->flags().setFlag(Qt::ItemIsEditable, column == ValueColumn));
            item->setFont(isEdited ? boldFont() : font());
            m_table->setItem(row, column, item);
        }
        m_table->item(row, SourceColumn)->setForeground(colours().mutedText);
        m_table->item(row, SourceColumn)->setToolTip(plainToolTip(qString(origin.text())));
    }
}

void TargetDialog::showMessage(const QString& text, bool isError)
{
    QPalette inks = palette();
    inks.setColor(QPalette::WindowText, isError ? colours().error : colours().mutedText);
    m_message->setPalette(inks);
    m_message->setText(text);
}

Result<ResolvedTarget> TargetDialog::resolveEdited() const
{
    std::map<std::string, std::string> values = m_edits;
    for (const auto& [key, value] : m_original) {
        if (!value.origin.file.empty()) {
            values.emplace(key, value.value);
        }
    }
    std::string system = "[System_Config.edited]\n";
    std::string mode = "[Memory_Mode.edited]\n";
    for (const auto& [key, value] : values) {
        (belongsToMode(key) ? mode : system) += value.empty() ? "" : fmt::format("{}={}\n", key, value);
    }
    return Configuration::parse(system + mode, editedFile).and_then([&](const Configuration& configuration) {
        return configuration.resolve(acceleratorOf(m_tuner.document().shownTarget()), "edited", "edited");
    });
}

void TargetDialog::takeEdit(int row)
{
    m_edits[m_table->item(row, KeyColumn)->text().toStdString()] =
        m_table->item(row, ValueColumn)->text().simplified().toStdString();
    if (const Result<ResolvedTarget> resolved = resolveEdited()) {
        showValues(resolved->values);
        showMessage("Save these values as a new file to use them. An empty value means the default.", false);
    } else {
        // The line in the message is of a text that the user never sees.
        showMessage(qString(resolved.error().message).section(": ", 1), true);
    }
}

void TargetDialog::useFiles(const std::vector<std::string>& files)
{
    useTarget(withFittingNames({m_tuner.document().shownTarget().accelerator, files}));
}

void TargetDialog::useTarget(const TargetChoice& choice)
{
    if (const Result<ResolvedTarget> resolved = resolveTarget(choice); !resolved) {
        showMessage(qString(resolved.error().message), true);
        return;
    }
    m_tuner.document().setTarget(choice);
    showTarget();
}

void TargetDialog::loadFile()
{
    std::vector<std::string> files;
    for (const QString& file : QFileDialog::getOpenFileNames(this, "Load system configurations", {}, iniFilter)) {
        files.push_back(file.toStdString());
    }
    if (!files.empty()) {
        useFiles(files);
    }
}

void TargetDialog::saveFile()
{
    const Result<std::string> text = resolveEdited().and_then([&](ResolvedTarget resolved) {
        resolved.target.systemName = m_systemName->text().trimmed().toStdString();
        resolved.target.memoryModeName = m_modeName->text().trimmed().toStdString();
        return formatConfiguration(resolved.target);
    });
    if (!text) {
        showMessage(qString(text.error().message), true);
        return;
    }
    const QString suggestion = pathText(m_tuner.document().path().parent_path() / "board.ini");
    const QString path = askFileToSave(this, "Save the system configuration", suggestion, iniFilter, "ini");
    if (path.isEmpty()) {
        return;
    }
    const Result<> saved =
        m_tuner.document().checkNotAnInput(pathFrom(path)).and_then([&] { return writeFile(pathFrom(path), *text); });
    if (!saved) {
        showMessage(qString(saved.error().message), true);
        return;
    }
    TargetChoice choice = m_tuner.document().shownTarget();
    if (choice.board.empty()) {
        useFiles({path.toStdString()});
        return;
    }
    // The board stays, for its CPU and budgets. What was being tried is now in the file.
    choice.configFiles.push_back(path.toStdString());
    choice.system = m_systemName->text().trimmed().toStdString();
    choice.memoryMode = m_modeName->text().trimmed().toStdString();
    choice.overrides = {};
    useTarget(choice);
}

} // namespace weir::ui
