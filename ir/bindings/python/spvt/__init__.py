"""A structured IR for SPIR-V.

module = spvt.lower(data)
module.optimize()
data = module.lift()
"""

from ._enums import Feature, Form, Kind, Layout, Property, Severity, Space, Uniformity, Verdict
from ._errors import BadInputError, Diagnostic, Error, MisuseError, StaleHandleError
from ._lists import Use
from ._module import Module, Observer, Pass, load, lower, parse
from ._names import enumerant, enumerant_name, opcode, opcode_name, passes, targets, versions
from ._node import Node
from ._region import Region
from ._running import Address
from ._tools import Comparison, check, compare, diff, link, reduce
from ._value import Decoration, Measures, Value

__version__, grammar_version = versions()

__all__ = [
    "Address",
    "BadInputError",
    "Comparison",
    "Decoration",
    "Diagnostic",
    "Error",
    "Feature",
    "Form",
    "Kind",
    "Layout",
    "Measures",
    "MisuseError",
    "Module",
    "Node",
    "Observer",
    "Pass",
    "Property",
    "Region",
    "Severity",
    "Space",
    "StaleHandleError",
    "Uniformity",
    "Use",
    "Value",
    "Verdict",
    "check",
    "compare",
    "diff",
    "enumerant",
    "enumerant_name",
    "grammar_version",
    "link",
    "load",
    "lower",
    "opcode",
    "opcode_name",
    "parse",
    "passes",
    "reduce",
    "targets",
]
