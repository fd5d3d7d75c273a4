"""Train one shipped model: python -m training MODEL --data DIR."""

import argparse
import time
from importlib import import_module
from pathlib import Path

from nlp.models.catalog import WEIGHTS
from training.settings import Settings

# In the order of a full run: each may build on those before it.
MODELS = ("vectors", "selector", "addressees", "teacher", "screen", "detector", "writer", "interpreter", "follower")


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m training", description=__doc__)
    parser.add_argument("models", nargs="+", choices=[*MODELS, "all"])
    parser.add_argument("--data", type=Path, help="the public data; without it, only training/data is used")
    parser.add_argument("--out", type=Path, default=WEIGHTS, help="where the weights go")
    parser.add_argument("--checkpoints", type=Path, default=Path("build/checkpoints"), help="a stopped run resumes")
    parser.add_argument("--models-dir", type=Path, help="base models, for a machine that is offline")
    parser.add_argument("--start-from", type=Path, help="carry on from the adapters in this folder")
    parser.add_argument("--rate", type=float, help="the peak learning rate")
    parser.add_argument("--limit", type=int, help="train on this many examples only")
    parser.add_argument("--epochs", type=int)
    parser.add_argument("--seed", type=int, default=1)
    arguments = vars(parser.parse_args())
    models = arguments.pop("models")
    settings = Settings(**arguments)
    settings.out.mkdir(parents=True, exist_ok=True)
    for model in MODELS if "all" in models else models:
        started = time.monotonic()
        import_module(f"training.{model}").train(settings)
        print(f"{model}: trained in {time.monotonic() - started:.0f} s")


if __name__ == "__main__":
    main()
