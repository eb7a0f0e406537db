#include "formats/tflite/wire.h"

#include "base/invariant.h"

#include <schema_bfbs_generated.h>

namespace weir::tflite {
namespace {

std::string qualified(std::string_view name)
{
    return fmt::format("weir.tflite.wire.{}", name);
}

} // namespace

Result<BlobView> trailingBytes(const Blob& file, std::uint64_t offset, std::uint64_t size)
{
    if (offset > file.size() || size > file.size() - offset) {
        return fail("its data lie beyond the end of the file, which may be truncated");
    }
    return BlobView(file).subspan(offset, size);
}

Result<BlobView> bufferBytes(const Blob& file, std::uint32_t index)
{
    const auto* buffers = rootOf(file).buffers();
    if (index >= static_cast<std::uint32_t>(sizeOf(buffers))) {
        if (index == 0) {
            return BlobView();
        }
        return fail("it names buffer {}, but the file has {}", index, sizeOf(buffers));
    }
    const wire::Buffer& buffer = *buffers->Get(index);
    if (buffer.offset() > 1) {
        return trailingBytes(file, buffer.offset(), buffer.size());
    }
    return buffer.data() ? BlobView(buffer.data()->data(), buffer.data()->size()) : BlobView();
}

const wire::Metadata* findMetadata(const wire::Model& root, std::string_view name)
{
    // Where there are several, TFLite Micro takes the last.
    const wire::Metadata* found = nullptr;
    for (const wire::Metadata* entry : tablesOf(root.metadata())) {
        found = textOf(entry->name()) == name ? entry : found;
    }
    return found;
}

const reflection::Schema& schema()
{
    // The embedded array has no alignment of its own.
    static const Blob bytes(wire::ModelBinarySchema::data(),
                            wire::ModelBinarySchema::data() + wire::ModelBinarySchema::size());
    return *reflection::GetSchema(bytes.data());
}

const reflection::Object& layoutOf(std::string_view table)
{
    const reflection::Object* layout = schema().objects()->LookupByKey(qualified(table).c_str());
    ensure(layout != nullptr, "the schema has no such table");
    return *layout;
}

const reflection::Object* layoutOf(std::string_view unionName, int tag)
{
    const reflection::Enum* members = schema().enums()->LookupByKey(qualified(unionName).c_str());
    ensure(members != nullptr, "the schema has no such union");
    if (tag <= 0 || tag >= sizeOf(members->values())) {
        return nullptr;
    }
    return schema().objects()->Get(members->values()->Get(tag)->union_type()->index());
}

} // namespace weir::tflite
