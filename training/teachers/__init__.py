"""Models too large to ship. Each labels more text for a shipped model to learn from. They are optional."""

from nlp.models.catalog import Base

LARGE_ENCODER = Base("FacebookAI/roberta-large", "722cf37b1afa9454edce342e7895e588b6ff1d59")
LARGE_WRITER = Base("google/flan-t5-large", "0613663d0d48ea86ba8cb3d7a44f0f65dc596a2a")
