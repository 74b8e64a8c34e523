rule annotate_findings:
    """Name the genes, cytobands and carriers of regions and peaks."""
    input:
        COHORT,
        table("shared_regions"),
        table("states"),
        table("focal_peaks"),
        settings=settings("annotate"),
    output:
        result("regions.tsv"),
        result("peaks.tsv"),
        table("carriers"),
        table("frequency"),
    log:
        workspace.log("annotate"),
    group:
        "cohort"
    resources:
        **REQUEST,
    message:
        "Naming regions and peaks"
    run:
        run_step(input, output, threads, log)


include: "genes.smk"
