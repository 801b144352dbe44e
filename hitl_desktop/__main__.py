"""Picks a worker or the command line before anything heavy is imported."""

import gc
import os
import sys


def main() -> int:
    if sys.argv[1:] == ["--model-worker"]:
        from hitl_desktop.engine.models import worker

        worker.main()
    if sys.argv[1:] == ["--local-model-worker"]:
        from hitl_desktop.engine.models.local import worker as local_worker

        local_worker.main()
    if sys.argv[1:] == ["--document-worker"]:
        from hitl_desktop.bank.formats import worker as document_worker

        document_worker.main()

    os.environ["PYDANTIC_DISABLE_PLUGINS"] = "1"  # It would search every installed package.
    # Imports make no garbage, and looking for some among their objects is a tenth of start-up.
    gc.disable()
    from hitl_desktop.cli.main import run

    gc.freeze()
    gc.enable()
    return run(sys.argv[1:])


if __name__ == "__main__":
    sys.exit(main())
