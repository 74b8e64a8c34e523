"""URLs, accessions and annotation, and what the readers make of their files."""

import gzip
import io
import tarfile
import zipfile
from itertools import count

import numpy as np
import pytest
import xlsxwriter

import geo_files as geo
from linmed.core.errors import InputError
from linmed.fetch import archives, failures
from linmed.fetch.geo import Geo
from linmed.fetch.ucsc import ucsc_table
from linmed.pipeline.inputs import may_be_array
from linmed.read.annotation.genes import read_genes
from linmed.read.options import ReadOptions
from linmed.read.remote import fetch_source

FAMILY = "/geo/series/GSEnnn/GSE1/soft/GSE1_family.soft.gz"
RAW = "/geo/series/GSEnnn/GSE1/suppl/GSE1_RAW.tar"
RETIRED = "ftp://retired.invalid/pub/geo/DATA/supplementary"
HAS_RAW = f"!Series_supplementary_file = {RETIRED}/GSE1_RAW.tar"


def query(accession, view="full"):
    return f"/acc.cgi?targ=self&acc={accession}&form=text&view={view}"


def packed(text):
    return gzip.compress(text.encode())


def tar(members, mode="w"):
    with tarfile.open(fileobj=(file := io.BytesIO()), mode=mode) as archive:
        for name, content in members.items():
            member = tarfile.TarInfo(name)
            if isinstance(content, bytes):
                member.size = len(content)
            else:
                member.type, member.linkname = tarfile.SYMTYPE, str(content)
            archive.addfile(member, io.BytesIO(content) if member.size else None)
    return file.getvalue()


