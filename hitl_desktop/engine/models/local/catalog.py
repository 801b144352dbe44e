"""Which model is built in, pinned by revision and hash."""

from dataclasses import dataclass

NAME = "Granite 3.3 2B"
PUBLISHER = "IBM"
LICENCE = "Apache-2.0"
UNFIT_PROCESSOR = (
    "This processor cannot run the built-in model: it lacks instructions that the runtime needs, "
    "such as AVX2. Use the offline assistant, Ollama or a hosted model instead."
)


@dataclass(frozen=True, slots=True)
class File:
    name: str
    size_bytes: int
    sha256: str


@dataclass(frozen=True, slots=True)
class Download:
    repository: str
    revision: str
    files: tuple[File, ...]

    @property
    def size_bytes(self) -> int:
        return sum(file.size_bytes for file in self.files)


GGUF = Download(
    "ibm-granite/granite-3.3-2b-instruct-GGUF",
    "7cdf86ccd1f1bb3491c9b7017b033f2e51367397",
    (
        File(
            "granite-3.3-2b-instruct-Q8_0.gguf",
            2_694_120_096,
            "39068a5bcb15f10487a49426d617b1b0f38a624d7dbdefe5ff6f26de82d97039",
        ),
    ),
)

WEIGHTS = Download(
    "ibm-granite/granite-3.3-2b-instruct",
    "707f574c62054322f6b5b04b6d075f0a8f05e0f0",
    (
        File(
            "config.json", 787, "9202d328d8368958aab7dad89a8e6aa35c250b3a2eedd2d8850ee0bcceca65f6"
        ),
        File(
            "tokenizer.json",
            3_476_578,
            "91168e938f05796aa6dcca7e485e4b30ab52785320c7a6391ecef86e6c84681e",
        ),
        File(
            "tokenizer_config.json",
            9_930,
            "f65a6a5a911424c85f157c40cfbdf06e025814c755480ba2e998d7fba1178664",
        ),
        File(
            "model-00002-of-00002.safetensors",
            67_121_712,
            "a8757c5bf7627933e7fddbd9bab0533491b4dc0962820e0617f356ca1a379ffa",
        ),
        File(
            "model-00001-of-00002.safetensors",
            4_999_999_840,
            "12880d33c0ad4726af5cf8c07406905f9b496253c58ee46f52be8bde8ccf2254",
        ),
    ),
)
