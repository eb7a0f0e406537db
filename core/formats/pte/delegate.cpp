#include "base/text.h"
#include "formats/pte/stored_program.h"
#include "model/limits.h"
#include "model/validate.h"

#include <algorithm>
#include <sstream>

namespace weir::pte {
namespace {

constexpr std::string_view firstBlockName = "vela_bin_stream";

std::string_view asText(BlobView bytes)
{
    return {reinterpret_cast<const char*>(bytes.data()), bytes.size()};
}

std::int32_t wordAt(BlobView bytes, std::size_t index)
{
    std::int32_t word = 0;
    require(4 * index + 4 <= bytes.size(), "it is too short");
    std::memcpy(&word, &bytes[4 * index], sizeof word);
    return word;
}

/// The last use of a flag counts, with its value after '=' or a blank.
std::string valueOfFlag(const std::string& flags, const std::string& flag)
{
    std::string value;
    std::istringstream words(flags);
    for (std::string word; words >> word;) {
        if (word == flag) {
            words >> value;
        } else if (word.starts_with(flag + '=')) {
            value = word.substr(flag.size() + 1);
        }
    }
    return value;
}

/// Up to ExecuTorch 0.7, an entry has four sizes, of which the last may be 0 for none.
std::vector<ScratchTensor> scratchTensorsIn(StoredProgram& program, BlobView block)
{
    constexpr std::int64_t otherWords = 3;
    const std::int64_t count = wordAt(block, 0);
    const auto hasRank = [&](std::int64_t rank) { return std::ssize(block) == 4 + 4 * count * (rank + otherWords); };
    const int rank = hasRank(6) ? 6 : 4;
    require(hasRank(rank), "its {} bytes do not hold the {} tensors that it announces", block.size(), count);
    program.countValues(count);
    std::vector<ScratchTensor> tensors(count);
    std::size_t next = 1;
    for (ScratchTensor& tensor : tensors) {
        for (int axis = 0; axis < rank; ++axis) {
            tensor.shape.push_back(wordAt(block, next++));
        }
        while (rank == 4 && !tensor.shape.empty() && tensor.shape.back() == 0) {
            tensor.shape.pop_back();
        }
        const int size = wordAt(block, next);
        require(size == 1 || size == 2 || size == 4, "a tensor's elements have {} bytes, not 1, 2 or 4", size);
        tensor.type = size == 1 ? DataType::Int8 : size == 2 ? DataType::Int16 : DataType::Int32;
        tensor.offset = wordAt(block, next + 1);
        require(tensor.offset >= 0, "a tensor's offset is {}", tensor.offset);
        formats::requireDone(checkShape({.shape = tensor.shape, .type = tensor.type}));
        next += otherWords;
    }
    return tensors;
}

void readBlock(StoredProgram& program, std::string_view name, BlobView data, Delegate& delegate)
{
    if (name == "cmd_data") {
        delegate.payload = program.copyOf(data);
    } else if (name == "weight_data") {
        delegate.constants = program.copyOf(data);
    } else if (name == "scratch_size" || name == "scratch_data") {
        delegate.scratchBytes = name == "scratch_data" ? std::ssize(data) : static_cast<std::uint32_t>(wordAt(data, 0));
        require(delegate.scratchBytes <= limits::tensorElements, "it asks for {}, and Weir's limit is {}",
                formatBytes(delegate.scratchBytes), formatBytes(limits::tensorElements));
    } else if (name == "inputs" || name == "outputs") {
        (name == "inputs" ? delegate.inputs : delegate.outputs) = scratchTensorsIn(program, data);
    } else {
        require(name == firstBlockName, "ExecuTorch's runtime, as Weir knows it, has no such block");
    }
}

void readBlocks(StoredProgram& program, BlobView blob, Delegate& delegate)
{
    constexpr std::size_t nameBytes = 16;
    constexpr std::size_t headerBytes = 32;
    constexpr std::size_t isNamedOffset = 20;
    constexpr int mostBlocks = 16;
    for (int count = 0;; ++count) {
        require(blob.size() >= headerBytes && count < mostBlocks, "its blob has no end, so it is truncated or damaged");
        const std::string_view padded = asText(blob.first(nameBytes));
        const std::string_view name = padded.substr(0, padded.find('\0'));
        if (name == "vela_end_stream") {
            break;
        }
        const std::size_t size = static_cast<std::uint32_t>(wordAt(blob, nameBytes / 4));
        formats::within([&] { return "block " + inQuotes(name); },
                        [&] {
                            require(size <= blob.size() - headerBytes, "it lies beyond the end of the blob");
                            BlobView data = blob.subspan(headerBytes, size);
                            if (blob[isNamedOffset] == 1) {
                                data = program.namedData(asText(data));
                                delegate.bytes += std::ssize(data);
                            }
                            readBlock(program, name, data, delegate);
                        });
        blob = blob.subspan(std::min(blob.size(), headerBytes + roundUp(size, alignment)));
    }
    require(delegate.payload != nullptr, "its blob has no command stream");
    delegate.constants = delegate.constants ? delegate.constants : share({});
}

} // namespace

Delegate readDelegate(StoredProgram& program, const wire::Delegate& stored)
{
    Delegate delegate{.backend = program.copyOf(formats::textOf(stored.backend()))};
    require(stored.blob() != nullptr, "it has no data");
    const BlobView blob = program.blobOf(*stored.blob());
    delegate.bytes = std::ssize(blob);
    for (const wire::CompileSpec* spec : formats::tablesOf(stored.specs())) {
        if (const std::string_view key = formats::textOf(spec->key()); key == "compile_flags" || key == "tosa_spec") {
            (key == "tosa_spec" ? delegate.tosaSpec : delegate.compileFlags) =
                program.copyOf(asText(formats::bytesIn(spec->value())));
        }
    }
    // The older name also stood for blobs of plain TOSA.
    const bool hasBlocks = asText(blob).starts_with(firstBlockName);
    if (delegate.backend == "EthosUBackend" || (delegate.backend == "ArmBackend" && hasBlocks)) {
        require(hasBlocks, "its blob does not begin with '{}', so it is damaged", firstBlockName);
        program.countEthosDelegate();
        delegate.system = valueOfFlag(delegate.compileFlags, "--system-config");
        delegate.memoryMode = valueOfFlag(delegate.compileFlags, "--memory-mode");
        readBlocks(program, blob, delegate);
    }
    return delegate;
}

} // namespace weir::pte
