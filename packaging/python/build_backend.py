"""Builds the package for pip (PEP 517). It imports nothing that would have to be fetched, so it works offline.

With the setting `weirc=PATH`, the wheel holds that program, and is then for this platform alone.
"""

from __future__ import annotations

import base64
import email
import hashlib
import sysconfig
import tarfile
import zipfile
from pathlib import Path

HERE = Path(__file__).resolve().parent
METADATA = email.message_from_bytes((HERE / "PKG-INFO").read_bytes())
NAME_AND_VERSION = f"{METADATA['Name'].replace('-', '_')}-{METADATA['Version']}"
PROGRAM = "ethosu/weir/vela/weirc"


def modules() -> list[str]:
    return sorted(path.relative_to(HERE).as_posix() for path in HERE.glob("ethosu/**/*.py"))


def record_line(name: str, content: bytes) -> str:
    digest = base64.urlsafe_b64encode(hashlib.sha256(content).digest()).rstrip(b"=").decode()
    return f"{name},sha256={digest},{len(content)}\n"


def build_wheel(
    wheel_directory: str, config_settings: dict[str, str] | None = None, metadata_directory: str | None = None
) -> str:
    files = {name: (HERE / name).read_bytes() for name in modules()}
    info = f"{NAME_AND_VERSION}.dist-info"
    platform = "any"
    if weirc := (config_settings or {}).get("weirc"):
        files[PROGRAM] = Path(weirc).read_bytes()
        files[f"{info}/NOTICE"] = (HERE.parent.parent / "NOTICE").read_bytes()
        platform = sysconfig.get_platform().replace("-", "_").replace(".", "_")
    tag = f"py3-none-{platform}"
    files[f"{info}/METADATA"] = (HERE / "PKG-INFO").read_bytes()
    files[f"{info}/WHEEL"] = f"Wheel-Version: 1.0\nGenerator: weir\nRoot-Is-Purelib: true\nTag: {tag}\n".encode()
    files[f"{info}/RECORD"] = ("".join(record_line(*file) for file in files.items()) + f"{info}/RECORD,,\n").encode()

    wheel_name = f"{NAME_AND_VERSION}-{tag}.whl"
    with zipfile.ZipFile(Path(wheel_directory, wheel_name), "w") as wheel:
        for name, content in files.items():
            entry = zipfile.ZipInfo(name)
            entry.external_attr = (0o100755 if name == PROGRAM else 0o100644) << 16
            wheel.writestr(entry, content, zipfile.ZIP_DEFLATED)
    return wheel_name


def build_sdist(sdist_directory: str, config_settings: dict[str, str] | None = None) -> str:
    archive_name = f"{NAME_AND_VERSION}.tar.gz"
    with tarfile.open(Path(sdist_directory, archive_name), "w:gz") as archive:
        for name in ["PKG-INFO", "pyproject.toml", "build_backend.py", *modules()]:
            archive.add(HERE / name, f"{NAME_AND_VERSION}/{name}")
    return archive_name
