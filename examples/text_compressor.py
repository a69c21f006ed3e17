#!/usr/bin/env python3
"""Packs text with GPT-2's predictions. A file packed on one backend unpacks on any other.

The packer runs the model on a whole window at once, and the unpacker one token at a time. One different bit
in one prediction would turn all that follows into noise.
"""

import argparse
import hashlib
import json
import struct
import sys
import time
import zlib
from collections.abc import Iterator
from pathlib import Path

import lazycl
import lazycl.array as xp
import numpy as np
from huggingface_hub import snapshot_download
from lazycl.array import nn
from numpy.typing import NDArray
from safetensors import SafetensorError
from safetensors.numpy import load
from tokenizers import Tokenizer

FILES = ["config.json", "tokenizer.json", "model.safetensors"]
MAGIC = b"LZG1"
# The magic, a checksum of all that follows it, the model's digest, the text's checksum, the number of tokens,
# and the encoding.
HEADER = struct.Struct("<4sI8sIIB")
ENCODINGS = ["utf-8", "latin-1"]  # any bytes are Latin-1
WINDOW = 512
NARROWEST = 1 << 56  # the coder's range, below which it takes another byte


class Model:
    def __init__(self, name: str, lz: lazycl.Runtime) -> None:
        folder = Path(name if Path(name).is_dir() else snapshot_download(name, allow_patterns=FILES))
        config, tokenizer, weights = ((folder / file).read_bytes() for file in FILES)
        self.digest = hashlib.sha256(weights + tokenizer + config).digest()[:8]
        self.config, self.lz = json.loads(config), lz
        if self.config.get("model_type") != "gpt2":
            raise ValueError(f"{name} is not a GPT-2 model")
        self.tokenizer = Tokenizer.from_str(tokenizer.decode()).compile()
        self.window = min(WINDOW, self.config["n_positions"])
        self.weights = {
            key.removeprefix("transformer."): xp.asarray(value, dtype=xp.float32, device=lz)
            for key, value in load(weights).items()
        }

    def caches(self) -> list[nn.AttentionCache]:
        return [nn.AttentionCache() for _ in range(self.config["n_layer"])]

    def counts(self, tokens: list[int], caches: list[nn.AttentionCache]) -> NDArray[np.uint32]:
        """After each of `tokens`, how likely each next one is, as whole numbers above 0."""
        w, count, start = self.weights, len(tokens), caches[0].length

        def norm(x: xp.Array, name: str) -> xp.Array:
            return nn.layer_norm(x, w[f"{name}.weight"], w[f"{name}.bias"], self.config["layer_norm_epsilon"])

        def linear(x: xp.Array, name: str) -> xp.Array:
            return x @ w[f"{name}.weight"] + w[f"{name}.bias"]

        x = w["wte.weight"][tokens] + w["wpe.weight"][start : start + count]
        for i, cache in enumerate(caches):
            qkv = linear(norm(x, f"h.{i}.ln_1"), f"h.{i}.attn.c_attn")
            q, k, v = xp.permute_dims(xp.reshape(qkv, (count, 3, self.config["n_head"], -1)), (1, 2, 0, 3))
            heads = xp.permute_dims(cache.attend(q, k, v), (1, 0, 2))
            x = x + linear(xp.reshape(heads, (count, -1)), f"h.{i}.attn.c_proj")
            hidden = nn.gelu(linear(norm(x, f"h.{i}.ln_2"), f"h.{i}.mlp.c_fc"), "tanh")
            x = x + linear(hidden, f"h.{i}.mlp.c_proj")
        chances = nn.softmax(norm(x, "ln_f") @ w["wte.weight"].T)
        return (xp.astype(chances * 2**30, xp.uint32) + 1).numpy()


def with_progress(total: int) -> Iterator[int]:
    began = time.monotonic()
    for done in range(total):
        yield done
        speed = (done + 1) / (time.monotonic() - began)
        print(f"\r{done + 1} of {total} tokens, {speed:.1f} a second ", end="", file=sys.stderr)
    print(file=sys.stderr)


def compress(model: Model, data: bytes) -> bytes:
    encoding = ENCODINGS[data.decode(errors="ignore").encode() != data]
    text = data.decode(encoding)
    tokens = model.tokenizer.encode(text, add_special_tokens=False).ids
    if model.tokenizer.decode(tokens, skip_special_tokens=False) != text:
        raise ValueError("the model's tokenizer doesn't give this text back")
    low, width, size = 0, 1 << 64, 1
    for i in with_progress(len(tokens)):
        if i % model.window == 0:
            window = [model.config["bos_token_id"], *tokens[i : i + model.window][:-1]]
            rows = model.counts(window, model.caches())
        counts = rows[i % model.window]
        step = width // int(counts.sum())
        low, width = low + step * int(counts[: tokens[i]].sum()), step * int(counts[tokens[i]])
        while width < NARROWEST:
            low, width, size = low << 8, width << 8, size + 1
    code = ((low + NARROWEST - 1) // NARROWEST).to_bytes(size, "big")
    fields = model.digest, zlib.crc32(data), len(tokens), ENCODINGS.index(encoding)
    return HEADER.pack(MAGIC, zlib.crc32(HEADER.pack(MAGIC, 0, *fields)[8:] + code), *fields) + code


def decompress(model: Model, packed: bytes) -> bytes:
    if not packed.startswith(MAGIC):
        raise ValueError("this file was not packed by this program")
    if len(packed) <= HEADER.size or HEADER.unpack_from(packed)[1] != zlib.crc32(packed[8:]):
        raise ValueError("the file is damaged or cut short")
    digest, checksum, count, encoding = HEADER.unpack_from(packed)[2:]
    if digest != model.digest:
        raise ValueError("the file was packed with another model")
    code = iter(packed[HEADER.size :])
    offset, width = int.from_bytes(bytes(next(code, 0) for _ in range(8)), "big"), 1 << 64
    tokens: list[int] = []
    for i in with_progress(count):
        if i % model.window == 0:
            token, caches = model.config["bos_token_id"], model.caches()
        counts = model.counts([token], caches)[0]
        ends = np.cumsum(counts, dtype=np.int64)
        step = width // int(ends[-1])
        token = int(np.searchsorted(ends[:-1], offset // step, "right"))
        offset, width = offset - step * int(ends[token] - counts[token]), step * int(counts[token])
        while width < NARROWEST:
            offset, width = (offset << 8 | next(code, 0)) % (width << 8), width << 8
        tokens.append(token)
    text: str = model.tokenizer.decode(tokens, skip_special_tokens=False)
    data = text.encode(ENCODINGS[encoding], errors="replace")
    if zlib.crc32(data) != checksum:
        raise ValueError("the text came back wrong, so the two sides' predictions differ")
    return data


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("action", choices=["compress", "decompress"])
    parser.add_argument("input", type=Path)
    parser.add_argument("output", type=Path)
    parser.add_argument(
        "--model", default="distilbert/distilgpt2", help="a name on Hugging Face, or a folder"
    )
    parser.add_argument("--backend", default="")
    options = parser.parse_args()
    try:
        data = options.input.read_bytes()
        model = Model(options.model, lazycl.Runtime(options.backend))
        result = (compress if options.action == "compress" else decompress)(model, data)
        options.output.write_bytes(result)
    except (OSError, ValueError, SafetensorError, lazycl.Error) as error:
        sys.exit(f"text_compressor: {error}")
    print(f"{len(data)} bytes became {len(result)}, on {model.lz.device.backend}")


if __name__ == "__main__":
    main()
