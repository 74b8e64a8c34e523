if config["phenotype"] or config["survival"]:

    rule test_associations:
        """Test the changes against the columns of the sample sheet."""
        input:
            COHORT,
            table("burden"),
            table("arm_states"),
            table("peaks"),
            table("peak_states"),
            table("gene_states"),
            settings=settings("associate", "phenotype", "survival", "adjust", "fdr"),
        output:
            result("associations.tsv"),
            result("roc/phenotype.tsv") if config["phenotype"] else [],
            result("survival_curves.tsv") if config["survival"] else [],
        log:
            workspace.log("associate"),
        group:
            "cohort"
        resources:
            **REQUEST,
        message:
            "Testing associations"
        run:
            run_step(input, output, threads, log)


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


if config["power"]:

    rule measure_power:
        """Plant changes in the cohort's own noise and call them."""
        input:
            COHORT,
            table("calls"),
            workspace.path("model.pkl"),
            settings=settings("power", "min_share", "fdr", "seed"),
        output:
            result("roc/power.tsv"),
            result("roc/power_curves.tsv"),
        log:
            workspace.log("power"),
        group:
            "cohort"
        threads: MOST_THREADS
        resources:
            **REQUEST,
        message:
            "Measuring the cohort's power"
        run:
            run_step(input, output, threads, log)
