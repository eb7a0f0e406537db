#include "fuzz/mutators/mutators.h"

#include "formats/tflite/wire.h"

#include <pte_bfbs_generated.h>
#include <pte_generated.h>
#include <tosa_bfbs_generated.h>
#include <tosa_generated.h>

namespace weir::fuzz {
namespace {

/// One number, or a list of them.
struct Numbers {
    const std::uint8_t* start = nullptr;
    reflection::BaseType type = reflection::None;
    int count = 1;
};

class NumberFinder {
public:
    explicit NumberFinder(const reflection::Schema& schema) : m_schema(schema) {}

    void visit(const flatbuffers::Table& table, const reflection::Object& layout)
    {
        constexpr std::size_t enough = 20'000;
        for (const reflection::Field* field : *layout.fields()) {
            if (found.size() < enough && !field->deprecated() && table.CheckField(field->offset())) {
                visitField(table, layout, *field);
            }
        }
    }

    std::vector<Numbers> found;

private:
    void visitField(const flatbuffers::Table& table, const reflection::Object& layout, const reflection::Field& field)
    {
        const reflection::Type& type = *field.type();
        if (flatbuffers::IsScalar(type.base_type())) {
            found.push_back({table.GetAddressOf(field.offset()), type.base_type()});
        } else if (type.base_type() == reflection::Obj) {
            visit(*flatbuffers::GetFieldT(table, field), *m_schema.objects()->Get(type.index()));
        } else if (type.base_type() == reflection::Union) {
            const auto& members = *m_schema.enums()->Get(type.index())->values();
            const auto tag = flatbuffers::GetFieldI<std::uint8_t>(
                table, *layout.fields()->LookupByKey((field.name()->str() + "_type").c_str()));
            if (const reflection::EnumVal* member = members.LookupByKey(tag);
                tag > 0 && member && flatbuffers::GetFieldT(table, field)) {
                visit(*flatbuffers::GetFieldT(table, field), *m_schema.objects()->Get(member->union_type()->index()));
            }
        } else {
            visitList(*table.GetPointer<const flatbuffers::VectorOfAny*>(field.offset()), type);
        }
    }

    void visitList(const flatbuffers::VectorOfAny& list, const reflection::Type& type)
    {
        const auto count = static_cast<int>(list.size());
        found.push_back({list.Data() - sizeof(flatbuffers::uoffset_t), reflection::UInt});
        if (type.element() == reflection::Obj) {
            for (int i = 0; i < count; ++i) {
                visit(*flatbuffers::GetAnyVectorElemPointer<const flatbuffers::Table>(&list, i),
                      *m_schema.objects()->Get(type.index()));
            }
        } else if (count > 0) {
            const bool isText = type.base_type() == reflection::String;
            found.push_back({list.Data(), isText ? reflection::UByte : type.element(), count});
        }
    }

    const reflection::Schema& m_schema;
};

/// Null if the file is sound in no format.
const reflection::Schema* schemaOf(const Blob& file)
{
    if (flatbuffers::Verifier verifier(file.data(), file.size()); tflite::wire::VerifyModelBuffer(verifier)) {
        return &tflite::schema();
    }
    if (flatbuffers::Verifier verifier(file.data(), file.size()); pte::wire::VerifyProgramBuffer(verifier)) {
        using Schema = pte::wire::ProgramBinarySchema;
        static const Blob ofProgram(Schema::data(), Schema::data() + Schema::size());
        return reflection::GetSchema(ofProgram.data());
    }
    flatbuffers::Verifier verifier(file.data(), file.size());
    static const Blob aligned(tosa::wire::GraphBinarySchema::data(),
                              tosa::wire::GraphBinarySchema::data() + tosa::wire::GraphBinarySchema::size());
    return tosa::wire::VerifyGraphBuffer(verifier) ? reflection::GetSchema(aligned.data()) : nullptr;
}

} // namespace

bool changeField(Blob& file, Dice& dice)
{
    const reflection::Schema* schema = schemaOf(file);
    if (schema == nullptr) {
        return false;
    }
    NumberFinder finder(*schema);
    finder.visit(*flatbuffers::GetAnyRoot(file.data()), *schema->root_table());
    if (finder.found.empty()) {
        return false;
    }
    const Numbers numbers = dice.among(finder.found);
    const std::size_t size = flatbuffers::GetTypeSize(numbers.type);
    std::uint8_t* place = &file[numbers.start - file.data() + size * dice.between(0, numbers.count - 1)];
    const auto change = [&](auto value, auto odd) {
        std::memcpy(&value, place, size);
        value = odd(value, dice);
        std::memcpy(place, &value, size);
    };
    if (numbers.type == reflection::Float) {
        change(0.0F, oddReal);
    } else {
        change(std::int64_t{0}, oddNumber);
    }
    return true;
}

} // namespace weir::fuzz
