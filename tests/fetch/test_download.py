import gzip
import hashlib
import io
import tarfile
import zipfile
from concurrent.futures import ThreadPoolExecutor

import pytest

import geo_files
from linmed.core.errors import InputError
from linmed.fetch import failures
from linmed.fetch.download import Cache

TABLE = b"probe\tchrom\tstart\tend\tA\n" + b"p\t1\t1\t2\t0.5\n" * 500
CAPTCHA = b"\xef\xbb\xbf\n<!DOCTYPE html>\n<html><body>Are you a robot?</body></html>"


def kept(cache):
    return [path for path in cache.folder.rglob("*") if path.is_file()]


def test_a_download_is_checksummed_and_then_works_offline(server, cache):
    url = server.offer("/a.tsv", TABLE)
    first = cache.get(url)
    server.stop()
    assert cache.get(url) == first
    assert first.path.read_bytes() == TABLE
    assert first.sha256 == hashlib.sha256(TABLE).hexdigest()


def test_a_damaged_cache_entry_is_downloaded_again(server, cache):
    url = server.offer("/a.tsv", TABLE)
    cache.get(url).path.write_bytes(TABLE[:-1])
    assert cache.get(url).path.read_bytes() == TABLE
    assert len(kept(cache)) == 1


def test_runs_that_share_a_cache_each_get_the_whole_file(server, cache):
    url = server.offer("/a.tsv", TABLE * 200)
    with ThreadPoolExecutor(6) as pool:
        contents = set(pool.map(lambda _: cache.get(url).path.read_bytes(), range(6)))
    assert contents == {TABLE * 200}
    assert len(kept(cache)) == 1


@pytest.mark.parametrize("status", [403, 404, 429, 500, 503])
def test_a_passing_failure_is_retried(server, cache, status):
    failure = server.answer(status=status)
    assert cache.get(server.offer("/a", failure, failure, TABLE)).path.read_bytes() == TABLE


@pytest.mark.parametrize(
    ("status", "words", "seconds"),
    [(404, "status 404", [1, 2]), (429, "too many", [1, 2, 4, 8]), (502, "502", [1, 2, 4, 8])],
)
def test_a_lasting_failure_backs_off_and_is_named(server, cache, waits, status, words, seconds):
    url = server.offer("/a", server.answer(b"Sorry", status))
    with pytest.raises(InputError, match=f"{url}.*{words}"):
        cache.get(url)
    assert (waits, kept(cache)) == (seconds, [])


@pytest.mark.parametrize(("header", "seconds"), [("30", [30]), ("soon", [1])])
def test_retry_after_is_obeyed(server, cache, waits, header, seconds):
    cache.get(server.offer("/a", server.answer(b"", 429, {"Retry-After": header}), TABLE))
    assert waits == seconds


def test_a_ban_of_hours_is_not_sat_out(server, cache, waits):
    with pytest.raises(InputError, match="try again later"):
        cache.get(server.offer("/a", server.answer(b"", 429, {"Retry-After": "7200"})))
    assert waits == []


def test_a_web_page_with_status_200_is_never_kept(server, cache):
    with pytest.raises(InputError, match="web page"):
        cache.get(server.offer("/a", CAPTCHA))
    assert kept(cache) == []
    assert cache.get(server.offer("/a", CAPTCHA, TABLE)).path.read_bytes() == TABLE


def test_a_stream_shorter_than_its_stated_length_is_never_kept(server, cache):
    cut = server.answer(TABLE[:100], headers={"Content-Length": len(TABLE)})
    with pytest.raises(InputError, match="broke off"):
        cache.get(server.offer("/a", cut))
    assert kept(cache) == []


def tar_bytes():
    with tarfile.open(fileobj=(file := io.BytesIO()), mode="w", format=tarfile.USTAR_FORMAT) as tar:
        for name in "ab":
            member = tarfile.TarInfo(name)
            member.size = 512
            tar.addfile(member, io.BytesIO(TABLE))
    return file.getvalue()


def zip_bytes():
    with zipfile.ZipFile(file := io.BytesIO(), "w") as archive:
        archive.writestr("a", TABLE)
    return file.getvalue()


@pytest.mark.parametrize(
    ("whole", "length"),
    [
        pytest.param(TABLE, 0, id="empty"),
        pytest.param(gzip.compress(TABLE), -5, id="gzip"),
        pytest.param(tar_bytes(), 700, id="tar inside a member"),
        pytest.param(tar_bytes(), 1024, id="tar between members"),
        pytest.param(zip_bytes(), -30, id="zip"),
        pytest.param(geo_files.platform().encode(), -500, id="SOFT"),
        pytest.param(geo_files.matrix(["GSM1"]).encode(), -500, id="series matrix"),
    ],
)
def test_a_cut_stream_of_no_stated_length_is_retried(server, cache, whole, length):
    cut = server.answer(whole[:length], headers={"Content-Length": None})
    assert cache.get(server.offer("/a", cut, whole)).path.read_bytes() == whole


def test_a_redirect_is_followed(server, cache):
    moved = server.answer(status=302, headers={"Location": server.offer("/new", TABLE)})
    assert cache.get(server.offer("/old", moved)).path.read_bytes() == TABLE


def test_no_network_is_named(server, cache):
    server.stop()
    with pytest.raises(InputError, match="does not answer"):
        cache.get(f"{server.url}/a")


def test_other_protocols_are_refused_at_once(server, cache, waits):
    with pytest.raises(InputError, match="Give an http"):
        cache.get(server.url.replace("http", "ftp"))
    assert waits == []


def test_files_past_the_limits_are_refused(server, cache, monkeypatch):
    huge = server.answer(TABLE, headers={"Content-Length": failures.MAX_BYTES + 1})
    with pytest.raises(InputError, match="limit of 200 GB"):
        cache.get(server.offer("/huge", huge))
    monkeypatch.setattr(failures, "ALWAYS_UNPACKED_BYTES", 1000)
    with pytest.raises(InputError, match="unpacks to more than"):
        cache.get(server.offer("/packed", gzip.compress(bytes(10**6))))
    assert (len(server.requests), kept(cache)) == (2, [])


def test_a_cache_that_cannot_be_written_is_named(server, tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(InputError, match="--cache"):
        Cache(tmp_path / "file" / "cache").get(server.offer("/a", TABLE))
