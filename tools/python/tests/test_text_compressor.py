"""The example, on a tiny GPT-2 with seeded weights whose tokens are bytes."""

import json
import runpy
from types import SimpleNamespace

import lazycl.array as xp
import pytest
from safetensors.numpy import save_file

TEXT = "\ufeffnaïve text\r\n<|endoftext|> again".encode()


def write_model(folder, ref, seed):
    shapes = {"wte.weight": (257, 8), "wpe.weight": (16, 8), "ln_f.weight": 8, "ln_f.bias": 8}
    layer = {"ln_1": (8,), "ln_2": (8,), "attn.c_attn": (8, 24), "attn.c_proj": (8, 8)}
    for name, shape in {**layer, "mlp.c_fc": (8, 32), "mlp.c_proj": (32, 8)}.items():
        shapes |= {f"h.0.{name}.weight": shape, f"h.0.{name}.bias": shape[-1]}
    seeds = enumerate(shapes.items(), 100 * seed)
    weights = {name: xp.random.normal(i, shape, device=ref).numpy() for i, (name, shape) in seeds}
    printable = [*range(33, 127), *range(161, 173), *range(174, 256)]
    letters = [*map(chr, printable), *map(chr, range(256, 512 - len(printable))), "<|endoftext|>"]
    by_bytes = {"type": "ByteLevel", "add_prefix_space": False, "trim_offsets": False}
    vocabulary = {"type": "BPE", "vocab": {letter: i for i, letter in enumerate(letters)}, "merges": []}
    tokenizer = {"version": "1.0", "model": vocabulary, "pre_tokenizer": by_bytes, "decoder": by_bytes}
    config = dict(model_type="gpt2", n_positions=16, n_layer=1, n_head=2, bos_token_id=256)
    folder.mkdir()
    save_file(weights, folder / "model.safetensors")
    (folder / "tokenizer.json").write_text(json.dumps(tokenizer))
    (folder / "config.json").write_text(json.dumps({**config, "layer_norm_epsilon": 1e-5}))
    return str(folder)


@pytest.fixture
def example(root):
    return SimpleNamespace(**runpy.run_path(str(root / "examples/text_compressor.py")))


def test_text_packed_on_one_backend_unpacks_on_reference(example, lz, ref, tmp_path):
    folder = write_model(tmp_path / "model", ref, 1)
    for data in (TEXT, b"not UTF-8: \xff\xe9\0", b""):
        packed = example.compress(example.Model(folder, lz), data)
        assert example.decompress(example.Model(folder, ref), packed) == data


def test_damage_and_another_model_are_refused(example, ref, tmp_path):
    model, other = (example.Model(write_model(tmp_path / str(seed), ref, seed), ref) for seed in (1, 2))
    packed = example.compress(model, TEXT)
    with pytest.raises(ValueError, match="another model"):
        example.decompress(other, packed)
    for at in range(len(packed)):
        for damaged in (packed[:at], packed[:at] + bytes([packed[at] ^ 4]) + packed[at + 1 :]):
            with pytest.raises(ValueError, match="damaged|not packed by"):
                example.decompress(model, damaged)
