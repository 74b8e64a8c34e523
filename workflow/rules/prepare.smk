READ = plan.step(
    "read",
    DOWNLOADS,
    ["scale", "position_unit", "test_channel", "probe_map"],
    files=survey.files,
    probe_map_sha256=survey.checksums.get(survey.config["probe_map"]),
)
PREPARE = plan.step(
    "prepare",
    [READ, UCSC if survey.config["genome"] and UNSET_TABLES else None],
    ["normalise", "genome", "genes", "cytobands"],
    sheet=survey.sheet,
)


rule read_arrays:
    """Parse each file that no earlier run has parsed."""
    input:
        ancient(READ.inputs),
    output:
        directory(READ.folder),
    log:
        READ.log,
    threads: MOST_THREADS
    resources:
        mem_mb=memory_mb(READ),
        runtime=minutes(READ),
    message:
        "Reading arrays"
    run:
        run_step(READ, threads, meanwhile=PUBLISH.after)


rule prepare_samples:
    """Centre, segment and check each new sample, and join all into a cohort."""
    input:
        ancient(PREPARE.inputs),
    output:
        directory(PREPARE.folder),
    log:
        PREPARE.log,
    threads: MOST_THREADS
    resources:
        mem_mb=memory_mb(PREPARE),
        runtime=minutes(PREPARE),
    message:
        "Centring, segmenting and checking samples"
    run:
        run_step(PREPARE, threads)
