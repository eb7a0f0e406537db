#pragma once

#include "npu/npu.h"
#include "verify/common/probe.h"

#include <random>

namespace weir::verify {

/// A feature map with its size.
struct ProbeOperand {
    program::FeatureMap map;
    Extent size;

    [[nodiscard]] ProbeOperand withZeroPoint(int zeroPoint) const;
    /// Of a map that is one tile.
    [[nodiscard]] ProbeOperand rows(Range some) const;
};

/// A kernel before it has its block and its constants.
struct KernelDraft {
    program::Kernel kernel;
    weights::Filter filter;
    std::vector<weights::ScaleRecord> records;
    bool makesWeightChoices = false; ///< Those that Vela never makes.
    Blob table;
    std::function<void(npu::KernelSetup&)> changeSetup;

    KernelDraft& scaledBy(program::Scale scale, program::Rounding rounding = program::Rounding::Natural);
    /// With the padding that keeps the size.
    KernelDraft& withWindow(int taps);
    /// A table of bytes in which no two neighbours are alike.
    KernelDraft& withByteTable();
    KernelDraft& withScalar(int value);
};

/// States a small stream in a few lines, for any family. Unless it is told otherwise, the stream relies on no
/// unconfirmed behaviour but its own.
class ProbeBuilder {
public:
    using Words = std::vector<std::uint32_t>;

    /// Feature maps go into `workRegion`.
    explicit ProbeBuilder(Accelerator accelerator, std::optional<Behaviour> behaviour = {},
                          int workRegion = program::arenaRegion);

    [[nodiscard]] Accelerator accelerator() const { return m_accelerator; }
    [[nodiscard]] const npu::Capabilities& capabilities() const { return m_npu->capabilities(); }

    /// Bricks must be full.
    ProbeOperand memory(Extent size, program::ElementType type = program::ElementType::Int8,
                        program::Layout layout = program::Layout::Nhwc);
    /// Its last two rows lie before the others, as in a rolling buffer.
    ProbeOperand rolling(Extent size, program::Layout layout);
    /// The values repeat until it is full.
    ProbeOperand constants(Extent size, program::ElementType type, const std::vector<std::int64_t>& values);
    /// What member `position` of a chain hands on.
    [[nodiscard]] static ProbeOperand handed(Extent size, int position);

    [[nodiscard]] KernelDraft kernel(program::KernelKind kind, const ProbeOperand& input,
                                     const ProbeOperand& output) const;
    /// An ADD halves its result, so that little of it is clamped.
    [[nodiscard]] KernelDraft binary(program::KernelKind kind, const ProbeOperand& first, const ProbeOperand& second,
                                     const ProbeOperand& output) const;
    [[nodiscard]] KernelDraft copy(const ProbeOperand& input, const ProbeOperand& output) const;
    /// A convolution or a depthwise kernel with random weights, and this scale for every channel.
    [[nodiscard]] KernelDraft filtered(program::KernelKind kind, const ProbeOperand& input, const ProbeOperand& output,
                                       program::Scale scale, int taps = 1);
    /// From `lowest` to `highest`, both included.
    int draw(int lowest, int highest);

    /// Gives a kernel its block and its constants. It must be the next to be appended that has a table.
    [[nodiscard]] program::Kernel prepared(const KernelDraft& draft);
    void append(const program::Action& action);
    void add(const KernelDraft& draft) { append(prepared(draft)); }
    void addChain(const std::vector<KernelDraft>& members);

    /// Gives a kernel's weights or scales a place among the feature maps. Returns where they are, and where they must
    /// be copied to.
    std::pair<ProbeOperand, ProbeOperand> moveConstants(int& region, std::span<ByteRange> streams);
    [[nodiscard]] std::span<std::uint8_t> constantBytes(ByteRange range);

    void alsoUse(Behaviour behaviour) { m_probe.alsoUses.insert(behaviour); }
    /// Leaves out the waits that the stream would be given.
    void keepOwnWaits() { m_options.addsWaits = false; }
    /// For what a command cannot express: words to go just before the last operation's own.
    void insertBeforeLast(std::function<Words(const Words& stream)> makeWords) { m_makeWords = std::move(makeWords); }
    void insertBeforeLast(const Words& words);

    [[nodiscard]] Probe finish();

private:
    [[nodiscard]] npu::KernelSetup setupFor(std::span<const KernelDraft> members) const;
    [[nodiscard]] program::Kernel completed(const KernelDraft& draft, const npu::KernelSetup& setup);
    void placeWeights(const KernelDraft& draft, const npu::KernelSetup& setup, program::Kernel& kernel);
    ByteRange addConstants(BlobView bytes);

    Accelerator m_accelerator;
    std::unique_ptr<const npu::Npu> m_npu;
    int m_workRegion;
    npu::StreamOptions m_options;
    program::Segment m_segment;
    std::vector<npu::TableUse> m_tables;
    std::function<Words(const Words&)> m_makeWords;
    std::mt19937 m_random;
    Probe m_probe;
};

/// How one probe is made.
struct ProbeRecipe {
    std::optional<Behaviour> behaviour;
    std::string_view reading;
    void (*build)(ProbeBuilder&) = nullptr;
};

} // namespace weir::verify
