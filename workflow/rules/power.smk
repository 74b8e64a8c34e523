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
