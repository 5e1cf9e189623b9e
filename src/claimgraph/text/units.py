"""Units of measure and currencies."""

import re

# What a unit measures, and its size in the first unit of that kind.
_UNITS: dict[str, dict[str, float]] = {
    "length": {
        "m|met(?:re|er)s?": 1,
        "km|kilomet(?:re|er)s?": 1e3,
        "cm|centimet(?:re|er)s?": 0.01,
        "mm|millimet(?:re|er)s?": 1e-3,
        "mi|miles?": 1609.344,
        "yds?|yards?": 0.9144,
        "ft|feet|foot": 0.3048,
        "inch(?:es)?": 0.0254,
    },
    "area": {
        "m2|m²|sq(?:uare|\\.)? ?(?:m|met(?:re|er)s?)": 1,
        "km2|km²|sq(?:uare|\\.)? ?(?:km|kilomet(?:re|er)s?)": 1e6,
        "sq(?:uare|\\.)? ?(?:mi|miles?)": 2589988.11,
        "sq(?:uare|\\.)? ?(?:ft|feet|foot)": 0.09290304,
        "ha|hectares?": 1e4,
        "acres?": 4046.8564,
    },
    "mass": {
        "g|grams?|grammes?": 1,
        "mg|milligrams?": 1e-3,
        "mcg|[µμ]g|micrograms?": 1e-6,
        "kg|kilos?|kilograms?": 1e3,
        "tonnes?|metric tons?": 1e6,
        "lbs?": 453.59237,
        "oz|ounces?": 28.349523,
    },
    "volume": {"l|lit(?:re|er)s?": 1, "ml|millilit(?:re|er)s?": 1e-3},
    "duration": {
        "secs?|seconds?": 1,
        "mins?|minutes?": 60,
        "hrs?|hours?": 3600,
        "days?": 86400,
        "weeks?": 604800,
        "months?": 2629800,
        "yrs?|years?": 31557600,
        "decades?": 315576000,
    },
    "speed": {"km/h|kph|kilomet(?:re|er)s (?:per|an) hour": 1, "mph|miles (?:per|an) hour": 1.609344},
    "power": {
        "watts?": 1,
        "(?-i:mW)|milliwatts?": 1e-3,
        "kw|kilowatts?": 1e3,
        "mw|megawatts?": 1e6,
        "gw|gigawatts?": 1e9,
    },
    "data": {"kb|kilobytes?": 1, "mb|megabytes?": 1e3, "gb|gigabytes?": 1e6, "tb|terabytes?": 1e9},
    "temperature": {"(?:[°º]|degrees?) ?c(?:elsius)?": 1, "(?:[°º]|degrees?) ?f(?:ahrenheit)?": 5 / 9},
    "%": {"%|per ?cent": 1},
    "$": {"usd|(?:us )?dollars?": 1},
    "£": {"gbp|pounds sterling": 1},
    "€": {"eur|euros?": 1},
    "¥": {"jpy|yen": 1},
    "CHF": {"chf|swiss francs?": 1},
    "₹": {"inr|rupees?": 1},
}
_SIZES = [(re.compile(names, re.I), kind, size) for kind, units in _UNITS.items() for names, size in units.items()]

UNIT = "|".join(sorted((names for units in _UNITS.values() for names in units), key=len, reverse=True))


def measure(unit: str) -> tuple[str, float]:
    """What the unit measures, and its size; no kind and 1 if it is no unit."""
    return next(((kind, size) for names, kind, size in _SIZES if names.fullmatch(unit)), ("", 1))
