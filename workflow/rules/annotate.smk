rule annotate_findings:
    """Name the genes, cytobands and carriers of regions and peaks."""
    input:
        COHORT,
        table("linear_median"),
        table("calls"),
        table("shared_regions"),
        table("states"),
        table("focal_peaks"),
        settings=settings("annotate", "pi", "gene_lists"),
    output:
        result("regions.tsv"),
        result("peaks.tsv"),
        result("genes.tsv"),
        result("gene_states.tsv"),
        result("gene_lists.tsv"),
        table("carriers"),
        table("frequency"),
    log:
        workspace.log("annotate"),
    group:
        "cohort"
    resources:
        **REQUEST,
    message:
        "Naming genes and carriers"
    run:
        run_step(input, output, threads, log)
