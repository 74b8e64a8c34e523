rule find_peaks:
    """Find focal peaks."""
    input:
        COHORT,
        settings=settings("peaks", "fdr", "exclude"),
    output:
        table("focal_peaks"),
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
