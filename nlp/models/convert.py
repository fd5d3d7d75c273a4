"""Merges an adapter into its base model, and saves the result for CTranslate2 as int8."""

import json
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
from ctranslate2 import specs
from safetensors import safe_open
from safetensors.numpy import load_file

from nlp.arrays import Floats
from nlp.tagging import load_tokenizer

type Weights = Callable[[str], Floats]


def convert(base: Path, adapter_file: Path, target: Path) -> None:
    config = json.loads((base / "config.json").read_bytes())
    adapter = load_file(adapter_file)
    tokenizer = load_tokenizer(base)
    vocabulary = [tokenizer.id_to_token(i) or f"<unused_{i}>" for i in range(config["vocab_size"])]
    with safe_open(base / "model.safetensors", "numpy") as file:
        stored = {name.removeprefix("roberta."): name for name in file.keys()}  # noqa: SIM118 (not a dict)

        def merged(name: str) -> Floats:
            weight: Floats = file.get_tensor(stored[name]).astype(np.float32, copy=False)
            if f"{name}.up" in adapter:
                weight += adapter[f"{name}.up"].astype(np.float32) @ adapter[f"{name}.down"].astype(np.float32)
            return weight

        spec = (_t5 if config["model_type"] == "t5" else _roberta)(config, merged, vocabulary)
    spec.validate()
    spec.optimize(quantization="int8")
    spec.save(str(target))


def _roberta(config: dict[str, Any], weights: Weights, vocabulary: list[str]) -> Any:
    def linear(spec: Any, *names: str) -> None:
        spec.weight = np.concatenate([weights(f"{name}.weight") for name in names])
        spec.bias = np.concatenate([weights(f"{name}.bias") for name in names])

    def norm(spec: Any, name: str) -> None:
        spec.gamma, spec.beta = weights(f"{name}.LayerNorm.weight"), weights(f"{name}.LayerNorm.bias")

    encoder = specs.TransformerEncoderSpec(
        config["num_hidden_layers"],
        config["num_attention_heads"],
        pre_norm=False,
        activation=specs.Activation.GELU,
        layernorm_embedding=True,
    )
    encoder.scale_embeddings = False
    encoder.embeddings[0].weight = weights("embeddings.word_embeddings.weight")
    # Positions start after the padding index, and the one token type is the same everywhere.
    positions = weights("embeddings.position_embeddings.weight")[config["pad_token_id"] + 1 :]
    encoder.position_encodings.encodings = positions + weights("embeddings.token_type_embeddings.weight")[0]
    norm(encoder.layernorm_embedding, "embeddings")
    for index, layer in enumerate(encoder.layer):
        at = f"encoder.layer.{index}"
        linear(layer.self_attention.linear[0], *(f"{at}.attention.self.{part}" for part in ("query", "key", "value")))
        linear(layer.self_attention.linear[1], f"{at}.attention.output.dense")
        norm(layer.self_attention.layer_norm, f"{at}.attention.output")
        linear(layer.ffn.linear_0, f"{at}.intermediate.dense")
        linear(layer.ffn.linear_1, f"{at}.output.dense")
        norm(layer.ffn.layer_norm, f"{at}.output")
    spec = specs.TransformerEncoderModelSpec(encoder)
    spec.config.layer_norm_epsilon = config["layer_norm_eps"]
    spec.register_vocabulary(vocabulary)
    return spec


def _t5(config: dict[str, Any], weights: Weights, vocabulary: list[str]) -> Any:
    def attention(spec: Any, at: str, kind: str, groups: tuple[str, ...]) -> None:
        spec.queries_scale = 1.0
        spec.layer_norm.gamma = weights(f"{at}.layer_norm.weight")
        for linear, parts in zip(spec.linear, groups, strict=True):
            linear.weight = np.concatenate([weights(f"{at}.{kind}.{part}.weight") for part in parts])

    spec = specs.TransformerSpec.from_config(
        (config["num_layers"], config["num_decoder_layers"]),
        config["num_heads"],
        activation=specs.Activation.GELUTanh,
        ffn_glu=True,
        relative_attention_bias=True,
        rms_norm=True,
    )
    spec.encoder.embeddings[0].weight = weights("shared.weight")
    spec.decoder.embeddings.weight = weights("shared.weight")
    spec.decoder.projection.weight = weights("lm_head.weight")
    for side, stack in (("encoder", spec.encoder), ("decoder", spec.decoder)):
        stack.scale_embeddings = False
        stack.layer_norm.gamma = weights(f"{side}.final_layer_norm.weight")
        position_bias = weights(f"{side}.block.0.layer.0.SelfAttention.relative_attention_bias.weight")
        for index, layer in enumerate(stack.layer):
            at = f"{side}.block.{index}.layer"
            attention(layer.self_attention, f"{at}.0", "SelfAttention", ("qkv", "o"))
            layer.self_attention.relative_attention_bias = position_bias
            layer.self_attention.relative_attention_max_distance = np.int32(config["relative_attention_max_distance"])
            if side == "decoder":
                attention(layer.attention, f"{at}.1", "EncDecAttention", ("q", "kv", "o"))
            at += ".2" if side == "decoder" else ".1"
            layer.ffn.layer_norm.gamma = weights(f"{at}.layer_norm.weight")
            layer.ffn.linear_0.weight = weights(f"{at}.DenseReluDense.wi_0.weight")
            layer.ffn.linear_0_noact.weight = weights(f"{at}.DenseReluDense.wi_1.weight")
            layer.ffn.linear_1.weight = weights(f"{at}.DenseReluDense.wo.weight")
    spec.config.bos_token = spec.config.decoder_start_token = "<pad>"
    spec.register_source_vocabulary(vocabulary)
    spec.register_target_vocabulary(vocabulary)
    return spec
