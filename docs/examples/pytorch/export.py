"""Quantises a small network, and exports it as model.pte for an Ethos-U55 (docs/pytorch.md)."""

import torch
from executorch.backends.arm.ethosu import EthosUCompileSpec, EthosUPartitioner
from executorch.backends.arm.quantizer import EthosUQuantizer, get_symmetric_quantization_config
from executorch.exir import EdgeCompileConfig, to_edge_transform_and_lower
from torchao.quantization.pt2e.quantize_pt2e import convert_pt2e, prepare_pt2e

model = torch.nn.Sequential(
    torch.nn.Conv2d(3, 16, 3, padding=1),
    torch.nn.ReLU(),
    torch.nn.Conv2d(16, 32, 3, padding=1),
    torch.nn.ReLU(),
    torch.nn.Conv2d(32, 8, 3, stride=2),
).eval()
example = (torch.randn(1, 3, 64, 64),)

spec = EthosUCompileSpec("ethos-u55-128")
quantizer = EthosUQuantizer(spec)
quantizer.set_global(get_symmetric_quantization_config())
prepared = prepare_pt2e(torch.export.export(model, example).module(check_guards=False), quantizer)
prepared(*example)  # Calibrate on your own data.

edge = to_edge_transform_and_lower(
    torch.export.export(convert_pt2e(prepared), example),
    partitioner=[EthosUPartitioner(spec)],
    compile_config=EdgeCompileConfig(_check_ir_validity=False),
)
with open("model.pte", "wb") as file:
    edge.to_executorch().write_to_file(file)
