"""Makes a model ready on first use: downloads its base, converts it, and caches the result."""

import fcntl
import logging
import shutil
import sys
from pathlib import Path

from safetensors import SafetensorError, safe_open
lazy from huggingface_hub import hf_hub_download
lazy from huggingface_hub.utils.logging import set_verbosity

from nlp.models.catalog import BASE_FILES, BASES, Base
from nlp.types import ModelError
lazy from nlp.models.convert import convert


def prepared(model: str, adapter_file: Path, cache_dir: Path, models_dir: Path | None) -> Path:
    """The folder that holds `model` as int8, with its tokenizer."""
    with safe_open(adapter_file, "numpy") as adapter:
        folder = cache_dir / f"{model}-{adapter.metadata()['fingerprint']}"
    if folder.is_dir():
        return folder
    try:
        cache_dir.mkdir(parents=True, exist_ok=True)
        with (cache_dir / "lock").open("w") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            if not folder.is_dir():
                _build(model, base_folder(BASES[model], models_dir), adapter_file, folder)
    except OSError as error:
        raise ModelError(f"cannot prepare the models in {cache_dir}: {error.strerror}. Free 1 GB there.") from error
    return folder


def base_folder(base: Base, models_dir: Path | None) -> Path:
    if models_dir is None:
        return _download(base)
    folder = models_dir / base.name
    if missing := [name for name in BASE_FILES if not (folder / name).is_file()]:
        raise ModelError(f"{folder} lacks {', '.join(missing)}. Copy them from huggingface.co/{base.repository}.")
    return folder


def _download(base: Base) -> Path:
    set_verbosity(logging.ERROR)
    try:
        # No token: the models are public, and the user's own must not travel with our request.
        files = [hf_hub_download(base.repository, name, revision=base.revision, token=False) for name in BASE_FILES]
    except Exception as error:  # The hub lets through its own errors, the system's and its HTTP client's.
        raise ModelError(
            f"cannot download the model {base.repository} ({type(error).__name__}). Check the connection to "
            "huggingface.co and the free disk space, or set models_dir to a folder that holds the models."
        ) from error
    return Path(files[0]).parent


def _build(model: str, base: Path, adapter_file: Path, folder: Path) -> None:
    if sys.stderr.isatty():
        print(f"Preparing the {model} model (once only)...", file=sys.stderr)
    for outdated in folder.parent.glob(f"{model}-*"):
        shutil.rmtree(outdated)
    unfinished = folder.with_suffix(".part")
    unfinished.mkdir()
    try:
        convert(base, adapter_file, unfinished)
    except (SafetensorError, KeyError, ValueError) as error:
        raise ModelError(f"the model files in {base} are damaged. Delete them and fetch them again.") from error
    shutil.copyfile(base / "tokenizer.json", unfinished / "tokenizer.json")
    unfinished.rename(folder)