def zipped(members):
    with zipfile.ZipFile(file := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return file.getvalue()


@pytest.fixture
def run(server, cache, tmp_path):
    """Fetch a source into a new folder."""
    servers = Geo(cache, f"{server.url}/geo/", f"{server.url}/acc.cgi")
    runs = count()
    return lambda source: fetch_source(source, tmp_path / f"{next(runs)}", servers, may_be_array)


def names(fetched):
    return [file.path.name for file in fetched.arrays]


def assert_true_ratios(fetched, *accessions, **options):
    """Read the fetched files, and return each sample's first position."""
    found, starts = {}, {}
    for file in fetched.arrays:
        for profiles in file.load(ReadOptions(**options)):
            found |= profiles.log2.collect().to_dict()
            starts |= dict.fromkeys(profiles.samples, profiles.loci["start"][0])
    assert sorted(found) == list(accessions)
    for accession, log2 in found.items():
        np.testing.assert_allclose(log2, geo.true_log2(accession), atol=1e-5)
    return starts


def test_a_series_takes_one_request_and_none_the_next_time(server, run):
    server.offer(FAMILY, packed(geo.family(geo.sample("GSM1"), geo.sample("GSM2"))))
    first, second = run("gse1"), run("GSE1")
    assert_true_ratios(second, "GSM1", "GSM2")
    assert names(first) == names(second)
    assert server.requests == [FAMILY]


@pytest.mark.parametrize("platforms", [["GPL1"], ["GPL1", "GPL2"]])
def test_matrices_serve_where_there_is_no_family_file(server, run, platforms):
    server.offer(query("GSE1", "brief"), geo.series(platforms=platforms))
    for number, platform in enumerate(platforms, 1):
        name = f"GSE1-{platform}" if len(platforms) > 1 else "GSE1"
        matrix = packed(geo.matrix([f"GSM{number}"], platform_id=platform))
        server.offer(f"/geo/series/GSEnnn/GSE1/matrix/{name}_series_matrix.txt.gz", matrix)
        server.offer(query(platform), geo.platform(platform, shift=number))
    run("GSE1")
    server.stop()
    starts = assert_true_ratios(run("GSE1"), *["GSM1", "GSM2"][: len(platforms)])
    assert list(starts.values()) == [1_000_001, 1_000_002][: len(platforms)]


@pytest.mark.parametrize("status", [403, 404])
def test_a_matrix_never_stands_in_for_a_family_file_that_comes_later(server, run, status):
    server.offer(FAMILY, server.answer(status=status))
    matrix = geo.matrix(["GSM1"], data_processing="log2 ratios of reference/test")
    server.offer("/geo/series/GSEnnn/GSE1/matrix/GSE1_series_matrix.txt.gz", packed(matrix))
    server.offer(query("GPL1"), geo.platform())
    if status == 403:
        with pytest.raises(InputError, match=r"403\. Try again later"):
            run("GSE1")
    else:
        assert "no family file" in run("GSE1").notes[0]
    server.offer(FAMILY, packed(geo.family(geo.sample("GSM1"))))
    assert_true_ratios(run("GSE1"), "GSM1")


def test_a_sample_brings_its_platform(server, run):
    server.offer(query("GSM1234"), geo.sample("GSM1234"))
    server.offer(query("GPL1"), geo.platform())
    assert_true_ratios(run("GSM1234"), "GSM1234")


@pytest.mark.parametrize(
    ("page", "words"),
    [
        ("Accession &quot;GSE1&quot; is currently\nprivate and is scheduled", "GSE1 is private"),
        ('Accession "GSE1" was deleted by the GEO staff', "GSE1 was deleted"),
        ('Could not find a public or private accession "GSE1"', "GSE1 is not in GEO"),
        ("Prove that you are human", "web page"),
    ],
)
def test_a_page_instead_of_a_record_is_explained_and_not_kept(server, run, page, words):
    server.offer(query("GSE1", "brief"), f"<html><body>{page}</body></html>")
    with pytest.raises(InputError, match=words):
        run("GSE1")
    server.offer(FAMILY, packed(geo.family(geo.sample("GSM1"))))
    assert_true_ratios(run("GSE1"), "GSM1")


def bare(accession, *names, **changes):
    supplements = {f"supplementary_file_{n}": f"{RETIRED}/{name}" for n, name in enumerate(names)}
    return geo.sample(accession, convert=None, **supplements, **changes)


def test_a_series_without_values_is_read_from_its_archive_with_each_dye(server, run):
    samples = [
        bare("GSM1", "GSM1_slide.txt.gz", "GSM1.tif.gz"),
        bare("GSM2", "GSM2.txt.gz", label_ch1="Cy3", label_ch2="Cy5"),
        bare("GSM3", "GSM3.txt.gz", molecule_ch1="total RNA"),
    ]
    server.offer(FAMILY, packed(geo.series("GSE1", HAS_RAW) + geo.platform() + "".join(samples)))
    members = {
        "GPL1_design.txt.gz": packed("design"),
        "GSM1.tif.gz": packed("image"),
        "GSM1_notes.txt.gz": packed("Scanned twice"),
        "GSM1_slide.txt.gz": packed(geo.agilent(geo.true_log2("GSM1"))),
        "GSM2.txt.gz": packed(geo.agilent(-geo.true_log2("GSM2"))),
        "GSM3.txt.gz": packed("expression"),
    }
    server.offer(RAW, tar(members))
    assert_true_ratios(out := run("GSE1"), "GSM1", "GSM2")
    assert_true_ratios(out, "GSM1", "GSM2", test_channel="cy5")
    assert "left out (expression data): 'GSM3'" in out.notes[1]


def test_a_sample_without_values_is_read_from_its_own_supplement(server, run):
    server.offer(query("GSM1234"), bare("GSM1234", "slide%201.txt.gz"))
    server.offer(query("GPL1"), geo.platform())
    scan = packed(geo.agilent(geo.true_log2("GSM1234")))
    server.offer("/geo/samples/GSM1nnn/GSM1234/suppl/slide%201.txt.gz", scan)
    assert_true_ratios(run("GSM1234"), "GSM1234")


def test_genepix_supplements_are_placed_by_the_platform(server, run):
    server.offer(FAMILY, packed(geo.family(bare("GSM1", "GSM1.gpr.gz"))))
    spots = [
        f"1\t1\t{n}\tA_14_P{n}\tA_14_P{n}\t{x}\t0" for n, x in enumerate(geo.true_log2("GSM1"))
    ]
    header = "ATF\t1.0\n0\t7\nBlock\tColumn\tRow\tName\tID\tLog Ratio (635/532)\tFlags\n"
    server.offer("/geo/samples/GSMnnn/GSM1/suppl/GSM1.gpr.gz", packed(header + "\n".join(spots)))
    assert_true_ratios(run("GSE1"), "GSM1")


def test_a_supplement_whose_record_shows_no_reference_needs_the_dye(server, run):
    sample = bare("GSM1", "GSM1.txt.gz", source_name_ch1="DNA 17", source_name_ch2="DNA 18")
    server.offer(FAMILY, packed(geo.family(sample)))
    scan = packed(geo.agilent(-geo.true_log2("GSM1")))
    server.offer("/geo/samples/GSMnnn/GSM1/suppl/GSM1.txt.gz", scan)
    with pytest.raises(InputError, match="--test-channel"):
        assert_true_ratios(run("GSE1"), "GSM1")
    assert_true_ratios(run("GSE1"), "GSM1", test_channel="cy3")


def test_every_supplement_is_tried_and_all_that_fail_are_named(server, run):
    accessions = ["GSM1", "GSM2", "GSM3", "GSM4"]
    server.offer(FAMILY, packed(geo.family(*(bare(name, f"{name}.txt") for name in accessions))))
    places = {name: f"/geo/samples/GSMnnn/{name}/suppl/{name}.txt" for name in accessions}
    for name, place in places.items():
        failures = [server.answer(status=503)] * 5 * (name in ("GSM1", "GSM3"))
        server.offer(place, *failures, geo.agilent(geo.true_log2(name)))
    with pytest.raises(InputError, match=r"(?s)GSM1\.txt.*GSM3\.txt.*2 of 4"):
        run("GSE1")
    server.requests.clear()
    assert_true_ratios(run("GSE1"), *accessions)
    assert server.requests == [places["GSM1"], places["GSM3"]]


def test_two_scans_of_one_sample_are_not_chosen_between(server, run):
    server.offer(FAMILY, packed(geo.series("GSE1", HAS_RAW) + geo.platform() + bare("GSM1")))
    scan = geo.agilent(geo.true_log2("GSM1")).encode()
    server.offer(RAW, tar({"GSM1_a.txt": scan, "GSM1_swap.txt": scan}))
    with pytest.raises(InputError, match="GSM1 has several files"):
        run("GSE1")


@pytest.mark.parametrize(
    ("names", "words"), [([], "no supplementary files"), (["GSM1.CEL.gz"], "GSM1.CEL.gz")]
)
def test_a_series_without_values_or_scanner_files_is_refused(server, run, names, words):
    server.offer(FAMILY, packed(geo.family(bare("GSM1", *names))))
    with pytest.raises(InputError, match=f"GSE1 has no values.*{words}"):
        run("GSE1")


def test_a_platform_is_no_source(server, run):
    with pytest.raises(InputError, match="Give a GSE or GSM"):
        run("GPL1")
    assert server.requests == []


@pytest.mark.parametrize(
    ("path", "name"),
    [("/a%20b.txt?dl=1", "a b.txt"), ("/..%2F..%2Fa.txt", "a.txt"), ("/folder/", "download")],
)
def test_a_url_keeps_a_harmless_name(server, run, path, name):
    out = run(server.offer(path, "content"))
    assert (names(out), out.arrays[0].path.read_text()) == ([name], "content")


def test_a_workbook_is_not_unpacked(server, run):
    xlsxwriter.Workbook(file := io.BytesIO()).close()
    assert names(run(server.offer("/a.xlsx", file.getvalue()))) == ["a.xlsx"]


@pytest.mark.parametrize("pack", [tar, zipped, lambda members: tar(members, "w:gz")])
def test_names_in_an_archive_never_leave_the_folder(server, run, tmp_path, pack):
    members = {"../../a.txt": b"a", f"{tmp_path}/b.txt": b"b", "..\\c.txt": b"c", "x/README": b"d"}
    out = run(server.offer("/study", pack(members)))
    assert sorted(tmp_path.rglob("*.txt")) == [tmp_path / "0" / f"{name}.txt" for name in "abc"]
    assert len(out.arrays) == 3


def test_links_in_an_archive_are_ignored(server, run, tmp_path):
    run(server.offer("/study", tar({"link": tmp_path, "link/a.txt": b"a"})))
    assert list((tmp_path / "0").iterdir()) == [tmp_path / "0" / "a.txt"]
    assert not (tmp_path / "a.txt").exists()


@pytest.mark.parametrize(
    ("members", "words"),
    [
        ({"x/a.txt": b"1", "y/a.txt": b"2"}, "two files named a.txt"),
        ({"paper.pdf": b"1"}, "holds no array files"),
        ({"a.txt": bytes(10**6)}, "unpacks to more than"),
        (dict.fromkeys("abcd", b"1"), "limit of 3 files"),
    ],
)
def test_unusable_archives_are_refused(server, run, monkeypatch, members, words):
    monkeypatch.setattr(failures, "ALWAYS_UNPACKED_BYTES", 1000)
    monkeypatch.setattr(archives, "MAX_MEMBERS", 3)
    with pytest.raises(InputError, match=words):
        run(server.offer("/study.zip", zipped(members)))


def test_genes_fall_back_on_refgene_and_are_then_found_offline(server, cache):
    row = "9\tNM_1\tchr7\t+\t100\t200\t100\t200\t1\t100,\t200,\t0\tEGFR\tcmpl\tcmpl\t0,\n"
    server.offer("/hg18/database/refGene.txt.gz", packed(row))
    ucsc_table(cache, server.url, "hg18", "genes")
    server.stop()
    genes = ucsc_table(cache, server.url, "hg18", "genes")
    assert read_genes(genes.path).rows() == [("EGFR", "chr7", 101, 200)]


def test_missing_annotation_names_the_other_ways_to_give_it(server, cache):
    with pytest.raises(InputError, match=r"cytoBand\.txt\.gz.*404.*--cytobands"):
        ucsc_table(cache, server.url, "hg18", "cytobands")
