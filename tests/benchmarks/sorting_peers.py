"""A cold sort, beside stock libraries running the encoder that ours was cut from. Usage: sorting_peers DATA_FOLDER

Our time is the whole use case, red flags and ranking included. The peers only encode, and cut text at 512 tokens.
The whole encoder comes from the hub: fine-tuning would not change its time.
"""

import asyncio
import subprocess
import sys
import uuid
from functools import partial
from itertools import permutations
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import onnxruntime
import torch
from sentence_transformers import SentenceTransformer
from tests.benchmarks.measuring import forum_test_half, print_head, print_race, side_by_side
from tests.helpers import AS_OF, run
from transformers import BertModel, PreTrainedTokenizerFast

from inbox_triage.evaluation.metrics import pair_accuracy
from inbox_triage.inbox.records import Intake, Message
from inbox_triage.server.parts import Parts
from inbox_triage.server.settings import load_settings
from inbox_triage.training.export import load
from inbox_triage.urgency.model import ModelFolder
from inbox_triage.urgency.runner import Windower
from inbox_triage.urgency.runtime import Job

PROMPTS, SAMPLED_PROMPTS = 870, 24


def stock_peers(folder):
    network, tokenizer = load(ModelFolder())
    tokenizer = PreTrainedTokenizerFast(tokenizer_object=tokenizer, pad_token="[PAD]", model_max_length=512)
    encoder = BertModel.from_pretrained(ModelFolder().manifest.base, add_pooling_layer=False)
    encoder.save_pretrained(folder)
    tokenizer.save_pretrained(folder)

    def batch(texts, form):
        cut = tokenizer(texts, padding=True, truncation=True, return_tensors=form)
        return {name: cut[name] for name in ("input_ids", "attention_mask")}

    example = batch(["a b c", "a"], "pt")
    shapes = {name: {0: "batch", 1: "tokens"} for name in example}
    torch.onnx.export(encoder, (), folder / "stock.onnx", kwargs=example, dynamic_shapes=shapes, verbose=False)
    session = onnxruntime.InferenceSession(folder / "stock.onnx")
    sentences = SentenceTransformer(str(folder), device="cpu")
    if "avx512_bf16" in Path("/proc/cpuinfo").read_text():
        sentences.bfloat16()

    @torch.inference_mode()
    def transformers(model, texts, batch_size):
        for start in range(0, len(texts), batch_size):
            model(**batch(texts[start : start + batch_size], "pt"))

    def onnx(texts, batch_size):
        for start in range(0, len(texts), batch_size):
            session.run(None, batch(texts[start : start + batch_size], "np"))

    return {
        "sentence-transformers": sentences.encode,
        "stock ONNX Runtime": onnx,
        "our shrunk weights in transformers": partial(transformers, network.encoder),
    }


def race(texts, triage, peers):
    def ours(count):
        messages = [Message(str(index), text, AS_OF) for index, text in enumerate(texts[:count])]
        asyncio.run(triage.sort(Intake(messages), AS_OF, Job(tenant=str(uuid.uuid4()))))

    ours(2)
    best = {}
    for name, peer in peers.items():
        peer(texts[:2], batch_size=2)
        tried = side_by_side({size: partial(peer, texts[:30], batch_size=size) for size in (1, 4, 32)}, 1)
        best[name] = min(tried, key=tried.get)
    for count, repeats in ((30, 3), (300, 1)):
        contenders = {name: partial(peer, texts[:count], batch_size=best[name]) for name, peer in peers.items()}
        times = side_by_side({"ours": partial(ours, count), **contenders}, repeats)
        for name in peers:
            print_race(f"Cold sort of {count}", f"{name}, at its best batch ({best[name]})", times["ours"], times[name])
    prompts = [f"{a}\n{b}" for a, b in permutations(texts[:30], 2)][:: PROMPTS // SAMPLED_PROMPTS]
    times = side_by_side(
        {"ours": partial(ours, 30), "pairs": partial(peers["sentence-transformers"], prompts, batch_size=1)}, 1
    )
    against = f"{PROMPTS} pair prompts on the whole encoder ({len(prompts)} timed)"
    print_race("Cold sort of 30", against, times["ours"], times["pairs"] * PROMPTS / len(prompts))


def race_start_up(text, folder):
    (folder / "one.csv").write_text("text\n" + " ".join(text.replace('"', "").split()))
    imports = [sys.executable, "-c", "from transformers import AutoTokenizer, BertModel"]
    times = side_by_side(
        {"ours": partial(run, "sort", folder / "one.csv"), "theirs": partial(subprocess.run, imports)}, 5
    )
    print_race(
        "`sort` of one message, whole process", "importing transformers' classes", times["ours"], times["theirs"]
    )


def accuracies(posts, triage):
    network, tokenizer = load(ModelFolder())
    cases, labels = [each.case for each in posts.examples], np.array([each.urgency for each in posts.examples])
    with torch.inference_mode():
        exact = [network.blended(Windower(tokenizer).windows(*case.encoder_input)).max() for case in cases]
    tuned = asyncio.run(triage.scorer.score(cases, Job())).raw
    for name, scores in (("in torch", exact), ("as it ships", tuned)):
        found = pair_accuracy(np.array(scores), labels[:, None] - labels >= posts.least_gap)
        print(f"Pair accuracy of the model {name}: {found.value:.3f}")


def main(data):
    posts, triage = forum_test_half(data), Parts(load_settings()).file_triage
    texts = [each.case.text for each in posts.examples]
    with TemporaryDirectory() as folder:
        peers = stock_peers(Path(folder))
        print_head("Work", "Against", "Ours", "Theirs", "Ratio")
        race(texts, triage, peers)
        race_start_up(texts[0], Path(folder))
    accuracies(posts, triage)


if __name__ == "__main__":
    main(sys.argv[1])
