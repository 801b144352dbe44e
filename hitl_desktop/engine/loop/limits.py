"""Bounds on everything that a person, a model or a tool can make the loop do."""

MAX_MESSAGE_CHARS = 20_000
MAX_ARGUMENT_CHARS = 500_000
MAX_ARGUMENT_DEPTH = 32
MAX_RESULT_CHARS = 24_000
MAX_CALLS_PER_TURN = 50
MAX_STEPS_PER_RUN = 25
MAX_DECLINES_IN_A_ROW = 3
MAX_GATE_PASSES = 5  # Of one Python or MCP tool in a run.
MAX_OFFERED_TOOLS = 128  # OpenAI and Groq refuse a request with more.
MAX_SERVER_TOOL_CHARS = 250_000  # Of all offered definitions, so that the chat has room too.

HISTORY_RUNS = 12
HISTORY_CHARS = 28_000
