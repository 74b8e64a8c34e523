"""GEO's SOFT files and series matrices."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace

import polars as pl

from linmed.core.errors import InputError
from linmed.core.profiles import Profiles
from linmed.read.formats import geo_samples
from linmed.read.formats.free_text import stated_scale
from linmed.read.formats.geo_platforms import Platform, place_ids, read_platform
from linmed.read.formats.geo_samples import Sign
from linmed.read.formats.soft import Record, is_series_matrix, is_soft, matrix_records, soft_records
from linmed.read.options import Reading
from linmed.read.profiles.probes import probe_profiles, read_wide, set_aside
from linmed.read.tables.cells import find_column, listed, require_column
from linmed.read.tables.source import enforce_limit

_MATRIX_END = "!series_matrix_table_end"
_BATCH_VALUES = 12_000_000
_ID = "\nid"  # no sample can have this name
_Kind = tuple[str, str, Sign, bool]  # platform, scale, sign, and whether the test DNA is in Cy3


def recognises(source: Reading) -> bool:
    """Tell whether the file is SOFT or a series matrix."""
    return is_soft(source) or is_series_matrix(source)


def read(source: Reading) -> list[Profiles]:
    """Read the samples of human genomic DNA, named by accession, and say which are left out."""
    series = _Series(source)
    for sample, rows in _soft_samples(series) if is_soft(source) else _matrix_samples(series):
        series.add(sample, rows)
    return series.finish()


class _Series:
    """Gathers samples into batches of one kind, each converted and set aside when it is full."""

    def __init__(self, source: Reading) -> None:
        self.source, self.options, self.record = source, source.options, Record()
        self.platforms: dict[str, Platform] = {}
        self.left_out = defaultdict[str, list[str]](list)
        self.remarks = defaultdict[str, list[str]](list)
        self.batches: dict[_Kind, pl.DataFrame] = {}
        self.profiles: list[tuple[Profiles, Sign, bool]] = []
        self.names: set[str] = set()

    def wants(self, sample: Record) -> bool:
        if sample.accession in self.names:
            raise InputError(f"{self.source.path} has {sample.accession} twice. Remove one.")
        self.names.add(sample.accession)
        enforce_limit(self.source.path, len(self.names), "samples")
        if reason := geo_samples.why_unusable(sample, self.record):
            self.left_out[reason].append(sample.accession)
        return not reason

    def holds_genotypes(self, sample: Record, cells: list[str]) -> bool:
        if found := 2 * sum(cell in ("AA", "AB", "BB") for cell in cells) > len(cells):
            self.left_out["genotypes"].append(sample.accession)
        return found

    def add(self, sample: Record, rows: pl.DataFrame) -> None:
        """Take one sample's IDs and values."""
        name, platform, values = sample.accession, sample.text("platform_id"), rows[:, 1]
        if values.null_count() == len(values):
            self.left_out["without values"].append(name)
            return
        stated_rows = sample.text("data_row_count")
        if stated_rows.isdecimal() and rows.height < float(stated_rows):
            self.remarks["have fewer rows than their records state"].append(name)
        try:
            scale = self.options.scale or geo_samples.value_scale(sample, values)
            sign = geo_samples.read_sign(sample, self.options.test_channel)
        except InputError as error:
            place_ids(self.source, rows[_ID], platform, self.platforms.get(platform))  # worse news
            raise InputError(f"{self.source.path}, sample {name}: {error}") from None
        if self.options.scale and stated_scale(sample.definition) not in (None, scale):
            self.remarks["were read with --scale, though their records state another"].append(name)
        key = (platform, scale, sign, geo_samples.dye_of_test(sample) == "cy3")
        self.batches[key] = batch = _joined(self.batches.get(key), rows)
        if batch.height * batch.width > _BATCH_VALUES:
            self._convert(key)

    def finish(self) -> list[Profiles]:
        for key in list(self.batches):
            self._convert(key)
        if not self.profiles:
            raise InputError(self._why_empty())
        parts = list(self._signed())
        named = " ".join(self.record.fields.get("sample_id", [])).split()
        if is_soft(self.source) and (absent := [n for n in named if n not in self.names]):
            self.left_out["named by the series, but not in the file"] = absent
        remarks = [f"The GEO samples {listed(who)} {what}." for what, who in self.remarks.items()]
        self.source.notes[:0] = geo_samples.left_out_notes(self.left_out) + remarks
        return parts

    def _signed(self) -> Iterator[Profiles]:
        """The user's channel overrules the records' text, unless it fits some of the samples."""
        fits_some = any(recorded in (None, asked) for _, (recorded, asked), _ in self.profiles)
        for part, (recorded, asked), is_cy3 in self.profiles:
            if asked is not None and recorded is not None and not fits_some:
                recorded = None
                self.remarks["follow --test-channel against their records"] += part.samples
            if reverse := asked if recorded is None else recorded:
                self.remarks["are reference over test, so their sign was reversed"] += part.samples
            log2 = part.log2.select(-pl.all()) if reverse else part.log2
            yield replace(part, log2=log2, swapped=None if recorded is None else recorded or is_cy3)

    def _convert(self, key: _Kind) -> None:
        (platform, scale, sign, is_cy3), batch = key, self.batches.pop(key)
        loci, build = place_ids(self.source, batch[_ID], platform, self.platforms.get(platform))
        stated = None if scale == "log2" else scale  # a record's word for log2 is still checked
        format = "GEO SOFT" if is_soft(self.source) else "GEO series matrix"
        profiles = probe_profiles(self.source, loci, batch.drop(_ID), format, stated, build, True)
        log2 = set_aside(profiles.log2.collect(), self.source.scratch)
        self.profiles.append((replace(profiles, log2=log2), sign, is_cy3))

    def _why_empty(self) -> str:
        path = self.source.path
        if not self.left_out:
            cure = "Give it as --probe-map, beside" if self.platforms else "Give"
            return f"{path} holds no samples. {cure} a series' matrix or its family SOFT file."
        found = "; ".join(f"{len(who)} × {why}" for why, who in self.left_out.items())
        cure = "Give an array-CGH series."
        if "without values" in self.left_out:
            cure = "Give the accession, so that linmed fetches the supplementary files instead."
        return f"{path} holds no values of human copy number. Its samples are: {found}. {cure}"


