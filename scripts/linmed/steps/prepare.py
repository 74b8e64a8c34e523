"""Join, centre, segment and check the samples."""

from functools import partial
from pathlib import Path

from linmed.core.genome import NO_CYTOBANDS, NO_GENES
from linmed.core.tables import write_tsv
from linmed.pipeline.array_files import load_arrays
from linmed.pipeline.cohort_files import COHORT_TABLES
from linmed.pipeline.job import Job
from linmed.pipeline.sample_files import kept_measures, new_matrix
from linmed.prepare.builds import Annotation
from linmed.prepare.cohort import prepare_cohort
from linmed.read.annotation.cytobands import read_cytobands
from linmed.read.annotation.genes import read_gene_build, read_genes
from linmed.read.sheet import SheetRow


def run(job: Job) -> None:
    prepared = prepare_cohort(
        load_arrays(job),
        [SheetRow(**row) for row in job.settings["sheet"]],
        _annotation(job),
        normalise=job.settings["normalise"],
        threads=job.threads,
        measure=partial(kept_measures, job),
        new_matrix=partial(new_matrix, job),
    )
    for name in COHORT_TABLES:
        job.save(name, getattr(prepared.cohort, name))
    job.publish("qc", prepared.qc)
    write_tsv(prepared.seg, job.public("segments.seg"))
    for note in prepared.notes:
        job.note(note)


def _annotation(job: Job) -> Annotation:
    gene_file, band_file = _file(job, "genes"), _file(job, "cytobands")
    return Annotation(
        read_genes(gene_file) if gene_file else NO_GENES,
        read_cytobands(band_file) if band_file else NO_CYTOBANDS,
        job.settings["genome"],
        read_gene_build(gene_file) if gene_file else None,
    )


def _file(job: Job, name: str) -> Path | None:
    """Return the user's own file, or else the one fetched for --genome."""
    if job.settings[name]:
        return Path(job.settings[name])
    fetched = job.inputs.get("fetch_reference")
    return fetched / f"{name}.txt.gz" if fetched else None
