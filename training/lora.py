"""The training loop for adapters, and their export."""

import hashlib
import random
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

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
SCALE = 2
WARM_UP = 0.06


@dataclass(frozen=True)
class Recipe:
    rank: int
    rate: float
    epochs: int
    batch_tokens: int


def add_adapter(model: Any, rank: int) -> None:
    layers = [name for name, layer in model.named_modules() if isinstance(layer, nn.Linear) and name != "lm_head"]
    inject_adapter_in_model(LoraConfig(r=rank, lora_alpha=SCALE * rank, target_modules=layers), model)
    # Otherwise every step converts the frozen weights to bfloat16, and the adapters' inputs back and forth.
    for layer in model.modules():
        if isinstance(layer, nn.Linear) and not layer.weight.requires_grad and IN_BFLOAT16:
            layer.bfloat16()
        elif isinstance(layer, LoraLayer):
            layer.cast_input_dtype_enabled = False


def padded(rows: Sequence[Sequence[int]], filler: int) -> Tensor:
    width = max(map(len, rows))
    return torch.tensor([[*row, *[filler] * (width - len(row))] for row in rows], device=DEVICE)


def fit(
    name: str,
    model: nn.Module,
    lengths: Sequence[int],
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
    epochs, rate = settings.epochs or recipe.epochs, settings.rate or recipe.rate
    for epoch in range(done, epochs):
        shuffler = random.Random(f"{settings.seed} {epoch}")
        batches = list(batches_by_length([n * shuffler.uniform(1, 1.4) for n in lengths], recipe.batch_tokens))
        shuffler.shuffle(batches)
        total = torch.zeros((), device=DEVICE)
        for step, batch in enumerate(batches):
            progress = (epoch + (step + 0.5) / len(batches)) / epochs
            optimizer.param_groups[0]["lr"] = rate * min(progress / WARM_UP, (1 - progress) / (1 - WARM_UP))
            with torch.autocast(DEVICE, torch.bfloat16, enabled=IN_BFLOAT16):
                loss = loss_of(batch)
            torch.autograd.backward(loss)
            nn.utils.clip_grad_norm_(trained.values(), 1.0)
            optimizer.step()
            optimizer.zero_grad()
            total += loss.detach()
        print(
            f"{name}: epoch {epoch + 1} of {epochs}, {len(batches)} steps, loss {total / len(batches):.4f}", flush=True
        )
        torch.save((epoch + 1, trained, optimizer.state_dict()), checkpoint.with_suffix(".part"))
        checkpoint.with_suffix(".part").replace(checkpoint)
    checkpoint.unlink()
    model.eval()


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
