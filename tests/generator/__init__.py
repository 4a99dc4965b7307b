"""Seeded random compute programs, and a model that says what they compute.

A program is made in two steps. `structured` or `gotos` draws a control-flow `graph` with no code
in it; `function` fills any such graph with phis, conditions and the operations of `arithmetic`,
`aggregates`, `inexact` and `aliases`. `debug` adds debug info, and `linking` splits the result into
modules. The model is an `interpreter` of SPIR-V, so it can run spvt's output as well as its input.
`judge` has the checks, and ../generate.py is the command.
"""
