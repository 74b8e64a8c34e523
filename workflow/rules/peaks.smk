rule find_peaks:
    """Find focal peaks, their targets and their carriers."""
    input:
        COHORT,
        table("states"),
        settings=settings("peaks", "fdr", "exclude"),
    output:
        result("peaks.tsv"),
        result("peak_states.tsv"),
        table("nearest_peak"),
    log:
        workspace.log("peaks"),
    group:
        "cohort"
    resources:
        **REQUEST,
    message:
        "Finding peaks"
    run:
        run_step(input, output, threads, log)
