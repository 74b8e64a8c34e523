rule estimate_median:
    """Estimate the linear median per chromosome, for the whole grid of π."""
    input:
        COHORT,
        settings=settings("median", "pi"),
    output:
        result("linear_median.tsv"),
        result("extreme_probes.tsv"),
    log:
        workspace.log("median"),
    group:
        "cohort"
    threads: MOST_THREADS
    resources:
        **REQUEST,
    message:
        "Estimating the linear median"
    run:
        run_step(input, output, threads, log)


rule call_changes:
    """Call the gains and losses that the cohort shares, as regions and arms, and their carriers."""
    input:
        COHORT,
        settings=settings("call", "min_share", "fdr"),
    output:
        result("calls.tsv"),
        result("sample_states.tsv"),
        result("regions.tsv"),
        result("arms.tsv"),
        result("arm_states.tsv"),
        table("region_states"),
        table("states"),
        workspace.path("model.pkl"),
    log:
        workspace.log("call"),
    group:
        "cohort"
    threads: MOST_THREADS
    resources:
        **REQUEST,
    message:
        "Calling shared changes"
    run:
        run_step(input, output, threads, log)


rule find_peaks:
    """Find focal peaks, their targets and their carriers; count burden and co-occurrence."""
    input:
        COHORT,
        table("states"),
        table("arm_states"),
        settings=settings("peaks", "fdr", "exclude"),
    output:
        result("peaks.tsv"),
        result("peak_states.tsv"),
        result("burden.tsv"),
        result("cooccurrence.tsv"),
        table("nearest_peak"),
    log:
        workspace.log("peaks"),
    group:
        "cohort"
    resources:
        **REQUEST,
    message:
        "Finding peaks"
    run:
        run_step(input, output, threads, log)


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
