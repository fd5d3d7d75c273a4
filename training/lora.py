"""The training loop for adapters, and their export."""

import hashlib
import random
from collections.abc import Callable, Container, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import torch
from peft import LoraConfig, inject_adapter_in_model
from peft.tuners.lora import LoraLayer
from safetensors.torch import load_file, save_file
from torch import Tensor, nn

from nlp.arrays import batches_by_length
from training.settings import Settings

DEVICE = "cuda" if torch.cuda.is_available() else "cpu"
# On a processor, drawing dropout's random numbers takes longer than the arithmetic.
DROPOUT = 0.1 if DEVICE == "cuda" else 0.0
# Where bfloat16 has to be emulated, it is many times slower than float32.
CPU_HAS_BFLOAT16 = bool(torch.cpu.get_capabilities().get("avx512_bf16"))
IN_BFLOAT16 = DEVICE == "cuda" or CPU_HAS_BFLOAT16
# cuDNN plans its attention anew for each shape of batch, and nearly every batch has its own.
torch.backends.cuda.enable_cudnn_sdp(False)
SCALE = 2
WARM_UP = 0.06


@dataclass(frozen=True)
class Recipe:
    rank: int
    rate: float
    epochs: int
    batch_tokens: int
    finishing_epochs: int = 0  # after the others, on the reference data alone
    dropped_layers: tuple[int, ...] = ()


def drop_layers(layers: nn.Module, dropped: Container[int]) -> None:
    """The rest keep their numbers, so an adapter's keys say which layers it needs."""
    for number, _ in list(layers.named_children()):
        if int(number) in dropped:
            delattr(layers, number)


def add_adapter(model: Any, rank: int) -> None:
    layers = [name for name, layer in model.named_modules() if isinstance(layer, nn.Linear) and name != "lm_head"]
    inject_adapter_in_model(LoraConfig(r=rank, lora_alpha=SCALE * rank, target_modules=layers), model)
    # Otherwise every step converts the frozen weights to bfloat16, and the adapters' inputs back and forth.
    for layer in model.modules():
        if isinstance(layer, nn.Linear) and not layer.weight.requires_grad and IN_BFLOAT16:
            layer.bfloat16()
        elif isinstance(layer, LoraLayer):
            layer.cast_input_dtype_enabled = False


def merge_adapter(model: nn.Module) -> None:
    """The adapter then costs no time, and can no longer be trained."""
    for layer in model.modules():
        if isinstance(layer, LoraLayer):
            layer.merge()


def mixed_precision() -> torch.autocast:
    return torch.autocast(DEVICE, torch.bfloat16, enabled=IN_BFLOAT16)


def on_device(array: np.ndarray) -> Tensor:
    return torch.from_numpy(array).to(DEVICE, non_blocking=True)


def padded(rows: Sequence[Sequence[int]], filler: int) -> Tensor:
    width = max(map(len, rows))
    return on_device(np.array([[*row, *[filler] * (width - len(row))] for row in rows]))


def fit(
    name: str,
    model: nn.Module,
    lengths: Sequence[int],
    is_reference: Sequence[bool],
    loss_of: Callable[[list[int]], Tensor],
    recipe: Recipe,
    settings: Settings,
) -> None:
    """Train on batches of like length, with a checkpoint after each epoch."""
    model.to(DEVICE).train()
    trained = {key: weight for key, weight in model.named_parameters() if weight.requires_grad}
    optimizer = torch.optim.AdamW(trained.values(), weight_decay=0.05, fused=True)
    checkpoint = settings.checkpoints / f"{name}.pt"
    checkpoint.parent.mkdir(parents=True, exist_ok=True)
    done = 0
    if checkpoint.exists():
        done, weights, state = torch.load(checkpoint, map_location=DEVICE)
        model.load_state_dict(weights, strict=False)
        optimizer.load_state_dict(state)
    epochs, rate = _plan(lengths, is_reference, recipe, settings), settings.rate or recipe.rate
    steps = sum(map(len, epochs))
    for epoch, batches in enumerate(epochs[done:], done):
        total = torch.zeros((), device=DEVICE)
        for step, batch in enumerate(batches, sum(map(len, epochs[:epoch]))):
            progress = (step + 0.5) / steps
            optimizer.param_groups[0]["lr"] = rate * min(progress / WARM_UP, (1 - progress) / (1 - WARM_UP))
            with mixed_precision():
                loss = loss_of(batch)
            torch.autograd.backward(loss)
            nn.utils.clip_grad_norm_(trained.values(), 1.0)
            optimizer.step()
            optimizer.zero_grad()
            total += loss.detach()
        print(f"{name}: epoch {epoch + 1} of {len(epochs)}, loss {total / len(batches):.4f}", flush=True)
        torch.save((epoch + 1, trained, optimizer.state_dict()), checkpoint.with_suffix(".part"))
        checkpoint.with_suffix(".part").replace(checkpoint)
    checkpoint.unlink()
    model.eval()


def _plan(
    lengths: Sequence[int], is_reference: Sequence[bool], recipe: Recipe, settings: Settings
) -> list[list[list[int]]]:
    """The batches of each epoch."""
    shuffler = random.Random(settings.seed)
    everything, reference = list(range(len(lengths))), [i for i, one in enumerate(is_reference) if one]
    epochs = []
    for some in filter(None, [everything] * (settings.epochs or recipe.epochs) + [reference] * recipe.finishing_epochs):
        rough_lengths = [lengths[i] * shuffler.uniform(1, 1.25) for i in some]
        batches = [[some[i] for i in batch] for batch in batches_by_length(rough_lengths, recipe.batch_tokens)]
        epochs.append(shuffler.sample(batches, len(batches)))
    return epochs


def save_adapter(model: nn.Module, file: Path, extra: dict[str, Tensor], **metadata: str) -> None:
    """Each adapted weight W is stored as W.up and W.down, whose product is added to it."""
    tensors = {key: tensor.detach().half().cpu().contiguous() for key, tensor in (_factors(model) | extra).items()}
    tensors |= {key: tensor * SCALE for key, tensor in tensors.items() if key.endswith(".up")}
    digest = hashlib.sha256(b"".join(tensors[key].numpy().tobytes() for key in sorted(tensors)))
    save_file(tensors, file, {"fingerprint": digest.hexdigest()[:12], **metadata})


def load_adapter(model: nn.Module, file: Path) -> None:
    stored = load_file(file)
    with torch.no_grad():
        for key, factor in _factors(model).items():
            factor.copy_(stored[key] / (SCALE if key.endswith(".up") else 1))


def _factors(model: nn.Module) -> dict[str, Tensor]:
    return {
        key.replace("lora_A.default.weight", "weight.down").replace("lora_B.default.weight", "weight.up"): weight
        for key, weight in model.named_parameters()
        if "lora_" in key
    }
