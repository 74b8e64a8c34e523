rule compare_results:
    """List what moved since the results that are now published."""
    input:
        FINDINGS,
        settings=settings("changes", findings=FINDINGS),
    output:
        result("changes.tsv"),
    log:
        workspace.log("changes"),
    group:
        "cohort"
    resources:
        **REQUEST,
    message:
        "Comparing with the previous results"
    run:
        run_step(input, output, threads, log)


rule export_results:
    """Write the workbook."""
    input:
        FINDINGS,
        settings=settings("export", findings=FINDINGS),
    output:
        result("results.xlsx"),
    log:
        workspace.log("export"),
    group:
        "cohort"
    resources:
        **REQUEST,
    message:
        "Exporting the workbook"
    run:
        run_step(input, output, threads, log)


workspace.export("segments.seg", COHORT)
workspace.export("tracks/regions.bed", table("regions"))
workspace.export("tracks/peaks.bed", table("peaks"))
workspace.export("tracks/log2_median.bedGraph", table("linear_median"))
workspace.export("tracks/gain_share.bedGraph", table("calls"))
workspace.export("tracks/loss_share.bedGraph", table("calls"))
