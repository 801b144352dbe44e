import pytest

from hitl_desktop.core.errors import HitlError
from hitl_desktop.core.settings import Settings
from hitl_desktop.engine.services.model_settings import ModelSettings, Setup
from tests.support.harness import open_app


async def test_a_failed_run_is_tried_again_on_the_model_that_was_chosen_since(data_dir):
    async with open_app(data_dir, "custom_openai/without-an-address") as app:
        assert (await app.ask("What is my balance?")).status == "failed"
        await ModelSettings(app.workspace).use(Setup("offline"))
        [run] = await app.resume()
    assert "$12,000.00" in run.reply


@pytest.mark.parametrize(
    "setup",
    [
        Setup("ollama", "hf.co/some/model:Q4", "http://localhost:11500"),
        Setup("compatible", "openai/gpt-oss-20b", "http://localhost:1234/v1"),
        Setup("hosted", "openai/gpt-oss-120b", provider="groq"),
        Setup("hosted", "mistral/mistral-large-latest"),
    ],
)
async def test_a_saved_choice_comes_back_as_it_was_entered(data_dir, setup, monkeypatch):
    monkeypatch.setenv("GROQ_API_KEY", "from-the-environment")
    data_dir.mkdir()
    Settings(theme="dark").save(data_dir)
    async with open_app(data_dir, None) as app:
        await ModelSettings(app.workspace).use(setup)
        app.workspace.models.force(None)  # As after a restart.
        assert ModelSettings(app.workspace).in_use().setup == setup
    assert Settings.load(data_dir).theme == "dark"


@pytest.mark.parametrize("key", ["sk-one two", "sk-one\ntwo", "sk-“quoted”", "sk-\u200bhidden"])
async def test_a_badly_copied_key_is_refused_without_repeating_it(data_dir, key):
    async with open_app(data_dir) as app:
        with pytest.raises(HitlError, match="key") as refusal:
            await ModelSettings(app.workspace).use(Setup("hosted", "x", provider="groq", key=key))
    assert "sk-" not in str(refusal.value)
