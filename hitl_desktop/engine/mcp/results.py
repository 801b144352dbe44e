"""A server's result, as the text that the model gets."""

import json

import mcp_types as types


def text_of(result: types.CallToolResult) -> str:
    texts, structured = list(map(_block_text, result.content)), result.structured_content
    if structured is not None and not any(_says_the_same(text, structured) for text in texts):
        texts.append(json.dumps(structured, ensure_ascii=False))
    return "\n".join(texts)


def _says_the_same(text: str, structured: object) -> bool:
    """A server should repeat its data as text. The SDK wraps a bare value as `result`."""
    try:
        value = json.loads(text)
    except (ValueError, RecursionError):
        value = text
    return structured in (value, {"result": value}, {"result": text})


def _block_text(block: types.ContentBlock) -> str:
    inner = block.resource if isinstance(block, types.EmbeddedResource) else block
    if isinstance(inner, types.TextContent | types.TextResourceContents):
        return inner.text
    if isinstance(inner, types.ResourceLink):
        about = (inner.title, inner.name, inner.description, inner.mime_type)
        return f"{inner.uri} ({'; '.join(dict.fromkeys(filter(None, about)))})"
    if isinstance(inner, types.BlobResourceContents):
        return f"[{inner.uri} left out]"
    return f"[{block.type} left out]"
