"""What the import contracts in pyproject.toml cannot say."""

import json
import subprocess
import sys
from graphlib import TopologicalSorter

import grimp

from tests.support.paths import ROOT


def test_the_engine_alone_pauses_a_tool_and_runs_it_after_a_restart(data_dir):
    command = [sys.executable, "-m", "tests.engine.alone", str(data_dir)]
    first, second = (json.loads(subprocess.check_output(command, cwd=ROOT)) for _ in range(2))
    assert first == ["paused", [], ["core", "engine"]]
    assert second == ["done", ["recipes"], ["core", "engine"]]


def test_no_files_import_each_other_in_a_cycle():
    """Imports inside functions, and those for type checking, count too."""
    graph = grimp.build_graph("hitl_desktop", cache_dir=None)
    imports = {name: graph.find_modules_directly_imported_by(name) for name in graph.modules}
    assert len(list(TopologicalSorter(imports).static_order())) == len(graph.modules)
