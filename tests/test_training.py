"""A tiny training of every shipped model, on tiny bases, and a run of what comes out."""

import shutil
import subprocess
import sys
from datetime import UTC, datetime
from pathlib import Path

import pytest

torch = pytest.importorskip("torch")

from huggingface_hub import hf_hub_download  # noqa: E402
from transformers import RobertaConfig, RobertaModel, T5Config, T5ForConditionalGeneration  # noqa: E402

from nlp.models.catalog import ENCODER, WEIGHTS, WRITER  # noqa: E402
from nlp.reader import Reader  # noqa: E402
from nlp.types import AGENTS, Finding, Mail, Person, Work  # noqa: E402
from tests.conftest import TEST_CACHE  # noqa: E402
from training import teacher  # noqa: E402


def save_tiny_bases(folder):
    def encoder():
        sizes = {"hidden_size": 16, "intermediate_size": 32, "num_attention_heads": 2, "num_hidden_layers": 2}
        return RobertaModel(RobertaConfig(vocab_size=50265, max_position_embeddings=514, **sizes))

    sizes = {"d_model": 16, "d_kv": 8, "d_ff": 32, "num_layers": 1, "num_heads": 2}
    writer = T5ForConditionalGeneration(T5Config(feed_forward_proj="gated-gelu", decoder_start_token_id=0, **sizes))
    writer.lm_head.weight = torch.nn.Parameter(torch.randn_like(writer.lm_head.weight))
    for base, like, model in (
        (ENCODER, ENCODER, encoder()),
        (teacher.BASE, ENCODER, encoder()),
        (WRITER, WRITER, writer),
    ):
        model.save_pretrained(folder / base.name)
        cache = TEST_CACHE / "huggingface/hub"
        tokenizer = hf_hub_download(like.repository, "tokenizer.json", revision=like.revision, cache_dir=cache)
        shutil.copyfile(tokenizer, folder / base.name / "tokenizer.json")


def test_every_model_trains_and_then_runs(tmp_path):
    bases, weights = tmp_path / "bases", tmp_path / "weights"
    save_tiny_bases(bases)
    options = ["--limit=40", "--epochs=1", f"--models-dir={bases}", f"--out={weights}", f"--checkpoints={tmp_path}"]
    subprocess.run([sys.executable, "-m", "training", "all", *options], cwd=Path(__file__).parents[1], check=True)
    again = [sys.executable, "-m", "training", "interpreter", "writer", *options, f"--start-from={weights}"]
    subprocess.run(again, cwd=Path(__file__).parents[1], check=True)
    assert {file.name for file in weights.iterdir()} == {file.name for file in WEIGHTS.iterdir()}

    reader = Reader(tmp_path / "cache", bases, day_first=False, weights=weights)
    ann, ben = Person("Ann", "ann@example.org"), Person("Ben", "ben@example.org")
    mail = Mail(ann, (ben,), (), datetime(2027, 1, 4, tzinfo=UTC), "Report", "I will send the report.")
    assert all(finding.sentence == mail.text for finding in reader.detect([mail])[0])
    (description,) = reader.describe([(mail, Finding("commitment", mail.text, 1, (), (ben.address,), None, None))])
    assert description.title
    assert description.agent in AGENTS
    (verdict,) = reader.follow([(Work("Send the report", mail.text, (ann,), (ben,)), mail)])
    assert list(verdict.same_work) == [mail.text]


def test_the_shipped_weights_stay_under_40_mb():
    assert sum(file.stat().st_size for file in WEIGHTS.iterdir()) < 40_000_000
