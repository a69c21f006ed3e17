#!/usr/bin/env python3
"""Cuts the OpenCL C sources into pieces: assemble.py HOST_OUTPUT PIECES_OUTPUT SOURCE...

A piece is one definition at program scope. Since C declares before use, it defines the first name of ours
in it that no earlier piece did, and it needs all the others.
"""

import json
import re
import sys
from collections.abc import Iterator
from pathlib import Path

# A file that mentions lzm_real is compiled once for each column.
GENERIC = {
    r"\blzm_real\b": ("float", "double"),
    r"\blzm_bits\b": ("uint", "ulong"),
    r"\blzm_as_real\b": ("as_float", "as_double"),
    r"\blzm_as_bits\b": ("as_uint", "as_ulong"),
    r"\bLZM_FRACTION_BITS\b": ("23", "52"),
    r"\bLZM_BIAS\b": ("127", "1023"),
    r"(?<=_[fb])N\b": ("32", "64"),
}

# cl/guess.cl explains these. A function that stores a cosine asks again for each of its two results.
GUESS = r"lzm_guess\s+lzm_(\w+)_from_(floats|doubles)\(([^)]*)\)"
SURE = """
LZM_HOT float lzm_{name}_{way}_f32({parameters}) {{
    lzm_guess guess = lzm_{name}_from_{way}({arguments});
    if (!guess.is_sure) {{
        {otherwise}
    }}
    return guess.value;
}}
"""
SINCOS_AGAIN = "guess.value = lzm_sin_again(x); *cosine = lzm_cos_again(x);"


def with_sure_functions(text: str) -> str:
    for name, way, parameters in re.findall(GUESS, text):
        arguments = ", ".join(parameter.split()[-1] for parameter in parameters.split(","))
        otherwise = SINCOS_AGAIN if name == "sincos" else f"guess.value = lzm_{name}_again({arguments});"
        text += SURE.format(
            name=name, way=way, parameters=parameters, arguments=arguments, otherwise=otherwise
        )
    return text


def instances(text: str) -> Iterator[str]:
    for column in range(2 if "lzm_real" in text else 1):
        instance = text
        for pattern, replacements in GENERIC.items():
            instance = re.sub(pattern, replacements[column], instance)
        yield instance


def definitions(text: str) -> Iterator[str]:
    piece = ""
    for line in filter(None, (line.split("//")[0].rstrip() for line in text.splitlines())):
        piece += line + "\n"
        if piece.count("{") == piece.count("}") and (line[-1] in ";}" or line.startswith("#define")):
            is_function = line[-1] == "}" and not line.startswith("#define")
            yield "static " + piece if is_function else piece
            piece = ""


def main(host_output: str, pieces_output: str, *sources: str) -> None:
    index: dict[str, int] = {}
    host, rows = [], []
    for source in sources:
        for instance in instances(with_sure_functions(Path(source).read_text())):
            host.append(f'#line 1 "{source}"\n' + instance.replace("#pragma unroll 1", ""))
            for piece in definitions(instance):
                names = re.findall(r"\b(?:lzm|LZM)_\w+", piece)
                name = next(name for name in names if name not in index)
                needs = ", ".join(map(str, sorted({index[other] for other in names if other in index})))
                uses_double = json.dumps(re.search(r"\bdouble\b", piece) is not None)
                rows.append(f'{{"{name}", {json.dumps(piece)}, {uses_double}, {{{needs}}}}},\n')
                index[name] = len(index)
    entries = " ".join(f"X({name})" for name in index if name.endswith(("_f32", "_f64")))
    Path(host_output).write_text("".join(host) + f"#define LZM_FOR_EACH_FUNCTION(X) {entries}\n")
    Path(pieces_output).write_text("".join(rows))


if __name__ == "__main__":
    main(*sys.argv[1:])
