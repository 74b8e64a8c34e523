rule build_report:
    """Build the interactive page."""
    input:
        FINDINGS,
        table("changes"),
        settings=settings("report", config=workspace.shareable_config(), versions=versions()),
    output:
        report(result("report.html"), caption="../report/page.rst", category="Report"),
    log:
        workspace.log("report"),
    group:
        "cohort"
    resources:
        **REQUEST,
    message:
        "Building the report"
    run:
        run_step(input, output, threads, log)
