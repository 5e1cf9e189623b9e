"""The file that `calibrate` writes: the risk above which a text is flagged, and what that was fitted with."""

import json
import warnings
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from claimgraph.core.errors import InputError
from claimgraph.core.version import __version__

CALIBRATION_FORMAT = 1

_REMAKE = "Make one with `claimgraph calibrate LABELLED --output FILE`."


def calibration_file(max_risk: float, figures: Mapping[str, Any], settings: Mapping[str, object]) -> dict[str, Any]:
    return {"max_risk": max_risk, **figures, "settings": settings, "version": __version__, "format": CALIBRATION_FORMAT}


def read_cut(path: Path, settings: Mapping[str, object]) -> float:
    """A cut that was fitted with other `settings` is refused, since the same text has another risk there."""
    try:
        saved = json.loads(path.read_bytes())
    except OSError as error:
        raise InputError(f"The calibration {path} cannot be read: {error.strerror}. {_REMAKE}") from None
    except (ValueError, RecursionError) as error:
        raise InputError(f"The calibration {path} is not valid JSON: {error}. {_REMAKE}") from None
    match saved:
        case {"format": int(format)} if format > CALIBRATION_FORMAT:
            raise InputError(f"The calibration {path} is from a newer claimgraph. Upgrade, or calibrate again.")
        case {"max_risk": float() | int() as cut, "settings": dict(then)} if 0 <= cut <= 1:
            if changed := [
                f"--{name} {then[name]}" for name in settings if then.get(name) not in (None, settings[name])
            ]:
                raise InputError(f"{path} was fitted with {' '.join(changed)}. Use the same, or calibrate again.")
            if saved.get("version") != __version__:
                warnings.warn(
                    f"{path} was fitted with claimgraph {saved.get('version')}. Calibrate again.", stacklevel=3
                )
            return float(cut)
    raise InputError(f'{path} is not a calibration: it needs "max_risk", from 0 to 1, and "settings". {_REMAKE}')
