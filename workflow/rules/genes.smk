rule annotate_genes:
    """Give each gene its call and its peak, and each sample's state and ratio there."""
    input:
        COHORT,
        table("linear_median"),
        table("calls"),
        table("states"),
        table("peaks"),
        settings=settings("genes", "pi", "gene_lists"),
    output:
        result("genes.tsv"),
        result("gene_states.tsv"),
        result("gene_log2.tsv.gz"),
        result("gene_lists.tsv"),
        table("listed_genes"),
    log:
        workspace.log("genes"),
    group:
        "cohort"
    resources:
        **REQUEST,
    message:
        "Naming genes and carriers"
    run:
        run_step(input, output, threads, log)
