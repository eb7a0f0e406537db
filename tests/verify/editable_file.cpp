#include "editable_file.h"

#include "formats/formats.h"
#include "npu/read_program.h"
#include "npu/u55/decode.h"
#include "npu/u55/encode.h"

#include <QJsonDocument>

namespace weir::test {
namespace {

QString sortedOnce(QStringList names)
{
    names.sort();
    names.removeDuplicates();
    return names.join(' ');
}

} // namespace

EditableFile::EditableFile(std::string_view caseName, const std::string& profile)
    : m_source(caseNamed(caseName).model()), m_compiled(*modelAt(caseNamed(caseName).velaFiles().at(profile))),
      m_program(npu::readProgram(m_compiled).value()), m_constants(*m_program.segments.at(0).constants)
{
}

EditableFile::EditableFile(std::shared_ptr<const Model> source, const Model& compiled, program::Program program)
    : m_source(std::move(source)), m_compiled(compiled), m_program(std::move(program)),
      m_constants(*m_program.segments.at(0).constants)
{
}

std::vector<program::Kernel*> EditableFile::kernels()
{
    std::vector<program::Kernel*> kernels;
    for (program::Command& command : commands()) {
        if (auto* kernel = std::get_if<program::Kernel>(&command.action)) {
            kernels.push_back(kernel);
        }
    }
    return kernels;
}

void EditableFile::setArenaBytes(int bytes)
{
    m_compiled.tensors[m_compiled.operators.front().inputs[2]].shape = {bytes};
}

Model EditableFile::rebuilt()
{
    npu::u55::encode(m_program.segments[0], m_program.accelerator);
    Model model = m_compiled;
    const std::vector<TensorId>& inputs = model.operators.front().inputs;
    model.tensors[inputs[0]].data = share(npu::payloadOf(m_program.segments[0].words, m_program.accelerator));
    model.tensors[inputs[1]].data = share(m_constants);
    return model;
}

verify::Findings EditableFile::checked()
{
    return verify::checkStreams(rebuilt()).value();
}

verify::Verification EditableFile::verified()
{
    return verify::verifyModel(rebuilt(), {.source = m_source, .program = &m_program}).value();
}

QString rulesIn(const verify::Findings& findings)
{
    QStringList rules;
    for (const verify::Violation& violation : findings.violations) {
        rules << QString::fromStdString(violation.rule);
    }
    return sortedOnce(rules);
}

QString behavioursIn(const verify::Findings& findings)
{
    QStringList names;
    for (const verify::UnconfirmedUse& use : findings.unconfirmed) {
        names << QString::fromStdString(use.name);
    }
    return sortedOnce(names);
}

QString verdictOf(const verify::Verification& verification)
{
    return QString::fromStdString(std::string(verify::keyOf(verification.verdict)));
}

bool mentions(const std::string& message, std::string_view words)
{
    return message.find(words) != std::string::npos;
}

QJsonObject jsonAt(const std::filesystem::path& path)
{
    const Blob text = bytesAt(path);
    return QJsonDocument::fromJson({reinterpret_cast<const char*>(text.data()), std::ssize(text)}).object();
}

} // namespace weir::test