def _soft_samples(series: _Series) -> Iterator[tuple[Record, pl.DataFrame]]:
    path, options = series.source.path, series.options
    for record in soft_records(series.source):
        if record.kind == "series":
            series.record = record
        elif record.kind == "platform" and record.rows:
            series.platforms[record.accession] = read_platform(record, path, options.position_unit)
        elif record.kind == "sample":
            record.accession = record.accession or series.source.stem
            column = find_column(record.columns, options.value_column or "VALUE") or "VALUE"
            record.columns["VALUE"] = record.columns.get(column, "")
            if not series.wants(record):
                continue
            if not record.rows:
                yield record, pl.DataFrame(schema=[_ID, record.accession])
                continue
            table = record.table(path)
            identifier = require_column(table.names, table.path, "ID_REF")
            value = require_column(table.names, table.path, options.value_column or "VALUE")
            if not series.holds_genotypes(record, table.preview[value]):
                rows = table.read([identifier], [value], ragged=True)
                yield record, pl.DataFrame({_ID: rows[identifier], record.accession: rows[value]})


def _matrix_samples(series: _Series) -> Iterator[tuple[Record, pl.DataFrame]]:
    series.record, records, table = matrix_records(series.source)
    by_accession = {record.accession.upper(): record for record in records}
    identifier, *names = table.names
    samples = [replace(by_accession.get(name.upper(), Record()), accession=name) for name in names]
    samples = [s for s in samples if s.accession not in table.unnamed and series.wants(s)]
    samples = [s for s in samples if not series.holds_genotypes(s, table.preview[s.accession])]
    if not (names := [sample.accession for sample in samples]):
        return
    rows, values = read_wide(table, [identifier], names, series.source.scratch)
    is_end = rows[identifier].str.to_lowercase().eq_missing(_MATRIX_END)
    if not (is_end.any() or any(line.lower().startswith(_MATRIX_END) for line in table.comments)):
        raise InputError(
            f"{table.path} is cut short: its table has no end marker. Copy or download it again."
        )
    identifiers = rows[identifier].filter(~is_end).alias(_ID)
    for sample in samples:
        column = values.select(pl.selectors.by_name(sample.accession)).collect().to_series()
        yield sample, pl.DataFrame([identifiers, column.filter(~is_end).fill_nan(None)])


def _joined(batch: pl.DataFrame | None, rows: pl.DataFrame) -> pl.DataFrame:
    if batch is None:
        return rows
    if batch[_ID].equals(rows[_ID]):
        return batch.hstack([rows[:, 1]])
    left, right = (frame.unique(_ID, keep="first", maintain_order=True) for frame in (batch, rows))
    return left.join(right, on=_ID, how="full", coalesce=True, maintain_order="left_right")
