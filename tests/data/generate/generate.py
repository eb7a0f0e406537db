"""Generate test cases and example models. See tests/data/README.md."""

from __future__ import annotations

import argparse
from fnmatch import fnmatch
from pathlib import Path

import example_cases
import flow_cases
import form_cases
import keras_cases
import large_cases
import layer_cases
import mixed_cases
import net_cases
import op_cases
import peer
import rewrite_cases
from cases import draw, write_case

DATA = Path(__file__).resolve().parent.parent
GROUPS = {
    "ops": op_cases.SUITE.cases,
    "nets": net_cases.SUITE.cases + keras_cases.CASES,
    "forms": form_cases.SUITE.cases + rewrite_cases.SUITE.cases + mixed_cases.SUITE.cases,
    "layers": layer_cases.CASES,
    "flow": flow_cases.CASES,
    "examples": example_cases.SUITE.cases,
    "large": large_cases.SUITE.cases,
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("patterns", nargs="+", metavar="PATTERN", help="such as 'forms/*' or 'ops/conv_1x1'")
    parser.add_argument("--out", type=Path, help="write here, and not into the checkout")
    parser.add_argument("--list", action="store_true", help="only say what each case is for")
    parser.add_argument("--vela", action="append", default=[], choices=peer.PROFILES, metavar="PROFILE",
                        help="also store Vela's result for this profile")
    args = parser.parse_args()
    chosen = [
        (group, case)
        for group, cases in GROUPS.items()
        for case in cases
        if any(fnmatch(f"{group}/{case.name}", pattern) for pattern in args.patterns)
    ]
    if not chosen:
        parser.error("no case matches")
    if not args.list and not args.out and any(group == "large" for group, _ in chosen):
        parser.error("the large cases are not kept in the checkout; give --out")
    for group, case in chosen:
        print(f"{group}/{case.name}: {' '.join(case.purpose.split())}", flush=True)
        if args.list:
            continue
        if group == "examples" and not args.out:
            (DATA.parent.parent / "resources" / "examples" / f"{case.name}.tflite").write_bytes(draw(case)[0])
            continue
        folder = (args.out or DATA) / group / case.name
        write_case(case, folder)
        for profile in args.vela:
            peer.compile_case(folder, profile)


if __name__ == "__main__":
    main()
