if config["phenotype"]:

    rule test_associations:
        """Test the changes against the columns of the sample sheet."""
        input:
            COHORT,
            settings=settings("associate", "phenotype"),
        output:
            result("roc/phenotype.tsv"),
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
