from linmed.report.figures.names import figure_names

FIGURES = list(figure_names(config))
DRAWN_FROM = ("min_share", "fdr", "phenotype", "survival", "adjust", "labels", "power")


rule draw_figures:
    """Draw the main figures for print."""
    input:
        FINDINGS,
        settings=settings("figures", *DRAWN_FROM, findings=FINDINGS),
    output:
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
        workspace.log("figures"),
    group:
        "cohort"
    resources:
        **REQUEST,
    message:
        "Drawing figures"
    run:
        run_step(input, output, threads, log)
