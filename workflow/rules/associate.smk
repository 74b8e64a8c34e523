rule count_burden:
    """Count each sample's burden, and test pairs of changes against it."""
    input:
        COHORT,
        table("states"),
        table("arm_states"),
        table("peaks"),
        table("peak_states"),
        settings=settings("burden"),
    output:
        result("burden.tsv"),
        result("cooccurrence.tsv"),
    log:
        workspace.log("burden"),
    group:
        "cohort"
    resources:
        **REQUEST,
    message:
        "Counting burden and co-occurrence"
    run:
        run_step(input, output, threads, log)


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
