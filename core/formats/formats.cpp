#include "formats/formats.h"

#include "formats/pte/reader.h"
#include "formats/recognise.h"
#include "formats/tflite/package.h"
#include "formats/tflite/reader.h"
#include "formats/tosa/reader.h"

#include <algorithm>

namespace weir::formats {

Result<Model> readModel(SharedBlob file)
{
    return readModelSharing(std::move(file), nullptr);
}

Result<Model> readModelSharing(SharedBlob file, SharedBlob known)
{
    return recognise(*file).and_then([&](FileFormat format) {
        switch (format) {
        case FileFormat::Tflite: break;
        case FileFormat::Tosa: return tosa::readModel(std::move(file));
        case FileFormat::Pte: return pte::readModel(std::move(file));
        }
        return tflite::readModel(std::move(file), std::move(known));
    });
}

bool isCompiled(const Model& model)
{
    return model.ptePart || std::ranges::any_of(model.operators, isNpuOperator);
}

Result<Package> readPackage(const Model& compiled)
{
    return compiled.ptePart ? pte::readPackage(compiled) : tflite::readPackage(compiled);
}

Result<Blob> writePackage(const Model& source, const Package& package)
{
    if (isCompiled(source)) {
        return fail("the model is already compiled for an Ethos-U. Use the model that it was compiled from");
    }
    return tflite::writePackage(source, package);
}

} // namespace weir::formats
