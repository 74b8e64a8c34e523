"""ROC diagnostics of the median and the adaptive score, against known regions."""

from pathlib import Path

from linmed.evaluate.known_regions import analyse_probes, label_probes, operating_points
from linmed.pipeline.job import Job
from linmed.read.annotation.labels import read_labels
from linmed.roc.tables import roc_tables


def run(job: Job) -> None:
    medians, calls = job.table("linear_median"), job.table("calls")
    labels = read_labels(Path(job.settings["labels"]))
    measured = medians["median"].is_not_null().to_numpy()
    truth = {name: rows & measured for name, rows in label_probes(medians, labels).items()}
    median, adaptive = analyse_probes(medians, calls, truth, job.settings["seed"])
    analyses = median + adaptive
    for name, table in roc_tables(analyses, zip(adaptive, median, strict=True)).items():
        job.save(f"roc/{name}", table)
    job.save("roc/operating_points", operating_points(medians, calls, truth, job.settings["pi"]))
    for caveat in dict.fromkeys(analysis.caveat for analysis in analyses if analysis.caveat):
        job.note(f"ROC diagnostics: {caveat[0].lower()}{caveat[1:]}")
