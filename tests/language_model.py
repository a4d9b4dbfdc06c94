"""A real small language model behind a real OpenAI-compatible server on loopback: SmolLM2 on llama.cpp.

Import the fixture `language_model`. The server gives log-probabilities. It needs `llama-server` (conda-forge's
`llama.cpp`) on PATH or beside Python; the first run downloads the weights and rewrites them in llama.cpp's format.
"""

import atexit
import functools
import json
import os
import shutil
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import httpx
import pytest
from tests.programs import free_port, missing

HUB_ID = "HuggingFaceTB/SmolLM2-135M-Instruct"


class Endpoint(NamedTuple):
    url: str
    model: str


@pytest.fixture
def language_model():
    return shared_language_model()


@functools.cache
def shared_language_model():
    program = shutil.which("llama-server") or shutil.which("llama-server", path=Path(sys.executable).parent)
    if not program:
        missing("llama-server: micromamba install -c conda-forge llama.cpp")
    port = free_port()
    options = f"--host 127.0.0.1 --port {port} --alias smollm2 --ctx-size 4096 --parallel 2 --threads 1 --no-warmup"
    server = subprocess.Popen(
        [program, "--model", _weights(), *options.split()], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
    )
    atexit.register(lambda: (server.kill(), server.wait()))
    give_up = time.monotonic() + 120
    while server.poll() is None and time.monotonic() < give_up:
        with suppress(httpx.TransportError):
            if httpx.get(f"http://127.0.0.1:{port}/health", trust_env=False).is_success:
                return Endpoint(f"http://127.0.0.1:{port}/v1", "smollm2")
        time.sleep(0.2)
    raise RuntimeError("llama-server did not start")


def _weights():
    from huggingface_hub import cached_assets_path, hf_hub_download

    file = cached_assets_path("inbox-triage", "tests") / "smollm2-135m-instruct.gguf"
    if not file.exists():
        try:
            for name in ("config.json", "tokenizer.json", "tokenizer_config.json", "model.safetensors"):
                folder = Path(hf_hub_download(HUB_ID, name)).parent
        except OSError:
            missing(f"{HUB_ID} from the model hub")
        draft = file.with_suffix(f".{os.getpid()}")
        _write_gguf(folder, draft)
        draft.rename(file)
    return file


def _write_gguf(folder, file):
    import gguf
    from safetensors.torch import load_file

    config = json.loads((folder / "config.json").read_text())
    writer = gguf.GGUFWriter(file, "llama")
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_head_count(config["num_attention_heads"])
    writer.add_head_count_kv(config["num_key_value_heads"])
    writer.add_rope_freq_base(config["rope_theta"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
    _add_vocabulary(writer, folder)
    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
    half_head = config["hidden_size"] // config["num_attention_heads"] // 2
    for name, tensor in load_file(folder / "model.safetensors").items():
        if "q_proj" in name or "k_proj" in name:
            # llama.cpp rotates neighbouring dimensions, where transformers pairs a head's two halves.
            tensor = tensor.reshape(-1, 2, half_head, tensor.shape[1]).transpose(1, 2).reshape(tensor.shape)
        array = (tensor.half() if tensor.ndim > 1 else tensor.float()).numpy()
        writer.add_tensor(names.get_name(name, try_suffixes=[".weight"]), array)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


def _add_vocabulary(writer, folder):
    import gguf

    tokenizer = json.loads((folder / "tokenizer.json").read_text())
    tokens = sorted(tokenizer["model"]["vocab"], key=tokenizer["model"]["vocab"].get)
    special = {token["content"] for token in tokenizer["added_tokens"]}
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("smollm")
    writer.add_token_list(tokens)
    writer.add_token_types([gguf.TokenType.CONTROL if token in special else gguf.TokenType.NORMAL for token in tokens])
    gguf.SpecialVocab(folder, load_merges=True).add_to_gguf(writer)
