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
    """Write the IGV tracks and the workbook."""
    input:
        FINDINGS,
        settings=settings("export", findings=FINDINGS),
    output:
        result("results.xlsx"),
        result("tracks/regions.bed"),
        result("tracks/peaks.bed"),
        result("tracks/log2_median.bedGraph"),
        result("tracks/gain_share.bedGraph"),
        result("tracks/loss_share.bedGraph"),
    log:
        workspace.log("export"),
    group:
        "cohort"
    resources:
        **REQUEST,
    message:
        "Exporting tracks and the workbook"
    run:
        run_step(input, output, threads, log)
