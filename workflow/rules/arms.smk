rule call_arms:
    """Find the arms that each sample, and the cohort, gains or loses."""
    input:
        COHORT,
        table("states"),
        settings=settings("arms", "fdr"),
    output:
        result("arms.tsv"),
        result("arm_states.tsv"),
    log:
        workspace.log("arms"),
    group:
        "cohort"
    resources:
        **REQUEST,
    message:
        "Calling whole arms"
    run:
        run_step(input, output, threads, log)
