"""Converts Granite's original weights to an 8-bit GGUF file, one tensor at a time."""

import json
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import gguf
import numpy as np
from numpy.typing import NDArray

_Q8 = gguf.GGMLQuantizationType.Q8_0


@dataclass(frozen=True, slots=True)
class _Tensor:
    name: str
    file: Path
    offset: int
    shape: tuple[int, ...]

    def values(self) -> NDArray[np.float32]:
        """numpy has no bfloat16, which is the upper half of a float32."""
        count = int(np.prod(self.shape))
        halves = np.fromfile(self.file, "<u2", count, offset=self.offset).astype(np.uint32)
        return (halves << 16).view(np.float32).reshape(self.shape)


def convert(weights: Path, target: Path, on_progress: Callable[[int, int], None]) -> None:
    """`weights` holds the publisher's files, whose hashes have been checked."""
    config = json.loads((weights / "config.json").read_bytes())
    writer = gguf.GGUFWriter(target, "granite")
    _add_architecture(writer, config)
    _add_tokenizer(writer, weights, config)

    tensors = list(_tensors(weights))
    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.GRANITE, config["num_hidden_layers"])
    for tensor in tensors:
        name = str(names.get_name(tensor.name, try_suffixes=(".weight",)))
        if len(tensor.shape) == 1:
            writer.add_tensor_info(name, tensor.shape, np.dtype(np.float32), 4 * tensor.shape[0])
        else:
            rows, row_bytes = gguf.quant_shape_to_byte_shape(tensor.shape, _Q8)
            size = rows * row_bytes
            writer.add_tensor_info(name, (rows, row_bytes), np.dtype(np.uint8), size, _Q8)
    try:
        writer.write_header_to_file()
        writer.write_kv_data_to_file()
        writer.write_ti_data_to_file()
        for done, tensor in enumerate(tensors, start=1):
            writer.write_tensor_data(_converted(tensor, config))
            on_progress(done, len(tensors))
    finally:
        writer.close()


def _tensors(weights: Path) -> Iterator[_Tensor]:
    for file in sorted(weights.glob("*.safetensors")):
        with file.open("rb") as stream:
            header_bytes = int.from_bytes(stream.read(8), "little")
            header = json.loads(stream.read(header_bytes))
        header.pop("__metadata__", None)
        for name, entry in header.items():
            offset = 8 + header_bytes + entry["data_offsets"][0]
            yield _Tensor(name, file, offset, tuple(entry["shape"]))


def _converted(tensor: _Tensor, config: dict[str, Any]) -> NDArray[Any]:
    values = tensor.values()
    if values.ndim == 1:
        return values
    rotated = {"q_proj": "num_attention_heads", "k_proj": "num_key_value_heads"}
    if heads := rotated.get(tensor.name.split(".")[-2]):
        # llama.cpp rotates neighbouring rows of a head, where Transformers pairs its two halves.
        halves = values.reshape(config[heads], 2, -1, values.shape[1])
        values = halves.swapaxes(1, 2).reshape(values.shape)
    return gguf.quantize(values, _Q8)


def _add_architecture(writer: gguf.GGUFWriter, config: dict[str, Any]) -> None:
    writer.add_file_type(gguf.LlamaFileType.MOSTLY_Q8_0)
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_head_count(config["num_attention_heads"])
    writer.add_head_count_kv(config["num_key_value_heads"])
    writer.add_rope_freq_base(config["rope_theta"])
    writer.add_rope_dimension_count(config["hidden_size"] // config["num_attention_heads"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
    writer.add_attention_scale(config["attention_multiplier"])
    writer.add_embedding_scale(config["embedding_multiplier"])
    writer.add_residual_scale(config["residual_multiplier"])
    writer.add_logit_scale(config["logits_scaling"])


def _add_tokenizer(writer: gguf.GGUFWriter, weights: Path, config: dict[str, Any]) -> None:
    tokenizer = json.loads((weights / "tokenizer.json").read_bytes())
    added = tokenizer["added_tokens"]
    ids = tokenizer["model"]["vocab"] | {each["content"]: each["id"] for each in added}
    tokens = sorted(ids, key=ids.get)
    special = {each["content"] for each in added if each["special"]}
    kinds = gguf.TokenType
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("refact")
    writer.add_token_list(tokens)
    writer.add_token_types([kinds.CONTROL if each in special else kinds.NORMAL for each in tokens])
    merges = tokenizer["model"]["merges"]
    writer.add_token_merges([each if isinstance(each, str) else " ".join(each) for each in merges])
    writer.add_bos_token_id(config["bos_token_id"])
    writer.add_eos_token_id(config["eos_token_id"])
    writer.add_add_bos_token(False)
    settings = json.loads((weights / "tokenizer_config.json").read_bytes())
    writer.add_chat_template(settings["chat_template"])
