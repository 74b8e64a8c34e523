rule estimate_median:
    """Estimate the linear median per chromosome, for the whole grid of π."""
    input:
        COHORT,
        settings=settings("median", "pi"),
    output:
        result("linear_median.tsv"),
        result("extreme_probes.tsv"),
    log:
        workspace.log("median"),
    group:
        "cohort"
    threads: MOST_THREADS
    resources:
        **REQUEST,
    message:
        "Estimating the linear median"
    run:
        run_step(input, output, threads, log)


rule call_changes:
    """Call the gains and losses that the cohort shares, and their carriers."""
    input:
        COHORT,
        settings=settings("call", "min_share", "fdr"),
    output:
        result("calls.tsv"),
        result("sample_states.tsv"),
        table("shared_regions"),
        table("states"),
        workspace.path("model.pkl"),
    log:
        workspace.log("call"),
    group:
        "cohort"
    threads: MOST_THREADS
    resources:
        **REQUEST,
    message:
        "Calling shared changes"
    run:
        run_step(input, output, threads, log)
