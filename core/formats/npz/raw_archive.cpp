#include "formats/npz/raw_archive.h"

#include "base/invariant.h"
#include "formats/npz/npy.h"
#include "formats/npz/stored_zip.h"
#include "program/program.h"

#include <algorithm>

namespace weir::npz {
namespace {

using Arrays = ZipEntries;

Blob npyOfBytes(BlobView bytes)
{
    return npyOf({.shape = {static_cast<int>(bytes.size())}, .type = DataType::UInt8}, bytes);
}

Blob npyOfIntegers(const std::vector<std::int64_t>& values, const Shape& shape)
{
    if (values.empty()) {
        // What NumPy makes of an empty list.
        return npyOf({.shape = {0}, .type = DataType::Float64}, {});
    }
    return npyOf({.shape = shape, .type = DataType::Int64},
                 {reinterpret_cast<const std::uint8_t*>(values.data()), values.size() * sizeof values[0]});
}

/// A call of numpy.array(), in pickle's text protocol. `items` are already pickled.
std::string pickledArray(const std::string& items, std::string_view type)
{
    return fmt::format("cnumpy\narray\n(({}lV{}\ntR", items, type);
}

std::string pickledQuantisation(const Quantisation& quantisation)
{
    std::string scales;
    std::string zeroPoints;
    for (const double scale : quantisation.scales) {
        scales += fmt::format("F{}\n", scale);
    }
    for (const std::int64_t zeroPoint : quantisation.zeroPoints) {
        zeroPoints += fmt::format("I{}\n", zeroPoint);
    }
    const char* kind = quantisation.empty() ? "none" : (quantisation.scales.size() == 1 ? "per_tensor" : "per_channel");
    return fmt::format("(Vquant_type\nV{}\nVscale\n{}Vzero_point\n{}d", kind, pickledArray(scales, "float32"),
                       pickledArray(zeroPoints, "int32"));
}

Blob npyOfObjects(const std::string& pickledItems, int count)
{
    if (count == 0) {
        return npyOfIntegers({}, {});
    }
    // An array of objects has the header of any other but for its type, and a pickle for its data.
    constexpr std::string_view byteType = "'|u1'";
    constexpr std::string_view objectType = "'|O' ";
    const std::string pickle = pickledArray(pickledItems, "O") + '.';
    Blob file = npyOf({.shape = {count}, .type = DataType::UInt8}, Blob(pickle.begin(), pickle.end()));
    std::copy(objectType.begin(), objectType.end(),
              std::search(file.begin(), file.end(), byteType.begin(), byteType.end()));
    return file;
}

Result<> addTensorArrays(const std::string& role, const std::vector<TensorId>& ids, const Model& model,
                         const formats::Package& package, Arrays& arrays)
{
    constexpr int rank = 6;
    std::vector<std::int64_t> shapes;
    std::vector<std::int64_t> elementBytes;
    std::vector<std::int64_t> regions;
    std::vector<std::int64_t> offsets;
    std::string quantisations;
    for (const TensorId id : ids) {
        const Tensor& tensor = model.tensors[id];
        if (tensor.shape.size() > rank || !package.offsets.contains(id)) {
            return fail("the raw format cannot describe {} #{}, which is a constant or has more than {} dimensions",
                        role, offsets.size(), rank);
        }
        shapes.insert(shapes.end(), rank - tensor.shape.size(), 1);
        shapes.insert(shapes.end(), tensor.shape.begin(), tensor.shape.end());
        elementBytes.push_back(ceilDiv(bitsOf(tensor.type), 8));
        const bool isInput = std::find(model.inputs.begin(), model.inputs.end(), id) != model.inputs.end();
        const int separateRegion = isInput ? program::inputRegion : program::outputRegion;
        regions.push_back(package.separateIo && !tensor.isVariable ? separateRegion : program::arenaRegion);
        offsets.push_back(package.offsets.at(id));
        quantisations += pickledQuantisation(tensor.quantisation);
    }
    const auto count = static_cast<int>(ids.size());
    arrays.emplace_back(role + "_shape", npyOfIntegers(shapes, {count, rank}));
    arrays.emplace_back(role + "_elem_size", npyOfIntegers(elementBytes, {count}));
    arrays.emplace_back(role + "_region", npyOfIntegers(regions, {count}));
    arrays.emplace_back(role + "_offset", npyOfIntegers(offsets, {count}));
    arrays.emplace_back(role + "_quantization", npyOfObjects(quantisations, count));
    return {};
}

void addRegionArrays(const std::string& name, int region, Bytes size, Arrays& arrays)
{
    arrays.emplace_back(name + "_shape", npyOfIntegers({size}, {1}));
    arrays.emplace_back(name + "_size", npyOfIntegers({size}, {}));
    arrays.emplace_back(name + "_region", npyOfIntegers({region}, {}));
}

} // namespace

Result<Blob> writePackage(const Model& model, const formats::Package& package)
{
    ensure(package.steps.size() == 1 && package.steps.front().payload, "a raw archive holds one stream");
    const formats::PackageStep& step = package.steps.front();
    Arrays arrays;
    arrays.emplace_back("cmd_data", npyOfBytes(*step.payload));
    const SharedBlob& constants = step.constants;
    arrays.emplace_back("weight_data", npyOfBytes(constants && !constants->empty() ? *constants : Blob(1)));
    arrays.emplace_back("weight_region", npyOfIntegers({program::constantsRegion}, {}));
    addRegionArrays("scratch", program::arenaRegion, package.arenaBytes, arrays);
    addRegionArrays("scratch_fast", package.fastBytes > 0 ? program::cacheRegion : 0, package.fastBytes, arrays);

    std::vector<TensorId> state;
    std::copy_if(step.inputs.begin(), step.inputs.end(), std::back_inserter(state),
                 [&](TensorId id) { return model.tensors[id].isVariable; });
    for (const auto& [role, ids] : {std::pair{"input", model.inputs}, {"output", model.outputs}, {"variable", state}}) {
        if (const Result<> added = addTensorArrays(role, ids, model, package, arrays); !added) {
            return fail(added.error());
        }
    }
    for (auto& [name, bytes] : arrays) {
        name += ".npy";
    }
    return storedZip(arrays);
}

} // namespace weir::npz
