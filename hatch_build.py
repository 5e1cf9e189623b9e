"""Compiles the int8 kernel, once for each instruction set. Without it claimgraph still works, more slowly."""

import os
import platform
import shlex
import subprocess
import tempfile
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

KERNEL = Path("src/claimgraph/models/kernel")
FLAGS = ["-O3", "-shared", "-fPIC", "-fno-math-errno", "-ffp-contract=fast", "-mavx2", "-mfma"]
BUILDS = {
    "amx": ["-mavx512bw", "-mavx512vnni", "-mamx-tile", "-mamx-int8"],
    "avx512vnni": ["-mavx512bw", "-mavx512vnni"],
    "avx512": ["-mavx512bw"],
    "avxvnni": ["-mavxvnni"],
    "avx2": [],
}


class KernelHook(BuildHookInterface):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        """An editable install has its libraries beside their source."""
        self._scratch = tempfile.TemporaryDirectory()
        if (platform.system(), platform.machine()) != ("Linux", "x86_64"):
            return
        folder = self.root / KERNEL if version == "editable" else Path(self._scratch.name)
        for name, flags in BUILDS.items():
            library = folder / f"lib{name}.so"
            if self._compile(flags, library) and version != "editable":
                build_data["force_include"][str(library)] = str(KERNEL.relative_to("src") / library.name)
                build_data |= {"pure_python": False, "tag": "py3-none-linux_x86_64"}

    def finalize(self, version: str, build_data: dict[str, Any], artifact_path: str) -> None:
        self._scratch.cleanup()

    def _compile(self, flags: list[str], library: Path) -> bool:
        library.unlink(missing_ok=True)
        compiler, source = shlex.split(os.environ.get("CC", "cc")), self.root / KERNEL / "layers.c"
        try:
            subprocess.run([*compiler, *FLAGS, *flags, source, "-o", library, "-lm"], check=True)
        except (OSError, subprocess.CalledProcessError) as error:
            self.app.display_warning(f"{library.name} is left out ({error}). It needs GCC 11, Clang 14 or later.")
            return False
        return True
