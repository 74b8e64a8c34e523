rule annotate_findings:
    """Name the genes, cytobands and carriers of regions."""
    input:
        COHORT,
        table("shared_regions"),
        table("states"),
        settings=settings("annotate"),
    output:
        result("regions.tsv"),
        table("region_states"),
    log:
        workspace.log("annotate"),
    group:
        "cohort"
    resources:
        **REQUEST,
    message:
        "Naming regions"
    run:
        run_step(input, output, threads, log)


include: "genes.smk"
