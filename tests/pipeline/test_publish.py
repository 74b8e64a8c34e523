"""Publishing, stopped before each of its changes to the results folder in turn."""

import itertools
import json
from pathlib import Path

import pytest

from linmed.core.checksum import sha256
from linmed.pipeline.publish import publish
from running import visible_files

OLD = {"calls.tsv": "old", "same.tsv": "same", "roc/gone.tsv": "old"}
NEW = {"calls.tsv": "new", "same.tsv": "same", "tracks/new.bed": "new"}


def publish_texts(texts, folder):
    drafts = folder / "out/.linmed/results/publishing"
    for name, text in texts.items():
        (drafts / name).parent.mkdir(parents=True, exist_ok=True)
        (drafts / name).write_text(text)
    outputs = {name: sha256(drafts / name) for name in texts}
    record = {"format": "linmed", "format_version": 1, "outputs": outputs}
    (drafts / "run.json").write_text(json.dumps(record))
    publish(folder / "out", "results", drafts)


def results(folder):
    found = {name: data.decode() for name, data in visible_files(folder / "out").items()}
    return found.pop("run.json", None), found


@pytest.mark.parametrize("retried", [OLD, NEW], ids=["back to the old", "on to the new"])
@pytest.mark.parametrize("stop", range(8))
def test_a_record_means_whole_results_and_the_next_run_mends_the_rest(tmp_path, stop, retried):
    publish_texts(OLD, tmp_path)
    calls = itertools.count()

    def stopping(method):
        def wrapped(*arguments):
            if next(calls) == stop:
                raise KeyboardInterrupt
            return method(*arguments)

        return wrapped

    with pytest.MonkeyPatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(Path, "replace", stopping(Path.replace))
        patch.setattr(Path, "unlink", stopping(Path.unlink))
        publish_texts(NEW, tmp_path)
    record, found = results(tmp_path)
    assert record is None or found in (OLD, NEW)
    publish_texts(retried, tmp_path)
    record, found = results(tmp_path)
    assert record and found == retried
