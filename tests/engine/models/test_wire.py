import httpx
import pytest

from hitl_desktop.engine.models.wire import Wire


@pytest.mark.parametrize("end", [b"\n", b"\r", b"\r\n"])
async def test_an_ending_is_known_before_litellm_sees_it_wherever_a_packet_ends(end):
    event = b'data: {"choices": [{"delta": {},\ndata: "finish_reason": "error"}]}\n\n'
    event = event.replace(b"\n", end)

    async def packets(cut):
        yield event[:cut]
        yield event[cut:]
        raise ConnectionResetError  # Like litellm when it gives up, this never reaches the end.

    for cut in range(len(event)):
        wire = Wire()
        with pytest.raises(ConnectionResetError):
            async for _ in wire.read(httpx.Response(200), packets(cut)):
                pass
        assert wire.finish_reasons == {"error"}, cut
