"""Compiles the int8 kernel, once for each instruction set. Without it claimgraph still works, more slowly."""

import os
import platform
import shlex
import subprocess
import sysconfig
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

KERNEL = Path("src/claimgraph/_encoders/kernel")
FLAGS = ["-O3", "-shared", "-fPIC", "-fno-math-errno", "-ffp-contract=fast", "-mavx2", "-mfma"]
BUILDS = {"avx512vnni": ["-mavx512f", "-mavx512bw", "-mavx512vnni"], "avxvnni": ["-mavxvnni"], "avx2": []}


class KernelHook(BuildHookInterface):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        is_supported = (platform.system(), platform.machine()) == ("Linux", "x86_64")
        built = [name for name in BUILDS if is_supported and self._compile(name)]
        build_data["artifacts"] += [f"/{KERNEL.as_posix()}/lib{name}.so" for name in built]
        if built:
            build_data |= {"pure_python": False, "tag": f"py3-none-{sysconfig.get_platform().replace('-', '_')}"}

    def _compile(self, name: str) -> bool:
        folder = self.root / KERNEL
        library = folder / f"lib{name}.so"
        library.unlink(missing_ok=True)
        compiler = shlex.split(os.environ.get("CC", "cc"))
        try:
            subprocess.run([*compiler, *FLAGS, *BUILDS[name], folder / "layers.c", "-o", library, "-lm"], check=True)
        except (OSError, subprocess.CalledProcessError) as error:
            self.app.display_warning(f"The {name} kernel is left out ({error}). It needs GCC 11 or later.")
            return False
        return True
