from linmed.report.figures.names import figure_names

FINDINGS = workspace.made()
FIGURES = list(figure_names(config))


rule export_results:
    """List what moved since the results that are now published, and write the workbook."""
    input:
        FINDINGS,
        settings=settings("export", findings=FINDINGS),
    output:
        result("changes.tsv"),
        result("results.xlsx"),
    log:
        workspace.log("export"),
    group:
        "cohort"
    resources:
        **REQUEST,
    message:
        "Exporting the changes and the workbook"
    run:
        run_step(input, output, threads, log)


workspace.export("segments.seg", COHORT)
workspace.export("tracks/regions.bed", table("regions"))
workspace.export("tracks/peaks.bed", table("peaks"))
workspace.export("tracks/log2_median.bedGraph", table("linear_median"))
workspace.export("tracks/gain_share.bedGraph", table("calls"))
workspace.export("tracks/loss_share.bedGraph", table("calls"))


rule build_report:
    """Build the interactive page, and draw the main figures for print."""
    input:
        FINDINGS,
        table("changes"),
        settings=settings("report", config=workspace.shareable_config(), versions=versions()),
    output:
        report(result("report.html"), caption="../report/page.rst", category="Report"),
        [result(f"figures/{name}.pdf") for name in FIGURES],
        [
            report(
                result(f"figures/{name}.png"),
                caption="../report/figure.rst",
                category="Figures",
                labels={"figure": name},
            )
            for name in FIGURES
        ],
    log:
        workspace.log("report"),
    group:
        "cohort"
    resources:
        **REQUEST,
    message:
        "Building the report and the figures"
    run:
        run_step(input, output, threads, log)


rule publish_results:
    """Move the finished results into the results folder, with run.json last."""
    input:
        BATCHES,
        **workspace.publication(),
    output:
        workspace.record(),
    log:
        workspace.log("publish"),
    localrule: True
    threads: MOST_THREADS
    message:
        "Publishing the results"
    run:
        run_step(input, output, threads, log)


# Snakemake neither deletes nor copies the outputs of a rule that runs nothing.
rule list_results:
    """Make each published result a target."""
    input:
        workspace.record(),
    output:
        workspace.published(),
