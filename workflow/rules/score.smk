if config["labels"]:

    rule score_labels:
        """Fit ROC curves of both scores against the known regions."""
        input:
            table("linear_median"),
            table("calls"),
            settings=settings("score", "labels", "pi", "seed"),
        output:
            result("roc/summary.tsv"),
            result("roc/curves.tsv"),
            result("roc/densities.tsv"),
            result("roc/fits.tsv"),
            result("roc/comparison.tsv"),
            result("roc/operating_points.tsv"),
        log:
            workspace.log("score"),
        group:
            "cohort"
        resources:
            **REQUEST,
        message:
            "Scoring against the labels"
        run:
            run_step(input, output, threads, log)
