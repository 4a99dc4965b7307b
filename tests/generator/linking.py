"""Splits a program into modules that import and export its functions and Private variables.

Every part declares all the types, constants and bindings, under the same ids. Calls go both ways
between the part with the entry point and the libraries.
"""

import copy

from .spirv import PRIVATE, string_words

LINKAGE_CAPABILITY, LINKAGE_ATTRIBUTES, EXPORT, IMPORT = 5, 41, 0, 1


def function_id(function):
    return function[0][2]


def prototype(function):
    return [i for i in function if i[0] in ("Function", "FunctionParameter", "FunctionEnd")]


def mentions(function):
    """Its ids, and literals that may pass for ids: at worst they cause a needless import."""
    return {word for instruction in function for word in instruction[1:]}


def private_variables(module):
    return [i[2] for i in module.declarations if i[0] == "Variable" and i[3] == PRIVATE]


def linkage(symbol, kind):
    return "Decorate", symbol, LINKAGE_ATTRIBUTES, *string_words(f"symbol{symbol}"), kind


def make_part(whole, own, imports, exports):
    """The arguments are sets of functions and Private variables."""
    part = copy.copy(whole)
    part.capabilities = whole.capabilities | {LINKAGE_CAPABILITY}
    part.functions = [prototype(f) for f in whole.functions if function_id(f) in imports]
    part.functions += [f for f in whole.functions if function_id(f) in own]
    # An imported variable has no initializer.
    part.declarations = [
        i[:4] if i[0] == "Variable" and i[2] in imports else i for i in whole.declarations
    ]
    absent = defined_ids(whole.functions) - defined_ids(part.functions)
    part.names = [name for name in whole.names if name[1] not in absent]
    part.decorations = [
        decoration for decoration in whole.decorations if decoration[1] not in absent
    ]
    part.decorations += [linkage(symbol, IMPORT) for symbol in sorted(imports)]
    part.decorations += [linkage(symbol, EXPORT) for symbol in sorted(exports)]
    return part


def defined_ids(functions):
    """The results of the instructions that can have a name or a decoration."""
    no_result = ("Store", "CopyMemory", "Line", "Switch", "BranchConditional")
    return {
        instruction[2]
        for function in functions
        for instruction in function
        if len(instruction) > 2
        and instruction[0] not in no_result
        and not instruction[0].endswith("Merge")
    }


def split(program):
    """Two or three binaries, in any order."""
    rng, whole = program.rng, program.module
    symbols = [*map(function_id, whole.functions), *private_variables(whole)]
    count = rng.choice((2, 2, 3))
    homes = {symbol: rng.randrange(count) for symbol in symbols}
    homes[program.main] = 0
    homes[program.callees[-1][0]] = 1
    owned = [{symbol for symbol in symbols if homes[symbol] == part} for part in range(count)]
    imported = []
    for own in owned:
        used = set().union(*(mentions(f) for f in whole.functions if function_id(f) in own))
        imported.append(used & homes.keys() - own - {program.main})
    wanted = set().union(*imported)
    binaries = [
        make_part(whole, own, imports, own & wanted).encode(program.main in own and program.main)
        for own, imports in zip(owned, imported, strict=True)
    ]
    return rng.sample(binaries, count)
