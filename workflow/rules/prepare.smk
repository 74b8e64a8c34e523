COHORT = workspace.path("cohort")


rule prepare_samples:
    """Centre, segment and check each new sample, and join all into a cohort."""
    input:
        BATCHES,
        DOWNLOADS,
        CHAINS,
        settings=settings(
            "prepare",
            *("normalise", "genome", "lift_to", "genes", "cytobands"),
            chain_files=chain_files(config),
            **SOURCES,
        ),
    output:
        directory(COHORT),
        result("qc.tsv"),
    log:
        workspace.log("prepare"),
    group:
        "cohort"
    threads: MOST_THREADS
    resources:
        **REQUEST,
    message:
        "Centring, segmenting and checking samples"
    run:
        run_step(input, output, threads, log)
