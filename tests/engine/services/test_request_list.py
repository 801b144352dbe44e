import pytest

from hitl_desktop.engine.loop import runs
from hitl_desktop.engine.services.gist import gist
from hitl_desktop.engine.services.request_list import ANY_AGENT, Filter, RequestList
from tests.support.harness import open_app


@pytest.mark.parametrize(
    ("arguments", "told"),
    [
        ({"cwd": "/src", "timeout": 5, "command": "ls\n -l"}, "command: ls -l · cwd: /src · t"),
        ({"repo_path": "/src", "message": "Fix it"}, "message: Fix it · repo_path: /src"),
        ({"body": "Hi", "cc": [], "to": ["a@b.c", "d@e.f"]}, "to: a@b.c, d@e.f · body: Hi"),
        ({"edits": [{"dry": False, "filePath": "a.py"}], "x": None}, "filePath: a.py · dry: false"),
        ({"sql": "x" * 200_000, "db": "live"}, f"sql: {'x' * 79}… · db: live"),
    ],
)
def test_the_telling_argument_comes_first(arguments, told):
    assert gist(arguments).startswith(told)


async def test_words_askers_and_outcomes_narrow_the_list(data_dir):
    async with open_app(data_dir, via="window") as app:
        for origin, amount, memo in (("agent:Codex", 4, "Müller 50%"), ("agent:Claude", 7, "Tea")):
            sent = {"amount": amount, "to_account": "alice", "memo": memo}
            await app.workspace.write(
                lambda t, o=origin, s=sent: runs.start_at_once(t, o, "-", "transfer_money", s)
            )
        await app.ask("Send $1,500 to bob")
        ids = [each.id for each in await app.pending()]
        listed = RequestList(app.workspace)
        count, oldest = await listed.waiting(Filter(origin=ANY_AGENT), 1)
        assert (count, oldest[0].id, oldest[0].chat) == (2, ids[0], None)

        await app.decline(ids[0], "Too dear")
        await app.decline(ids[1])
        await app.approve(ids[2], (await app.pending())[0].fingerprint)
        for matching, found in {
            Filter(): [2, 1, 0],
            Filter("MÜLLER alice"): [0],
            Filter("%"): [0],
            Filter("$1,500.00"): [2],
            Filter("codex dear"): [0],
            Filter("tea bob"): [],
            Filter("' OR 1=1 --"): [],
            Filter(origin="model"): [2],
            Filter(origin="agent:Claude"): [1],
            Filter(outcome="declined"): [1, 0],
            Filter(outcome="allowed"): [],
        }.items():
            assert [ids.index(each.id) for each in await listed.decided(matching)] == found
            assert await listed.count_decided(matching) == len(found)
