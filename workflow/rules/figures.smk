FIGURES = ["genome", "samples"] + ["roc"] * bool(config["labels"]) + ["power"] * config["power"]


rule draw_figures:
    """Draw the main figures for print."""
    input:
        FINDINGS,
        settings=settings("figures", "min_share", findings=FINDINGS),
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
